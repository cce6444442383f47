//! Tells wordings apart.

use locute_metrics::Metric;

use super::Paraphrase;

/// Only this many of the best candidates compete, or as many as are wanted.
const POOL: usize = 50;
/// How much likeness it is worth to be first in the pool, and not last.
const WEIGHT_OF_RANK: f64 = 0.5;

/// A sentence without its case and its punctuation.
pub(super) fn words(sentence: &str) -> Vec<String> {
    let words = sentence.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Takes, each time, the good candidate that is least like the input and those taken before.
pub(super) fn varied(
    input: &str,
    mut candidates: Vec<Paraphrase>,
    count: usize,
) -> Vec<Paraphrase> {
    candidates.truncate(POOL.max(count));
    let handicap = |rank: usize| WEIGHT_OF_RANK * rank as f64 / POOL as f64;
    let mut pool: Vec<_> =
        candidates.into_iter().enumerate().map(|(rank, own)| (own, handicap(rank), 0.0)).collect();
    let mut taken: Vec<Paraphrase> = Vec::new();
    while taken.len() < count {
        let last = taken.last().map_or(input, |last| &last.surface);
        for (candidate, _, likeness) in &mut pool {
            *likeness = Metric::Neva.sentence(&candidate.surface, last).max(*likeness);
        }
        let cost = |at: &usize| pool[*at].1 + pool[*at].2;
        let Some(best) = (0..pool.len()).min_by(|a, b| cost(a).total_cmp(&cost(b))) else { break };
        taken.push(pool.remove(best).0);
    }
    taken
}
