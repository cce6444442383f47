//! Chooses the strength of regularization on held-out items.

use rayon::prelude::*;

use super::Target;
use super::lbfgs::{Minimum, Stop};
use super::problem::Loss;
use crate::{Item, Scoring};

/// The variance for data that is too small to hold any out.
pub(super) const DEFAULT_VARIANCE: f64 = 1.0;
pub(super) const MIN_ITEMS: usize = 20;
const FOLDS: usize = 5;
/// Folds are added until this many items are held out.
const ENOUGH_HELD_OUT: usize = 600;
const STEP: f64 = 4.0;
const MAX_STEPS: usize = 8;
/// The walk ends after this many steps in a row that do not help.
const PATIENCE: usize = 2;
/// A step helps if it removes this share of the errors, over the root of the number of items.
const WORTHWHILE: f64 = 0.3;
/// At 1 the soft error rewards confidence, and so too little regularization; at infinity it is
/// exact match, and noisy.
const SHARPNESS: f64 = 4.0;
/// A rough fit is enough to compare variances.
const ROUGH: Stop = Stop { tolerance: 1e-3, max_iterations: 100 };

/// A learner on its training items, which starts each fit from its last.
pub(super) trait Solver: Send {
    fn solve(&mut self, variance: f64, stop: Stop) -> Minimum;
    fn scoring(&self) -> Scoring;
}

/// Walks up from the variance `start` for as long as that helps, and down if it never does. Gives
/// the best variance, and its error on the held-out items.
pub(super) fn best_variance<'a>(
    start: f64,
    items: &[Item<'a>],
    fit: impl Fn(Vec<Item<'a>>) -> Box<dyn Solver + 'a> + Sync,
) -> (f64, f64) {
    let part = |fold: usize, held_out: bool| -> Vec<Item<'a>> {
        let chosen = (0..items.len()).filter(|index| (index % FOLDS == fold) == held_out);
        chosen.map(|index| items[index]).collect()
    };
    let folds = (ENOUGH_HELD_OUT * FOLDS).div_ceil(items.len()).min(FOLDS);
    let mut folds: Vec<_> =
        (0..folds).into_par_iter().map(|fold| (fit(part(fold, false)), part(fold, true))).collect();
    let count: usize = folds.iter().map(|(_, held_out)| held_out.len()).sum();
    let mut held_out_error = |variance: f64| {
        let scored = folds.par_iter_mut().flat_map_iter(|(fit, held_out)| {
            fit.solve(variance, ROUGH);
            let scoring = fit.scoring();
            held_out.iter().map(move |item| (*item, scoring.scores(item)))
        });
        soft_error(&scored.collect::<Vec<_>>())
    };
    let mut best = (start, held_out_error(start));
    for step in [STEP, STEP.recip()] {
        let (mut variance, mut failures) = (start, 0);
        for _ in 0..MAX_STEPS {
            variance *= step;
            let error = held_out_error(variance);
            if error < best.1 * (1.0 - WORTHWHILE / (count as f64).sqrt()) {
                (best, failures) = ((variance, error), 0);
            } else {
                failures += 1;
            }
            if failures == PATIENCE {
                break;
            }
        }
        if best.0 != start {
            break;
        }
    }
    best
}

/// The expected number of errors if candidates were drawn by their scores, once those are scaled
/// to fit the items and then sharpened. Like exact match it ignores the scale of the weights, so it
/// serves every learner; unlike exact match it is smooth, so a few hundred items suffice.
fn soft_error(scored: &[(Item, Vec<f64>)]) -> f64 {
    let mut slopes = Vec::new();
    let mut loss_and_slope = |(item, scores): &(Item, Vec<f64>), factor: f64| {
        slopes.clear();
        slopes.extend(scores.iter().map(|score| score * factor));
        let loss = Target::Any.differentiate(item, &mut slopes);
        (loss, slopes.iter().zip(scores).map(|(a, b)| a * b).sum::<f64>())
    };
    // Bisects the logarithm of the factor that makes the preferred candidates most likely.
    let (mut low, mut high) = (-6.0, 10.0);
    for _ in 0..12 {
        let middle = f64::midpoint(low, high);
        let slope: f64 = scored.iter().map(|item| loss_and_slope(item, middle.exp2()).1).sum();
        *(if slope < 0.0 { &mut low } else { &mut high }) = middle;
    }
    let factor = SHARPNESS * low.exp2();
    scored.iter().map(|item| 1.0 - (-loss_and_slope(item, factor).0).exp()).sum()
}
