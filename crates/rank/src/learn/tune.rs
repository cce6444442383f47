//! Chooses the strength of regularization on held-out items.

use rayon::prelude::*;

use super::Target;
use super::lbfgs::{Minimum, Stop};
use super::problem::Loss;
use crate::{Item, Scoring};

/// The variance for data that is too small to hold any out.
pub(super) const DEFAULT_VARIANCE: f64 = 1.0;
const MIN_ITEMS: usize = 20;
const FOLDS: usize = 5;
/// Folds are added until this many items are held out.
const ENOUGH_HELD_OUT: usize = 600;
const STEP: f64 = 4.0;
const MAX_STEPS: usize = 8;
/// A step that gains less than this share is not worth a slower, less regular fit.
const WORTHWHILE: f64 = 0.002;
/// A rough fit is enough to compare variances.
const ROUGH: Stop = Stop { tolerance: 1e-3, max_iterations: 100 };

/// A learner on its training items, which starts each fit from its last.
pub(super) trait Solver: Send {
    fn solve(&mut self, variance: f64, stop: Stop) -> Minimum;
    fn scoring(&self) -> Scoring;
}

/// Walks from the default variance in the direction that helps, for as long as it does.
pub(super) fn best_variance<'a>(
    items: &[Item<'a>],
    fit: impl Fn(Vec<Item<'a>>) -> Box<dyn Solver + 'a> + Sync,
) -> f64 {
    if items.len() < MIN_ITEMS {
        return DEFAULT_VARIANCE;
    }
    let part = |fold: usize, held_out: bool| -> Vec<Item<'a>> {
        let chosen = (0..items.len()).filter(|index| (index % FOLDS == fold) == held_out);
        chosen.map(|index| items[index]).collect()
    };
    let folds = (ENOUGH_HELD_OUT * FOLDS).div_ceil(items.len()).min(FOLDS);
    let mut folds: Vec<_> =
        (0..folds).into_par_iter().map(|fold| (fit(part(fold, false)), part(fold, true))).collect();
    let mut held_out_loss = |variance: f64| {
        let scored = folds.par_iter_mut().flat_map_iter(|(fit, held_out)| {
            fit.solve(variance, ROUGH);
            let scoring = fit.scoring();
            held_out.iter().map(move |item| (*item, scoring.scores(item)))
        });
        calibrated_loss(&scored.collect::<Vec<_>>())
    };
    let mut best = (DEFAULT_VARIANCE, held_out_loss(DEFAULT_VARIANCE));
    for step in [STEP, STEP.recip()] {
        for _ in 0..MAX_STEPS {
            let loss = held_out_loss(best.0 * step);
            if loss >= best.1 * (1.0 - WORTHWHILE) {
                break;
            }
            best = (best.0 * step, loss);
        }
        if best.0 != DEFAULT_VARIANCE {
            break;
        }
    }
    best.0
}

/// The negative log-likelihood of the preferred candidates, with the scores multiplied by whatever
/// factor suits them best. Like exact match it ignores the scale of the weights, so it serves every
/// learner; unlike exact match it is smooth, so a few hundred items suffice.
fn calibrated_loss(scored: &[(Item, Vec<f64>)]) -> f64 {
    let loss_and_slope = |factor: f64| {
        let mut slopes = Vec::new();
        scored.iter().fold((0.0, 0.0), |(loss, slope), (item, scores)| {
            slopes.clear();
            slopes.extend(scores.iter().map(|score| score * factor));
            let more = Target::Any.differentiate(item, &mut slopes);
            (loss + more, slope + slopes.iter().zip(scores).map(|(a, b)| a * b).sum::<f64>())
        })
    };
    let (mut low, mut high, mut loss) = (-6.0, 10.0, 0.0);
    for _ in 0..11 {
        let middle = f64::midpoint(low, high);
        let slope;
        (loss, slope) = loss_and_slope(middle.exp2());
        *(if slope < 0.0 { &mut low } else { &mut high }) = middle;
    }
    loss
}
