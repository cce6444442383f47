//! BLEU (Papineni et al. 2002) and NEVA (Forsbom 2003), which share their counts.

use crate::ngrams::clipped_matches;
use crate::scorer::Segment;
use crate::statistics::{Statistics, ratio};

pub(crate) const ORDERS: usize = 4;

/// The two lengths, then the matched and the proposed n-grams of each order. An order counts as
/// proposing at least `least_proposed`.
pub(crate) fn statistics(
    hypothesis: &Segment,
    references: &[Segment],
    least_proposed: usize,
) -> Statistics {
    let length = hypothesis.tokens.len();
    let lengths = references.iter().map(|reference| reference.tokens.len());
    let closest = lengths.min_by_key(|&other| (other.abs_diff(length), other)).unwrap_or(0);
    let counts = hypothesis.ngrams.iter().enumerate().flat_map(|(order, bag)| {
        let bags = references.iter().map(|reference| &reference.ngrams[order]);
        [clipped_matches(bag, bags), bag.len().max(least_proposed)]
    });
    Statistics::of([length, closest].into_iter().chain(counts).map(|count| count as f64))
}

fn matched_and_proposed(statistics: &Statistics) -> &[[f64; 2]] {
    &statistics.0[2..].as_chunks().0[..ORDERS]
}

/// The orders of which the hypothesis is long enough to have an n-gram.
pub(crate) fn effective_orders(statistics: &Statistics) -> usize {
    matched_and_proposed(statistics).iter().take_while(|[_, proposed]| *proposed > 0.0).count()
}

fn brevity_penalty(statistics: &Statistics) -> f64 {
    let [length, reference_length, ..] = statistics.0;
    (1.0 - reference_length / length).exp().min(1.0)
}

/// BLEU over the first `orders`, with the precisions that `smooth` gives.
fn smoothed(
    statistics: &Statistics,
    orders: usize,
    mut smooth: impl FnMut(usize, f64, f64) -> f64,
) -> f64 {
    let counts = matched_and_proposed(statistics);
    if counts[0][0] == 0.0 {
        return 0.0;
    }
    let product: f64 = (0..orders).map(|n| smooth(n, counts[n][0], counts[n][1])).product();
    100.0 * brevity_penalty(statistics) * product.powf(1.0 / orders as f64)
}

/// The k-th order without a match gets 1/2^k of one (Chen and Cherry's third method).
pub(crate) fn exponentially_smoothed(statistics: &Statistics, orders: usize) -> f64 {
    let mut credit = 1.0;
    smoothed(statistics, orders, |_, matched, proposed| {
        if matched > 0.0 {
            return matched / proposed;
        }
        credit /= 2.0;
        ratio(credit, proposed)
    })
}

/// Every order but the first gets one more match (Chen and Cherry's second method).
pub(crate) fn add_one_smoothed(statistics: &Statistics) -> f64 {
    smoothed(statistics, ORDERS, |order, matched, proposed| {
        let added = f64::from(order > 0);
        (matched + added) / (proposed + added)
    })
}

pub(crate) fn neva(statistics: &Statistics) -> f64 {
    let counts = &matched_and_proposed(statistics)[..effective_orders(statistics)];
    let precisions: f64 = counts.iter().map(|[matched, proposed]| matched / proposed).sum();
    brevity_penalty(statistics) * ratio(precisions, counts.len() as f64)
}
