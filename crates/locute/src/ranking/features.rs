//! The features of a realization (thesis 5.5), under the template numbers of `.mem` files.

use std::sync::Arc;

use locute_chart::{Label, Realization, Tree};
use locute_grammar::{EntryId, Grammar};
use locute_mrs::Mrs;
use locute_rank::{FeatureSink, Model, Symbol};
use smallvec::SmallVec;

use crate::Result;

const LOCAL_TREE: Symbol = Symbol::new("1");
const TYPES_AND_WORD: Symbol = Symbol::new("10");
const COUNTS: [Symbol; 5] = [
    Symbol::new("(0)"),
    Symbol::new("(1)"),
    Symbol::new("(2)"),
    Symbol::new("(3)"),
    Symbol::new("(4)"),
];
/// Above the root, and before the first word.
const OUTSIDE: Symbol = Symbol::new("^");
const ANCESTORS: usize = 3;

pub(crate) struct Extractor {
    grammar: Arc<Grammar>,
    rules: Vec<u64>,
    types: Vec<u64>,
    ancestors: usize,
    has_ngrams: bool,
}

impl Extractor {
    /// Changes whenever the features do, so that a treebank's are drawn again.
    pub(crate) const VERSION: u32 = 1;

    /// All features, for training.
    pub(crate) fn new(grammar: Arc<Grammar>) -> Self {
        let rules = grammar.rules().iter().map(|rule| Symbol::new(&rule.name).hash()).collect();
        let types =
            grammar.types().iter().map(|ty| Symbol::new(grammar.types().name(ty)).hash()).collect();
        Self { grammar, rules, types, ancestors: ANCESTORS, has_ngrams: true }
    }

    /// The features that a model has.
    pub(crate) fn for_model(grammar: Arc<Grammar>, model: &Model) -> Result<Self> {
        let ancestors =
            COUNTS.iter().rposition(|&count| model.uses(&[LOCAL_TREE, count])).unwrap_or(0);
        Ok(Self { ancestors, has_ngrams: model.uses(&[TYPES_AND_WORD]), ..Self::new(grammar) })
    }

    /// What a model keeps of its grammar's rules, to know that grammar again.
    pub(crate) fn rule_names(&self) -> String {
        self.grammar.rules().iter().map(|rule| rule.name.as_str()).collect::<Vec<_>>().join(" ")
    }

    /// Whether the grammar has most of the rules of the one that a model was trained for.
    pub(crate) fn fits(&self, model: &Model) -> bool {
        let names: Vec<&str> =
            model.metadata("rules").unwrap_or_default().split_whitespace().collect();
        2 * names.iter().filter(|name| self.rules.contains(&Symbol::new(name).hash())).count()
            >= names.len()
    }

    pub(crate) fn ancestors(&self) -> usize {
        self.ancestors
    }

    /// Whether the forest's scores are final.
    pub(crate) fn is_local(&self) -> bool {
        !self.has_ngrams
    }

    fn symbol(&self, label: Label) -> Symbol<'_> {
        let hash = match label {
            Label::Rule(rule) => self.rules[rule as usize],
            Label::LexicalType(ty) => self.types[ty.index()],
        };
        Symbol::with_hash(label.name(&self.grammar), hash)
    }

    /// A local tree with each number of its nearest ancestors.
    fn local_tree(&self, ancestors: &[Label], tree: &[Symbol], sink: &mut impl FeatureSink) {
        let above = (ancestors.len() < self.ancestors).then_some(OUTSIDE);
        let mut symbols: SmallVec<[Symbol; 10]> = SmallVec::from_slice(&[LOCAL_TREE; 2]);
        symbols.extend(above.into_iter().chain(ancestors.iter().map(|&label| self.symbol(label))));
        let most = symbols.len() - 2;
        symbols.extend_from_slice(tree);
        for dropped in 0..=most {
            (symbols[dropped], symbols[dropped + 1]) = (LOCAL_TREE, COUNTS[most - dropped]);
            sink.add(&symbols[dropped..], 1.0);
        }
    }

    pub(crate) fn rule(
        &self,
        ancestors: &[Label],
        mother: Label,
        daughters: &[Label],
        sink: &mut impl FeatureSink,
    ) {
        let tree: SmallVec<[Symbol; 3]> =
            [mother].iter().chain(daughters).map(|&label| self.symbol(label)).collect();
        self.local_tree(ancestors, &tree, sink);
    }

    pub(crate) fn word(
        &self,
        ancestors: &[Label],
        entry: EntryId,
        form: &str,
        sink: &mut impl FeatureSink,
    ) {
        let ty = self.symbol(Label::LexicalType(self.grammar.lexicon().entry(entry).lexical_type));
        self.local_tree(ancestors, &[ty, Symbol::new(&quoted(form))], sink);
    }

    pub(crate) fn extract(
        &self,
        _input: &Mrs,
        realization: &Realization,
        sink: &mut impl FeatureSink,
    ) {
        for tree in &realization.trees {
            self.local_trees(tree, 0, &mut Vec::new(), sink);
        }
        let mut types = [OUTSIDE; 3];
        for (entry, form) in
            realization.trees.iter().flat_map(Tree::words).filter(|_| self.has_ngrams)
        {
            types = [
                types[1],
                types[2],
                self.symbol(Label::LexicalType(self.grammar.lexicon().entry(*entry).lexical_type)),
            ];
            let form = quoted(form);
            let word = Symbol::new(&form);
            sink.add(&[TYPES_AND_WORD, COUNTS[3], types[0], types[1], types[2], word], 1.0);
            sink.add(&[TYPES_AND_WORD, COUNTS[2], types[1], types[2], word], 1.0);
            sink.add(&[TYPES_AND_WORD, COUNTS[1], types[2], word], 1.0);
        }
    }

    fn local_trees(
        &self,
        tree: &Tree,
        at: usize,
        above: &mut Vec<Label>,
        sink: &mut impl FeatureSink,
    ) {
        let (node, ancestors) =
            (&tree.nodes[at], &above[above.len().saturating_sub(self.ancestors)..]);
        if let Some((entry, form)) = &node.word {
            return self.word(ancestors, *entry, form, sink);
        }
        let daughters: SmallVec<[Label; 2]> =
            tree.daughters(at).map(|daughter| tree.nodes[daughter].label).collect();
        self.rule(ancestors, node.label, &daughters, sink);
        above.push(node.label);
        tree.daughters(at).for_each(|daughter| self.local_trees(tree, daughter, above, sink));
        above.pop();
    }
}

fn quoted(form: &str) -> String {
    format!("\"{}\"", form.to_lowercase())
}
