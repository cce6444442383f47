//! Scoring whole sentences. With all words known, no look-up of one order waits for another, so
//! going order by order is much faster than going word by word.

use std::ops::AddAssign;

use rayon::prelude::*;

use crate::{Model, WordId};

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
    /// Tokenizes a sentence and gives its log10 probability, its end included.
    pub fn score(&self, sentence: &str) -> f32 {
        self.score_words(&self.words(sentence))
    }

    /// The log10 probability of a sentence, its end included.
    pub fn score_words(&self, words: &[WordId]) -> f32 {
        let word_at = |place: usize| words.get(place).map_or(self.vocabulary.end, |word| word.0);
        let unigrams = &self.levels[0];
        let mut scores: Vec<f32> =
            (0..=words.len()).map(|place| unigrams.probability(word_at(place))).collect();
        // The places whose context of the present length is in the model, and its slot.
        let before = std::iter::once(self.vocabulary.start).chain(words.iter().map(|word| word.0));
        let mut live: Vec<(usize, u32)> = before.enumerate().collect();
        let mut searches = Vec::with_capacity(live.len());
        for (contexts, ngrams) in self.levels.iter().zip(&self.levels[1..]) {
            searches.extend(live.drain(..).map(|(place, slot)| {
                scores[place] += contexts.backoff(slot);
                (place, ngrams.seek(contexts.children(slot), word_at(place)))
            }));
            for (place, search) in searches.drain(..) {
                if let Some(slot) = ngrams.find(search) {
                    scores[place] = ngrams.probability(slot);
                    live.extend((place < words.len()).then_some((place + 1, slot)));
                }
            }
        }
        scores.into_iter().map(f64::from).sum::<f64>() as f32
    }

    /// Tokenizes and scores each of many sentences, in parallel.
    pub fn tally_all(&self, sentences: &[impl AsRef<str> + Sync]) -> Vec<Tally> {
        let tally = |sentence: &str| {
            let words = self.words(sentence);
            let unknown = words.iter().filter(|&&word| word == self.unknown()).count();
            Tally { score: self.score_words(&words).into(), tokens: words.len() + 1, unknown }
        };
        sentences.par_iter().map(|sentence| tally(sentence.as_ref())).collect()
    }
}
