//! A ranking SVM with a kernel, by coordinate ascent on the dual, an item at a time. Only the pairs
//! that are support vectors are kept, and the kernel matrix only within items.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::lbfgs::{Minimum, Stop};
use super::tune::Solver;
use super::{Kernel, Training};
use crate::model::{Similarity, SparseVector, Vectors, vectors_of};
use crate::random::Random;
use crate::ranker::Form;
use crate::{Item, Scoring};

/// Passes over one item's pairs in each visit; they cost little beside passing on the result.
const PASSES: usize = 5;
/// An epoch costs as much as hundreds of linear iterations, so the duality gap need not be tiny.
const LEAST_GAP: f64 = 0.01;

struct Block {
    /// Its first candidate among those of all items.
    first: usize,
    levels: Vec<f32>,
    kernel: Vec<Vec<f32>>,
    multipliers: FxHashMap<(usize, usize), f64>,
}

pub(super) struct KernelSvm {
    similarity: Similarity,
    known: Vec<bool>,
    vectors: Vec<SparseVector>,
    index: Vectors,
    blocks: Vec<Block>,
    /// For each candidate, the multipliers of the pairs that it should win less those it should lose.
    factors: Vec<f64>,
    scores: Vec<f64>,
    random: Random,
}

impl KernelSvm {
    pub(super) fn new(items: &[Item], known: Vec<bool>, training: &Training) -> Self {
        let vectors: Vec<_> = items.iter().flat_map(|item| vectors_of(item, &known)).collect();
        let index = Vectors::new(&vectors);
        let mean_norm = index.squared_norms.iter().sum::<f32>() / vectors.len() as f32;
        let gamma = training.gamma.unwrap_or(mean_norm.max(f32::EPSILON).recip());
        let similarity = match training.kernel {
            Kernel::Rbf => Similarity::Rbf { gamma },
            _ => Similarity::Polynomial { gamma, degree: training.degree.into() },
        };
        let mut end = 0;
        let block = |item: &Item| {
            let first = end;
            end += item.len();
            let own = Vectors::new(&vectors[first..end]);
            let kernel =
                vectors[first..end].iter().map(|v| own.similarities(similarity, v)).collect();
            Block {
                first,
                levels: item.grades().to_vec(),
                kernel,
                multipliers: FxHashMap::default(),
            }
        };
        let blocks = items.iter().map(block).collect();
        let (factors, scores) = (vec![0.0; vectors.len()], vec![0.0; vectors.len()]);
        let random = Random::new(training.seed, 0);
        Self { similarity, known, vectors, index, blocks, factors, scores, random }
    }

    fn visit(&mut self, block: usize, cost: f64) {
        let block = &mut self.blocks[block];
        let changes = block.ascend(self.scores[block.first..][..block.levels.len()].to_vec(), cost);
        let changed: Vec<_> = (block.first..).zip(changes).filter(|&(_, by)| by != 0.0).collect();
        let row = |&(candidate, _): &(usize, f64)| {
            self.index.similarities(self.similarity, &self.vectors[candidate])
        };
        let rows: Vec<_> = changed.par_iter().map(row).collect();
        for ((candidate, by), row) in changed.into_iter().zip(rows) {
            self.factors[candidate] += by;
            self.scores
                .iter_mut()
                .zip(row)
                .for_each(|(score, kernel)| *score += by * f64::from(kernel));
        }
    }

    /// The primal and the dual objective, both divided by the cost.
    fn objectives(&self, cost: f64) -> (f64, f64) {
        let half_norm =
            self.factors.iter().zip(&self.scores).map(|(a, b)| a * b).sum::<f64>() / 2.0;
        let (mut loss, mut dual) = (0.0, -half_norm);
        for block in &self.blocks {
            let scores = &self.scores[block.first..];
            let shortfalls =
                pairs(&block.levels).map(|(a, b)| (1.0 - scores[a] + scores[b]).max(0.0));
            loss += shortfalls.map(|shortfall| shortfall * shortfall).sum::<f64>();
            dual += block.multipliers.values().map(|a| a - a * a / (4.0 * cost)).sum::<f64>();
        }
        (loss + half_norm / cost, dual / cost)
    }
}

fn pairs(levels: &[f32]) -> impl Iterator<Item = (usize, usize)> {
    let better = (0..levels.len()).filter(|&better| levels[better] > 0.0);
    better.flat_map(move |better| {
        (0..levels.len())
            .filter(move |&worse| levels[worse] < levels[better])
            .map(move |worse| (better, worse))
    })
}

impl Block {
    /// Improves the multipliers of the item's pairs, and gives the change of each factor.
    fn ascend(&mut self, mut scores: Vec<f64>, cost: f64) -> Vec<f64> {
        let mut changes = vec![0.0; scores.len()];
        let ridge = 0.5 / cost;
        for pair @ (better, worse) in (0..PASSES).flat_map(|_| pairs(&self.levels)) {
            let old = self.multipliers.get(&pair).copied().unwrap_or(0.0);
            let (up, down) = (&self.kernel[better], &self.kernel[worse]);
            let distance = f64::from(up[better] + down[worse] - 2.0 * up[worse]).max(0.0);
            let slope = 1.0 - scores[better] + scores[worse] - ridge * old;
            let new = (old + slope / (distance + ridge)).max(0.0);
            if new == old {
                continue;
            }
            match new {
                0.0 => self.multipliers.remove(&pair),
                _ => self.multipliers.insert(pair, new),
            };
            changes[better] += new - old;
            changes[worse] -= new - old;
            for ((score, up), down) in scores.iter_mut().zip(up).zip(down) {
                *score += (new - old) * f64::from(up - down);
            }
        }
        changes
    }
}

impl Solver for KernelSvm {
    fn solve(&mut self, cost: f64, stop: Stop) -> Minimum {
        let mut kernel = self.blocks.iter().flat_map(|block| block.kernel.iter().flatten());
        if kernel.any(|value| !value.is_finite()) {
            return Minimum { objective: f64::INFINITY, iterations: 0 };
        }
        let mut order: Vec<_> = (0..self.blocks.len()).collect();
        let mut minimum = Minimum::default();
        while minimum.iterations < stop.max_iterations {
            self.random.shuffle(&mut order);
            order.iter().for_each(|&block| self.visit(block, cost));
            let (primal, dual) = self.objectives(cost);
            minimum = Minimum { objective: primal, iterations: minimum.iterations + 1 };
            if primal - dual <= LEAST_GAP.max(100.0 * stop.tolerance) * primal
                || !primal.is_finite()
            {
                break;
            }
        }
        minimum
    }

    fn scoring(&self) -> Scoring {
        let support =
            || self.vectors.iter().zip(&self.factors).filter(|(_, factor)| factor.abs() > 1e-12);
        Scoring(Form::Kernel {
            similarity: self.similarity,
            support: Vectors::new(support().map(|(vector, _)| vector)),
            factors: support().map(|(_, &factor)| factor).collect(),
            known: self.known.clone(),
        })
    }
}
