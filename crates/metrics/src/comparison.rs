use crate::{Bootstrap, Metric, Statistics, paired_bootstrap, sign_test, wilcoxon};

/// Two systems on one test set, with every test of their difference.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Comparison {
    /// The corpus score of each.
    pub scores: [f64; 2],
    /// On how many sentences each is the better.
    pub wins: [usize; 2],
    /// The test of the corpus scores.
    pub bootstrap: Bootstrap,
    /// The p-value of the sign test on sentence scores.
    pub sign_test: f64,
    /// The p-value of Wilcoxon's test on sentence scores.
    pub wilcoxon: f64,
}

impl Comparison {
    /// Takes the arguments of [`paired_bootstrap`].
    pub fn new(
        metric: Metric,
        a: &[Statistics],
        b: &[Statistics],
        samples: usize,
        seed: u64,
    ) -> Self {
        let sign = if metric.higher_is_better() { 1.0 } else { -1.0 };
        let [merits_a, merits_b] = [a, b].map(|system| {
            Vec::from_iter(system.iter().map(|item| sign * metric.sentence_score(item)))
        });
        Self {
            scores: [a, b].map(|system| metric.corpus_score(&system.iter().sum())),
            wins: wins(&merits_a, &merits_b),
            bootstrap: paired_bootstrap(metric, a, b, samples, seed),
            sign_test: sign_test(&merits_a, &merits_b),
            wilcoxon: wilcoxon(&merits_a, &merits_b),
        }
    }
}

/// In how many pairs each sample has the greater value.
pub(crate) fn wins(a: &[f64], b: &[f64]) -> [usize; 2] {
    [(a, b), (b, a)].map(|(own, other)| own.iter().zip(other).filter(|(x, y)| x > y).count())
}
