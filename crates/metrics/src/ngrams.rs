//! Bags of n-grams, as sorted hashes.

use std::cmp::Ordering;

use crate::tokens::Token;

/// The n-grams of one order, sorted, with repeats.
pub(crate) type Bag = Vec<u64>;

/// The hash of no tokens.
pub(crate) const EMPTY: u64 = 0x243f_6a88_85a3_08d3;

/// The hash of an n-gram, from that of all but its last token.
pub(crate) fn extend(prefix: u64, token: Token) -> u64 {
    let product = u128::from(prefix ^ token) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// A bag for each order from 1 to `orders`.
pub(crate) fn bags(tokens: &[Token], orders: usize) -> Vec<Bag> {
    let mut in_place = vec![EMPTY; tokens.len()];
    let bag = |skipped| {
        in_place.truncate(tokens.len().saturating_sub(skipped));
        for (hash, &token) in in_place.iter_mut().zip(tokens.iter().skip(skipped)) {
            *hash = extend(*hash, token);
        }
        let mut bag = in_place.clone();
        bag.sort_unstable();
        bag
    };
    (0..orders).map(bag).collect()
}

/// The n-grams of both bags, each as often as in the bag that has it less.
pub(crate) fn shared<'a>(mut a: &'a [u64], mut b: &'a [u64]) -> impl Iterator<Item = u64> + 'a {
    std::iter::from_fn(move || {
        loop {
            let ngram = *a.first()?;
            match ngram.cmp(b.first()?) {
                Ordering::Less => a = &a[1..],
                Ordering::Greater => b = &b[1..],
                Ordering::Equal => {
                    (a, b) = (&a[1..], &b[1..]);
                    return Some(ngram);
                }
            }
        }
    })
}

/// How many n-grams of `bag` are found, each at most as often as in any one of `references`.
pub(crate) fn clipped_matches<'a>(
    bag: &Bag,
    references: impl Iterator<Item = &'a Bag> + Clone,
) -> usize {
    let matches = |repeats: &[u64]| {
        let found = references.clone().map(|reference| {
            let start = reference.partition_point(|&ngram| ngram < repeats[0]);
            reference[start..].iter().zip(repeats).take_while(|(a, b)| a == b).count()
        });
        found.max().unwrap_or(0)
    };
    bag.chunk_by(u64::eq).map(matches).sum()
}
