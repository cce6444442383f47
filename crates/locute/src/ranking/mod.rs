//! Ranks realizations: local features in the forest, and all features on the best trees.

mod experts;
mod features;
mod neural;
mod registers;
mod steps;

use std::sync::Arc;

use locute_chart::{Generated, Label, LocalScorer, Realization, StepModel};
use locute_files::embedded;
use locute_grammar::{EntryId, Grammar};
use locute_mrs::Mrs;
use locute_rank::{CandidateLists, Contribution, Extras, Learner, Model, Training};
use rustc_hash::FxHashSet;

pub(crate) use self::experts::Experts;
pub use self::features::Features;
pub(crate) use self::features::{
    Extractor, FirstPass, LOCAL_TREE, Labels, Template, with_ancestors, with_quoted,
};
pub use self::neural::NeuralModel;
pub(crate) use self::registers::Registers;
pub(crate) use self::steps::{STEPS, StepLearner, StepWeights};
use crate::models::Shipped;
use crate::{Error, Result};

/// The metadata that names the grammar which a model was trained for, and that grammar's rules.
pub(crate) const GRAMMAR: &str = "grammar";
const RULES: &str = "rules";
/// The metadata with the templates that were drawn. Its number changes with what they mean.
const FEATURES: &str = "realization features 1";
/// The attachment with the model that scores the forest.
const FIRST_PASS: &str = "first pass";
/// Each ancestor multiplies the states of the forest's search.
const FIRST_PASS_ANCESTORS: usize = 2;
/// How many of the forest's best sentences the features that are not local choose among.
pub(crate) const CANDIDATES: usize = 32;

pub(crate) static SHIPPED: Shipped = Shipped(&[
    ("ERG (2025)", embedded!("../../models/erg-2025.model")),
    ("Locute English (1)", embedded!("../../models/english.model")),
]);

/// Says which grammar and features some lists have, and so the model that is trained on them.
pub(crate) fn describe(extras: &mut Extras, grammar: &Grammar, features: Features) {
    let rules: Vec<&str> = grammar.rules().iter().map(|rule| rule.name.as_str()).collect();
    extras.metadata.extend([
        (GRAMMAR.to_owned(), grammar.version().to_owned()),
        (RULES.to_owned(), rules.join(" ")),
        (FEATURES.to_owned(), features.to_string()),
    ]);
}

/// The features that [`describe`] recorded.
pub(crate) fn described_features(extras: &Extras) -> Option<Features> {
    extras.metadata.get(FEATURES)?.parse().ok()
}

/// Fails if a model was trained for a grammar of another name, or with mostly other rules.
pub(crate) fn check_grammar(model: &Model, grammar: &Grammar) -> Result<()> {
    // A version often ends in the date of its build, which says nothing of its rules.
    let name = |version: &str| version.split('(').next().unwrap_or_default().trim().to_owned();
    let known: FxHashSet<&str> = grammar.rules().iter().map(|rule| rule.name.as_str()).collect();
    let rules = model.metadata(RULES).unwrap_or_default().split_whitespace();
    let fits = 2 * rules.clone().filter(|rule| known.contains(rule)).count() >= rules.count();
    match model.metadata(GRAMMAR) {
        Some(own) if name(own) != name(grammar.version()) || !fits => {
            Err(Error::Unusable(format!(
                "this model was trained for the grammar \"{own}\", not \"{}\"",
                grammar.version()
            )))
        }
        _ => Ok(()),
    }
}

/// A model, ready to score one grammar's trees.
pub struct RealizationRanker {
    model: Model,
    first_pass: FirstPass,
    extractor: Extractor,
    steps: Option<StepWeights>,
}

impl RealizationRanker {
    pub(crate) fn new(grammar: Arc<Grammar>, model: Model) -> Result<Self> {
        check_grammar(&model, &grammar)?;
        let labels = Arc::new(Labels::new(grammar));
        let first_pass = match model.attachment(FIRST_PASS) {
            Some(bytes) => Model::within(FIRST_PASS, bytes.clone())?,
            None => model.clone(),
        };
        let steps =
            model.attachment(STEPS).map(|bytes| StepWeights::new(bytes.clone())).transpose()?;
        Ok(Self {
            first_pass: FirstPass::new(labels.clone(), first_pass),
            extractor: Extractor::for_model(labels, &model)?,
            model,
            steps,
        })
    }

    /// Trains the weights that score the forest, and attaches them to a `model` of the same `lists`.
    ///
    /// The local weights of a model that has other features too are poor by themselves. If the
    /// lists are no generation treebank, or the model is all local, this does nothing.
    pub fn add_first_pass(
        model: &mut Model,
        lists: &CandidateLists,
        training: &Training,
    ) -> Result<()> {
        let only = Features::local_prefixes(model, FIRST_PASS_ANCESTORS);
        let is_needed =
            described_features(&lists.extras).is_some() && !Features::of(model).is_local();
        if is_needed && !only.is_empty() && training.learner != Learner::None {
            let training = Training { only, base: None, ..training.clone() };
            let mut first_pass = training.train(lists)?.model();
            first_pass.extras = Extras::default();
            let bytes = first_pass.finish().without_names().to_bytes();
            model.extras.attachments.insert(FIRST_PASS.to_owned(), bytes.into());
        }
        Ok(())
    }

    /// Fails if a model has features from a language model or the like, and a treebank's `lists`
    /// were drawn without that very one. Its scores of them would not be those that it generates by.
    pub fn check_lists(model: &Model, lists: &CandidateLists) -> Result<()> {
        let is_treebank = described_features(&lists.extras).is_some();
        let neural = NeuralModel::needed_by(model)
            .filter(|&name| NeuralModel::named_in(&lists.extras) != Some(name));
        match Experts::missing(&model.extras, &lists.extras).or(neural).filter(|_| is_treebank) {
            None => Ok(()),
            Some(name) => Err(Error::Unusable(format!(
                "the treebank's features were drawn without this ranker's {name}; draw them again with `locute treebank -g GRAMMAR --like MODEL -o DIR`"
            ))),
        }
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

    /// Scores each realization with all features but the neural one.
    pub(crate) fn rescore(&self, generated: &mut Generated) {
        let extraction = self.extractor.for_input(&generated.input);
        let mut scorer = self.model.scorer();
        for realization in &mut generated.realizations {
            extraction.extract(realization, &mut scorer);
            realization.score = scorer.take() as f32;
        }
    }

    pub(crate) fn explain(&self, input: &Mrs, realization: &Realization) -> Vec<Contribution> {
        let mut explainer = self.model.explainer();
        self.extractor.for_input(input).extract(realization, &mut explainer);
        explainer.contributions()
    }
}

impl LocalScorer for RealizationRanker {
    fn ancestors(&self) -> Option<usize> {
        self.first_pass.ancestors()
    }

    fn rule(&self, ancestors: &[Label], mother: Label, daughters: &[Label]) -> f32 {
        self.first_pass.rule(ancestors, mother, daughters)
    }

    fn word(&self, ancestors: &[Label], entry: EntryId, form: &str) -> f32 {
        self.first_pass.word(ancestors, entry, form)
    }
}
