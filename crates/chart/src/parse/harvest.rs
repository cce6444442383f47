//! Takes the readings out of a chart.

use std::sync::Arc;

use locute_grammar::{Node, PredicateMemo, Type};
use locute_mrs::{Mrs, Name};
use locute_tsdb::Terminal;
use rustc_hash::FxHashMap;

use super::lattice::{Lattice, describe};
use super::lookup::Tokens;
use super::space::{TextChart, TextSpace};
use super::{ParseModels, Reading};
use crate::Search;
use crate::chart::{EdgeId, Origin, WordId};
use crate::generate::request::Requiring;
use crate::generate::roots::Root;
use crate::limits::{Budget, Limit};
use crate::set::Set;
use crate::store::Sign;
use crate::tree::Tree;
use crate::unpack::{Unpacked, Unpacker};

/// A pruned search gives up on unpacking after this many steps, plus some for each result.
const UNPACKING_STEPS: usize = 20_000;
const STEPS_PER_RESULT: usize = 100;
/// Trees that meet the requirements come first, so there are none once this many have not.
const MAX_UNMET: usize = 100;

type TextUnpacker<'c, 'e, 'g> = Unpacker<'c, 'e, 'g, TextSpace<'e>>;
/// What the tagger says of each origin; see [`Reading::forecast`].
pub(super) type Forecasts = FxHashMap<Origin, [f32; 3]>;

pub(super) struct Harvester<'a, 'g> {
    pub(super) search: &'a Search,
    pub(super) models: ParseModels<'a>,
    pub(super) roots: Vec<Root<'g>>,
    pub(super) lattice: &'a Lattice,
    /// The tokens of each word.
    pub(super) tokens: &'a [Tokens],
    pub(super) memo: &'a mut PredicateMemo,
    pub(super) budget: Budget,
    /// The limit that ended the latest unpacking.
    pub(super) reached: Option<Limit>,
    pub(super) terminals: FxHashMap<&'a Tokens, Arc<Terminal>>,
}

