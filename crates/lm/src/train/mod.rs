//! From sentences to [`Ngrams`]: choose a vocabulary, count, prune and estimate.

mod corpus;
mod count;
mod estimate;
mod prune;
mod smoothing;

pub use corpus::Corpus;
pub use smoothing::Smoothing;

use crate::error::require;
use crate::{Ngrams, Result};

/// The choices in training a model.
#[derive(Clone, Debug)]
pub struct Training {
    /// The length of the longest n-grams; 4 by default.
    pub order: usize,
    /// How probability is set aside for what was not seen.
    pub smoothing: Smoothing,
    /// From unigrams up, the count that an n-gram must exceed to be kept. A cut-off also holds for
    /// all higher orders. Words that are cut off become `<unk>`.
    pub cutoffs: Vec<u32>,
    /// Keep at most this many n-grams besides the unigrams: those that add most to the likelihood.
    pub max_ngrams: Option<usize>,
    /// Keep at most this many words: those of the domain, then the most frequent.
    pub max_words: Option<usize>,
    /// The words of the domain, which go before all others and escape the unigram cut-off.
    pub domain_words: Vec<String>,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            order: 4,
            smoothing: Smoothing::default(),
            cutoffs: Vec::new(),
            max_ngrams: None,
            max_words: None,
            domain_words: Vec::new(),
        }
    }
}

impl Training {
    /// Estimates a model of `corpus`.
    pub fn run(&self, corpus: Corpus) -> Result<Ngrams> {
        require(self.order > 0, "the order must be at least 1")?;
        require(self.cutoffs.len() <= self.order, "there are more cut-offs than orders")?;
        let tokenization = corpus.tokenization();
        let (vocabulary, text) = corpus.into_numbered(self)?;
        let (mut levels, counts) = count::count(&text, &vocabulary, self.order);
        drop(text);

        let mut kept = prune::by_cutoffs(&counts, &self.cutoffs);
        estimate::estimate(&mut levels, &counts, &kept, self.smoothing, &vocabulary);
        if let Some(limit) = self.max_ngrams {
            prune::to_size(&mut kept, &levels, &counts, limit);
            estimate::estimate(&mut levels, &counts, &kept, self.smoothing, &vocabulary);
        }
        prune::remove_others(&mut levels, &kept);
        Ok(Ngrams { vocabulary, tokenization, levels })
    }
}
