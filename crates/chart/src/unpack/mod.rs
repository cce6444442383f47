//! Lists a packed forest's trees that unify, best first.
//!
//! It takes three passes, each as lazy as it can be: [`states`] scores the forest, [`refine`] builds
//! the signs, and [`ranks`] lists the trees.

mod context;
mod ranks;
mod refine;
mod states;

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::ops::Range;

use locute_grammar::EntryId;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::ranks::Ranking;
use self::refine::{ClassId, Classes};
use self::states::{StateId, States};
use crate::chart::{Chart, EdgeId, Origin, Space, WordId};
use crate::limits::{Budget, Limit};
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

/// Sums of the same scores in another order may differ by this much.
const ROUNDING: f32 = 1e-4;

/// A choice among the ways to build something, and a choice for each of its parts.
#[derive(PartialEq)]
struct Candidate {
    score: f32,
    choice: u32,
    parts: SmallVec<[u32; 2]>,
}

impl Eq for Candidate {}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.score
            .total_cmp(&other.score)
            .then_with(|| (other.choice, &other.parts).cmp(&(self.choice, &self.parts)))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// Each way to take one number from each range.
fn combinations(choices: &[Range<u32>]) -> impl Iterator<Item = SmallVec<[u32; 2]>> {
    (0..choices.iter().map(ExactSizeIterator::len).product()).map(|mut combination: usize| {
        let choose = |range: &Range<u32>| {
            let chosen = range.start + (combination % range.len()) as u32;
            combination /= range.len();
            chosen
        };
        choices.iter().map(choose).collect()
    })
}

/// A tree that unified; good until the next is asked for.
#[derive(Clone, Copy)]
pub(crate) struct Unpacked {
    class: ClassId,
    rank: u32,
    pub(crate) score: f32,
    /// Whole, but for its daughters.
    pub(crate) sign: Sign,
    /// A hash of its words, if equal trees are merged.
    pub(crate) words: u64,
}

