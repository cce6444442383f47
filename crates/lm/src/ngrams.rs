use std::path::Path;

use crate::vocabulary::Vocabulary;
use crate::{Model, Precision, Result, Tokenization, arpa};

/// What ARPA files give as the logarithm of zero.
pub(crate) const IMPOSSIBLE: f32 = -99.0;

/// A back-off model as plain tables: what training gives, and what an ARPA file holds.
pub struct Ngrams {
    pub(crate) vocabulary: Vocabulary,
    pub(crate) tokenization: Tokenization,
    /// Unigrams first. Each word has the unigram of its own number.
    pub(crate) levels: Vec<Level>,
}

/// The n-grams of one order, sorted by context and then by word. The level below has both the
/// context and the suffix of each; for a unigram, both are 0.
#[derive(Default)]
pub(crate) struct Level {
    /// The last word.
    pub(crate) words: Vec<u32>,
    /// The n-gram without its last word.
    pub(crate) contexts: Vec<u32>,
    /// The n-gram without its first word.
    pub(crate) suffixes: Vec<u32>,
    pub(crate) probabilities: Vec<f32>,
    pub(crate) backoffs: Vec<f32>,
}

impl Level {
    /// The unigrams of a vocabulary, without weights.
    pub(crate) fn unigrams(words: usize) -> Self {
        let (contexts, suffixes) = (vec![0; words], vec![0; words]);
        Self { words: (0..words as u32).collect(), contexts, suffixes, ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    /// Each context that has n-grams here, with their places.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (usize, std::ops::Range<usize>)> {
        self.contexts.chunk_by(u32::eq).scan(0, |end, group| {
            *end += group.len();
            Some((group[0] as usize, *end - group.len()..*end))
        })
    }
}

/// Where the members of each group begin when sorted by group, and where the last ends.
pub(crate) fn group_starts(members: impl Iterator<Item = u32>, groups: usize) -> Vec<u32> {
    let mut starts = vec![0; groups + 1];
    members.for_each(|group| starts[group as usize + 1] += 1);
    (0..groups).for_each(|group| starts[group + 1] += starts[group]);
    starts
}

/// Fills `words` with the n-gram of that length at `index` of its level.
pub(crate) fn spell(levels: &[Level], mut index: usize, words: &mut [u32]) {
    for (word, level) in words.iter_mut().zip(levels).rev() {
        *word = level.words[index];
        index = level.contexts[index] as usize;
    }
}

impl Ngrams {
    /// Reads an ARPA file. That format does not say how its text was tokenized.
    pub(crate) fn read_arpa(path: &Path, tokenization: Tokenization) -> Result<Self> {
        arpa::read(path, tokenization)
    }

    /// Writes an ARPA file if the name ends in `.arpa` or `.arpa.gz`, and otherwise a [`Model`].
    pub fn save(self, path: &Path, precision: Precision) -> Result<()> {
        if arpa::is_named_so(path) {
            crate::error::require(
                precision == Precision::EXACT,
                "an ARPA file cannot be quantized",
            )?;
            arpa::write(&self, path)
        } else {
            Model::pack(self, precision).save(path)
        }
    }

    /// How many n-grams there are of each order, from unigrams up.
    pub fn sizes(&self) -> Vec<usize> {
        self.levels.iter().map(Level::len).collect()
    }
}
