//! Numbered features with their names. Each distinct symbol is stored once.

use locute_files::{Rows, Stored, StoredWriter, Strings};
use rustc_hash::FxHashMap;

use crate::{FeatureKey, Result, Symbol};

/// The names of numbered features.
#[derive(Clone)]
pub struct FeatureNames {
    symbols: Strings,
    features: Rows<u32>,
}

impl FeatureNames {
    /// The number of features.
    pub fn len(&self) -> usize {
        self.features.len()
    }

    /// Whether there are no features.
    pub fn is_empty(&self) -> bool {
        self.features.is_empty()
    }

    /// The texts of a feature's symbols.
    pub fn parts(&self, feature: usize) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.features.row(feature).iter().map(|&symbol| self.symbols.get(symbol as usize))
    }

    /// A feature's symbols.
    pub fn symbols(&self, feature: usize) -> impl ExactSizeIterator<Item = Symbol<'_>> {
        self.parts(feature).map(Symbol::new)
    }

    /// The hashes of the distinct symbols, which [`numbers`](Self::numbers) index.
    pub(crate) fn hashes(&self) -> Vec<u64> {
        self.symbols.iter().map(|text| Symbol::new(text).hash()).collect()
    }

    pub(crate) fn numbers(&self, feature: usize) -> &[u32] {
        self.features.row(feature)
    }

    /// A feature's key.
    pub fn key(&self, feature: usize) -> FeatureKey {
        self.symbols(feature).fold(FeatureKey::EMPTY, FeatureKey::then)
    }

    /// A feature's symbols, joined by spaces.
    pub fn name(&self, feature: usize) -> String {
        self.parts(feature).collect::<Vec<_>>().join(" ")
    }

    /// Whether a feature's first symbols are `start`.
    pub(crate) fn starts_with(&self, feature: usize, start: &[Symbol]) -> bool {
        let mut parts = self.parts(feature);
        start.iter().all(|symbol| parts.next() == Some(symbol.text()))
    }

    pub(crate) fn write(&self, writer: &mut StoredWriter) {
        writer.strings("symbols", &self.symbols);
        writer.rows("names", &self.features);
    }

    pub(crate) fn read(stored: &Stored) -> Result<Self> {
        Ok(Self { symbols: stored.strings("symbols")?, features: stored.rows("names")? })
    }
}

/// Numbers features in the order in which they are first seen.
#[derive(Clone, Default)]
pub(crate) struct Dictionary {
    numbers: FxHashMap<FeatureKey, u32>,
    keys: Vec<FeatureKey>,
    /// The symbols of all features, and where each feature's end.
    parts: Vec<u32>,
    part_ends: Vec<usize>,
    symbol_numbers: FxHashMap<u64, u32>,
    text: String,
    /// Each symbol's hash, and the end of its text.
    symbols: Vec<(u64, usize)>,
}

impl Dictionary {
    pub(crate) fn keys(&self) -> &[FeatureKey] {
        &self.keys
    }

    /// The number of the feature `key`, whose `symbols` are read only if it is new.
    #[inline]
    pub(crate) fn number<'a>(
        &mut self,
        key: FeatureKey,
        symbols: impl Iterator<Item = Symbol<'a>>,
    ) -> u32 {
        match self.numbers.get(&key) {
            Some(&number) => number,
            None => self.insert(key, symbols),
        }
    }

    fn insert<'a>(&mut self, key: FeatureKey, symbols: impl Iterator<Item = Symbol<'a>>) -> u32 {
        for symbol in symbols {
            self.parts.push(*self.symbol_numbers.entry(symbol.hash()).or_insert_with(|| {
                self.text.push_str(symbol.text());
                self.symbols.push((symbol.hash(), self.text.len()));
                self.symbols.len() as u32 - 1
            }));
        }
        let number = self.keys.len() as u32;
        self.part_ends.push(self.parts.len());
        self.keys.push(key);
        self.numbers.insert(key, number);
        number
    }

    pub(crate) fn symbols(&self, feature: usize) -> impl Iterator<Item = Symbol<'_>> {
        self.parts_of(feature).iter().map(|&symbol| self.symbol(symbol as usize))
    }

    fn parts_of(&self, feature: usize) -> &[u32] {
        let start = feature.checked_sub(1).map_or(0, |before| self.part_ends[before]);
        &self.parts[start..self.part_ends[feature]]
    }

    fn symbol(&self, number: usize) -> Symbol<'_> {
        let start = number.checked_sub(1).map_or(0, |before| self.symbols[before].1);
        let (hash, end) = self.symbols[number];
        Symbol::with_hash(&self.text[start..end], hash)
    }

    /// Moves the features out, and keeps the emptied hash tables for the next use.
    pub(crate) fn take(&mut self) -> Self {
        let mut taken = std::mem::take(self);
        std::mem::swap(&mut self.numbers, &mut taken.numbers);
        std::mem::swap(&mut self.symbol_numbers, &mut taken.symbol_numbers);
        self.numbers.clear();
        self.symbol_numbers.clear();
        taken
    }

    pub(crate) fn names(&self) -> FeatureNames {
        FeatureNames {
            symbols: (0..self.symbols.len()).map(|symbol| self.symbol(symbol).text()).collect(),
            features: (0..self.keys.len()).map(|feature| self.parts_of(feature)).collect(),
        }
    }
}

/// Splits a feature's name at white space. A symbol in double quotes may hold spaces and
/// backslash escapes, and keeps its quotes.
pub(crate) fn split_name(name: &str) -> impl Iterator<Item = Symbol<'_>> {
    let mut rest = name;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let from = closing_quote(rest).unwrap_or(0);
        let length = rest[from..].find(|c: char| c.is_ascii_whitespace());
        let symbol;
        (symbol, rest) = rest.split_at(length.map_or(rest.len(), |length| from + length));
        (!symbol.is_empty()).then(|| Symbol::new(symbol))
    })
}

fn closing_quote(text: &str) -> Option<usize> {
    let mut escaped = false;
    let inside = text.strip_prefix('"')?.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    inside.map(|position| position + 1)
}

/// Whether [`split_name`] gives a feature's symbols back from its name.
pub(crate) fn reads_back(names: &FeatureNames, feature: usize) -> bool {
    split_name(&names.name(feature)).map(Symbol::text).eq(names.parts(feature))
}
