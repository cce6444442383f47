//! Minimum error rate training (Och 2003): exact line searches on the corpus score of the top
//! candidates, along the axes and random directions, from the MaxEnt weights and from near them.

use std::ops::{AddAssign, SubAssign};

use rayon::prelude::*;

use super::Training;
use super::fit::Fit;
use super::lbfgs::Minimum;
use super::problem::Problem;
use crate::random::Random;
use crate::{CandidateLists, Error, Item, Result};

/// Each feature adds a line search over all candidates to each round.
const MAX_FEATURES: usize = 200;
const STARTS: usize = 8;
const RANDOM_DIRECTIONS: usize = 8;
const MAX_ROUNDS: usize = 20;
const LEAST_GAIN: f64 = 1e-9;

pub(super) fn check_size(features: usize) -> Result<()> {
    if features <= MAX_FEATURES {
        return Ok(());
    }
    Err(Error::Unusable(format!(
        "minimum error rate training takes up to {MAX_FEATURES} features, and the data has {features}; set `max-features` or `only`"
    )))
}

/// Maximizes the corpus score by the grading metric, or without one the mean grade.
pub(super) fn improve(fit: &mut Fit, lists: &CandidateLists, training: &Training) -> Minimum {
    let (problem, items) = (&fit.problem, fit.problem.items.par_iter());
    let (weights, best) = if let Some(metric) = training.grade {
        let scorer = lists.text_scorer(metric);
        let of = |item: &Item| {
            (0..item.len()).map(|c| scorer.statistics(item.index(), item.text(c))).collect()
        };
        let sign = if metric.higher_is_better() { 1.0 } else { -1.0 };
        let quality = &|total: &_| sign * metric.corpus_score(total);
        Search { problem, statistics: items.map(of).collect(), quality }
            .run(&fit.weights, training.seed)
    } else {
        let of = |item: &Item| item.grades().iter().map(|&grade| f64::from(grade)).collect();
        let quality = &|total: &f64| total / problem.items.len() as f64;
        Search { problem, statistics: items.map(of).collect(), quality }
            .run(&fit.weights, training.seed)
    };
    fit.weights = weights;
    best
}

struct Search<'a, S> {
    problem: &'a Problem<'a>,
    /// For each item and candidate, what it adds to the corpus if it is chosen.
    statistics: Vec<Vec<S>>,
    quality: &'a (dyn Fn(&S) -> f64 + Sync),
}

impl<S: Copy + Default + AddAssign + SubAssign + Sync> Search<'_, S> {
    fn run(&self, start: &[f64], seed: u64) -> (Vec<f64>, Minimum) {
        let climb = |attempt| {
            let mut random = Random::new(seed, attempt);
            let spread = if attempt == 0 { 0.0 } else { 1.0 };
            let near =
                start.iter().map(|weight| weight * (1.0 + spread * random.signed())).collect();
            self.climb(near, &mut random)
        };
        let results: Vec<_> = (0..STARTS).into_par_iter().map(climb).collect();
        let best = results.into_iter().min_by(|a, b| b.1.objective.total_cmp(&a.1.objective));
        best.expect("there is a start")
    }

    fn climb(&self, mut weights: Vec<f64>, random: &mut Random) -> (Vec<f64>, Minimum) {
        let columns = weights.len();
        // The base feature is in every score, and must not be in a slope.
        let base = self.problem.scores(&vec![0.0; columns]);
        let mut scores = self.problem.scores(&weights);
        let mut best =
            Minimum { objective: self.best_step(&scores, &zeros(&base)).1, iterations: 0 };
        while best.iterations < MAX_ROUNDS {
            let before = best.objective;
            best.iterations += 1;
            for axis in 0..columns + RANDOM_DIRECTIONS {
                let component = |column: usize| match axis < columns {
                    true => f64::from(column == axis),
                    false => random.signed() / self.problem.variances[column].max(1e-12).sqrt(),
                };
                let direction: Vec<_> = (0..columns).map(component).collect();
                let mut slopes = self.problem.scores(&direction);
                slopes.iter_mut().flatten().zip(base.iter().flatten()).for_each(|(a, b)| *a -= b);
                let (step, quality) = self.best_step(&scores, &slopes);
                if quality > best.objective + LEAST_GAIN {
                    weights.iter_mut().zip(direction).for_each(|(weight, by)| *weight += step * by);
                    scores = self.problem.scores(&weights);
                    best.objective = quality;
                }
            }
            if best.objective == before {
                break;
            }
        }
        (weights, best)
    }

    /// The step along a line that gives the best corpus, and its quality.
    fn best_step(&self, scores: &[Vec<f64>], slopes: &[Vec<f64>]) -> (f64, f64) {
        let mut total = S::default();
        let mut crossings = Vec::new();
        for ((scores, slopes), statistics) in scores.iter().zip(slopes).zip(&self.statistics) {
            let envelope = upper_envelope(scores, slopes);
            total += statistics[envelope[0].1];
            let pairs = envelope.windows(2);
            crossings.extend(
                pairs.map(|pair| (pair[1].0, &statistics[pair[0].1], &statistics[pair[1].1])),
            );
        }
        crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut best =
            (crossings.first().map_or(0.0, |first| first.0 - 1.0), (self.quality)(&total));
        for (index, &(at, old, new)) in crossings.iter().enumerate() {
            total -= *old;
            total += *new;
            let end = crossings.get(index + 1).map_or(at + 2.0, |next| next.0);
            // Weights are stored in single precision, which could not hit a narrower interval.
            if end - at > 1e-5 * (1.0 + at.abs()) {
                let quality = (self.quality)(&total);
                best = if quality > best.1 { (f64::midpoint(at, end), quality) } else { best };
            }
        }
        best
    }
}

fn zeros(like: &[Vec<f64>]) -> Vec<Vec<f64>> {
    like.iter().map(|scores| vec![0.0; scores.len()]).collect()
}

/// The candidates that come top as the step grows, each with the step at which it takes over.
fn upper_envelope(scores: &[f64], slopes: &[f64]) -> Vec<(f64, usize)> {
    let mut lines: Vec<_> = (0..scores.len()).collect();
    lines.sort_by(|&a, &b| slopes[a].total_cmp(&slopes[b]));
    let mut envelope: Vec<(f64, usize)> = Vec::new();
    'lines: for line in lines {
        let mut from = f64::NEG_INFINITY;
        while let Some(&(start, top)) = envelope.last() {
            let steeper = slopes[line] - slopes[top];
            // Slopes that differ only by rounding would cross absurdly far away.
            if steeper > 1e-9 * slopes[line].abs().max(1e-3) {
                from = (scores[top] - scores[line]) / steeper;
                if from > start {
                    break;
                }
            } else if scores[line] <= scores[top] {
                continue 'lines;
            }
            envelope.pop();
            from = f64::NEG_INFINITY;
        }
        envelope.push((from, line));
    }
    envelope
}
