//! From an MRS to ranked sentences.

use std::path::Path;
use std::sync::Arc;

use locute_chart::{Generated, Indifferent, Models, Realization, Search};
use locute_grammar::Grammar;
use locute_mrs::Mrs;

use crate::ranking::RealizationRanker;
use crate::{Answer, Error, Result, Status};

/// A grammar with a model. All threads share one, and each has its own [`Session`].
#[derive(Clone)]
pub struct Generator {
    grammar: Arc<Grammar>,
    ranker: Option<Arc<RealizationRanker>>,
}

impl Generator {
    /// A generator that ranks with `model`, or not at all.
    pub fn new(grammar: Arc<Grammar>, model: Option<locute_rank::Model>) -> Result<Self> {
        let ranker =
            model.map(|model| RealizationRanker::new(grammar.clone(), model)).transpose()?;
        Ok(Self { grammar, ranker: ranker.map(Arc::new) })
    }

    /// A generator that ranks with the model that Locute ships for this grammar, or else with the
    /// one that the grammar's configuration names, if there is either.
    pub fn with_default_model(grammar: Arc<Grammar>) -> Result<Self> {
        let model = crate::ranking::default_model(&grammar)?;
        Self::new(grammar, model)
    }

    /// A generator that ranks with the model at a path, or with none if that is `none`, or with the
    /// [default one](Self::with_default_model).
    pub fn open(grammar: Arc<Grammar>, model: Option<&Path>) -> Result<Self> {
        match model {
            None => Self::with_default_model(grammar),
            Some(path) if path == Path::new("none") => Self::new(grammar, None),
            Some(path) => Self::new(grammar, Some(locute_rank::Model::open(path)?)),
        }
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

    /// Fails if a search names a root that the grammar lacks.
    pub fn check(&self, search: &Search) -> Result<()> {
        locute_chart::Generator::check_search(&self.grammar, search).map_err(Error::Unusable)
    }

    /// One thread's working state. Keep it for many inputs: it gets faster as it goes.
    pub fn session(&self) -> Session<'_> {
        Session {
            generator: self,
            chart: locute_chart::Generator::new(&self.grammar)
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
        let Some(ranker) = self.generator.ranker() else {
            return self.chart.generate(mrs, search, self.generator.models());
        };
        let wider = Search { results: search.results.max(ranker.candidates()), ..search.clone() };
        let mut generated = self.chart.generate(mrs, &wider, self.generator.models());
        ranker.rerank(&mut generated);
        generated.realizations.truncate(search.results);
        generated
    }
}

impl From<Generated> for Answer<Realization> {
    fn from(generated: Generated) -> Self {
        let status = match () {
            () if generated.is_complete() => Status::Ok,
            () if generated.realizations.is_empty() => Status::Failed,
            () => Status::Partial,
        };
        Self {
            status,
            results: generated.realizations,
            messages: generated.notes.iter().map(ToString::to_string).collect(),
        }
    }
}