pub(crate) struct Unpacker<'c, 'e, 'g, S> {
    pub(crate) chart: &'c mut Chart<'e, 'g, S>,
    scorer: &'c dyn LocalScorer,
    ancestors: Option<usize>,
    /// Added to the scorer's score for each origin that a tree uses.
    pub(crate) bonuses: Option<&'c FxHashMap<Origin, f32>>,
    pub(crate) budget: Budget,
    /// Whether to pass over a tree that has the words and the sign of a better one.
    merges_equals: bool,
    forest: States,
    roots: Vec<StateId>,
    refined: Classes,
    rankings: Vec<Option<Box<Ranking>>>,
    /// The next tree of each root class, which is its `choice`.
    next_trees: BinaryHeap<Candidate>,
    given: FxHashSet<(Sign, u64)>,
    rejected: FxHashSet<Sign>,
    /// How many signs were tried. Past `max_steps`, only the trees with those are given.
    pub(crate) steps: usize,
    pub(crate) max_steps: usize,
    ticks: usize,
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
            ancestors: scorer.ancestors(),
            bonuses: None,
            budget,
            merges_equals,
            forest: States::default(),
            roots: Vec::new(),
            refined: Classes::default(),
            rankings: Vec::new(),
            next_trees: BinaryHeap::new(),
            given: FxHashSet::default(),
            rejected: FxHashSet::default(),
            steps: 0,
            max_steps: usize::MAX,
            ticks: 0,
        }
    }

    /// Adds an edge's trees to those that [`next`](Self::next) gives; call it before that.
    pub(crate) fn add_root(&mut self, edge: EdgeId) {
        let states = self.states_of(edge, &[]);
        self.roots.extend(states);
    }

    /// Says that no tree with this sign is wanted.
    pub(crate) fn reject(&mut self, sign: Sign) {
        self.rejected.insert(sign);
    }

    /// The limit that has kept some trees from being given, if one has.
    pub(crate) fn reached(&self) -> Option<Limit> {
        self.budget.reached.or((self.steps >= self.max_steps && self.refined.bound().is_some())
            .then_some(Limit::Effort))
    }

    /// Builds all signs at once, which is faster if all trees will be asked for.
    pub(crate) fn refine_all(&mut self) {
        self.refine_until(f32::NEG_INFINITY, usize::MAX);
    }

    /// The best tree that has not been given yet.
    pub(crate) fn next(&mut self) -> Option<Unpacked> {
        if self.steps == 0 {
            self.refine_until(f32::INFINITY, 0);
        }
        loop {
            let best = self.settle_next_tree();
            let bound = self.refined.bound().filter(|_| self.reached().is_none());
            match (best, bound) {
                (None, None) => return None,
                (None, Some(_)) => self.refine_until(f32::INFINITY, self.steps + self.steps / 4),
                (Some(best), Some(bound)) if bound > best.score + ROUNDING => {
                    self.refine_until(best.score, self.steps + self.steps / 4)
                }
                (Some(best), _) => {
                    self.next_trees.peek_mut().expect("it was just seen").parts[0] += 1;
                    if self.given.insert((best.sign, best.words)) {
                        let is_ranked = self.ancestors.is_some() || self.bonuses.is_some();
                        return Some(Unpacked {
                            score: if is_ranked { best.score } else { 0.0 },
                            ..best
                        });
                    }
                }
            }
        }
    }

    /// The best tree that the signs built so far allow.
    fn settle_next_tree(&mut self) -> Option<Unpacked> {
        while let Some(mut next) = self.next_trees.pop() {
            let (class, rank) = (next.choice, next.parts[0]);
            let sign = self.refined.classes[class as usize].sign;
            let Some(found) =
                (!self.rejected.contains(&sign)).then(|| self.tree_at(class, rank)).flatten()
            else {
                continue;
            };
            let tree =
                Unpacked { class, rank, score: found.tree.score, sign, words: found.trace.hash };
            next.score = tree.score;
            self.next_trees.push(next);
            if self.next_trees.peek().is_some_and(|best| best.choice == class) {
                return Some(tree);
            }
        }
        None
    }

    /// Builds signs until none is left that could beat `score`, and `steps` have been taken, and
    /// there is a new tree. The trees are then listed afresh, so steps should grow by a factor.
    fn refine_until(&mut self, score: f32, steps: usize) {
        if self.steps == 0 {
            self.start_refining();
        }
        let (known, mut has_root) = (self.refined.classes.len(), score < f32::INFINITY);
        self.steps += 1;
        while self
            .refined
            .bound()
            .is_some_and(|bound| bound > score + ROUNDING || self.steps < steps || !has_root)
            && self.steps < self.max_steps
            && self.is_within_budget()
        {
            self.steps += 1;
            self.refine();
            has_root |= self.refined.classes[known..]
                .last()
                .is_some_and(|class| self.roots.contains(&class.state));
        }
        self.rankings.clear();
        self.rankings.resize_with(self.refined.classes.len(), || None);
        let first = |&class: &ClassId| Candidate {
            score: self.refined.classes[class as usize].ways[0].score,
            choice: class,
            parts: SmallVec::from_slice(&[0]),
        };
        self.next_trees =
            self.roots.iter().flat_map(|&root| self.refined.of(root)).map(first).collect();
    }

    fn is_within_budget(&mut self) -> bool {
        self.ticks += 1;
        self.budget.allows(|| {
            self.chart.bytes()
                + self.refined.bytes()
                + 96 * (self.ticks + self.forest.branches.len())
        })
    }

    /// The origins of a tree's phrases and words, each before its daughters.
    pub(crate) fn each_origin(
        &self,
        unpacked: &Unpacked,
        mut visitor: impl FnMut(EdgeId, &Origin),
    ) {
        self.visit(unpacked.class, unpacked.rank, &mut visitor);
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
