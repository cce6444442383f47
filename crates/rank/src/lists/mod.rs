//! The store of candidate lists.
//!
//! The candidates of an item are nearly alike, and three steps use that. A feature with one value
//! throughout the item is dropped. Features with the same values throughout the item form one
//! *bundle*. And a candidate is stored as its *changes* to the bundles of a similar, earlier
//! candidate, its *parent*. Scores and gradients are computed on this form, so the work shrinks
//! with the file.

mod builder;
mod grading;
mod item;
mod pack;
mod sample;

use std::collections::BTreeMap;
use std::path::Path;

use bytemuck::{Pod, Zeroable, cast_slice};
use locute_files::{Format, Stored, StoredWriter, Strings, Table};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

pub use builder::ListsBuilder;
pub use item::Item;
pub use pack::{ItemBuilder, PackedItem};

use crate::feature::mix;
use crate::{Extras, FeatureKey, FeatureNames, Model, Result};

/// What is known about an item, apart from its candidates.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ItemInfo {
    /// Its name in its source.
    pub id: String,
    /// The text that a person wrote; empty if unknown. Several go on a line each.
    pub reference: String,
    /// Its source, such as a profile.
    pub group: String,
    /// Anything else.
    pub metadata: BTreeMap<String, String>,
}

/// Where an item starts in each table.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Starts {
    candidate: u64,
    change: u64,
    bundle: u64,
    member: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Row {
    /// An earlier candidate of the item, or [`NO_PARENT`].
    parent: u32,
    /// The end of its changes, among the item's.
    end: u32,
}

const NO_PARENT: u32 = u32::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Change {
    bundle: u32,
    by: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Bundle {
    /// The end of its features, among the item's.
    end: u32,
    /// Of its value over the candidates.
    variance: f32,
}

/// Items, each with graded candidates that have features. Cloning is cheap.
#[derive(Clone)]
pub struct CandidateLists {
    /// One more than there are items.
    starts: Table<Starts>,
    rows: Table<Row>,
    changes: Table<Change>,
    bundles: Table<Bundle>,
    members: Table<u32>,
    grades: Table<f32>,
    texts: Strings,
    /// For each item its id, reference, group and metadata, the last as JSON.
    infos: Strings,
    keys: Table<FeatureKey>,
    names: FeatureNames,
    /// Metadata and attachments, which a trained model inherits.
    pub extras: Extras,
}

impl CandidateLists {
    /// The kind and version of the file.
    pub const FORMAT: Format = Format { kind: "candidate lists", version: 1 };

    /// Maps a file that [`save`](Self::save) wrote.
    pub fn open(path: &Path) -> Result<Self> {
        let stored = Stored::open(path, Self::FORMAT)?;
        Ok(Self {
            starts: stored.table("starts")?,
            rows: stored.table("rows")?,
            changes: stored.table("changes")?,
            bundles: stored.table("bundles")?,
            members: stored.table("members")?,
            grades: stored.table("grades")?,
            texts: stored.strings("texts")?,
            infos: stored.strings("items")?,
            keys: stored.table("keys")?,
            names: FeatureNames::read(&stored)?,
            extras: Extras::read(&stored)?,
        })
    }

    /// Writes the lists to a file.
    pub fn save(&self, path: &Path) -> Result<()> {
        Ok(self.writer().save(path)?)
    }

    /// Identifies all that a ranker's results depend on.
    pub(crate) fn fingerprint(&self) -> u64 {
        let tables: [&[u8]; 7] = [
            cast_slice(&self.starts),
            cast_slice(&self.rows),
            cast_slice(&self.changes),
            cast_slice(&self.bundles),
            cast_slice(&self.members),
            cast_slice(&self.grades),
            cast_slice(&self.keys),
        ];
        let texts = self.texts.iter().chain(self.infos.iter()).map(str::as_bytes);
        tables.into_iter().chain(texts).map(xxh3_64).fold(u64::from(self.ignores_case()), mix)
    }

    fn writer(&self) -> StoredWriter {
        let mut writer = StoredWriter::new(Self::FORMAT);
        writer.table("starts", &self.starts);
        writer.table("rows", &self.rows);
        writer.table("changes", &self.changes);
        writer.table("bundles", &self.bundles);
        writer.table("members", &self.members);
        writer.table("grades", &self.grades);
        writer.strings("texts", &self.texts);
        writer.strings("items", &self.infos);
        writer.table("keys", &self.keys);
        self.names.write(&mut writer);
        self.extras.write(&mut writer);
        writer
    }

    /// The items of all `parts`, in order.
    pub fn concatenate(parts: &[Self]) -> Self {
        if let [only] = parts {
            return only.clone();
        }
        let mut all = ListsBuilder::default();
        parts.iter().for_each(|part| all.append(part));
        all.finish()
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of candidates of all items.
    pub fn candidates(&self) -> usize {
        self.rows.len()
    }

    /// The features that vary within some item.
    pub fn features(&self) -> &FeatureNames {
        &self.names
    }

    /// The keys of the [`features`](Self::features).
    pub fn keys(&self) -> &[FeatureKey] {
        &self.keys
    }

    /// The item at `index`, which must be less than [`len`](Self::len).
    pub fn item(&self, index: usize) -> Item<'_> {
        Item::new(self, index)
    }

    /// The items in order.
    pub fn items(&self) -> impl ExactSizeIterator<Item = Item<'_>> {
        (0..self.len()).map(|index| self.item(index))
    }

    /// The items in order, for all threads.
    pub(crate) fn par_items(&self) -> impl IndexedParallelIterator<Item = Item<'_>> {
        (0..self.len()).into_par_iter().map(|index| self.item(index))
    }

    /// The weight that `model` gives each feature, for [`Item::scores`].
    pub fn weights(&self, model: &Model) -> Vec<f32> {
        let weight = |symbols: &mut Vec<_>, (feature, &key)| {
            symbols.clear();
            symbols.extend(self.names.symbols(feature));
            model.weight_of(key, symbols)
        };
        self.keys.par_iter().enumerate().map_init(Vec::new, weight).collect()
    }
}
