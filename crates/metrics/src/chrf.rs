//! The character n-gram F-score (Popović 2015).

use crate::ngrams::shared;
use crate::scorer::Segment;
use crate::statistics::{Statistics, ratio};

pub(crate) const ORDERS: usize = 6;
/// Beta squared.
const RECALL_WEIGHT: f64 = 4.0;

/// The proposed, wanted and matched n-grams of each order.
pub(crate) fn statistics(hypothesis: &Segment, reference: &Segment) -> Statistics {
    let counts = hypothesis.ngrams.iter().zip(&reference.ngrams).flat_map(|(proposed, wanted)| {
        if wanted.is_empty() {
            return [0; 3];
        }
        [proposed.len(), wanted.len(), shared(proposed, wanted).count()]
    });
    Statistics::of(counts.map(|count| count as f64))
}

pub(crate) fn score(statistics: &Statistics) -> f64 {
    let (mut precision, mut recall, mut orders) = (0.0, 0.0, 0.0);
    for &[proposed, wanted, matched] in statistics.0.as_chunks().0 {
        if proposed > 0.0 && wanted > 0.0 {
            precision += matched / proposed;
            recall += matched / wanted;
            orders += 1.0;
        }
    }
    let weighted = (RECALL_WEIGHT * precision + recall) * orders;
    100.0 * ratio((1.0 + RECALL_WEIGHT) * precision * recall, weighted)
}
