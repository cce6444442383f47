//! Ranks realizations: local features in the forest, and all features on the best trees.

mod features;
mod steps;

use std::sync::Arc;

use locute_chart::{Generated, Label, LocalScorer, Realization, StepModel};
use locute_grammar::{EntryId, Grammar};
use locute_mrs::Mrs;
use locute_rank::{Contribution, Model};

pub(crate) use self::features::Extractor;
pub(crate) use self::steps::{STEPS, StepLearner, StepWeights};
use crate::{Error, Result};

/// The metadata that names the grammar which a model was trained for.
pub(crate) const GRAMMAR: &str = "grammar";
/// How many of the forest's best sentences the features that are not local choose among.
const CANDIDATES: usize = 32;

/// The models that Locute ships, by the version of the grammar that each is for.
const SHIPPED: &[(&str, &[u8])] = &[];

/// The model for a grammar when the user names none.
pub(crate) fn default_model(grammar: &Grammar) -> Result<Option<Model>> {
    if let Some((name, bytes)) = SHIPPED.iter().find(|(version, _)| *version == grammar.version()) {
        return Ok(Some(Model::from_bytes(&format!("the model for {name}"), bytes)?));
    }
    Ok(grammar
        .attached_model()
        .map(|bytes| Model::from_bytes("the grammar's model", bytes))
        .transpose()?)
}

/// A model, ready to score one grammar's trees.
pub struct RealizationRanker {
    model: Model,
    extractor: Extractor,
    steps: Option<StepWeights>,
}

impl RealizationRanker {
    pub(crate) fn new(grammar: Arc<Grammar>, model: Model) -> Result<Self> {
        // A version often ends in the date of its build, which says nothing of its rules.
        let name = |version: &str| version.split('(').next().unwrap_or_default().trim().to_owned();
        let extractor = Extractor::for_model(grammar.clone(), &model)?;
        if let Some(own) = model
            .metadata(GRAMMAR)
            .filter(|own| name(own) != name(grammar.version()) || !extractor.fits(&model))
        {
            return Err(Error::Unusable(format!(
                "this model was trained for the grammar \"{own}\", not \"{}\"",
                grammar.version()
            )));
        }
        let steps =
            model.attachment(STEPS).map(|bytes| StepWeights::new(bytes.clone())).transpose()?;
        Ok(Self { model, extractor, steps })
    }

    /// The model.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub(crate) fn step_model(&self) -> Option<&dyn StepModel> {
        self.steps.as_ref().map(|steps| steps as _)
    }

    pub(crate) fn step_weights(&self) -> Option<&StepWeights> {
        self.steps.as_ref()
    }

    pub(crate) fn candidates(&self) -> usize {
        if self.extractor.is_local() { 1 } else { CANDIDATES }
    }

    /// Scores each realization with all features, and puts the best first.
    pub(crate) fn rerank(&self, generated: &mut Generated) {
        for realization in &mut generated.realizations {
            let mut scorer = self.model.scorer();
            self.extractor.extract(&generated.input, realization, &mut scorer);
            realization.score = scorer.score() as f32;
        }
        generated.realizations.sort_by(|a, b| b.score.total_cmp(&a.score));
    }

    /// What each feature adds to a realization's score; `input` is [`Generated::input`].
    pub fn explain(&self, input: &Mrs, realization: &Realization) -> Vec<Contribution> {
        let mut explainer = self.model.explainer();
        self.extractor.extract(input, realization, &mut explainer);
        explainer.contributions()
    }
}

impl LocalScorer for RealizationRanker {
    fn ancestors(&self) -> Option<usize> {
        Some(self.extractor.ancestors())
    }

    fn rule(&self, ancestors: &[Label], mother: Label, daughters: &[Label]) -> f32 {
        let mut scorer = self.model.scorer();
        self.extractor.rule(ancestors, mother, daughters, &mut scorer);
        scorer.score() as f32
    }

    fn word(&self, ancestors: &[Label], entry: EntryId, form: &str) -> f32 {
        let mut scorer = self.model.scorer();
        self.extractor.word(ancestors, entry, form, &mut scorer);
        scorer.score() as f32
    }
}
