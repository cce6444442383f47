//! Weights by key: a hash table whose bucket is one cache line.

use bytemuck::{Pod, Zeroable};
use locute_files::Table;

use crate::FeatureKey;

const SLOTS: usize = 8;
/// Features for each bucket. At five, one search in seven for an absent key reads a second bucket.
const LOAD: usize = 5;

/// The high half of a key picks the bucket and the low half is its tag, so about one absent key
/// in a billion is mistaken for a present one.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct Bucket {
    /// Filled from the left; 0 is a free slot.
    tags: [u32; SLOTS],
    weights: [f32; SLOTS],
}

#[inline]
fn home_and_tag(key: FeatureKey, buckets: usize) -> (usize, u32) {
    ((((key.bits() >> 32) * buckets as u64) >> 32) as usize, (key.bits() as u32).max(1))
}

#[inline]
pub(super) fn weight(buckets: &[Bucket], key: FeatureKey) -> f32 {
    let (mut at, tag) = home_and_tag(key, buckets.len());
    loop {
        let bucket = &buckets[at];
        // Without a branch for each slot, this compiles to a few vector instructions.
        let mut found = 0;
        for slot in 0..SLOTS {
            found |=
                bucket.weights[slot].to_bits() & u32::from(bucket.tags[slot] == tag).wrapping_neg();
        }
        if (found != 0) | (bucket.tags[SLOTS - 1] == 0) {
            return f32::from_bits(found);
        }
        at = if at + 1 == buckets.len() { 0 } else { at + 1 };
    }
}

/// Lays out weights, none of which is zero.
pub(super) fn build(weights: &[(FeatureKey, f32)]) -> Table<Bucket> {
    let mut buckets = vec![Bucket::zeroed(); weights.len() / LOAD + 1];
    let count = buckets.len();
    for &(key, weight) in weights {
        let (mut at, tag) = home_and_tag(key, count);
        let slot = loop {
            match buckets[at].tags.iter().position(|&other| other == 0 || other == tag) {
                Some(slot) => break slot,
                None => at = (at + 1) % count,
            }
        };
        buckets[at].tags[slot] = tag;
        buckets[at].weights[slot] = weight;
    }
    buckets.into()
}
