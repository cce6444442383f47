//! Lists a packed forest's trees, best first (Huang and Chiang 2005; Zhang, Oepen and Carroll 2007).
//!
//! A node's score depends on its ancestors, so the search is over states: an edge, with the label
//! that it has and the labels above it. The best score of each state is found first, with no
//! unification. Trees are then built only as they are asked for, and one that fails to unify is
//! never offered to a larger tree.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use locute_grammar::EntryId;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::chart::{Chart, Daughters, EdgeId, Origin, Space, WordId};
use crate::limits::Budget;
use crate::store::Sign;
use crate::tree::{Label, Tree, TreeNode};

/// A model whose score for a tree is a sum over its nodes.
pub trait LocalScorer {
    /// How many of a node's ancestors matter; `None` if all trees score the same.
    fn ancestors(&self) -> Option<usize>;

    /// The score of a rule's use. The `ancestors` come outermost first, and are fewer than
    /// [`ancestors`](Self::ancestors) only if the first is the root.
    fn rule(&self, ancestors: &[Label], mother: Label, daughters: &[Label]) -> f32;

    /// The score of an entry's use, with its spelling after all lexical rules.
    fn word(&self, ancestors: &[Label], entry: EntryId, form: &str) -> f32;
}

/// Gives all trees the same score.
pub struct Indifferent;

impl LocalScorer for Indifferent {
    fn ancestors(&self) -> Option<usize> {
        None
    }

    fn rule(&self, _: &[Label], _: Label, _: &[Label]) -> f32 {
        0.0
    }

    fn word(&self, _: &[Label], _: EntryId, _: &str) -> f32 {
        0.0
    }
}

type StateId = u32;
type Ancestors = SmallVec<[Label; 4]>;
type Ranks = SmallVec<[u32; 2]>;

struct State {
    edge: EdgeId,
    branches: Vec<Branch>,
    /// No tree of this state scores more.
    bound: f32,
    search: Option<Box<Enumeration>>,
}

/// One origin of a state's edge, with a label chosen for each daughter.
struct Branch {
    origin: u32,
    daughters: SmallVec<[StateId; 2]>,
    score: f32,
}

#[derive(Default)]
struct Enumeration {
    found: Vec<Found>,
    waiting: BinaryHeap<Candidate>,
    seen: FxHashSet<(Sign, u64)>,
}

/// A branch, with the rank of the tree that each daughter takes.
#[derive(PartialEq)]
struct Candidate {
    /// An upper bound, until the daughters' trees are built.
    score: f32,
    branch: u32,
    ranks: Ranks,
}

impl Eq for Candidate {}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        let tie = |c: &Self| (c.ranks.iter().sum::<u32>(), c.branch, c.ranks.first().copied());
        self.score.total_cmp(&other.score).then_with(|| tie(other).cmp(&tie(self)))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

struct Found {
    choice: Candidate,
    sign: Sign,
    words: Yield,
}

/// A hash of a sequence of words, from which that of a concatenation follows.
#[derive(Clone, Copy)]
struct Yield {
    hash: u64,
    shift: u64,
}

impl Yield {
    const EMPTY: Self = Self { hash: 0, shift: 1 };

    fn word(form: &str) -> Self {
        Self { hash: xxhash_rust::xxh3::xxh3_64(form.as_bytes()), shift: 0x9E37_79B9_7F4A_7C15 }
    }

    fn then(self, next: Self) -> Self {
        Self {
            hash: self.hash.wrapping_mul(next.shift).wrapping_add(next.hash),
            shift: self.shift.wrapping_mul(next.shift),
        }
    }
}

/// A tree that unified.
#[derive(Clone, Copy)]
pub(crate) struct Unpacked {
    state: StateId,
    rank: u32,
    pub(crate) score: f32,
    /// Whole, but for its daughters.
    pub(crate) sign: Sign,
    /// A hash of its words.
    pub(crate) words: u64,
}

pub(crate) struct Unpacker<'c, 'e, 'g, S> {
    pub(crate) chart: &'c mut Chart<'e, 'g, S>,
    scorer: &'c dyn LocalScorer,
    /// Added to the scorer's score for each origin that a tree uses.
    pub(crate) bonuses: Option<&'c FxHashMap<Origin, f32>>,
    pub(crate) budget: Budget,
    /// Whether to pass over a tree that has the words and the sign of a better one.
    merges_equals: bool,
    states: Vec<State>,
    by_context: FxHashMap<(EdgeId, Ancestors), std::ops::Range<StateId>>,
    labels: Vec<Option<Label>>,
    /// The next tree of each root state; its `branch` is the state.
    roots: BinaryHeap<Candidate>,
    /// How many trees and branches were made, for the limits.
    pub(crate) steps: usize,
    pub(crate) max_steps: usize,
}

