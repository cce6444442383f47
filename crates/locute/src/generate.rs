//! From an MRS to ranked sentences.

use std::path::Path;
use std::sync::Arc;

use locute_chart::{Generated, Indifferent, Models, Notebook, Realization, Search};
use locute_grammar::Grammar;
use locute_mrs::Mrs;
use locute_rank::Contribution;

use crate::ranking::{CANDIDATES, NeuralModel, RealizationRanker, SHIPPED};
use crate::{Answer, Error, Result};

/// A grammar with a model. All threads share one, and each has its own [`Session`].
#[derive(Clone)]
pub struct Generator {
    grammar: Arc<Grammar>,
    ranker: Option<Arc<RealizationRanker>>,
    neural: Option<NeuralModel>,
    notebook: Arc<Notebook>,
}

impl Generator {
    /// A generator that ranks with `model`, or not at all.
    pub fn new(grammar: Arc<Grammar>, model: Option<locute_rank::Model>) -> Result<Self> {
        Self::with_neural_model(grammar, model, None)
    }

    /// As [`new`](Self::new), with a pretrained language model in place of any that `model` was
    /// trained with.
    pub fn with_neural_model(
        grammar: Arc<Grammar>,
        model: Option<locute_rank::Model>,
        neural: Option<NeuralModel>,
    ) -> Result<Self> {
        let neural = match (neural, &model) {
            (None, Some(model)) => NeuralModel::of(model)?,
            (given, _) => given,
        };
        let neural = neural.map(|neural| neural.beside(model.as_ref()));
        let ranker =
            model.map(|model| RealizationRanker::new(grammar.clone(), model)).transpose()?;
        let notebook = crate::grammars::notebook(&grammar, "generation");
        Ok(Self { grammar, ranker: ranker.map(Arc::new), neural, notebook })
    }

    /// A generator that ranks with the model that Locute ships for this grammar, or else with the
    /// one that the grammar's configuration names, if there is either.
    pub fn with_default_model(grammar: Arc<Grammar>) -> Result<Self> {
        Self::open(grammar, None)
    }

    /// A generator that ranks with the model at a path, or with none if that is `none`, or with the
    /// [default one](Self::with_default_model).
    pub fn open(grammar: Arc<Grammar>, model: Option<&Path>) -> Result<Self> {
        let model = Self::find_model(&grammar, model)?;
        Self::new(grammar, model)
    }

    /// The model that [`open`](Self::open) ranks with.
    pub fn find_model(
        grammar: &Grammar,
        path: Option<&Path>,
    ) -> Result<Option<locute_rank::Model>> {
        SHIPPED.choose(grammar, path)
    }

    /// The built-in English grammar and its model.
    pub fn english() -> Self {
        Self::with_default_model(Arc::new(crate::english()))
            .expect("they were built for each other")
    }

    /// The grammar.
    pub fn grammar(&self) -> &Arc<Grammar> {
        &self.grammar
    }

    /// The ranker, if there is a model.
    pub fn ranker(&self) -> Option<&RealizationRanker> {
        self.ranker.as_deref()
    }

    /// What each feature adds to a realization's score; `input` is [`Generated::input`].
    pub fn explain(&self, input: &Mrs, realization: &Realization) -> Vec<Contribution> {
        let ranker = self.ranker();
        let mut all = ranker.map_or_else(Vec::new, |ranker| ranker.explain(input, realization));
        if self.neural.is_some() {
            // What it added depended on the rivals, so it is what the other features leave over.
            let rest = realization.score - all.iter().map(Contribution::score).sum::<f64>() as f32;
            all.insert(0, NeuralModel::contribution(rest));
        }
        all
    }

    /// Fails if a search names a root that the grammar lacks.
    pub fn check(&self, search: &Search) -> Result<()> {
        locute_chart::Generator::check_search(&self.grammar, search).map_err(Error::Unusable)
    }

    /// One thread's working state. Keep it for many inputs: it gets faster as it goes.
    pub fn session(&self) -> Session<'_> {
        Session {
            generator: self,
            chart: locute_chart::Generator::with_notebook(&self.grammar, self.notebook.clone())
                .expect("its rules were checked when it was compiled"),
        }
    }

    pub(crate) fn models(&self) -> Models<'_> {
        match self.ranker() {
            Some(ranker) => Models { scorer: ranker, steps: ranker.step_model() },
            None => Models { scorer: &Indifferent, steps: None },
        }
    }
}

/// One thread's use of a [`Generator`].
pub struct Session<'g> {
    generator: &'g Generator,
    pub(crate) chart: locute_chart::Generator<'g>,
}

impl Session<'_> {
    /// The best sentences for a meaning.
    pub fn generate(&mut self, mrs: &Mrs, search: &Search) -> Answer<Realization> {
        self.search(mrs, search).into()
    }

    /// As [`generate`](Self::generate), with all that the search found out.
    pub fn search(&mut self, mrs: &Mrs, search: &Search) -> Generated {
        let mrs = &*self.generator.grammar.meaning_with_own_accents(mrs);
        let Generator { ranker, neural, .. } = self.generator;
        let candidates = match (neural, ranker) {
            (Some(_), _) => CANDIDATES,
            (None, Some(ranker)) => ranker.candidates(),
            (None, None) => return self.chart.generate(mrs, search, self.generator.models()),
        };
        let wider = Search { results: search.results.max(candidates), ..search.clone() };
        let mut generated = self.chart.generate(mrs, &wider, self.generator.models());
        ranker.iter().for_each(|ranker| ranker.rescore(&mut generated));
        neural.iter().for_each(|neural| neural.rescore_realizations(&mut generated.realizations));
        generated.realizations.sort_by(|a, b| b.score.total_cmp(&a.score));
        generated.realizations.truncate(search.results);
        generated
    }
}

impl From<Generated> for Answer<Realization> {
    fn from(generated: Generated) -> Self {
        let is_complete = generated.is_complete();
        Self::of_search(generated.realizations, is_complete, &generated.notes)
    }
}
