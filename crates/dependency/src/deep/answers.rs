//! The right decisions for a deep training tree.

use super::questions::{Question, Step};
use crate::Word;
use crate::conllu::{Example, LinkedTree};

/// What the shallow tree of a training sentence says of each deep node.
pub(super) struct Answers<'a> {
    words: Vec<Option<&'a Word>>,
    /// From left to right; a hint of 1 marks those right of the node.
    inserted: Vec<Vec<Word>>,
}

impl<'a> Answers<'a> {
    pub(super) fn of(deep: &LinkedTree, Example { sentence, ids, .. }: &'a Example) -> Self {
        let (shallow, positions) = (&sentence.tree, sentence.positions());
        let twins: Vec<_> = deep
            .links
            .iter()
            .map(|link| ids.iter().position(|id| id == link).map(|at| sentence.order[at]))
            .collect();
        let deep_node = |node| twins.iter().position(|&twin| twin == Some(node));
        let mut inserted = vec![Vec::new(); twins.len()];
        for &node in sentence.order.iter().filter(|&&node| deep_node(node).is_none()) {
            let mut ancestors =
                std::iter::successors(shallow.head(node), |&node| shallow.head(node));
            if let Some((ancestor, host)) =
                ancestors.find_map(|ancestor| Some((ancestor, deep_node(ancestor)?)))
            {
                inserted[host].push(Word {
                    hint: i32::from(positions[node] > positions[ancestor]),
                    ..shallow.words()[node].clone()
                });
            }
        }
        Self {
            words: twins.iter().map(|twin| twin.map(|node| &shallow.words()[node])).collect(),
            inserted,
        }
    }

    pub(super) fn to(&self, question: &Question) -> Option<Word> {
        let (word, blank) = (self.words[question.node]?, Word::default());
        Some(match question.step {
            Step::Relation => Word { relation: word.relation.clone(), ..blank },
            Step::Tag => Word { xpos: word.xpos.clone(), features: word.features.clone(), ..blank },
            Step::Insertion => {
                self.inserted[question.node].get(question.inserted.len()).cloned().unwrap_or(blank)
            }
        })
    }
}
