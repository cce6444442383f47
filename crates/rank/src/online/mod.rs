//! Learners that see one example at a time, for searches whose candidates depend on the model and
//! so cannot be listed beforehand.
//!
//! A feature is a 64-bit key. Keys are hashed into a table of fixed size, so none is stored.

mod chooser;
pub(crate) mod layers;
mod network;
mod weights;

pub use chooser::Chooser;
pub use network::{PAIR_SCORES, PairNetwork, PairPass};
pub use weights::Weights;

use crate::{FeatureKey, Symbol};

/// The key of a text.
#[inline]
pub fn text_key(text: &str) -> u64 {
    Symbol::new(text).hash()
}

/// The key of a conjunction of keys or small numbers. The order of the parts matters.
#[inline(always)]
pub fn key<const N: usize>(parts: [u64; N]) -> u64 {
    parts.into_iter().fold(FeatureKey::EMPTY, FeatureKey::then_hash).bits()
}

/// Appends one key for each bracketed conjunction, kept apart by `group` and its place in the list.
///
/// ```
/// let (tag, word, mut keys) = (7, 12, Vec::new());
/// locute_rank::conjoin!(keys, 1; [tag], [word], [tag, word]);
/// assert_eq!(keys.len(), 3);
/// ```
#[macro_export]
macro_rules! conjoin {
    ($keys:expr, $group:expr; $([$($part:expr),*]),+ $(,)?) => {{
        let mut template: u64 = $crate::online::key([$group]);
        $keys.extend_from_slice(&[$({
            template = template.wrapping_add(1);
            $crate::online::key([template $(, $part)*])
        }),+]);
    }};
}

/// Turns scores into probabilities.
pub fn softmax(scores: &mut [f32]) {
    let best = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - best).exp());
    let sum: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= sum);
}

/// The index of the first greatest score.
pub fn best(scores: &[f32]) -> usize {
    (0..scores.len()).fold(0, |best, index| if scores[index] > scores[best] { index } else { best })
}

/// Lists of keys, end to end in one buffer that can be reused.
#[derive(Default)]
pub struct KeyLists {
    /// Push the keys of the list being built here, then call [`close`](Self::close).
    pub keys: Vec<u64>,
    ends: Vec<usize>,
}

impl KeyLists {
    /// Forgets all lists.
    pub fn clear(&mut self) {
        self.keys.clear();
        self.ends.clear();
    }

    /// Ends the list being built.
    pub fn close(&mut self) {
        self.ends.push(self.keys.len());
    }

    /// Asks `keep` once for each key, and drops those that it refuses.
    pub fn retain(&mut self, mut keep: impl FnMut() -> bool) {
        let (mut start, mut kept) = (0, 0);
        for end in &mut self.ends {
            for index in start..*end {
                self.keys[kept] = self.keys[index];
                kept += usize::from(keep());
            }
            start = std::mem::replace(end, kept);
        }
        self.keys.truncate(kept);
    }

    /// The closed lists.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u64]> {
        (0..self.ends.len()).map(|index| {
            &self.keys[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
        })
    }
}
