//! The reranker's features: the eleven of Velldal (2007, section 9.4.1), and two of consensus.

use std::sync::Arc;

use locute_chart::{Generated, Note, Realization, Tree};
use locute_lm::Model;
use locute_mrs::{Mrs, Relation, Strictness, normalize_predicate};

use super::variety::words;
use super::{Paraphrase, TranslationTable};
use crate::transfer::score_triples;
use crate::{Reading, Transfer};

/// The features' names. Those that look at the input's words or their order start with `input`.
pub const FEATURES: [&str; 13] = [
    "parse",
    "triples",
    "realization",
    "lm",
    "relation-ratio",
    "transfer-rules",
    "mismatch",
    "input forward",
    "input backward",
    "input distortion",
    "input word-ratio",
    "consensus routes",
    "consensus probability",
];

/// The models that some features need. A feature without its model is 0.
#[derive(Clone, Default)]
pub struct Evidence {
    /// A language model of the target language.
    pub lm: Option<Model>,
    /// A language model over the target's [`triples`](crate::triples).
    pub triples: Option<Model>,
    /// Lexical translation probabilities.
    pub table: Option<TranslationTable>,
}

/// What all realizations of one transfer of one reading share.
pub(super) struct Route<'a> {
    evidence: &'a Evidence,
    source: Vec<String>,
    mrs: Arc<Mrs>,
    /// Where in the input each relation came from, in the generator's order.
    origins: Vec<Option<i32>>,
    parse: f32,
    triples: f32,
    relation_ratio: f32,
    rules: f32,
    pub(super) strictness: Strictness,
}

impl<'a> Route<'a> {
    pub(super) fn new(
        evidence: &'a Evidence,
        sentence: &str,
        reading: &Reading,
        transfer: &Transfer,
        generated: &Generated,
    ) -> Self {
        let relaxed =
            |note: &Note| if let Note::Relaxed(level) = note { Some(*level) } else { None };
        Self {
            evidence,
            source: words(sentence),
            origins: origins(&transfer.mrs, &generated.input),
            mrs: Arc::new(transfer.mrs.clone()),
            parse: reading.score,
            triples: evidence
                .triples
                .as_ref()
                .map_or(0.0, |model| score_triples(model, &transfer.mrs)),
            relation_ratio: ratio(transfer.mrs.relations.len(), reading.mrs.relations.len()),
            rules: transfer.rules.len() as f32,
            strictness: generated.notes.iter().find_map(relaxed).unwrap_or_default(),
        }
    }

    pub(super) fn score(&self) -> f32 {
        self.parse + self.triples
    }

    pub(super) fn paraphrase(&self, realization: &Realization, ranks: [usize; 3]) -> Paraphrase {
        let (Evidence { lm, table, .. }, target) = (self.evidence, words(&realization.surface));
        let [forward, backward] =
            table.as_ref().map_or([0.0; 2], |table| table.scores(&self.source, &target));
        Paraphrase {
            surface: realization.surface.clone(),
            score: self.score() + realization.score,
            mrs: self.mrs.clone(),
            ranks,
            strictness: self.strictness,
            features: [
                self.parse,
                self.triples,
                realization.score,
                lm.as_ref().map_or(0.0, |lm| lm.score(&realization.surface)),
                self.relation_ratio,
                self.rules,
                f32::from(self.strictness as u8),
                forward,
                backward,
                distortion(&self.origins, &realization.trees[0]),
                ratio(target.len(), self.source.len()),
                // These are known once all routes are.
                0.0,
                0.0,
            ],
        }
    }
}

fn ratio(target: usize, source: usize) -> f32 {
    target as f32 / source.max(1) as f32
}

/// The generator reorders its input and drops the spans, but keeps the variables' numbers.
fn origins(given: &Mrs, searched: &Mrs) -> Vec<Option<i32>> {
    fn identity<'m>(mrs: &Mrs, relation: &'m Relation) -> (&'m str, Option<u32>) {
        (
            normalize_predicate(&relation.predicate),
            relation.argument("ARG0").map(|var| mrs[var].number),
        )
    }
    let origin = |relation| {
        let same =
            given.relations.iter().find(|own| identity(given, own) == identity(searched, relation));
        same?.span.map(|(from, _)| from).filter(|&from| from >= 0)
    };
    searched.relations.iter().map(origin).collect()
}

/// The share of the pairs of relations whose words have changed places.
fn distortion(origins: &[Option<i32>], tree: &Tree) -> f32 {
    let words = (0..tree.nodes.len()).filter(|&node| tree.nodes[node].word.is_some());
    let origin = |node| tree.own_cover(node).iter().find_map(|relation| *origins.get(relation)?);
    let order: Vec<i32> = words.filter_map(origin).collect();
    let swapped = |(at, origin): (usize, &i32)| {
        order[..at].iter().filter(|&earlier| earlier > origin).count()
    };
    ratio(
        order.iter().enumerate().map(swapped).sum(),
        order.len() * order.len().saturating_sub(1) / 2,
    )
}
