//! Minimizes a loss plus a penalty on the weights.

use super::Penalty;
use super::lbfgs::{Minimizer, Minimum, Stop};
use super::problem::{Loss, Problem};
use super::tune::Solver;
use crate::Scoring;

/// How much of a column's variance counts as curvature when variables are scaled. A fitted model
/// is sure of most items, so little of the variance under the uniform model remains.
const CURVATURE_SHARE: f64 = 0.01;

/// A problem and its latest solution, from which the next one starts.
pub(super) struct Fit<'a> {
    pub(super) problem: Problem<'a>,
    loss: &'a dyn Loss,
    penalty: Penalty,
    pub(super) weights: Vec<f64>,
}

impl<'a> Fit<'a> {
    pub(super) fn new(problem: Problem<'a>, loss: &'a dyn Loss, penalty: Penalty) -> Self {
        Self { weights: vec![0.0; problem.columns()], problem, loss, penalty }
    }

    /// The weight of each feature of the lists.
    pub(super) fn feature_weights(&self) -> Vec<f32> {
        self.problem.feature_weights(&self.weights, self.penalty == Penalty::L1)
    }
}

impl Solver for Fit<'_> {
    fn solve(&mut self, variance: f64, stop: Stop) -> Minimum {
        let problem = &self.problem;
        // A weight that is shared among k features costs a k-th as much under L2.
        let precisions: Vec<f64> = match self.penalty {
            Penalty::L2 => problem.sizes.iter().map(|size| (size * variance).recip()).collect(),
            Penalty::L1 => vec![0.0; problem.columns()],
        };
        // The search runs on weights divided by these, so that all have a like curvature.
        let scales: Vec<f64> = (precisions.iter().zip(&problem.variances))
            .map(|(&precision, spread)| {
                let floor = if precision > 0.0 { precision } else { CURVATURE_SHARE };
                (floor + CURVATURE_SHARE * spread).sqrt().recip()
            })
            .collect();
        let l1 = match self.penalty {
            Penalty::L2 => Vec::new(),
            Penalty::L1 => scales.iter().map(|scale| scale / variance).collect(),
        };
        let weights = &mut self.weights;
        let mut x = weights.iter().zip(&scales).map(|(weight, scale)| weight / scale).collect();
        let unscale = |x: &[f64], weights: &mut [f64]| {
            weights.iter_mut().zip(x).zip(&scales).for_each(|((w, x), scale)| *w = x * scale);
        };
        let mut scratch = problem.scratch();
        let minimum = Minimizer { l1, stop }.minimize(&mut x, |x, gradient| {
            unscale(x, weights);
            let mut penalty = 0.0;
            for ((slope, weight), precision) in gradient.iter_mut().zip(&*weights).zip(&precisions)
            {
                *slope = weight * precision;
                penalty += 0.5 * weight * *slope;
            }
            let loss = problem.differentiate(self.loss, weights, gradient, &mut scratch);
            gradient.iter_mut().zip(&scales).for_each(|(slope, scale)| *slope *= scale);
            loss + penalty
        });
        unscale(&x, weights);
        minimum
    }

    fn scoring(&self) -> Scoring {
        Scoring::linear(self.feature_weights())
    }
}
