//! Seeded choices that stay the same in every release, as recorded experiments need.

use crate::feature::mix;

pub(crate) struct Random(u64);

impl Random {
    /// One of the independent streams of `seed`.
    pub(crate) fn new(seed: u64, stream: usize) -> Self {
        Self(mix(mix(0x4528_21E6_38D0_1377, seed), stream as u64))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0xA076_1D64_78BD_642F);
        mix(mix(self.0, 0), self.0)
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next()) * bound as u128) >> 64) as usize
    }

    /// Uniform between -1 and 1.
    pub(crate) fn signed(&mut self) -> f64 {
        self.next() as i64 as f64 / i64::MAX as f64
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        (1..items.len()).rev().for_each(|last| items.swap(last, self.below(last + 1)));
    }
}
