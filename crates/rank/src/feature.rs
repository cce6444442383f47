//! Features as sequences of symbols. The hashes here are part of the stored formats.

/// Folds `value` into `state` by a wide multiplication, whose two halves mix every bit.
#[inline]
pub(crate) const fn mix(state: u64, value: u64) -> u64 {
    let product = (state ^ value) as u128 * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

/// One part of a feature, such as a template's name, a rule or a word, with its hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbol<'a> {
    hash: u64,
    text: &'a str,
}

impl<'a> Symbol<'a> {
    /// Hashes `text`, in the same way on every machine and in every release.
    #[inline]
    pub const fn new(text: &'a str) -> Self {
        let mut hash = mix(0x243F_6A88_85A3_08D3, text.len() as u64);
        let mut rest = text.as_bytes();
        while let Some((word, after)) = rest.split_first_chunk() {
            hash = mix(hash, u64::from_le_bytes(*word));
            rest = after;
        }
        let mut tail = 0;
        while let [byte, after @ ..] = rest {
            tail = tail << 8 | *byte as u64;
            rest = after;
        }
        Self { hash: mix(hash, tail), text }
    }

    /// Pairs `text` with the [`hash`](Self::hash) that was computed for it earlier.
    #[inline]
    pub const fn with_hash(text: &'a str, hash: u64) -> Self {
        Self { hash, text }
    }

    /// The symbol as written.
    #[inline]
    pub const fn text(self) -> &'a str {
        self.text
    }

    /// The hash of the text.
    #[inline]
    pub const fn hash(self) -> u64 {
        self.hash
    }
}

/// Identifies a sequence of symbols. Features that start alike can share the key of their start.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, bytemuck::Pod, bytemuck::Zeroable,
)]
#[repr(transparent)]
pub struct FeatureKey(u64);

impl FeatureKey {
    /// The key of no symbols.
    pub const EMPTY: Self = Self(0x1319_8A2E_0370_7344);

    /// The key of `symbols`.
    #[inline]
    pub const fn of(mut symbols: &[Symbol]) -> Self {
        let mut key = Self::EMPTY;
        while let [symbol, rest @ ..] = symbols {
            key = key.then(*symbol);
            symbols = rest;
        }
        key
    }

    /// The key of this sequence followed by `symbol`.
    #[inline]
    pub const fn then(self, symbol: Symbol) -> Self {
        self.then_hash(symbol.hash)
    }

    /// As [`then`](Self::then), for callers that keep only a symbol's hash.
    #[inline]
    pub const fn then_hash(self, hash: u64) -> Self {
        Self(mix(self.0, hash))
    }

    /// The key as a well-mixed number.
    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }
}

/// Takes the features of one candidate.
pub trait FeatureSink {
    /// Adds the finite `value` to the feature `symbols`, of which the first names the template.
    fn add(&mut self, symbols: &[Symbol], value: f32);
}
