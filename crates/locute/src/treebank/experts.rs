//! Trains the models of a treebank's own text, whose judgments are features.
//!
//! A model that has seen a sentence overrates it, and the ranker would learn to trust it too much.
//! So each item is judged by models that were trained without its fold.

use std::path::PathBuf;

use locute_grammar::Grammar;
use locute_lm::{Corpus, Model, Precision, Tokenization, Training};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::label::leaves;
use super::part;
use crate::Result;
use crate::ranking::{Experts, Features, Registers, Template};

pub(super) const FOLDS: usize = 6;
const ORDER: usize = 3;
/// These come to about 3 MB.
const MAX_NGRAMS: usize = 400_000;
const BITS: u8 = 8;

/// Equal texts share a fold, whichever treebank they are from.
pub(super) fn fold(text: &str) -> usize {
    (xxh3_64(text.as_bytes()) % FOLDS as u64) as usize
}

struct Original<'g> {
    fold: usize,
    text: String,
    tags: Vec<&'g str>,
    register: String,
    clues: Vec<u64>,
}

/// The gold items of some parts.
pub(super) struct Originals<'g>(Vec<Original<'g>>);

impl<'g> Originals<'g> {
    /// Whether any of these features needs a model of the treebank.
    pub(super) fn are_needed(features: &Features) -> bool {
        [Template::OwnModel, Template::TagModel, Template::Register]
            .into_iter()
            .any(|template| features.has(template))
    }

    pub(super) fn load(parts: &[PathBuf], grammar: &'g Grammar) -> Result<Self> {
        let (mut originals, mut seen, lexicon) =
            (Vec::new(), FxHashSet::default(), grammar.lexicon());
        for path in parts {
            let items = part::load_originals(path, grammar)?.into_iter();
            let items = items.filter(|item| seen.insert((item.profile.clone(), item.id)));
            originals.extend(items.map(|item| {
                Original {
                    fold: fold(&item.text),
                    tags: (leaves(&item.derivation.top).into_iter())
                        .filter_map(|name| lexicon.named(name))
                        .map(|entry| grammar.types().name(lexicon.entry(entry).lexical_type))
                        .collect(),
                    // The sections of one corpus are numbered, as wsj00 and wsj01 are.
                    register: item.profile.trim_end_matches(char::is_numeric).to_owned(),
                    clues: Registers::clues(&item.input).collect(),
                    text: item.text,
                }
            }));
        }
        Ok(Self(originals))
    }

    /// Adds to `experts` those that the features need, trained on all but the fold `left_out`.
    pub(super) fn train(
        &self,
        features: &Features,
        mut experts: Experts,
        left_out: Option<usize>,
    ) -> Result<Experts> {
        let originals = || self.0.iter().filter(|original| Some(original.fold) != left_out);
        if originals().next().is_none() {
            return Ok(experts);
        }
        if features.has(Template::OwnModel) {
            let mut corpus = Corpus::new(Tokenization::Normalized);
            originals().for_each(|original| corpus.add_text(&original.text));
            experts.own = Some(ngram_model(corpus)?);
        }
        if features.has(Template::TagModel) {
            let mut corpus = Corpus::new(Tokenization::Pretokenized);
            originals().for_each(|original| corpus.add_tokens(&original.tags));
            experts.tags = Some(ngram_model(corpus)?);
        }
        if features.has(Template::Register) {
            let inputs = originals().map(|original| (&*original.register, &*original.clues));
            experts.registers = Some(Registers::train(inputs));
        }
        Ok(experts)
    }
}

fn ngram_model(corpus: Corpus) -> Result<Model> {
    let training = Training { order: ORDER, max_ngrams: Some(MAX_NGRAMS), ..Training::default() };
    Ok(Model::pack(training.run(corpus)?, Precision::quantized(BITS)?))
}
