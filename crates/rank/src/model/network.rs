//! Weighs a feature by its symbols, where it has too many of them ever to be seen twice.
//!
//! Such a feature describes a whole part of a candidate, such as a phrase with its words and its
//! surroundings. Each symbol has an embedding for its place in the feature, and a hidden layer finds
//! the conjunctions that matter. A score is still a sum of weights, so it is explained as before.

use locute_files::{Stored, StoredWriter, Table};
use multiversion::multiversion;

use super::table::{self, Bucket};
use crate::online::Weights;
use crate::online::layers::{EMBEDDING, Embedded, Hidden, dot, embed, project};
use crate::{FeatureKey, Result, Symbol};

/// The template of the features that a model's network weighs. The second symbol names the kind of
/// part, and each later place has one meaning for that kind.
pub const NET: Symbol = Symbol::new("net");

/// The most symbols of a feature that count.
const MAX_INPUTS: usize = 64;

#[derive(Clone)]
pub(crate) struct Network {
    /// For each known input, one more than the number of its embedding.
    rows: Table<Bucket>,
    pub(crate) embeddings: Weights<EMBEDDING>,
    /// A row for each unit of the embedding, then the bias and the output.
    pub(crate) dense: Vec<Hidden>,
}

/// The key of each symbol in its place, given the hashes of all but the first.
#[inline]
pub(crate) fn inputs(hashes: impl Iterator<Item = u64>) -> impl Iterator<Item = FeatureKey> {
    let mut hashes = hashes.peekable();
    let kind = FeatureKey::EMPTY.then_hash(hashes.peek().copied().unwrap_or_default());
    hashes.zip(0..MAX_INPUTS as u64).map(move |(hash, place)| kind.then_hash(place).then_hash(hash))
}

impl Network {
    pub(crate) const BIAS: usize = EMBEDDING;
    pub(crate) const OUTPUT: usize = EMBEDDING + 1;
    pub(crate) const DENSE_ROWS: usize = EMBEDDING + 2;

    /// With an embedding of zeros for each of the `known` inputs.
    pub(crate) fn new(known: &[FeatureKey], dense: Vec<Hidden>) -> Self {
        let rows = Vec::from_iter(known.iter().zip(1..).map(|(&key, row)| (key, row as f32)));
        Self { rows: table::build(&rows), embeddings: Weights::new(known.len()), dense }
    }

    #[inline]
    pub(crate) fn weighs(symbols: &[Symbol]) -> bool {
        symbols.first().is_some_and(|template| template.hash() == NET.hash())
    }

    /// What picks an input's embedding, if it has one.
    #[inline]
    pub(crate) fn row(&self, input: FeatureKey) -> Option<u64> {
        let row = (table::weight(&self.rows, input) as usize).checked_sub(1)?;
        Some(self.embeddings.key_of_row(row))
    }

    pub(crate) fn weight(&self, symbols: &[Symbol]) -> f32 {
        self.weight_by(inputs(symbols[1..].iter().map(|symbol| symbol.hash())))
    }

    pub(crate) fn weight_by(&self, inputs: impl Iterator<Item = FeatureKey>) -> f32 {
        let mut rows = [0; MAX_INPUTS];
        let known = inputs.filter_map(|input| self.row(input));
        let count = rows.iter_mut().zip(known).map(|(slot, row)| *slot = row).count();
        weigh(self, &rows[..count])
    }

    /// The two layers and the output, given the embeddings.
    #[inline(always)]
    pub(crate) fn layers(&self, rows: &[u64]) -> (Embedded, Hidden, f32) {
        let units = embed(&self.embeddings, rows);
        let mut hidden = project(self.dense[Self::BIAS], &units, &self.dense);
        for unit in &mut hidden.0 {
            *unit = if *unit > 0.0 { *unit } else { 0.0 };
        }
        (units, hidden, dot(&hidden, &self.dense[Self::OUTPUT]))
    }

    pub(super) fn write(&self, file: &mut StoredWriter) {
        file.table("network.inputs", &self.rows);
        self.embeddings.store(file, "network");
        file.table("network.dense", &self.dense);
    }

    pub(super) fn read(file: &Stored) -> Result<Option<Self>> {
        if !file.has("network") {
            return Ok(None);
        }
        Ok(Some(Self {
            rows: file.table("network.inputs")?,
            embeddings: Weights::restore(file, "network")?,
            dense: file.table("network.dense")?.to_vec(),
        }))
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn weigh(network: &Network, rows: &[u64]) -> f32 {
    network.layers(rows).2
}
