//! Ranks readings: local features in the forest, and all features on its best trees.

use std::sync::Arc;

use locute_chart::{Label, LocalScorer, ParseModels, Reading, Tagger};
use locute_grammar::{EntryId, Grammar};
use locute_rank::{Contribution, FeatureKey, Model};

use super::features::{FORECAST, FORECAST_PARTS, ParseFeatures};
use super::local;
use crate::ranking::check_grammar;
use crate::{Error, Result};

/// How many of the forest's best readings the features that are not local choose among.
const CANDIDATES: usize = 16;
/// Each ancestor multiplies the forest's size, so the farther ones wait for the candidates.
const FOREST_ANCESTORS: usize = 1;

/// The tagger that a model holds, if any.
pub(super) fn tagger_of(model: &Model) -> Result<Option<Tagger>> {
    let [Some(outcomes), Some(weights)] = Tagger::PARTS.map(|name| model.attachment(name).cloned())
    else {
        return Ok(None);
    };
    let damaged = || Error::Unusable("the model's tagger is damaged".to_owned());
    Tagger::from_parts([outcomes, weights]).ok_or_else(damaged).map(Some)
}

/// A model, ready to score one grammar's readings.
pub struct ParseRanker {
    model: Model,
    features: ParseFeatures,
    forest_ancestors: usize,
    weights: [f32; 3],
}

impl ParseRanker {
    pub(super) fn new(grammar: Arc<Grammar>, model: Model) -> Result<Self> {
        check_grammar(&model, &grammar)?;
        let features = ParseFeatures::for_model(grammar, &model);
        let most = if features.is_local() { usize::MAX } else { FOREST_ANCESTORS };
        let forest_ancestors = features.ancestors.min(most);
        let weights = FORECAST_PARTS.map(|part| model.weight(FeatureKey::of(&[FORECAST, part])));
        Ok(Self { model, features, forest_ancestors, weights })
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub(super) fn added_to<'a>(&'a self, models: ParseModels<'a>) -> ParseModels<'a> {
        ParseModels { scorer: self, weights: self.weights, paths: &self.features.paths, ..models }
    }

    pub(super) fn candidates(&self) -> usize {
        if self.features.is_local() { 1 } else { CANDIDATES }
    }

    /// Scores each reading with all features, and puts the best first.
    pub(super) fn rerank(&self, readings: &mut [Reading]) {
        let mut scorer = self.model.scorer();
        for reading in &mut *readings {
            self.features.extract(reading, &mut scorer);
            reading.score = scorer.take() as f32;
        }
        readings.sort_by(|a, b| b.score.total_cmp(&a.score));
    }

    /// What each feature adds to a reading's score.
    pub fn explain(&self, reading: &Reading) -> Vec<Contribution> {
        let mut explainer = self.model.explainer();
        self.features.extract(reading, &mut explainer);
        explainer.contributions()
    }
}

impl LocalScorer for ParseRanker {
    fn ancestors(&self) -> Option<usize> {
        Some(self.forest_ancestors)
    }

    fn rule(&self, ancestors: &[Label], mother: Label, daughters: &[Label]) -> f32 {
        let mut scorer = self.model.scorer();
        let above = (ancestors, self.forest_ancestors);
        let tree = smallvec::SmallVec::<[_; 3]>::from_iter(
            [&mother].into_iter().chain(daughters).copied(),
        );
        local::node(&self.features.labels, above, &tree, None, &mut scorer);
        scorer.score() as f32
    }

    fn word(&self, ancestors: &[Label], entry: EntryId, form: &str) -> f32 {
        let mut scorer = self.model.scorer();
        let (labels, above) = (&self.features.labels, (ancestors, self.forest_ancestors));
        let label = Label::LexicalType(labels.grammar.lexicon().entry(entry).lexical_type);
        local::node(labels, above, &[label], Some(form), &mut scorer);
        scorer.score() as f32
    }
}
