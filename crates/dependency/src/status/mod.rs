//! Information status (Cahill and Riester 2009): given things tend to come before new ones. The
//! input has no status labels, so the tendency is carried over to the kinds of phrase that usually
//! bear each status.

mod kinds;

use std::collections::BTreeSet;

pub use kinds::PhraseKinds;
use locute_rank::asymmetry::OrderCounts;

use crate::{Error, Result, Tree, Treebank};

/// The relations of a clause's arguments and adjuncts.
const CLAUSE_PARTS: [&str; 7] = ["nsubj", "obj", "iobj", "obl", "expl", "advmod", "dislocated"];
/// The status of a phrase that a labelled corpus passes over. The Potsdam corpus does so with indefinites.
const UNLABELLED: &str = "unlabelled";

/// Which order asymmetries become features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StatusFeatures {
    /// Those between status labels, mapped to kinds of phrase: the paper's best model.
    Labels,
    /// Those between kinds of phrase, which need no labels.
    Syntax,
    /// Both.
    Combined,
}

impl Treebank {
    /// Counts the orders of statuses, and of kinds of phrase, within clauses.
    pub fn order_counts(&self, kinds: &PhraseKinds) -> OrderCounts<String, String> {
        let mut counts = OrderCounts::default();
        for example in &self.examples {
            let (tree, positions) = (&example.sentence.tree, example.sentence.positions());
            let phrase = |node: usize| {
                let kind = kinds.name_of(tree, node);
                let status = example
                    .statuses
                    .get(positions[node])
                    .and_then(|status| status.as_deref().or(kind.and(Some(UNLABELLED))));
                (status.map(str::to_owned), kind.map(str::to_owned))
            };
            for head in 0..tree.len() {
                let mut parts: Vec<_> =
                    tree.dependents(head).filter(|&node| is_clause_part(tree, node)).collect();
                parts.sort_by_key(|&node| positions[node]);
                counts.add_clause(&parts.into_iter().map(phrase).collect::<Vec<_>>());
            }
        }
        counts
    }
}

fn is_clause_part(tree: &Tree, node: usize) -> bool {
    CLAUSE_PARTS.contains(&tree.words()[node].base_relation())
}

/// The pairs of kinds that have a "precedes" feature.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Precedences {
    kinds: PhraseKinds,
    pairs: BTreeSet<(u16, u16)>,
}

impl Precedences {
    pub(crate) fn learn(
        treebank: &Treebank,
        kinds: &PhraseKinds,
        features: StatusFeatures,
    ) -> Result<Self> {
        let (counts, mut pairs) = (treebank.order_counts(kinds), BTreeSet::new());
        if features != StatusFeatures::Syntax {
            if treebank.examples.iter().all(|example| example.statuses.is_empty()) {
                return Err(Error::Training("the treebank has no information status: expected a `# global.Entity` comment that names `infstat` or `referentiality`; the syntax variant needs none".to_owned()));
            }
            pairs.extend(counts.precedences_from_labels());
        }
        if features != StatusFeatures::Labels {
            pairs.extend(counts.precedences_from_kinds());
        }
        let pairs = pairs
            .iter()
            .filter_map(|(first, second)| kinds.index(first).zip(kinds.index(second)))
            .collect();
        Ok(Self { kinds: kinds.clone(), pairs })
    }

    /// The kind of a phrase that is part of a clause.
    pub(crate) fn kind(&self, tree: &Tree, node: usize) -> Option<u16> {
        is_clause_part(tree, node).then(|| self.kinds.kind(tree, node))?
    }

    pub(crate) fn holds(&self, pair: (u16, u16)) -> bool {
        self.pairs.contains(&pair)
    }
}
