//! Either kind of model, for code that ranks whole lists.

use std::path::Path;

use locute_files::Stored;
use rayon::prelude::*;

use crate::model::{Similarity, Vectors, vectors_of};
use crate::{CandidateLists, Error, Extras, Item, KernelModel, Model, Result};

/// A model that can rank candidate lists.
pub enum Ranker {
    /// Weights for features.
    Linear(Model),
    /// Support vectors.
    Kernel(KernelModel),
}

impl Ranker {
    /// Opens a model file of either kind, or a `.mem` file.
    pub fn open(path: &Path) -> Result<Self> {
        match Stored::kind_of(path) {
            Some(kind) if kind == KernelModel::FORMAT.kind => {
                KernelModel::open(path).map(Self::Kernel)
            }
            _ => Model::open(path).map(Self::Linear),
        }
    }

    /// Writes the model file.
    pub fn save(&self, path: &Path) -> Result<()> {
        match self {
            Self::Linear(model) => model.save(path),
            Self::Kernel(model) => model.save(path),
        }
    }

    /// The metadata and attachments.
    pub fn extras_mut(&mut self) -> &mut Extras {
        match self {
            Self::Linear(model) => &mut model.extras,
            Self::Kernel(model) => &mut model.extras,
        }
    }

    /// Prepares to score `lists`. It is an error if the model has none of their features.
    pub fn scoring(&self, lists: &CandidateLists) -> Result<Scoring> {
        let (scoring, blank) = match self {
            Self::Linear(model) => (Scoring::linear(lists.weights(model)), model.is_empty()),
            Self::Kernel(model) => (model.scoring(lists), false),
        };
        if scoring.features() == 0 && !blank && !lists.features().is_empty() {
            let example = lists.features().name(0);
            return Err(Error::Unusable(format!(
                "the model has none of the data's features, such as `{example}`; it was trained on data of another kind"
            )));
        }
        Ok(scoring)
    }
}

/// A model, restated for the feature numbers of some [`CandidateLists`].
#[derive(Clone)]
pub struct Scoring(pub(crate) Form);

#[derive(Clone)]
pub(crate) enum Form {
    Linear(Vec<f32>),
    Kernel {
        similarity: Similarity,
        support: Vectors,
        factors: Vec<f64>,
        /// The features that the model was trained with.
        known: Vec<bool>,
    },
}

impl Scoring {
    pub(crate) fn linear(weights: Vec<f32>) -> Self {
        Self(Form::Linear(weights))
    }

    /// The score of each candidate of an item of the lists.
    pub fn scores(&self, item: &Item) -> Vec<f64> {
        match &self.0 {
            Form::Linear(weights) => item.scores(weights),
            Form::Kernel { similarity, support, factors, known } => (vectors_of(item, known)
                .par_iter())
            .map(|vector| {
                let row = support.similarities(*similarity, vector);
                row.iter().zip(factors).map(|(&kernel, factor)| f64::from(kernel) * factor).sum()
            })
            .collect(),
        }
    }

    /// How many features of the lists count.
    pub fn features(&self) -> usize {
        match &self.0 {
            Form::Linear(weights) => weights.iter().filter(|&&weight| weight != 0.0).count(),
            Form::Kernel { known, .. } => known.iter().filter(|&&known| known).count(),
        }
    }
}
