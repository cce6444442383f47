//! The trained model, and the path from a tree to its sentences.

use std::path::Path;

use locute_files::{Format, Stored, StoredWriter};

use crate::baseline::Baseline;
use crate::deep::Completer;
use crate::facts::facts;
use crate::finish::{Finisher, Line};
use crate::inflect::{Draft, Inflector};
use crate::order::Orderer;
use crate::{Result, Sentence, Tree};

/// Features are stored as hashes, so a change to any of them needs a new version.
const FORMAT: Format = Format { kind: "tree realizer", version: 1 };

/// The most realizations that can be asked of one tree.
pub const MAX_REALIZATIONS: usize = 1000;

/// Turns unordered trees into sentences. Train one with [`Training`](crate::Training).
pub struct Realizer {
    pub(crate) system: System,
    pub(crate) completer: Option<Completer>,
}

pub(crate) enum System {
    Default(Box<Pipeline>),
    Baseline(Box<Baseline>),
}

pub(crate) struct Pipeline {
    pub(crate) inflector: Inflector,
    pub(crate) orderer: Orderer,
    pub(crate) finisher: Finisher,
}

/// A sentence for a tree.
#[derive(Clone, Debug, PartialEq)]
pub struct Realization {
    /// The sentence. For deep input, its tree is the completed one.
    pub sentence: Sentence,
    /// Higher is better, among the realizations of one tree.
    pub score: f32,
}

/// What to ask of a [`Realizer`].
#[derive(Clone, Copy, Debug)]
pub struct Request {
    /// How many distinct sentences, at most; up to [`MAX_REALIZATIONS`].
    pub count: usize,
    /// Whether a deep tree gets its missing function words.
    pub insert: bool,
}

impl Default for Request {
    fn default() -> Self {
        Self { count: 1, insert: true }
    }
}

impl Realizer {
    /// Maps a model file.
    pub fn open(path: &Path) -> Result<Self> {
        Self::restore(&Stored::open(path, FORMAT)?)
    }

    /// Opens a model file that is held in memory; `name` is for messages.
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        Self::restore(&Stored::from_bytes(name, bytes, FORMAT)?)
    }

    fn restore(file: &Stored) -> Result<Self> {
        let system = if file.has("baseline") {
            System::Baseline(Box::new(Baseline::restore(file)?))
        } else {
            let (orderer, finisher) = (Orderer::restore(file)?, Finisher::restore(file)?);
            let inflector = Inflector::restore(file, orderer.language_model().cloned())?;
            System::Default(Box::new(Pipeline { inflector, orderer, finisher }))
        };
        Ok(Self { system, completer: Completer::restore(file)? })
    }

    /// Writes the model file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let mut file = StoredWriter::new(FORMAT);
        match &self.system {
            System::Baseline(baseline) => baseline.store(&mut file),
            System::Default(pipeline) => {
                pipeline.inflector.store(&mut file);
                pipeline.orderer.store(&mut file);
                pipeline.finisher.store(&mut file);
            }
        }
        self.completer.iter().for_each(|completer| completer.store(&mut file));
        Ok(file.save(path)?)
    }

    /// The best sentence for `tree`.
    pub fn best(&self, tree: &Tree) -> Sentence {
        self.realize(tree, Request::default()).swap_remove(0).sentence
    }

    /// Distinct sentences for `tree`, best first; at least one.
    pub fn realize(&self, tree: &Tree, request: Request) -> Vec<Realization> {
        let count = request.count.clamp(1, MAX_REALIZATIONS);
        let completed =
            self.completer.as_ref().and_then(|completer| completer.complete(tree, request.insert));
        let tree = completed.as_ref().unwrap_or(tree);
        match &self.system {
            System::Baseline(baseline) => distinct(baseline.realize(tree), count),
            System::Default(pipeline) => pipeline.realize(tree, count),
        }
    }
}

impl Pipeline {
    fn realize(&self, tree: &Tree, count: usize) -> Vec<Realization> {
        let facts = facts(tree);
        let drafts = self.inflector.draft(tree, &facts);
        let forms: Vec<_> = drafts.iter().map(Draft::form).collect();
        let realizations =
            self.orderer.order(tree, &facts, &forms, count).into_iter().map(|order| {
                let forms = self.inflector.inflect(&drafts, &facts, &order.nodes);
                let sentence = self.finisher.finish(&Line {
                    tree,
                    facts: &facts,
                    order: &order.nodes,
                    forms: &forms,
                });
                Realization { sentence, score: order.score }
            });
        distinct(realizations, count)
    }
}

fn distinct(realizations: impl Iterator<Item = Realization>, count: usize) -> Vec<Realization> {
    let mut seen = rustc_hash::FxHashSet::default();
    realizations
        .filter(|realization| count == 1 || seen.insert(realization.sentence.text()))
        .take(count)
        .collect()
}
