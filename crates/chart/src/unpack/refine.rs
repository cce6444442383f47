//! Splits each state by the whole signs that its trees have, most promising first.
//!
//! This is A* search, with a state's outside score as the estimate (Pauls and Klein 2009). What it
//! leaves is a forest in which every tree unifies. A sign that fails costs one unification, however
//! many trees have it.

use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::states::StateId;
use super::{Candidate, Unpacker, combinations};
use crate::chart::{Daughters, Origin, Space};
use crate::store::Sign;

pub(super) type ClassId = u32;

/// The trees of a state that have one sign.
pub(super) struct Class {
    pub(super) state: StateId,
    pub(super) sign: Sign,
    /// The ways to build it: branches, each with its daughters' classes. The first is the best.
    pub(super) ways: SmallVec<[Candidate; 1]>,
}

#[derive(Default)]
pub(super) struct Classes {
    pub(super) classes: Vec<Class>,
    of_state: Vec<SmallVec<[ClassId; 2]>>,
    by_sign: FxHashMap<(StateId, Sign), ClassId>,
    /// By the best score of a complete tree that they could be part of.
    agenda: BinaryHeap<Candidate>,
}

impl Classes {
    /// No tree that is not in the classes yet scores more.
    pub(super) fn bound(&self) -> Option<f32> {
        self.agenda.peek().map(|next| next.score)
    }

    pub(super) fn of(&self, state: StateId) -> &[ClassId] {
        &self.of_state[state as usize]
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Candidate>() * self.agenda.capacity()
    }
}

impl<S: Space> Unpacker<'_, '_, '_, S> {
    /// Puts the words on the agenda.
    pub(super) fn start_refining(&mut self) {
        self.forest.link(&self.roots);
        self.refined.of_state.resize(self.forest.states.len(), SmallVec::new());
        for (branch, word) in
            (0..).zip(&self.forest.branches).filter(|(_, branch)| branch.daughters.is_empty())
        {
            let score = word.score + self.forest.states[word.state as usize].outside;
            self.refined.agenda.push(Candidate { score, choice: branch, parts: SmallVec::new() });
        }
    }

    /// Builds the most promising sign.
    pub(super) fn refine(&mut self) -> Option<()> {
        let way = self.refined.agenda.pop()?;
        let branch = &self.forest.branches[way.choice as usize];
        let (state, edge) = (
            branch.state,
            &self.chart.edges[self.forest.states[branch.state as usize].edge as usize],
        );
        let (cover, way) =
            (edge.cover, Candidate { score: self.inside(way.choice, &way.parts), ..way });
        let sign = match edge.origins[branch.origin as usize] {
            Origin::Word(word) => self.chart.whole_word(word)?,
            Origin::Rule(rule, _) => {
                let signs: Daughters = way
                    .parts
                    .iter()
                    .map(|&class| self.refined.classes[class as usize].sign)
                    .collect();
                let sign = self.chart.whole_phrase(rule, &signs)?;
                self.chart
                    .space
                    .admits_whole(self.chart.engine, cover, sign, &signs)
                    .then_some(sign)?
            }
        };
        let refined = &mut self.refined;
        match refined.by_sign.entry((state, sign)) {
            Entry::Occupied(known) => refined.classes[*known.get() as usize].ways.push(way),
            Entry::Vacant(vacant) => {
                refined.of_state[state as usize]
                    .push(*vacant.insert(refined.classes.len() as ClassId));
                refined.classes.push(Class { state, sign, ways: SmallVec::from_buf([way]) });
                self.combine_latest(state);
            }
        }
        Some(())
    }

    fn inside(&self, branch: u32, classes: &[ClassId]) -> f32 {
        let best = |class: ClassId| self.refined.classes[class as usize].ways[0].score;
        classes
            .iter()
            .fold(self.forest.branches[branch as usize].score, |sum, &class| sum + best(class))
    }

    /// Queues each use of a state's latest class with the classes that its sisters have so far.
    fn combine_latest(&mut self, state: StateId) {
        for &number in &self.forest.states[state as usize].uses {
            let branch = &self.forest.branches[number as usize];
            let outside = self.forest.states[branch.state as usize].outside;
            // One empty word can be two daughters; the latest class is then first used at `place`.
            for place in
                (0..branch.daughters.len()).filter(|&place| branch.daughters[place] == state)
            {
                let choices = |(at, &daughter): (usize, &StateId)| -> Range<u32> {
                    let count = self.refined.of(daughter).len() as u32;
                    match daughter == state {
                        true if at == place => count - 1..count,
                        true if at < place => 0..count - 1,
                        _ => 0..count,
                    }
                };
                let choices: SmallVec<[_; 2]> =
                    branch.daughters.iter().enumerate().map(choices).collect();
                for mut parts in combinations(&choices) {
                    parts.iter_mut().zip(&branch.daughters).for_each(|(part, &daughter)| {
                        *part = self.refined.of(daughter)[*part as usize]
                    });
                    self.refined.agenda.push(Candidate {
                        score: outside + self.inside(number, &parts),
                        choice: number,
                        parts,
                    });
                }
            }
        }
    }
}