impl<'c, 'e, 'g, S: Space> Unpacker<'c, 'e, 'g, S> {
    pub(crate) fn new(
        chart: &'c mut Chart<'e, 'g, S>,
        scorer: &'c dyn LocalScorer,
        budget: Budget,
        merges_equals: bool,
    ) -> Self {
        Self {
            chart,
            scorer,
            bonuses: None,
            budget,
            merges_equals,
            states: Vec::new(),
            by_context: FxHashMap::default(),
            labels: Vec::new(),
            roots: BinaryHeap::new(),
            steps: 0,
            max_steps: usize::MAX,
        }
    }

    /// Adds an edge's trees to those that [`next`](Self::next) gives.
    pub(crate) fn add_root(&mut self, edge: EdgeId) {
        for state in self.states_of(edge, &[]) {
            let score = self.states[state as usize].bound;
            self.roots.push(Candidate { score, branch: state, ranks: Ranks::from_slice(&[0]) });
        }
    }

    /// The best tree that has not been given yet.
    pub(crate) fn next(&mut self) -> Option<Unpacked> {
        while let Some(mut root) = self.roots.pop() {
            let (state, rank) = (root.branch, root.ranks[0]);
            let Some(found) = self.tree_at(state, rank) else { continue };
            let unpacked = Unpacked {
                state,
                rank,
                score: found.choice.score,
                sign: found.sign,
                words: found.words.hash,
            };
            let is_settled = unpacked.score >= root.score;
            (root.score, root.ranks[0]) = (unpacked.score, rank + u32::from(is_settled));
            self.roots.push(root);
            if is_settled {
                return Some(unpacked);
            }
        }
        None
    }

    fn may_go_on(&mut self) -> bool {
        self.steps += 1;
        if self.steps > self.max_steps {
            self.budget.reached.get_or_insert(crate::Limit::Effort);
        }
        self.budget.allows(|| self.chart.bytes() + 128 * self.steps)
    }

    fn label(&self, origin: &Origin) -> Label {
        match *origin {
            Origin::Word(word) => self.word_label(word),
            Origin::Rule(rule, _) => Label::Rule(self.chart.rules[rule as usize].rule),
        }
    }

    fn word_label(&self, word: WordId) -> Label {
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
        all.skip((ancestors.len() + 1).saturating_sub(self.scorer.ancestors().unwrap_or(0)))
            .collect()
    }

    /// The states of an edge below these ancestors: one for each label that it can have.
    fn states_of(&mut self, edge: EdgeId, ancestors: &[Label]) -> std::ops::Range<StateId> {
        let key = (edge, Ancestors::from_slice(ancestors));
        if let Some(states) = self.by_context.get(&key) {
            return states.clone();
        }
        let mut groups: SmallVec<[(Option<Label>, Vec<Branch>); 2]> = SmallVec::new();
        for position in 0..self.chart.edges[edge as usize].origins.len() {
            if !self.may_go_on() {
                break;
            }
            let origin = self.chart.edges[edge as usize].origins[position].clone();
            let label = self.scorer.ancestors().map(|_| self.label(&origin));
            let group = groups.iter().position(|group| group.0 == label).unwrap_or(groups.len());
            if group == groups.len() {
                groups.push((label, Vec::new()));
            }
            self.add_branches(position as u32, &origin, ancestors, &mut groups[group].1);
        }
        let first = self.states.len() as StateId;
        for (label, branches) in groups {
            let bound =
                branches.iter().map(|branch| self.bound(branch)).fold(f32::NEG_INFINITY, f32::max);
            self.states.push(State { edge, branches, bound, search: None });
            self.labels.push(label);
        }
        self.by_context.insert(key, first..self.states.len() as StateId);
        first..self.states.len() as StateId
    }

