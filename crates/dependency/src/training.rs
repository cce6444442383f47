//! Learns a realizer from a treebank.

use std::path::Path;

use locute_lm::{Corpus, Precision, Tokenization};

use crate::baseline::Baseline;
use crate::deep::Completer;
use crate::finish::Finisher;
use crate::inflect::Inflector;
use crate::order::Orderer;
use crate::realizer::{Pipeline, System};
use crate::status::Precedences;
use crate::{BaselineOptions, Error, PhraseKinds, Realizer, Result, StatusFeatures, Treebank};

/// How to train a [`Realizer`]. The result does not depend on the number of threads.
#[derive(Clone)]
pub struct Training {
    /// Train the 2011 system in place of the default one. The other options do not apply to it.
    pub baseline: Option<BaselineOptions>,
    /// A model of plain text in the treebank's language; see [`language_model_of`].
    pub language_model: Option<locute_lm::Model>,
    /// How many networks join the linear model.
    pub networks: usize,
    /// How often each network reads the treebank. The linear model reads it half as often.
    pub epochs: usize,
    /// Which "A precedes B" features of information status to add.
    pub status: Option<StatusFeatures>,
    /// The kinds of phrase for those features.
    pub phrase_kinds: PhraseKinds,
    /// Whether to use what a document's earlier sentences have mentioned.
    pub discourse: bool,
    /// Seeds the shuffling, and the networks' first weights.
    pub seed: u64,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            baseline: None,
            language_model: None,
            networks: 2,
            epochs: 16,
            status: None,
            phrase_kinds: PhraseKinds::default(),
            discourse: false,
            seed: 0,
        }
    }
}

impl Training {
    /// Trains. If the treebank has deep trees, the realizer takes deep input too.
    pub fn run(&self, treebank: &Treebank) -> Result<Realizer> {
        let completer = Completer::learn(treebank)?;
        let sentences: Vec<_> = treebank.sentences().collect();
        if sentences.is_empty() {
            return Err(Error::Training("there is no sentence to train on".to_owned()));
        }
        if let Some(options) = self.baseline {
            return Ok(Realizer {
                system: System::Baseline(Box::new(Baseline::learn(&sentences, options)?)),
                completer,
            });
        }
        let precedences = self
            .status
            .map(|features| Precedences::learn(treebank, &self.phrase_kinds, features))
            .transpose()?;
        let (inflector, finisher) = rayon::join(
            || Inflector::learn(&sentences, self.language_model.clone()),
            || Finisher::learn(&treebank.examples),
        );
        let orderer = Orderer::learn(&sentences, &inflector, precedences, self);
        Ok(Realizer {
            system: System::Default(Box::new(Pipeline { inflector, orderer, finisher })),
            completer,
        })
    }
}

/// A trigram model of files with a sentence a line. They must not hold the treebank's own sentences,
/// or training will trust the model too far.
pub fn language_model_of(texts: &[impl AsRef<Path>]) -> Result<locute_lm::Model> {
    let mut corpus = Corpus::new(Tokenization::Normalized);
    for text in texts {
        corpus.add_file(text.as_ref())?;
    }
    let ngrams = locute_lm::Training { order: 3, ..Default::default() }.run(corpus)?;
    Ok(locute_lm::Model::pack(ngrams, Precision::quantized(8)?))
}
