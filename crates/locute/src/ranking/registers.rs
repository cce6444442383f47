//! Guesses what kind of text an input is from, by naive Bayes over its predicates and constants.
//! Speech and newspapers differ in contractions, commas and figures, which no MRS states.

use std::collections::BTreeMap;

use locute_mrs::Mrs;
use locute_rank::{FeatureKey, Model, ModelBuilder, Symbol};
use rustc_hash::FxHashMap;

/// The metadata with the kinds' names, one on each line.
const NAMES: &str = "registers";
/// Each kind's counts are smoothed by this many clues drawn from all kinds.
const SMOOTHING: f32 = 2000.0;
const MIN_COUNT: u32 = 3;
/// Naive Bayes is too sure, since an input's clues are far from independent.
const CONFIDENCE: f32 = 0.5;
/// What each clue costs a kind, beside its own weight.
const ANY_CLUE: Symbol = Symbol::new("");

#[derive(Clone)]
pub(crate) struct Registers(pub(super) Model);

impl Registers {
    /// The hashes of what the guess is made from.
    pub(crate) fn clues(input: &Mrs) -> impl Iterator<Item = u64> {
        let texts = (input.relations.iter())
            .flat_map(|relation| relation.constant.iter().chain([&relation.predicate]));
        texts.map(|text| Symbol::new(text).hash())
    }

    /// Learns from each input's kind and clues.
    pub(crate) fn train<'a>(inputs: impl Iterator<Item = (&'a str, &'a [u64])>) -> Self {
        let mut kinds = BTreeMap::<&str, FxHashMap<u64, u32>>::new();
        let mut overall = FxHashMap::<u64, u32>::default();
        for (kind, clues) in inputs {
            let counts = kinds.entry(kind).or_default();
            for &clue in clues {
                *counts.entry(clue).or_default() += 1;
                *overall.entry(clue).or_default() += 1;
            }
        }
        let total = overall.values().sum::<u32>() as f32;
        let mut model = ModelBuilder::default();
        for (kind, counts) in &kinds {
            let key = FeatureKey::of(&[Symbol::new(kind)]);
            let size = counts.values().sum::<u32>() as f32;
            model.add_key(key.then(ANY_CLUE), -(size / SMOOTHING).ln_1p());
            for (clue, &count) in counts.iter().filter(|(clue, _)| overall[clue] >= MIN_COUNT) {
                let expected = SMOOTHING * overall[clue] as f32 / total;
                model.add_key(key.then_hash(*clue), (count as f32 / expected).ln_1p());
            }
        }
        model
            .extras
            .metadata
            .insert(NAMES.to_owned(), Vec::from_iter(kinds.into_keys()).join("\n"));
        Self(model.finish())
    }

    /// The likeliest kind, and its probability.
    pub(crate) fn guess(&self, input: &Mrs) -> (Symbol<'_>, f32) {
        let kinds = || self.0.metadata(NAMES).unwrap_or_default().split('\n').map(Symbol::new);
        let keys: Vec<_> = kinds().map(|kind| FeatureKey::of(&[kind])).collect();
        let (mut scores, mut known) = (vec![0.0; keys.len()], 0.0);
        for clue in Self::clues(input) {
            let mut is_known = false;
            for (score, key) in scores.iter_mut().zip(&keys) {
                let weight = self.0.weight(key.then_hash(clue));
                *score += weight;
                is_known |= weight != 0.0;
            }
            known += f32::from(is_known);
        }
        for (score, key) in scores.iter_mut().zip(&keys) {
            *score = CONFIDENCE * (*score + known * self.0.weight(key.then(ANY_CLUE)));
        }
        let best = kinds().zip(&scores).max_by(|a, b| a.1.total_cmp(b.1));
        let (kind, top) = best.expect("splitting gives at least one name");
        (kind, scores.iter().map(|score| (score - top).exp()).sum::<f32>().recip())
    }
}
