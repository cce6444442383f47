//! Says why a chart holds no sentence.

use std::cmp::Reverse;

use locute_grammar::{View, near_spellings};
use locute_mrs::{Name, Strictness, normalize_predicate};

use super::Failure;
use super::harvest::{Harvester, SemanticChart};
use super::lookup::Lookup;
use super::meaning::describe;
use crate::chart::EdgeId;
use crate::limits::Budget;
use crate::unpack::Unpacker;

/// How many trees, and how many pairs of edges, are examined.
const TRIES: usize = 2_000;

impl Lookup<'_, '_> {
    /// Why nothing covers a relation.
    pub(crate) fn diagnose(&self, relation: usize) -> Failure {
        let (grammar, mrs) = (self.engine.grammar, &self.meaning.internal);
        let (predicate, bare) =
            (describe(mrs, relation), normalize_predicate(&mrs.relations[relation].predicate));
        match self.misfits.get(&relation) {
            Some(clash) => Failure::Misfit { predicate, clash: clash.clone() },
            None if grammar.lexicon().has_predicate(bare) => {
                let clash = "each entry or rule that has it needs other relations too, or is kept out of generation";
                Failure::Misfit { predicate, clash: clash.to_owned() }
            }
            None => {
                let near = near_spellings(bare, grammar.lexicon().predicates());
                Failure::Unknown { predicate, near: near.into_iter().map(Name::from).collect() }
            }
        }
    }
}

impl Harvester<'_, '_> {
    /// The reasons, nearest miss first.
    pub(crate) fn diagnose(&mut self, chart: &mut SemanticChart) -> Vec<Failure> {
        let (mut rooted, mut rootless) = (Vec::new(), Vec::new());
        for (edge, tiers) in self.complete_edges(chart).0 {
            if tiers == 0 { &mut rootless } else { &mut rooted }.push(edge);
        }
        if self.rejections.is_empty() {
            self.find_rejections(chart, &rooted);
        }
        if !self.rejections.is_empty() {
            return std::mem::take(&mut self.rejections);
        }
        let failure =
            self.root_clash(chart, &rootless).or_else(|| closest_pair(chart, self.budget));
        // What came closest among only some of the pairs would mislead.
        failure.filter(|_| !self.budget.is_late()).into_iter().collect()
    }

    /// The early check says nothing of why, so some trees go through to the final one.
    fn find_rejections(&mut self, chart: &mut SemanticChart, edges: &[EdgeId]) {
        let meaning = chart.space.meaning;
        chart.space.check.set_strictness(None);
        let mut unpacker = Unpacker::new(chart, self.scorer, self.budget.of_time_alone(), true);
        unpacker.max_steps = 2 * TRIES;
        edges.iter().for_each(|&edge| unpacker.add_root(edge));
        for _ in 0..8 {
            let Some(unpacked) = unpacker.next() else { break };
            if let Err(reason) =
                self.check(unpacker.chart.engine, meaning, unpacked.sign, Strictness::Full)
            {
                self.reject(&mut unpacker, &unpacked, reason);
            }
            unpacker.reject(unpacked.sign);
        }
    }

    /// The complete edge that gets deepest into the first root condition.
    fn root_clash(&mut self, chart: &mut SemanticChart, edges: &[EdgeId]) -> Option<Failure> {
        let root = self.roots.first()?;
        let clash_of = |&edge: &EdgeId| {
            chart.engine.fits(chart.edges[edge as usize].sign, root.structure);
            (edge, chart.engine.heap.clash())
        };
        let (edge, clash) = edges
            .iter()
            .map(clash_of)
            .max_by_key(|(edge, clash)| (clash.path.len(), Reverse(*edge)))?;
        let (words, clash) = (chart.some_words(edge), chart.engine.heap.describe(&clash));
        Some(Failure::Root { words, root: root.name.to_owned(), clash })
    }
}

/// The unfinished edge and the daughter that would cover most, of those that the input links.
fn closest_pair(chart: &mut SemanticChart, budget: Budget) -> Option<Failure> {
    let (meaning, types) = (chart.space.meaning, chart.engine.grammar.types());
    let mut edges: Vec<EdgeId> = (0..chart.edges.len() as EdgeId)
        .filter(|&id| !chart.edges[id as usize].origins.is_empty())
        .collect();
    edges.sort_by_key(|&id| Reverse(chart.edges[id as usize].cover.len()));
    let largest = *edges.first()?;
    let most = chart.edges[largest as usize].cover.len();
    let mut actives: Vec<u32> = (0..chart.counts.active_edges as u32).collect();
    actives.sort_by_key(|&id| Reverse(chart.active_cover(id).len()));

    let mut pairs = Vec::new();
    for &active in actives.iter().take(TRIES / 4).take_while(|_| !budget.is_late()) {
        let cover = chart.active_cover(active);
        let wanted = chart.wanted_daughter(active);
        let wanted = chart.space.index.of(chart.engine.heap.view(wanted));
        for &id in edges
            .iter()
            .take_while(|&&id| chart.edges[id as usize].cover.len() + cover.len() > most)
            .take(TRIES)
        {
            let edge = &chart.edges[id as usize];
            let index = || chart.space.index.of(View::new(types, &chart.engine.store[edge.sign]));
            if (edge.cover & cover).is_empty() && wanted.is_some() && index() == wanted {
                pairs.push((Reverse(edge.cover.len() + cover.len()), active, id));
            }
        }
    }
    pairs.sort_unstable();
    let size = pairs.first().map(|pair| pair.0);
    let largest_pairs = pairs.into_iter().take_while(|pair| Some(pair.0) == size).take(TRIES);
    // Of several that cover as much, the one that clashes in fewest places is the nearest miss.
    let clashes = largest_pairs
        .take_while(|_| !budget.is_late())
        .filter_map(|(_, active, edge)| Some((chart.clashes(active, edge)?, active, edge)));
    let Some(((_, clash), active, edge)) = clashes.min_by_key(|((places, _), ..)| *places) else {
        let missing = meaning.everything().without(chart.edges[largest as usize].cover);
        let missing =
            missing.iter().map(|relation| describe(&meaning.internal, relation)).collect();
        return Some(Failure::Unattached { words: chart.some_words(largest), missing });
    };
    let (rule, key) = chart.active_parts(active);
    Some(Failure::Clash {
        first: chart.some_words(key),
        second: chart.some_words(edge),
        rule: rule.name.clone(),
        clash: chart.engine.heap.describe(&clash),
    })
}
