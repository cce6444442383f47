//! Feature selection by gain in likelihood (Berger, Della Pietra and Della Pietra 1996). Earlier
//! weights stay fixed while a feature is tried. Gains seldom grow, so only the leader's is brought
//! up to date (Zhou, Weng, Wu and Schmidt 2003).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::maxent::softmax;
use super::problem::Problem;

const NEWTON_STEPS: usize = 20;
const LEAST_GAIN: f64 = 1e-6;

struct Search {
    /// For each item and bundle, the candidates that have it and their values.
    holders: Vec<Vec<Vec<(u32, f32)>>>,
    /// For each column, the items and bundles that it is in.
    places: Vec<Vec<(u32, u32)>>,
    /// For each item, the preferred candidates' equal shares of 1.
    observed: Vec<Vec<f64>>,
    probabilities: Vec<Vec<f64>>,
    variance: f64,
}

/// Up to `budget` features, in the order of their selection.
pub(super) fn select(problem: &Problem, budget: usize, variance: f64) -> Vec<usize> {
    let mut search = Search::new(problem, variance);
    // The bits of positive numbers sort as the numbers do.
    let entry = |gain: f64, column| (gain.max(0.0).to_bits(), Reverse(column));
    let first = (0..problem.columns()).into_par_iter().map(|c| entry(search.try_out(c).0, c));
    let mut queue = BinaryHeap::from(first.collect::<Vec<_>>());
    let (leads, mut chosen) = (problem.leads(), Vec::new());
    while let Some((_, Reverse(column))) = queue.pop().filter(|_| chosen.len() < budget) {
        let (gain, weight) = search.try_out(column);
        if queue.peek().is_some_and(|&next| next > entry(gain, column)) {
            queue.push(entry(gain, column));
        } else if gain > LEAST_GAIN {
            search.adopt(column, weight);
            chosen.push(leads[column]);
        }
    }
    chosen
}

impl Search {
    fn new(problem: &Problem, variance: f64) -> Self {
        let holders = problem.items.par_iter().map(|item| {
            let mut holders = vec![Vec::new(); item.bundles()];
            for (candidate, values) in (0..).zip(item.bundle_excesses()) {
                values.iter().for_each(|&(b, value)| holders[b as usize].push((candidate, value)));
            }
            holders
        });
        let observed = problem.items.iter().map(|item| {
            let best = item.best_grade();
            let count = item.grades().iter().filter(|&&grade| grade == best).count() as f64;
            item.grades().iter().map(|&grade| f64::from(grade == best) / count).collect()
        });
        let mut places = vec![Vec::new(); problem.columns()];
        for item in 0..problem.items.len() {
            for &(bundle, column) in problem.links(item) {
                places[column as usize].push((item as u32, bundle));
            }
        }
        let mut probabilities = problem.scores(&vec![0.0; problem.columns()]);
        probabilities.iter_mut().for_each(|scores| _ = softmax(scores));
        Self {
            holders: holders.collect(),
            places,
            observed: observed.collect(),
            probabilities,
            variance,
        }
    }

    fn occurrences(&self, column: usize) -> impl Iterator<Item = (usize, &[(u32, f32)])> {
        self.places[column].iter().map(|&(item, bundle)| {
            (item as usize, &self.holders[item as usize][bundle as usize][..])
        })
    }

    /// The greatest gain that the column can bring, and the weight for it.
    fn try_out(&self, column: usize) -> (f64, f64) {
        let (mut observed, mut largest) = (0.0, 0.0_f64);
        for (item, holders) in self.occurrences(column) {
            for &(candidate, value) in holders {
                observed += self.observed[item][candidate as usize] * f64::from(value);
                largest = largest.max(value.into());
            }
        }
        let (mut weight, mut best) = (0.0_f64, (0.0, 0.0));
        for _ in 0..NEWTON_STEPS {
            let mut gain = weight * observed - weight * weight / (2.0 * self.variance);
            let (mut slope, mut curvature) =
                (observed - weight / self.variance, self.variance.recip());
            let usual_boost = weight.exp();
            for (item, holders) in self.occurrences(column) {
                let (mut sum, mut mean, mut square) = (1.0, 0.0, 0.0);
                for &(candidate, value) in holders {
                    let (before, value) =
                        (self.probabilities[item][candidate as usize], f64::from(value));
                    let after =
                        before * if value == 1.0 { usual_boost } else { (weight * value).exp() };
                    sum += after - before;
                    mean += after * value;
                    square += after * value * value;
                }
                let sum = sum.max(f64::EPSILON);
                gain -= sum.ln();
                slope -= mean / sum;
                curvature += (square / sum - (mean / sum).powi(2)).max(0.0);
            }
            best = if gain > best.0 { (gain, weight) } else { best };
            if slope * slope / curvature <= 1e-3 * best.0 + LEAST_GAIN {
                break;
            }
            // A full step can overshoot where the likelihood is nearly flat.
            let bound = (2.0 / largest).max(weight.abs() / 2.0);
            weight += (slope / curvature).clamp(-bound, bound);
        }
        best
    }

    fn adopt(&mut self, column: usize, weight: f64) {
        for &(item, bundle) in &self.places[column] {
            let probabilities = &mut self.probabilities[item as usize];
            for &(candidate, value) in &self.holders[item as usize][bundle as usize] {
                probabilities[candidate as usize] *= (weight * f64::from(value)).exp();
            }
            let sum: f64 = probabilities.iter().sum();
            probabilities.iter_mut().for_each(|probability| *probability /= sum);
        }
    }
}
