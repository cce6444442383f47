//! Drops words before the search: by chart dependencies, and by the grammar's lexical filtering rules.

use locute_grammar::{Feature, Grammar, Type, View};
use rustc_hash::FxHashSet;

use super::space::TextChart;
use crate::chart::WordId;
use crate::mapping::{Item, Mapper, MappingRule};

pub(super) struct LexicalFilter {
    /// A word with a value at the first path needs one with a compatible value at the second.
    dependencies: Vec<[Vec<Feature>; 2]>,
    rules: Vec<MappingRule>,
}

impl LexicalFilter {
    pub(super) fn new(grammar: &Grammar) -> Result<Self, String> {
        let (pairs, _) = grammar.setting("chart-dependencies").as_chunks();
        let paths = |[needed, offered]: &[String; 2]| {
            Some([grammar.types().path(needed)?, grammar.types().path(offered)?])
        };
        Ok(Self {
            dependencies: pairs.iter().filter_map(paths).collect(),
            rules: MappingRule::all(grammar, "lexical-filtering-rule")?,
        })
    }

    pub(super) fn apply(&self, chart: &mut TextChart, words: &mut Vec<WordId>) {
        let (types, engine) = (chart.engine.grammar.types(), &mut *chart.engine);
        let value = |word: WordId, path: &[Feature]| {
            let sign = View::new(types, &engine.store[chart.words[word as usize].sign]);
            sign.get_path(path).map(View::ty)
        };
        let offers: Vec<FxHashSet<Type>> = (self.dependencies.iter())
            .map(|[_, offered]| words.iter().filter_map(|&word| value(word, offered)).collect())
            .collect();
        words.retain(|&word| {
            self.dependencies.iter().zip(&offers).all(|([needed, _], offers)| {
                value(word, needed).is_none_or(|need| {
                    offers.iter().any(|&offer| engine.heap.compatible(need, offer))
                })
            })
        });

        let item = |&word: &WordId| {
            let (word, hull) =
                (&chart.words[word as usize], chart.words[word as usize].cover.hull());
            Item { from: hull.start as f64, to: hull.end as f64, sign: word.sign }
        };
        let mut items: Vec<Item> = words.iter().map(item).collect();
        Mapper::for_one_lattice(&self.rules).apply(&mut engine.heap, &mut engine.store, &mut items);
        let key = |item: Item| (item.from.to_bits(), item.to.to_bits(), item.sign);
        let kept: FxHashSet<_> = items.into_iter().map(key).collect();
        words.retain(|word| kept.contains(&key(item(word))));
    }
}
