//! Is a difference real? All tests are paired and two-sided, and all functions panic if their two
//! samples differ in length.

use std::f64::consts::{LN_2, SQRT_2};

use rayon::prelude::*;

use crate::{Metric, Statistics};

/// The p-value of the exact sign test. Equal pairs are left out.
pub fn sign_test(a: &[f64], b: &[f64]) -> f64 {
    let differences = nonzero_differences(a, b);
    let wins = differences.iter().filter(|&&difference| difference > 0.0).count();
    let (trials, rarer) = (differences.len(), wins.min(differences.len() - wins));
    let ln_factorial = |n: usize| libm::lgamma(n as f64 + 1.0);
    let ln_scale = ln_factorial(trials) - trials as f64 * LN_2;
    let chance = |k| (ln_scale - ln_factorial(k) - ln_factorial(trials - k)).exp();
    (2.0 * (0..=rarer).map(chance).sum::<f64>()).min(1.0)
}

/// The p-value of Wilcoxon's signed-rank test. Equal pairs are left out, and tied differences share
/// their ranks. As in SciPy, it is exact for up to 13 pairs, or 50 if none is equal or tied, and
/// otherwise normal, without a continuity correction.
pub fn wilcoxon(a: &[f64], b: &[f64]) -> f64 {
    let differences = nonzero_differences(a, b);
    if differences.is_empty() {
        return 1.0;
    }
    let sizes: Vec<f64> = differences.iter().map(|difference| difference.abs()).collect();
    let ranks = mean_ranks(&sizes);
    let total: f64 = ranks.iter().sum();
    let won: f64 = ranks.iter().zip(&differences).filter(|(_, d)| **d > 0.0).map(|(r, _)| r).sum();
    let lesser = won.min(total - won);
    let is_untied = || (1..=a.len()).all(|rank| ranks.contains(&(rank as f64)));
    if a.len() <= 13 || a.len() <= 50 && is_untied() {
        return (2.0 * chance_of_rank_sum_up_to(lesser, &ranks)).min(1.0);
    }
    let deviation = ranks.iter().map(|rank| rank * rank).sum::<f64>().sqrt() / 2.0;
    libm::erfc((total / 2.0 - lesser) / deviation / SQRT_2)
}

/// Each rank is in the sum with probability one half. Doubling makes shared ranks whole.
fn chance_of_rank_sum_up_to(limit: f64, ranks: &[f64]) -> f64 {
    let mut chances = vec![0.0; (2.0 * limit) as usize + 1];
    chances[0] = 1.0;
    for rank in ranks {
        for sum in (0..chances.len()).rev() {
            let with = sum.checked_sub((2.0 * rank) as usize).map_or(0.0, |rest| chances[rest]);
            chances[sum] = (chances[sum] + with) / 2.0;
        }
    }
    chances.iter().sum()
}

/// Spearman's rank correlation, with shared ranks for ties; `None` if either sample is constant.
pub fn spearman(a: &[f64], b: &[f64]) -> Option<f64> {
    assert_eq!(a.len(), b.len(), "samples are paired");
    let middle = (a.len() + 1) as f64 / 2.0;
    let (a, b) = (mean_ranks(a), mean_ranks(b));
    let covariance = |x: &[f64], y: &[f64]| -> f64 {
        x.iter().zip(y).map(|(x, y)| (x - middle) * (y - middle)).sum()
    };
    let spread = (covariance(&a, &a) * covariance(&b, &b)).sqrt();
    (spread > 0.0).then(|| covariance(&a, &b) / spread)
}

/// What resampling a test set says of two systems.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Bootstrap {
    /// The chance of so great a difference between systems that are equally good.
    pub p_value: f64,
    /// The 95% confidence interval of each system's score.
    pub intervals: [(f64, f64); 2],
}

/// The paired bootstrap test of two systems' corpus scores (Koehn 2004), with the p-value that
/// sacreBLEU computes: how often the resampled difference exceeds its mean by the observed one.
pub fn paired_bootstrap(
    metric: Metric,
    a: &[Statistics],
    b: &[Statistics],
    samples: usize,
    seed: u64,
) -> Bootstrap {
    assert_eq!(a.len(), b.len(), "samples are paired");
    let samples = samples.max(1);
    let mut seeds = fastrand::Rng::with_seed(seed);
    let generators: Vec<_> = (0..samples).map(|_| seeds.fork()).collect();
    let resample = |mut random: fastrand::Rng| {
        let mut sums = [Statistics::default(); 2];
        for _ in 0..a.len() {
            let item = random.u64(..a.len() as u64) as usize;
            sums[0] += a[item];
            sums[1] += b[item];
        }
        sums.map(|sum| metric.corpus_score(&sum))
    };
    let scores: Vec<[f64; 2]> = generators.into_par_iter().map(resample).collect();

    let gap = |[a, b]: &[f64; 2]| (a - b).abs();
    let observed = gap(&[a, b].map(|system| metric.corpus_score(&system.iter().sum())));
    let mean = scores.iter().map(gap).sum::<f64>() / samples as f64;
    let as_great = scores.iter().filter(|pair| gap(pair) - mean >= observed).count();
    let interval = |system: usize| {
        let mut sorted: Vec<f64> = scores.iter().map(|pair| pair[system]).collect();
        sorted.sort_by(f64::total_cmp);
        let tail = samples / 40;
        (sorted[tail], sorted[samples - 1 - tail])
    };
    Bootstrap {
        p_value: (as_great + 1) as f64 / (samples + 1) as f64,
        intervals: [0, 1].map(interval),
    }
}

fn nonzero_differences(a: &[f64], b: &[f64]) -> Vec<f64> {
    assert_eq!(a.len(), b.len(), "samples are paired");
    a.iter().zip(b).map(|(a, b)| a - b).filter(|&difference| difference != 0.0).collect()
}

/// Ranks from 1, with equal values sharing the mean of theirs.
fn mean_ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        for &index in tied {
            ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0;
        }
        below += tied.len();
    }
    ranks
}