    fn add_branches(
        &mut self,
        position: u32,
        origin: &Origin,
        ancestors: &[Label],
        branches: &mut Vec<Branch>,
    ) {
        let bonus = self.bonuses.and_then(|bonuses| bonuses.get(origin)).copied().unwrap_or(0.0);
        let edges = match origin {
            Origin::Rule(_, edges) => edges,
            Origin::Word(word) => {
                let score = bonus
                    + self.word_score(*word, ancestors, &self.chart.words[*word as usize].form);
                return branches.push(Branch {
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
        for mut combination in 0..choices.iter().map(ExactSizeIterator::len).product() {
            let choose = |states: &std::ops::Range<StateId>| {
                let chosen = states.start + (combination % states.len()) as StateId;
                combination /= states.len();
                chosen
            };
            let daughters: SmallVec<[StateId; 2]> = choices.iter().map(choose).collect();
            let labels: SmallVec<[Label; 2]> =
                daughters.iter().filter_map(|&state| self.labels[state as usize]).collect();
            branches.push(Branch {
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
            Some((_, daughter)) => {
                self.scorer.rule(ancestors, label, &[self.word_label(daughter)])
                    + self.word_score(daughter, &self.below(ancestors, label), form)
            }
        }
    }

    fn bound(&self, branch: &Branch) -> f32 {
        branch
            .daughters
            .iter()
            .fold(branch.score, |sum, &state| sum + self.states[state as usize].bound)
    }

    fn search(&mut self, state: StateId) -> &mut Enumeration {
        if self.states[state as usize].search.is_none() {
            let first = |(branch, number): (&Branch, u32)| Candidate {
                score: self.bound(branch),
                branch: number,
                ranks: Ranks::from_elem(0, branch.daughters.len()),
            };
            let waiting = self.states[state as usize].branches.iter().zip(0..).map(first).collect();
            self.states[state as usize].search =
                Some(Box::new(Enumeration { waiting, ..Default::default() }));
        }
        self.states[state as usize].search.as_mut().expect("just made")
    }

    /// The tree of a state that has this rank among those that unify.
    fn tree_at(&mut self, state: StateId, rank: u32) -> Option<&Found> {
        while self.search(state).found.len() <= rank as usize {
            let candidate = self.may_go_on().then(|| self.search(state).waiting.pop())??;
            self.settle(state, candidate);
        }
        self.search(state).found.get(rank as usize)
    }

    fn settle(&mut self, state: StateId, mut candidate: Candidate) -> Option<()> {
        let branch = &self.states[state as usize].branches[candidate.branch as usize];
        let (origin, daughters, mut score) =
            (branch.origin, branch.daughters.clone(), branch.score);
        let (mut signs, mut words) = (Daughters::new(), Yield::EMPTY);
        for (&daughter, &rank) in daughters.iter().zip(&candidate.ranks) {
            let found = self.tree_at(daughter, rank)?;
            (score, words) = (score + found.choice.score, words.then(found.words));
            signs.push(found.sign);
        }
        let search = self.search(state);
        candidate.score = score;
        if search.waiting.peek().is_some_and(|next| next.score > score) {
            search.waiting.push(candidate);
            return None;
        }
        // Raising only the daughters from the last raised one on reaches each combination once.
        for raised in
            candidate.ranks.iter().rposition(|&rank| rank > 0).unwrap_or(0)..daughters.len()
        {
            let mut ranks = candidate.ranks.clone();
            ranks[raised] += 1;
            search.waiting.push(Candidate { score, branch: candidate.branch, ranks });
        }
        let edge = &self.chart.edges[self.states[state as usize].edge as usize];
        let (cover, origin) = (edge.cover, &edge.origins[origin as usize]);
        let sign = match *origin {
            Origin::Rule(rule, _) => {
                let sign = self.chart.whole_phrase(rule, &signs)?;
                self.chart
                    .space
                    .admits_whole(self.chart.engine, cover, sign, &signs)
                    .then_some(sign)?
            }
            Origin::Word(word) => {
                words = Yield::word(&self.chart.words[word as usize].form);
                self.chart.whole_word(word)?
            }
        };
        let merges_equals = self.merges_equals;
        let search = self.search(state);
        (!merges_equals || search.seen.insert((sign, words.hash)))
            .then(|| search.found.push(Found { choice: candidate, sign, words }))
    }

    /// Visits a tree's phrases and words, each before its daughters.
    fn visit(&self, state: StateId, rank: u32, visitor: &mut impl FnMut(EdgeId, &Origin)) {
        let state = &self.states[state as usize];
        let choice =
            &state.search.as_ref().expect("the tree was built").found[rank as usize].choice;
        let branch = &state.branches[choice.branch as usize];
        visitor(state.edge, &self.chart.edges[state.edge as usize].origins[branch.origin as usize]);
        branch
            .daughters
            .iter()
            .zip(&choice.ranks)
            .for_each(|(&state, &rank)| self.visit(state, rank, visitor));
    }

    /// The origins of a tree's phrases and words, each before its daughters.
    pub(crate) fn each_origin(
        &self,
        unpacked: &Unpacked,
        mut visitor: impl FnMut(EdgeId, &Origin),
    ) {
        self.visit(unpacked.state, unpacked.rank, &mut visitor);
    }

    pub(crate) fn words(&self, unpacked: &Unpacked) -> Vec<WordId> {
        let mut words = Vec::new();
        self.each_origin(unpacked, |_, origin| {
            words.extend(if let Origin::Word(word) = origin { Some(*word) } else { None })
        });
        words
    }

    pub(crate) fn tree(&self, unpacked: &Unpacked) -> Tree {
        let mut nodes = Vec::with_capacity(64);
        self.each_origin(unpacked, |edge, origin| match *origin {
            Origin::Rule(_, ref daughters) => {
                let cover = self.chart.edges[edge as usize].cover;
                nodes.push(TreeNode {
                    label: self.label(origin),
                    arity: daughters.len() as u8,
                    size: 1,
                    cover,
                    word: None,
                });
            }
            Origin::Word(outermost) => {
                let form = &self.chart.words[outermost as usize].form;
                for id in std::iter::successors(Some(outermost), |&id| {
                    Some(self.chart.words[id as usize].from?.1)
                }) {
                    let used = &self.chart.words[id as usize];
                    let word = used.from.is_none().then(|| (used.entry, form.clone()));
                    let arity = u8::from(word.is_none());
                    nodes.push(TreeNode {
                        label: self.word_label(id),
                        arity,
                        size: 1,
                        cover: used.cover,
                        word,
                    });
                }
            }
        });
        Tree::new(nodes)
    }
}
