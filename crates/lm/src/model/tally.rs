//! Scoring whole texts.

use std::ops::AddAssign;

use rayon::prelude::*;

use crate::Model;

/// What a model makes of some sentences.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// The log10 probability.
    pub score: f64,
    /// The tokens, with one for the end of each sentence.
    pub tokens: usize,
    /// The tokens that were scored as `<unk>`.
    pub unknown: usize,
}

impl Tally {
    /// The perplexity for each token, unknown ones included.
    pub fn perplexity(&self) -> f64 {
        10_f64.powf(-self.score / self.tokens as f64)
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.score += other.score;
        self.tokens += other.tokens;
        self.unknown += other.unknown;
    }
}

impl Model {
    /// Tokenizes and scores each of many sentences, in parallel.
    pub fn tally_all(&self, sentences: &[impl AsRef<str> + Sync]) -> Vec<Tally> {
        sentences
            .par_iter()
            .map(|sentence| {
                let words = self.words(sentence.as_ref());
                Tally {
                    score: self.score_words(&words).into(),
                    tokens: words.len() + 1,
                    unknown: words.iter().filter(|&&word| word == self.unknown()).count(),
                }
            })
            .collect()
    }
}