impl<'g> Harvester<'_, 'g> {
    pub(super) fn root_of(&self, chart: &mut TextChart, sign: Sign) -> Option<&'g str> {
        self.roots.iter().find(|root| chart.engine.fits(sign, root.structure)).map(|root| root.name)
    }

    /// The complete edges that meet a root.
    pub(super) fn sentences(&self, chart: &mut TextChart) -> Vec<EdgeId> {
        let mut edges = chart.covering(chart.space.everything).to_vec();
        edges.retain(|&edge| self.root_of(chart, chart.edges[edge as usize].sign).is_some());
        edges
    }

    /// The best readings of some edges, as the scorer and the bonuses of their origins see them.
    pub(super) fn unpack(
        &mut self,
        chart: &mut TextChart,
        edges: &[EdgeId],
        bonuses: Option<&FxHashMap<Origin, f32>>,
        forecasts: &Forecasts,
    ) -> Vec<Reading> {
        let (search, grammar, count) = (self.search, chart.engine.grammar, self.search.results);
        let scorer = Requiring { grammar, required: &search.required, scorer: self.models.scorer };
        let is_pruned = chart.space.guide.is_some();
        let mut unpacker = Unpacker::new(chart, &scorer, self.budget, false);
        unpacker.bonuses = bonuses;
        if is_pruned {
            unpacker.max_steps =
                STEPS_PER_RESULT.saturating_mul(count).saturating_add(UNPACKING_STEPS);
        }
        edges.iter().for_each(|&edge| unpacker.add_root(edge));
        if count == usize::MAX {
            unpacker.refine_all();
        }
        let (mut meanings, mut readings, mut unmet) = (FxHashMap::default(), Vec::new(), 0);
        while readings.len() < count
            && unmet < MAX_UNMET
            && let Some(unpacked) = unpacker.next()
        {
            let meaning = || self.meaning(&mut unpacker, &unpacked);
            let Some((root, mrs)) = meanings.entry(unpacked.sign).or_insert_with(meaning).clone()
            else {
                unpacker.reject(unpacked.sign);
                continue;
            };
            let tree = unpacker.tree(&unpacked);
            if search.unmet_requirement(grammar, &tree).is_some() {
                unmet += 1;
                continue;
            }
            let mut forecast = [0.0; 3];
            unpacker.each_origin(&unpacked, |_, origin| {
                let parts = forecasts.get(origin).into_iter().flatten();
                forecast.iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
            });
            let values = self.values(&mut unpacker, &unpacked, &tree);
            let words = unpacker.words(&unpacked).into_iter();
            let terminals = words.map(|word| self.terminal(unpacker.chart, word)).collect();
            let score = unpacked.score;
            readings.push(Reading { score, mrs, tree, root, forecast, values, terminals });
            // Each reading holds its meaning, which the unpacker does not count.
            if readings.len() * 400 * self.lattice.vertices.len() > search.bytes {
                unpacker.budget.reached = Some(Limit::Memory);
                break;
            }
        }
        self.reached = unpacker.reached().filter(|_| readings.len() < count);
        self.reached = self.reached.or(unpacker.budget.reached);
        readings
    }

    /// A tree's root and MRS, if it is a sentence.
    fn meaning(
        &mut self,
        unpacker: &mut TextUnpacker,
        tree: &Unpacked,
    ) -> Option<(Name, Arc<Mrs>)> {
        let root = self.root_of(unpacker.chart, tree.sign)?;
        let engine = &mut *unpacker.chart.engine;
        let grammar = engine.grammar;
        engine.heap.clear();
        let node = engine.heap.mount(&engine.store[tree.sign]);
        let mut mrs = grammar.internal_mrs(&mut engine.heap, node);
        engine.has_only_licensed_idioms(tree.sign, &mrs, self.memo).then_some(())?;
        if mrs.relations.iter().any(|relation| relation.span.is_none_or(|span| span.0 < 0)) {
            self.locate(unpacker, tree, &mut mrs);
        }
        Some((root.into(), Arc::new(grammar.externalize(mrs))))
    }

    /// Gives each relation that has no span that of the word or the phrase that brought it.
    fn locate(&self, unpacker: &mut TextUnpacker, tree: &Unpacked, mrs: &mut Mrs) -> Option<()> {
        let shape = unpacker.chart.engine.grammar.shape();
        let in_sign = [&shape.semantics[..], shape.relations.as_ref()?].concat();
        let (mut brought, mut root) = (Vec::new(), None);
        unpacker.mount_tree(tree, |heap, edge, origin, sign| {
            root.get_or_insert(sign);
            let path = match origin {
                Origin::Word(_) => Some(&in_sign[..]),
                Origin::Rule(..) => shape.rule_relations.as_deref(),
            };
            brought.extend(shape.nodes(heap, sign, path).into_iter().map(|node| (node, edge)));
        })?;
        let (heap, edges) = (&mut unpacker.chart.engine.heap, &unpacker.chart.edges);
        // Daughters come later, and so have the last word.
        let covers: FxHashMap<Node, Set> = (brought.into_iter())
            .map(|(node, edge)| (heap.identity(node), edges[edge as usize].cover))
            .collect();
        for (relation, node) in
            mrs.relations.iter_mut().zip(shape.nodes(heap, root?, Some(&in_sign)))
        {
            if relation.span.is_none_or(|span| span.0 < 0) {
                let cover = covers.get(&heap.identity(node));
                let span = cover.and_then(|&cover| self.lattice.characters(cover));
                relation.span = span.map(|(from, to)| (from as _, to as _));
            }
        }
        Some(())
    }

    /// The nodes inside a word have the values of the word.
    fn values(
        &self,
        unpacker: &mut TextUnpacker,
        unpacked: &Unpacked,
        tree: &Tree,
    ) -> Vec<Option<Type>> {
        let (paths, mut signs) = (self.models.paths, Vec::new());
        if paths.is_empty() {
            return Vec::new();
        }
        unpacker.mount_tree(unpacked, |_, _, origin, sign| signs.push((origin.clone(), sign)));
        let chart = &*unpacker.chart;
        let nodes = signs.into_iter().flat_map(|(origin, sign)| match origin {
            Origin::Word(word) => std::iter::repeat_n(sign, chart.history(word).count()),
            Origin::Rule(..) => std::iter::repeat_n(sign, 1),
        });
        let values = nodes.flat_map(|sign| {
            let value =
                move |path: &Vec<_>| Some(chart.engine.heap.view(sign).get_path(path)?.ty());
            paths.iter().map(value)
        });
        values.chain(std::iter::repeat(None)).take(paths.len() * tree.nodes.len()).collect()
    }

    fn terminal(&mut self, chart: &TextChart, word: WordId) -> Arc<Terminal> {
        let (lattice, tokens) = (self.lattice, &self.tokens[word as usize]);
        let token = |&position: &usize| {
            let structure =
                describe(&chart.engine.heap, &chart.engine.store[lattice.tokens[position].sign?]);
            Some(locute_tsdb::Token { id: position as i64 + 1, structure })
        };
        let terminal = || Terminal {
            form: chart.words[word as usize].form.to_string(),
            tokens: tokens.iter().filter_map(token).collect(),
        };
        self.terminals.entry(tokens).or_insert_with(|| Arc::new(terminal())).clone()
    }
}
