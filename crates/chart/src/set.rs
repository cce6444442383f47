//! A fixed-width bit set, for the relations or tokens that an edge covers.

use std::ops::{BitAnd, BitOr, BitOrAssign};

/// A set of numbers below [`Set::CAPACITY`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Set(pub(crate) [u64; 4]);

impl Set {
    /// One more than the largest member.
    pub const CAPACITY: usize = 256;

    /// Adds a number; one that is too large is passed over.
    #[inline]
    pub fn insert(&mut self, member: usize) {
        if let Some(word) = self.0.get_mut(member / 64) {
            *word |= 1 << (member % 64);
        }
    }

    /// Whether a number is in the set.
    #[inline]
    pub fn contains(&self, member: usize) -> bool {
        self.0.get(member / 64).is_some_and(|word| word >> (member % 64) & 1 == 1)
    }

    /// Whether it has no members.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// The number of its members.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Its members that are not in `other`.
    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    /// From its lowest member to just past its highest; empty if it has none.
    #[inline]
    pub fn hull(&self) -> std::ops::Range<usize> {
        let used = || self.0.iter().enumerate().filter(|(_, bits)| **bits != 0);
        let start = used().next().map(|(word, bits)| 64 * word + bits.trailing_zeros() as usize);
        let end = used().next_back().map(|(word, bits)| 64 * word + bits.ilog2() as usize + 1);
        start.unwrap_or(0)..end.unwrap_or(0)
    }

    /// Its members, lowest first.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        let mut word = 0;
        std::iter::from_fn(move || {
            while *self.0.get(word)? == 0 {
                word += 1;
            }
            let bit = self.0[word].trailing_zeros() as usize;
            self.0[word] &= self.0[word] - 1;
            Some(64 * word + bit)
        })
    }
}

impl BitOr for Set {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Set {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOrAssign for Set {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl FromIterator<usize> for Set {
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Self {
        let mut set = Self::default();
        members.into_iter().for_each(|member| set.insert(member));
        set
    }
}
