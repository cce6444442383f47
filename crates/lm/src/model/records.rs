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
#[inline(always)]
pub(super) fn guess(word: u32, word_scale: u32, slots: u32) -> u32 {
    ((u64::from(word * word_scale) * u64::from(slots)) >> 32) as u32
}

/// A look-up whose records are on their way from memory.
pub(super) struct Search {
    run: Range<u32>,
    first: u32,
    word: u32,
}

#[derive(Clone)]
pub(super) struct Records {
    pub(super) layout: Layout,
    pub(super) bytes: Table<u8>,
}

impl Records {
    #[inline(always)]
    fn read(&self, slot: u32, field: Field) -> u32 {
        let at = slot as usize * self.layout.record_bytes + field.byte;
        let window = self.bytes[at..at + WINDOW].try_into().expect("the range is a window long");
        (u64::from_le_bytes(window) >> field.shift) as u32 & field.mask
    }

    #[inline(always)]
    pub(super) fn word(&self, slot: u32) -> u32 {
        // A word comes first in its record, and saying so here saves a shift in each probe.
        self.read(slot, Field { byte: 0, shift: 0, ..self.layout.word })
    }

    #[inline(always)]
    pub(super) fn children(&self, slot: u32) -> Range<u32> {
        self.read(slot, self.layout.children)..self.read(slot + 1, self.layout.children)
    }

    #[inline(always)]
    pub(super) fn suffix(&self, slot: u32) -> u32 {
        self.read(slot, self.layout.suffix)
    }

    #[inline(always)]
    pub(super) fn probability(&self, slot: u32) -> f32 {
        self.layout.probabilities.decode(self.read(slot, self.layout.probability))
    }

    #[inline(always)]
    pub(super) fn backoff(&self, slot: u32) -> f32 {
        self.layout.backoffs.decode(self.read(slot, self.layout.backoff))
    }

    /// Whether this n-gram predicts just what its suffix does.
    #[inline(always)]
    pub(super) fn is_dead_end(&self, slot: u32) -> bool {
        self.children(slot).is_empty() & (self.backoff(slot) == 0.0)
    }

    /// Starts to look for `word` in `run`, by asking memory for the records around its likely slot.
    #[inline(always)]
    pub(super) fn seek(&self, run: Range<u32>, word: u32) -> Search {
        let likely = guess(word, self.layout.word_scale, run.end - run.start);
        let first = run.start + likely.saturating_sub(2);
        let address =
            |slot: u32| self.bytes.as_ptr().wrapping_add(slot as usize * self.layout.record_bytes);
        prefetch(address(first));
        prefetch(address(run.end.min(first + 3)));
        prefetch(address(run.end.min(first + 6)));
        Search { run, first, word }
    }

    /// The first slot of the run that has the word.
    #[inline(always)]
    pub(super) fn find(&self, Search { run, first, word }: Search) -> Option<u32> {
        if run.is_empty() {
            return None;
        }
        // The slots near the guess are counted without a branch, so the loops are seldom entered.
        let last = run.end - 1;
        let is_before = |offset: u32| u32::from(self.word(last.min(first + offset)) < word);
        let mut slot = last.min(first + is_before(0) + is_before(1) + is_before(2) + is_before(3));
        while (slot < last) & (self.word(slot) < word) {
            slot += 1;
        }
        while (slot > run.start) & (self.word(slot.saturating_sub(1)) >= word) {
            slot -= 1;
        }
        (self.word(slot) == word).then_some(slot)
    }
}

#[inline(always)]
fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch is a hint that never faults.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}
