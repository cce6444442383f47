//! The General Text Matcher (Melamed, Green and Turian 2003), with exponent 2. With exponent 1 it
//! would be blind to word order, which is most of what tells realizations apart.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::statistics::{Statistics, ratio};
use crate::tokens::Token;

/// The size of the matching, and the sum of the two lengths.
pub(crate) fn statistics(hypothesis: &[Token], reference: &[Token]) -> Statistics {
    let lengths = hypothesis.len() + reference.len();
    Statistics::of([(squared_runs(hypothesis, reference) as f64).sqrt(), lengths as f64])
}

/// The harmonic mean of precision and recall.
pub(crate) fn score(statistics: &Statistics) -> f64 {
    ratio(2.0 * statistics.0[0], statistics.0[1])
}

/// Takes common runs greedily, the longest and then the leftmost first, using no word twice.
fn squared_runs(hypothesis: &[Token], reference: &[Token]) -> usize {
    let mut runs = BinaryHeap::new();
    for (h, word) in hypothesis.iter().enumerate() {
        for r in (0..reference.len()).filter(|&r| reference[r] == *word) {
            if h == 0 || r == 0 || hypothesis[h - 1] != reference[r - 1] {
                let pairs = hypothesis[h..].iter().zip(&reference[r..]);
                runs.push((pairs.take_while(|(a, b)| a == b).count(), Reverse((h, r))));
            }
        }
    }
    let (mut used_h, mut used_r) = (vec![false; hypothesis.len()], vec![false; reference.len()]);
    let mut sum = 0;
    while let Some((length, Reverse((h, r)))) = runs.pop() {
        let is_free = |offset: &usize| !used_h[h + offset] && !used_r[r + offset];
        let Some(first) = (0..length).find(is_free) else { continue };
        let free = (first..length).take_while(is_free).count();
        if free == length {
            used_h[h..h + length].fill(true);
            used_r[r..r + length].fill(true);
            sum += length * length;
        } else {
            // What longer runs have left of this one competes again.
            let rest = first + free;
            runs.push((free, Reverse((h + first, r + first))));
            runs.push((length - rest, Reverse((h + rest, r + rest))));
        }
    }
    sum
}
