//! What a grammar keeps out of generation, brought in when nothing else expresses an input.
//!
//! Grammar writers exclude rules such as parentheticals because an exhaustive search drowns in
//! them, and triggers miss some empty words. A pruned search can afford both. A sentence that
//! needs the former is grammatical, but is marked as falling short of the configuration.

use locute_grammar::{EntryId, Grammar};
use rustc_hash::{FxHashMap, FxHashSet};

use super::harvest::{Harvester, SemanticChart};
use super::lookup::{Index, Lookup, Stock};
use super::{Note, Realization};
use crate::chart::Origin;
use crate::tree::Label;

/// More than any model gives to one choice, so that trees with less of the reserve come first.
const PENALTY: f32 = 50.0;

pub(crate) struct Reserve {
    first_rule: u32,
    entries: FxHashSet<EntryId>,
}

pub(super) fn add_reserve(chart: &mut SemanticChart, harvester: &mut Harvester, index: &mut Index) {
    let grammar = chart.engine.grammar;
    let Lookup { mut entries, mut rules, .. } =
        Lookup::new(chart.engine, chart.space.meaning, index, Stock::Reserve);
    let present: FxHashSet<_> = chart.words.iter().map(|word| (word.entry, word.sign)).collect();
    entries.retain(|used| !present.contains(&(used.entry, used.sign)));
    rules.retain(|used| !harvester.search.bans(grammar, Label::Rule(used.rule)));
    // An entry that a trigger called for, if only with a constraint, is nothing unusual.
    let triggered: FxHashSet<EntryId> = present.into_iter().map(|(entry, _)| entry).collect();
    let unusual =
        entries.iter().map(|used| used.entry).filter(|entry| !triggered.contains(entry)).collect();
    harvester.reserve = Some(Reserve { first_rule: chart.rules.len() as u32, entries: unusual });
    chart.space.guide.iter_mut().for_each(|guide| guide.add_rules(&rules));
    chart.add_rules(rules);
    entries
        .into_iter()
        .for_each(|used| chart.add_entry(used.entry, used.sign, used.whole, used.cover));
}

impl Reserve {
    pub(super) fn penalties(&self, chart: &SemanticChart) -> FxHashMap<Origin, f32> {
        let uses = |origin: &Origin| match *origin {
            Origin::Rule(rule, _) => usize::from(rule >= self.first_rule),
            Origin::Word(word) => {
                let is_reserve = |word: &&crate::chart::Word| {
                    word.from.map_or(self.entries.contains(&word.entry), |from| {
                        from.0 >= self.first_rule
                    })
                };
                chart.history(word).filter(is_reserve).count()
            }
        };
        let origins = chart.edges.iter().flat_map(|edge| &edge.origins);
        origins
            .map(|origin| (origin, uses(origin)))
            .filter(|&(_, uses)| uses > 0)
            .map(|(origin, uses)| (origin.clone(), -PENALTY * uses as f32))
            .collect()
    }

    fn used<'g>(&self, grammar: &'g Grammar, realization: &Realization) -> Vec<&'g str> {
        let nodes = realization.trees.iter().flat_map(|tree| &tree.nodes).filter(|node| {
            match (&node.word, node.label) {
                (Some((entry, _)), _) => self.entries.contains(entry),
                (None, Label::Rule(rule)) => {
                    grammar.rules()[rule as usize].is_ignored_in_generation
                }
                (None, Label::LexicalType(_)) => false,
            }
        });
        nodes.map(|node| node.name(grammar)).collect()
    }

    /// Keeps the sentences that need what the first does, so that one note is true of all.
    pub(super) fn keep_plainest(&self, grammar: &Grammar, realizations: &mut Vec<Realization>) {
        let names = |realization: &Realization| {
            let mut names = self.used(grammar, realization);
            names.sort_unstable();
            names
        };
        let Some(first) = realizations.first().map(names) else { return };
        realizations.retain(|realization| names(realization) == first);
        realizations
            .iter_mut()
            .for_each(|realization| realization.score += PENALTY * first.len() as f32);
    }

    /// What a sentence needs that the configuration bars, and what the triggers missed.
    pub(super) fn notes(&self, grammar: &Grammar, realization: &Realization) -> Vec<Note> {
        let mut names = self.used(grammar, realization);
        names.sort_unstable();
        names.dedup();
        let is_allowed = |name: &String| {
            let lexicon = grammar.lexicon();
            lexicon.named(name).is_some_and(|id| !lexicon.entry(id).is_ignored_in_generation())
        };
        let (missed, barred): (Vec<_>, Vec<_>) =
            names.into_iter().map(String::from).partition(is_allowed);
        let barred = (!barred.is_empty()).then_some(Note::Unblocked(barred));
        barred
            .into_iter()
            .chain((!missed.is_empty()).then_some(Note::Untriggered(missed)))
            .collect()
    }
}
