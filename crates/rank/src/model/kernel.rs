//! A model that scores a candidate by its likeness to stored ones.

use std::path::Path;

use locute_files::{Format, Stored, StoredWriter};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::ranker::Form;
use crate::{CandidateLists, Extras, FeatureKey, Item, Result, Scoring};

/// Features and their values, sorted by feature.
pub(crate) type SparseVector = Vec<(u32, f32)>;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Similarity {
    Polynomial { gamma: f32, degree: i32 },
    Rbf { gamma: f32 },
}

/// An item's candidates over the `known` features. A value counts from the least in the item, so
/// that what all candidates share has no effect, as in a linear model.
pub(crate) fn vectors_of(item: &Item, known: &[bool]) -> Vec<SparseVector> {
    let mut vectors: Vec<_> =
        item.bundle_excesses().iter().map(|values| item.unbundle(values)).collect();
    vectors.iter_mut().for_each(|vector| vector.retain(|&(feature, _)| known[feature as usize]));
    vectors
}

fn squared_norm(vector: &[(u32, f32)]) -> f32 {
    vector.iter().map(|(_, value)| value * value).sum()
}

/// Vectors, indexed by feature.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Vectors {
    pub(crate) squared_norms: Vec<f32>,
    postings: FxHashMap<u32, Vec<(u32, f32)>>,
}

impl Vectors {
    pub(crate) fn new<'a>(vectors: impl IntoIterator<Item = &'a SparseVector>) -> Self {
        let mut all = Self::default();
        for (number, vector) in (0..).zip(vectors) {
            all.squared_norms.push(squared_norm(vector));
            for &(feature, value) in vector {
                all.postings.entry(feature).or_default().push((number, value));
            }
        }
        all
    }

    /// The kernel's value between `vector` and each of these.
    pub(crate) fn similarities(&self, similarity: Similarity, vector: &[(u32, f32)]) -> Vec<f32> {
        let mut row = vec![0.0; self.squared_norms.len()];
        for (feature, value) in vector {
            for &(other, other_value) in self.postings.get(feature).into_iter().flatten() {
                row[other as usize] += value * other_value;
            }
        }
        let norm = squared_norm(vector);
        for (dot, other_norm) in row.iter_mut().zip(&self.squared_norms) {
            *dot = match similarity {
                Similarity::Polynomial { gamma, degree } => (gamma * *dot + 1.0).powi(degree),
                Similarity::Rbf { gamma } => (-gamma * (norm + other_norm - 2.0 * *dot)).exp(),
            };
        }
        row
    }
}

/// A ranking SVM with a polynomial or RBF kernel. It needs whole candidate lists, so it reranks
/// but cannot lead a search.
pub struct KernelModel {
    similarity: Similarity,
    support: Vectors,
    factors: Vec<f64>,
    /// The known features, and their numbers in `support`.
    features: Vec<(u64, u32)>,
    /// Metadata and attachments.
    pub extras: Extras,
}

impl KernelModel {
    /// The kind and version of the model file.
    pub const FORMAT: Format = Format { kind: "kernel model", version: 1 };

    /// The model behind a scoring of `lists`, if that has a kernel.
    pub(crate) fn of(scoring: &Scoring, lists: &CandidateLists) -> Option<Self> {
        let Form::Kernel { similarity, support, factors, known } = &scoring.0 else { return None };
        let numbered = lists.keys().iter().map(|key| key.bits()).zip(0..);
        Some(Self {
            similarity: *similarity,
            support: support.clone(),
            factors: factors.clone(),
            features: numbered.filter(|&(_, feature)| known[feature as usize]).collect(),
            extras: lists.extras.clone(),
        })
    }

    pub(crate) fn open(path: &Path) -> Result<Self> {
        let stored = Stored::open(path, Self::FORMAT)?;
        let (similarity, support, factors, features) = stored.value("machine")?;
        Ok(Self { similarity, support, factors, features, extras: Extras::read(&stored)? })
    }

    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let mut writer = StoredWriter::new(Self::FORMAT);
        writer.value("machine", &(self.similarity, &self.support, &self.factors, &self.features));
        self.extras.write(&mut writer);
        Ok(writer.save(path)?)
    }

    pub(crate) fn scoring(&self, lists: &CandidateLists) -> Scoring {
        let numbers: FxHashMap<_, _> = self.features.iter().copied().collect();
        let number = |key: &FeatureKey| numbers.get(&key.bits());
        let postings = (0..).zip(lists.keys()).filter_map(|(feature, key)| {
            Some((feature, self.support.postings.get(number(key)?)?.clone()))
        });
        Scoring(Form::Kernel {
            similarity: self.similarity,
            support: Vectors {
                squared_norms: self.support.squared_norms.clone(),
                postings: postings.collect(),
            },
            factors: self.factors.clone(),
            known: lists.keys().iter().map(|key| number(key).is_some()).collect(),
        })
    }
}
