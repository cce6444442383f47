//! The NIST score (Doddington 2002), which weighs a matched n-gram by how informative it is.

use rustc_hash::FxHashMap;

use crate::ngrams::{EMPTY, extend, shared};
use crate::scorer::Segment;
use crate::statistics::{Statistics, ratio};

/// The bits that the last word of each n-gram carries, by the counts in all references.
#[derive(Default)]
pub(crate) struct Information(FxHashMap<u64, f64>);

impl Information {
    pub(crate) fn new<'a>(references: impl Iterator<Item = &'a Segment>) -> Self {
        let mut counts_and_prefixes = FxHashMap::<u64, (f64, u64)>::default();
        for Segment { tokens, ngrams, .. } in references {
            counts_and_prefixes.entry(EMPTY).or_insert((0.0, EMPTY)).0 += tokens.len() as f64;
            for start in 0..tokens.len() {
                tokens[start..].iter().take(ngrams.len()).fold(EMPTY, |prefix, &token| {
                    let ngram = extend(prefix, token);
                    counts_and_prefixes.entry(ngram).or_insert((0.0, prefix)).0 += 1.0;
                    ngram
                });
            }
        }
        let bits = counts_and_prefixes.iter().map(|(&ngram, (count, prefix))| {
            (ngram, (counts_and_prefixes[prefix].0 / count).log2())
        });
        Self(bits.collect())
    }

    /// The two lengths, then the matched bits and the proposed n-grams of each order. Each order
    /// takes the reference that suits it best, so the lengths are summed over the orders.
    pub(crate) fn statistics(&self, hypothesis: &Segment, references: &[Segment]) -> Statistics {
        let mut statistics = Statistics::default();
        for (order, bag) in hypothesis.ngrams.iter().enumerate() {
            let against = |reference: &Segment| {
                let bits = shared(bag, &reference.ngrams[order]).map(|ngram| self.0[&ngram]);
                (bits.sum::<f64>(), reference.tokens.len())
            };
            let best = references.iter().map(against).reduce(|a, b| if b > a { b } else { a });
            let (bits, reference_length) = best.unwrap_or_default();
            statistics.0[0] += hypothesis.tokens.len() as f64;
            statistics.0[1] += reference_length as f64;
            statistics.0[2 + 2 * order] = bits;
            statistics.0[3 + 2 * order] = bag.len() as f64;
        }
        statistics
    }
}

pub(crate) fn score(statistics: &Statistics) -> f64 {
    let [length, reference_length, counts @ ..] = statistics.0;
    let bits: f64 = counts.as_chunks().0.iter().map(|&[bits, ngrams]| ratio(bits, ngrams)).sum();
    // A hypothesis of two thirds the reference's length loses half its score.
    let shortness = ratio(length, reference_length).min(1.0).ln() / 1.5_f64.ln();
    bits * 0.5_f64.powf(shortness * shortness)
}
