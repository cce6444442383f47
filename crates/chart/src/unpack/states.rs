//! The forest as the ranker sees it (Zhang, Oepen and Carroll 2007).
//!
//! A node's score depends on its ancestors, so the search is over states: an edge, with the label
//! that it has and the labels above it. Nothing is unified here.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Unpacker;
use crate::chart::{EdgeId, Origin, Space, WordId};
use crate::tree::Label;

pub(super) type StateId = u32;
type Branches = SmallVec<[Branch; 2]>;
type Ancestors = SmallVec<[Label; 4]>;

pub(super) struct State {
    pub(super) edge: EdgeId,
    label: Option<Label>,
    /// No tree of this state scores more, and no tree around it.
    inside: f32,
    pub(super) outside: f32,
    /// The branches that have it as a daughter.
    pub(super) uses: SmallVec<[u32; 2]>,
}

/// One origin of a state's edge, with a label chosen for each daughter.
pub(super) struct Branch {
    pub(super) state: StateId,
    pub(super) origin: u32,
    pub(super) daughters: SmallVec<[StateId; 2]>,
    pub(super) score: f32,
}

/// Each state comes after its daughters.
#[derive(Default)]
pub(super) struct States {
    pub(super) states: Vec<State>,
    pub(super) branches: Vec<Branch>,
    by_context: FxHashMap<(EdgeId, Ancestors), Range<StateId>>,
}

impl States {
    fn inside(&self, branch: &Branch) -> f32 {
        branch
            .daughters
            .iter()
            .fold(branch.score, |sum, &state| sum + self.states[state as usize].inside)
    }

    /// Works out what lies around each state, once all `roots` are there.
    pub(super) fn link(&mut self, roots: &[StateId]) {
        roots.iter().for_each(|&root| self.states[root as usize].outside = 0.0);
        for (number, branch) in self.branches.iter().enumerate().rev() {
            let total = self.states[branch.state as usize].outside + self.inside(branch);
            for &daughter in &branch.daughters {
                let daughter = &mut self.states[daughter as usize];
                daughter.outside = daughter.outside.max(total - daughter.inside);
                if daughter.uses.last() != Some(&(number as u32)) {
                    daughter.uses.push(number as u32);
                }
            }
        }
    }
}

impl<S: Space> Unpacker<'_, '_, '_, S> {
    pub(super) fn label(&self, origin: &Origin) -> Label {
        match *origin {
            Origin::Word(word) => self.word_label(word),
            Origin::Rule(rule, _) => Label::Rule(self.chart.rules[rule as usize].rule),
        }
    }

    pub(super) fn word_label(&self, word: WordId) -> Label {
        let word = &self.chart.words[word as usize];
        match word.from {
            Some((rule, _)) => Label::Rule(self.chart.rules[rule as usize].rule),
            None => Label::LexicalType(
                self.chart.engine.grammar.lexicon().entry(word.entry).lexical_type,
            ),
        }
    }

    fn below(&self, ancestors: &[Label], mother: Label) -> Ancestors {
        let all = ancestors.iter().copied().chain([mother]);
        all.skip((ancestors.len() + 1).saturating_sub(self.ancestors.unwrap_or(0))).collect()
    }

    /// The states of an edge below these ancestors: one for each label that it can have.
    pub(super) fn states_of(&mut self, edge: EdgeId, ancestors: &[Label]) -> Range<StateId> {
        let key = (edge, Ancestors::from_slice(ancestors));
        if let Some(states) = self.forest.by_context.get(&key) {
            return states.clone();
        }
        let mut groups: SmallVec<[(Option<Label>, Branches); 2]> = SmallVec::new();
        for position in 0..self.chart.edges[edge as usize].origins.len() {
            // With no time left, one origin of each edge still makes a tree.
            if position > 0 && !self.is_within_budget() {
                break;
            }
            let origin = self.chart.edges[edge as usize].origins[position].clone();
            let label = self.ancestors.map(|_| self.label(&origin));
            let group = groups.iter().position(|group| group.0 == label).unwrap_or(groups.len());
            if group == groups.len() {
                groups.push((label, SmallVec::new()));
            }
            self.add_branches(position as u32, &origin, ancestors, &mut groups[group].1);
        }
        let forest = &mut self.forest;
        let first = forest.states.len() as StateId;
        for (label, branches) in groups {
            let inside = branches
                .iter()
                .map(|branch| forest.inside(branch))
                .fold(f32::NEG_INFINITY, f32::max);
            let state = forest.states.len() as StateId;
            forest.branches.extend(branches.into_iter().map(|branch| Branch { state, ..branch }));
            forest.states.push(State {
                edge,
                label,
                inside,
                outside: f32::NEG_INFINITY,
                uses: SmallVec::new(),
            });
        }
        forest.by_context.insert(key, first..forest.states.len() as StateId);
        first..forest.states.len() as StateId
    }

    fn add_branches(
        &mut self,
        position: u32,
        origin: &Origin,
        ancestors: &[Label],
        branches: &mut Branches,
    ) {
        let bonus = match self.bonuses {
            Some(bonuses) => bonuses.get(origin).copied().unwrap_or(0.0),
            // Without a model, small trees and early finds come first; ties would all be explored.
            None if self.ancestors.is_none() => -1.0 - position as f32 / 64.0,
            None => 0.0,
        };
        let edges = match origin {
            Origin::Rule(_, edges) => edges,
            Origin::Word(word) => {
                let score = bonus
                    + self.word_score(*word, ancestors, &self.chart.words[*word as usize].form);
                return branches.push(Branch {
                    state: 0,
                    origin: position,
                    daughters: SmallVec::new(),
                    score,
                });
            }
        };
        let mother = self.label(origin);
        let below = self.below(ancestors, mother);
        let choices: SmallVec<[_; 2]> =
            edges.iter().map(|&edge| self.states_of(edge, &below)).collect();
        for daughters in super::combinations(&choices) {
            let labels: SmallVec<[Label; 2]> = daughters
                .iter()
                .filter_map(|&state| self.forest.states[state as usize].label)
                .collect();
            branches.push(Branch {
                state: 0,
                origin: position,
                daughters,
                score: bonus + self.scorer.rule(ancestors, mother, &labels),
            });
        }
    }

    fn word_score(&self, word: WordId, ancestors: &[Label], form: &str) -> f32 {
        let label = self.word_label(word);
        let word = &self.chart.words[word as usize];
        match word.from {
            None => self.scorer.word(ancestors, word.entry, form),
            Some(_) if self.ancestors.is_none() && self.bonuses.is_some() => 0.0,
            Some((_, daughter)) if self.ancestors.is_none() => {
                self.word_score(daughter, &[], form) - 1.0
            }
            Some((_, daughter)) => {
                self.scorer.rule(ancestors, label, &[self.word_label(daughter)])
                    + self.word_score(daughter, &self.below(ancestors, label), form)
            }
        }
    }
}
