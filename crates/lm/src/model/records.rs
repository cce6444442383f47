//! The n-grams of one order, as records of equal size.
//!
//! The n-grams of one context lie together, sorted by word. Words are numbered at random, so a
//! word's slot can be guessed from its number; long runs have spare slots that keep the guess
//! close. A spare slot repeats the word before it and has no children.

use std::ops::Range;

use locute_files::Table;
use serde::{Deserialize, Serialize};

use super::codebook::Codebook;

/// Every field is read as this many bytes, so the last record is followed by as many.
pub(super) const WINDOW: usize = size_of::<u64>();

/// Some bits of a record.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Field {
    byte: usize,
    shift: u32,
    mask: u32,
}

impl Field {
    /// A field for values up to `greatest`, after the `bits` that are taken.
    pub(super) fn after(bits: &mut usize, greatest: u32) -> Self {
        let mask = u32::MAX.checked_shr(greatest.leading_zeros()).unwrap_or(0);
        let field = Self { byte: *bits / 8, shift: *bits as u32 % 8, mask };
        *bits += mask.count_ones() as usize;
        field
    }

    /// The value, in its place in a record.
    pub(super) fn placed(self, value: u32) -> (usize, u64) {
        (self.byte, u64::from(value & self.mask) << self.shift)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Layout {
    pub(super) record_bytes: usize,
    /// 2^32 over the number of words.
    pub(super) word_scale: u32,
    pub(super) word: Field,
    /// The first slot of the longer n-grams. Those of the next record mark the end.
    pub(super) children: Field,
    pub(super) suffix: Field,
    pub(super) probability: Field,
    pub(super) backoff: Field,
    pub(super) probabilities: Codebook,
    pub(super) backoffs: Codebook,
}

/// Where in a run of `slots` to look for `word` first.
#[inline]
pub(super) fn guess(word: u32, word_scale: u32, slots: u32) -> u32 {
    ((u64::from(word * word_scale) * u64::from(slots)) >> 32) as u32
}

#[derive(Clone)]
pub(super) struct Records {
    pub(super) layout: Layout,
    pub(super) bytes: Table<u8>,
}

impl Records {
    #[inline]
    fn read(&self, slot: u32, field: Field) -> u32 {
        let at = slot as usize * self.layout.record_bytes + field.byte;
        let window = self.bytes[at..at + WINDOW].try_into().expect("the range is a window long");
        (u64::from_le_bytes(window) >> field.shift) as u32 & field.mask
    }

    #[inline]
    pub(super) fn word(&self, slot: u32) -> u32 {
        self.read(slot, self.layout.word)
    }

    #[inline]
    pub(super) fn children(&self, slot: u32) -> Range<u32> {
        self.read(slot, self.layout.children)..self.read(slot + 1, self.layout.children)
    }

    #[inline]
    pub(super) fn suffix(&self, slot: u32) -> u32 {
        self.read(slot, self.layout.suffix)
    }

    #[inline]
    pub(super) fn probability(&self, slot: u32) -> f32 {
        self.layout.probabilities.decode(self.read(slot, self.layout.probability))
    }

    #[inline]
    pub(super) fn backoff(&self, slot: u32) -> f32 {
        self.layout.backoffs.decode(self.read(slot, self.layout.backoff))
    }

    /// Whether this n-gram predicts just what its suffix does.
    #[inline]
    pub(super) fn is_dead_end(&self, slot: u32) -> bool {
        self.children(slot).is_empty() && self.backoff(slot) == 0.0
    }

    /// The first slot of `run` that has `word`.
    #[inline]
    pub(super) fn find(&self, run: Range<u32>, word: u32) -> Option<u32> {
        if run.is_empty() {
            return None;
        }
        let mut slot = run.start + guess(word, self.layout.word_scale, run.end - run.start);
        while slot + 1 < run.end && self.word(slot) < word {
            slot += 1;
        }
        while slot > run.start && self.word(slot - 1) >= word {
            slot -= 1;
        }
        (self.word(slot) == word).then_some(slot)
    }
}
