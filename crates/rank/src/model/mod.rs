//! The model file: weights, their names, and whatever else a ranker needs.

mod builder;
mod kernel;
mod mem;
mod network;
mod sinks;
mod table;

use std::path::Path;
use std::sync::Arc;

use locute_files::{Format, Stored, StoredWriter, Table};

pub use builder::ModelBuilder;
pub use kernel::KernelModel;
pub(crate) use kernel::{Similarity, SparseVector, Vectors, vectors_of};
pub use mem::MemExport;
pub use network::NET;
pub(crate) use network::{Network, inputs};
pub use sinks::{Contribution, Explainer, Scorer, differences};

use crate::{Error, Extras, FeatureKey, FeatureNames, Result, Symbol};

/// A weight for each feature. A candidate's score is the sum of its values times their weights.
#[derive(Clone)]
pub struct Model {
    buckets: Table<table::Bucket>,
    len: usize,
    names: Option<FeatureNames>,
    templates: Vec<String>,
    /// Sorted; also holds the templates' variants.
    template_keys: Table<FeatureKey>,
    network: Option<Arc<Network>>,
    /// Metadata and attachments.
    pub extras: Extras,
}

impl Model {
    /// The kind and version of the model file.
    pub const FORMAT: Format = Format { kind: "ranking model", version: 1 };

    /// Maps a model file, or reads a `.mem` file.
    pub fn open(path: &Path) -> Result<Self> {
        match Stored::kind_of(path) {
            Some(_) => Self::read(&Stored::open(path, Self::FORMAT)?),
            None => mem::read(path),
        }
    }

    /// Opens what [`to_bytes`](Self::to_bytes) gave; `name` is for messages.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::read(&Stored::from_bytes(name, bytes, Self::FORMAT)?)
    }

    /// As [`from_bytes`](Self::from_bytes) with no copy, for an attachment or an embedded file.
    pub fn within(name: &str, bytes: Table<u8>) -> Result<Self> {
        Self::read(&Stored::within(name, bytes, Self::FORMAT)?)
    }

    /// Whether the weights were read from a `.mem` file.
    pub fn is_from_mem(&self) -> bool {
        self.metadata(mem::ORIGIN.0) == Some(mem::ORIGIN.1)
    }

    /// The model file, for embedding in another file or in a program.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.writer().into_bytes()
    }

    /// Writes the model file.
    pub fn save(&self, path: &Path) -> Result<()> {
        Ok(self.writer().save(path)?)
    }

    /// Writes a line with the weight, a tab and the name of each feature, the heaviest first.
    pub fn save_weights(&self, path: &Path) -> Result<()> {
        let names = self.names_for_export()?;
        let mut weights: Vec<_> =
            (0..names.len()).map(|f| (self.weight(names.key(f)), f)).collect();
        weights.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
        Ok(locute_files::write_whole(path, |file| {
            weights.iter().try_for_each(|&(weight, feature)| {
                writeln!(file, "{weight}\t{}", names.name(feature))
            })
        })?)
    }

    fn names_for_export(&self) -> Result<&FeatureNames> {
        let problem =
            "the model was saved without the names of its features, so it cannot be exported";
        self.names().ok_or_else(|| Error::Unusable(problem.into()))
    }

    fn read(stored: &Stored) -> Result<Self> {
        Ok(Self {
            network: Network::read(stored)?.map(Arc::new),
            buckets: stored.table("weights")?,
            len: stored.value("features")?,
            names: stored.has("names").then(|| FeatureNames::read(stored)).transpose()?,
            templates: stored.value("templates")?,
            template_keys: stored.table("template keys")?,
            extras: Extras::read(stored)?,
        })
    }

    fn writer(&self) -> StoredWriter {
        let mut writer = StoredWriter::new(Self::FORMAT);
        writer.table("weights", &self.buckets);
        writer.value("features", &self.len);
        writer.value("templates", &self.templates);
        writer.table("template keys", &self.template_keys);
        if let Some(names) = &self.names {
            names.write(&mut writer);
        }
        self.network.iter().for_each(|network| network.write(&mut writer));
        self.extras.write(&mut writer);
        writer
    }

    /// A feature's weight; 0 if the model lacks it.
    #[inline]
    pub fn weight(&self, key: FeatureKey) -> f32 {
        table::weight(&self.buckets, key)
    }

    /// As [`weight`](Self::weight), but also for the features that the network weighs.
    pub(crate) fn weight_of(&self, key: FeatureKey, symbols: &[Symbol]) -> f32 {
        self.network_for(symbols)
            .map_or_else(|| self.weight(key), |network| network.weight(symbols))
    }

    #[inline]
    fn network_for(&self, symbols: &[Symbol]) -> Option<&Network> {
        self.network.as_deref().filter(|_| Network::weighs(symbols))
    }

    /// The number of features with a weight of their own.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no feature has a weight.
    pub fn is_empty(&self) -> bool {
        self.len == 0 && self.network.is_none()
    }

    /// The first symbols of the model's features, sorted.
    pub fn templates(&self) -> &[String] {
        &self.templates
    }

    /// Whether some feature starts with `template`. That is one symbol, such as `1`, or a symbol
    /// and a parameter in parentheses, such as `1 (3)`.
    pub fn uses(&self, template: &[Symbol]) -> bool {
        self.template_keys.binary_search(&FeatureKey::of(template)).is_ok()
    }

    /// The names of the features, unless they were dropped.
    pub fn names(&self) -> Option<&FeatureNames> {
        self.names.as_ref()
    }

    /// The model at 13 bytes a feature. It scores and explains as before, but cannot be exported.
    #[must_use]
    pub fn without_names(self) -> Self {
        Self { names: None, ..self }
    }

    /// The metadata called `name`.
    pub fn metadata(&self, name: &str) -> Option<&str> {
        self.extras.metadata.get(name).map(String::as_str)
    }

    /// The attachment called `name`.
    pub fn attachment(&self, name: &str) -> Option<&Table<u8>> {
        self.extras.attachments.get(name)
    }

    /// A sink that sums a candidate's score.
    pub fn scorer(&self) -> Scorer<'_> {
        Scorer::new(self)
    }

    /// A sink that lists what each feature adds to a candidate's score.
    pub fn explainer(&self) -> Explainer<'_> {
        Explainer::new(self)
    }
}
