//! Lists each class's trees as they are asked for, best first (Huang and Chiang 2005).

use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::refine::ClassId;
use super::{Candidate, Unpacker};
use crate::chart::{EdgeId, Origin, Space};

/// A hash of a sequence, from which that of a concatenation follows.
#[derive(Clone, Copy)]
pub(super) struct Trace {
    pub(super) hash: u64,
    shift: u64,
}

impl Trace {
    const EMPTY: Self = Self { hash: 0, shift: 1 };

    fn of(bytes: &[u8]) -> Self {
        Self { hash: xxh3_64(bytes), shift: 0x9E37_79B9_7F4A_7C15 }
    }

    fn then(self, next: Self) -> Self {
        Self {
            hash: self.hash.wrapping_mul(next.shift).wrapping_add(next.hash),
            shift: self.shift.wrapping_mul(next.shift),
        }
    }
}

/// A tree: one of its class's ways, and the rank of each daughter's tree.
pub(super) struct Found {
    pub(super) tree: Candidate,
    /// Of its words, or of its branches if equal trees are not merged.
    pub(super) trace: Trace,
}

#[derive(Default)]
pub(super) struct Ranking {
    found: Vec<Found>,
    /// Their scores are upper bounds, until the daughters' trees are found.
    waiting: BinaryHeap<Candidate>,
    seen: FxHashSet<u64>,
}

impl<S: Space> Unpacker<'_, '_, '_, S> {
    fn ranking(&mut self, class: ClassId) -> &mut Ranking {
        self.rankings[class as usize].get_or_insert_with(|| {
            let first = |(way, choice): (&Candidate, u32)| Candidate {
                score: way.score,
                choice,
                parts: SmallVec::from_elem(0, way.parts.len()),
            };
            Box::new(Ranking {
                waiting: self.refined.classes[class as usize]
                    .ways
                    .iter()
                    .zip(0..)
                    .map(first)
                    .collect(),
                ..Ranking::default()
            })
        })
    }

    /// The tree of a class that has this rank.
    pub(super) fn tree_at(&mut self, class: ClassId, rank: u32) -> Option<&Found> {
        while self.ranking(class).found.len() <= rank as usize {
            // The first tree takes no search, and is the answer when time is up.
            let candidate = (rank == 0 || self.is_within_budget())
                .then(|| self.ranking(class).waiting.pop())??;
            self.settle(class, candidate);
        }
        self.ranking(class).found.get(rank as usize)
    }

    fn settle(&mut self, class: ClassId, mut tree: Candidate) -> Option<()> {
        let way = &self.refined.classes[class as usize].ways[tree.choice as usize];
        let (branch, daughters) = (way.choice, way.parts.clone());
        let mut trace = match self.origin(branch).1 {
            _ if !self.merges_equals => Trace::of(&branch.to_le_bytes()),
            Origin::Word(word) => Trace::of(self.chart.words[*word as usize].form.as_bytes()),
            Origin::Rule(..) => Trace::EMPTY,
        };
        tree.score = self.forest.branches[branch as usize].score;
        for (&daughter, &rank) in daughters.iter().zip(&tree.parts) {
            let found = self.tree_at(daughter, rank)?;
            (tree.score, trace) = (tree.score + found.tree.score, trace.then(found.trace));
        }
        let ranking = self.ranking(class);
        if ranking.waiting.peek().is_some_and(|next| next.score > tree.score) {
            ranking.waiting.push(tree);
            return None;
        }
        // Raising only the daughters from the last raised one on reaches each combination once.
        for raised in tree.parts.iter().rposition(|&rank| rank > 0).unwrap_or(0)..daughters.len() {
            let mut parts = tree.parts.clone();
            parts[raised] += 1;
            ranking.waiting.push(Candidate { parts, ..tree });
        }
        ranking.seen.insert(trace.hash).then(|| ranking.found.push(Found { tree, trace }))
    }

    fn origin(&self, branch: u32) -> (EdgeId, &Origin) {
        let branch = &self.forest.branches[branch as usize];
        let edge = self.forest.states[branch.state as usize].edge;
        (edge, &self.chart.edges[edge as usize].origins[branch.origin as usize])
    }

    /// Visits a tree's phrases and words, each before its daughters.
    pub(super) fn visit(
        &self,
        class: ClassId,
        rank: u32,
        visitor: &mut impl FnMut(EdgeId, &Origin),
    ) {
        let tree = &self.rankings[class as usize].as_ref().expect("the tree was found").found
            [rank as usize]
            .tree;
        let way = &self.refined.classes[class as usize].ways[tree.choice as usize];
        let (edge, origin) = self.origin(way.choice);
        visitor(edge, origin);
        way.parts
            .iter()
            .zip(&tree.parts)
            .for_each(|(&class, &rank)| self.visit(class, rank, visitor));
    }
}
