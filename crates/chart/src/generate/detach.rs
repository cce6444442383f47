//! Lets a failed search go on without the adjuncts that it is stuck on.
//!
//! The head of such an adjunct enters the chart again as if it covered the adjunct too. The rest of
//! the input can then become a sentence, into which the adjunct's own words are put afterwards.

use rustc_hash::{FxHashMap, FxHashSet};

use super::harvest::{Harvester, SemanticChart};
use super::outline::{Function, Outline};
use crate::chart::{Origin, WordId};
use crate::set::Set;

/// Getting past one adjunct may show that the search is stuck on another, higher up.
const ROUNDS: usize = 4;
/// The steps that one round may take for each relation of the input.
const EFFORT: usize = 40;

/// What was left out, and by which words.
#[derive(Default)]
pub(super) struct Detached {
    /// Each adjunct with all that depends on it, and the relation whose words stand in for it.
    adjuncts: Vec<(Set, usize)>,
    /// What each of those words covers without expressing it.
    omitted: FxHashMap<WordId, Set>,
}

impl Detached {
    fn all(&self) -> Set {
        self.adjuncts.iter().fold(Set::default(), |all, &(adjunct, _)| all | adjunct)
    }

    /// The part of a word's cover that it does not express.
    pub(super) fn omitted_by(&self, chart: &SemanticChart, word: WordId) -> Set {
        let chain = std::iter::successors(Some(word), |&id| Some(chart.words[id as usize].from?.1));
        chain.last().and_then(|entry| self.omitted.get(&entry)).copied().unwrap_or_default()
    }

    /// The same for each edge, by its first derivation.
    pub(super) fn omitted_by_edges(&self, chart: &SemanticChart) -> Vec<Set> {
        let mut omitted: Vec<Set> = Vec::with_capacity(chart.edges.len());
        for edge in &chart.edges {
            omitted.push(match edge.origins.first() {
                Some(&Origin::Word(word)) => self.omitted_by(chart, word),
                Some(Origin::Rule(_, daughters)) => daughters
                    .iter()
                    .fold(Set::default(), |all, &daughter| all | omitted[daughter as usize]),
                None => Set::default(),
            });
        }
        omitted
    }
}

impl Harvester<'_, '_> {
    pub(super) fn detach(&mut self, chart: &mut SemanticChart, outline: &Outline) -> Detached {
        let everything = chart.space.meaning.everything();
        let mut detached = Detached::default();
        let entries: Vec<usize> =
            (0..chart.words.len()).filter(|&word| chart.words[word].from.is_none()).collect();
        let is_worded = entries.iter().fold(Set::default(), |all, &at| all | chart.words[at].cover);
        for _ in 0..ROUNDS {
            let known = detached.adjuncts.len();
            for (adjunct, head) in obstacles(chart, outline, detached.all()) {
                let free = is_worded.without(detached.all() | adjunct);
                let mut near = outline.order.iter().copied();
                let near = near.find(|&at| (outline.subtree(head) & free).contains(at));
                detached.adjuncts.extend(near.map(|bearer| (adjunct, bearer)));
            }
            if detached.adjuncts.len() == known {
                break;
            }
            chart.space.detach(detached.all());
            for &entry in &entries {
                let word = &chart.words[entry];
                let bears = |&&(_, bearer): &&(Set, usize)| word.cover.contains(bearer);
                if (word.cover & detached.all()).is_empty()
                    && detached.adjuncts[known..].iter().any(|adjunct| bears(&adjunct))
                    && let Some(whole) = word.whole
                {
                    let borne = detached.adjuncts.iter().filter(bears);
                    let omitted = borne.fold(Set::default(), |all, &(adjunct, _)| all | adjunct);
                    detached.omitted.insert(chart.words.len() as WordId, omitted);
                    chart.add_entry(word.entry, word.sign, whole, word.cover | omitted);
                }
            }
            if self.complete(chart, EFFORT * everything.len()) {
                break;
            }
        }
        detached
    }

    /// Searches on until a root admits a complete edge, and then a little for a better one.
    fn complete(&mut self, chart: &mut SemanticChart, effort: usize) -> bool {
        let everything = chart.space.meaning.everything();
        let (mut end, mut examined, mut is_found) = (chart.counts.effort() + effort, 0, false);
        while chart.counts.effort() < end && chart.next_cost().is_some() {
            chart.step();
            while let Some(&edge) = chart.covering(everything).get(examined).filter(|_| !is_found) {
                examined += 1;
                if self.tiers(chart.engine, chart.edges[edge as usize].sign) != 0 {
                    (is_found, end) = (true, chart.counts.effort() + effort / 4);
                }
            }
        }
        is_found
    }
}

/// The adjuncts to do without, each with its head: those at the lowest relations for which no edge
/// has all that depends on them.
fn obstacles(chart: &SemanticChart, outline: &Outline, detached: Set) -> Vec<(Set, usize)> {
    let covers: FxHashSet<Set> = chart.edges.iter().map(|edge| edge.cover).collect();
    let (mut stuck, mut obstacles) = (Set::default(), Vec::new());
    for &relation in outline.order.iter().rev().filter(|&&at| !detached.contains(at)) {
        let subtree = outline.subtree(relation);
        // A quantifier comes last, after adjuncts that may hang elsewhere in the outline.
        let needed = outline
            .dependents(relation)
            .filter(|&(_, function)| function == Function::Quantifier)
            .fold(subtree, |needed, (quantifier, _)| needed.without(outline.subtree(quantifier)));
        let own = covers.iter().filter(|cover| cover.contains(relation));
        let missing = own.map(|&cover| needed.without(cover));
        let missing = missing.min_by_key(|missing| (missing.len(), Vec::from_iter(missing.iter())));
        let missing = missing.unwrap_or(needed);
        if missing.is_empty() || !(subtree & stuck).is_empty() {
            continue;
        }
        stuck.insert(relation);
        let adjuncts = outline.dependents(relation).filter(|&(dependent, function)| {
            function == Function::Adjunct
                && missing.without(detached).contains(dependent)
                && !missing.contains(relation)
        });
        let known = obstacles.len();
        obstacles.extend(adjuncts.map(|(adjunct, _)| (outline.subtree(adjunct), relation)));
        if obstacles.len() == known {
            let around = outline.ascent(relation).find(|step| step.1 == Function::Adjunct);
            obstacles.extend(around.map(|(adjunct, _, head)| (outline.subtree(adjunct), head)));
        }
    }
    obstacles
}
