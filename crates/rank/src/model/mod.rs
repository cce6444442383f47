//! The model file: weights, their names, and whatever else a ranker needs.

mod builder;
mod mem;
mod sinks;
mod table;

use std::path::Path;

use locute_files::{Format, Stored, StoredWriter, Table};

pub use builder::ModelBuilder;
pub use sinks::{Contribution, Explainer, Scorer};

use crate::{Extras, FeatureKey, FeatureNames, Result, Symbol};

/// A weight for each feature. A candidate's score is the sum of its values times their weights.
#[derive(Clone)]
pub struct Model {
    buckets: Table<table::Bucket>,
    len: usize,
    names: Option<FeatureNames>,
    templates: Vec<String>,
    /// Sorted; also holds the templates' variants.
    template_keys: Table<FeatureKey>,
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

    /// The model file, for embedding in another file or in a program.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.writer().into_bytes()
    }

    /// Writes the model file.
    pub fn save(&self, path: &Path) -> Result<()> {
        Ok(self.writer().save(path)?)
    }

    fn read(stored: &Stored) -> Result<Self> {
        Ok(Self {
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
        self.extras.write(&mut writer);
        writer
    }

    /// A feature's weight; 0 if the model lacks it.
    #[inline]
    pub fn weight(&self, key: FeatureKey) -> f32 {
        table::weight(&self.buckets, key)
    }

    /// The number of features with a weight.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no feature has a weight.
    pub fn is_empty(&self) -> bool {
        self.len == 0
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
