//! A tree as the order models read it.

use locute_lm::{Model, WordId};
use locute_rank::online::{key, text_key};
use smallvec::SmallVec;

use super::Resources;
use crate::Tree;
use crate::facts::Facts;

/// What ordering knows of a word, beyond its [`Facts`].
#[derive(Clone, Default)]
pub(super) struct Cues {
    /// The drafted form.
    pub(super) form: u64,
    /// The lemma, or for a rare one the part of speech. A network cannot learn rare words.
    pub(super) common_lemma: u64,
    /// The first number in the lemma.
    pub(super) number: Option<u64>,
    /// The form as the language model's tokens.
    pub(super) tokens: SmallVec<[WordId; 2]>,
    /// The kind of phrase that the word heads, if the model uses information status.
    pub(super) kind: Option<u16>,
    /// When the document last had this lemma; 0 if that is not known or not used.
    pub(super) mention: u64,
}

pub(super) struct Input<'a> {
    pub(super) tree: &'a Tree,
    pub(super) facts: &'a [Facts],
    pub(super) cues: Vec<Cues>,
    /// For each node, the word that it is ordered under: its head, unless it is lifted.
    pub(super) hosts: Vec<usize>,
    pub(super) resources: &'a Resources,
}

impl<'a> Input<'a> {
    pub(super) fn new(
        tree: &'a Tree,
        facts: &'a [Facts],
        forms: &[&str],
        hosts: Vec<usize>,
        resources: &'a Resources,
    ) -> Self {
        let cues = |(node, form): (usize, &&str)| {
            let (Facts { lemma, upos, .. }, word) = (&facts[node], &tree.words()[node]);
            let digits = word.lemma.split(|letter: char| !letter.is_ascii_digit()).next();
            let is_content = facts[node].class == *upos;
            let mention =
                tree.mentions.get(node).filter(|_| resources.uses_discourse && is_content);
            Cues {
                form: text_key(form),
                common_lemma: if resources.common_lemmas.binary_search(lemma).is_ok() {
                    *lemma
                } else {
                    key([*upos])
                },
                number: digits.and_then(|digits| digits.parse().ok()),
                tokens: resources
                    .language_model
                    .as_ref()
                    .map(|model| tokens(model, form))
                    .unwrap_or_default(),
                kind: resources
                    .precedences
                    .as_ref()
                    .and_then(|precedences| precedences.kind(tree, node)),
                mention: mention.map_or(0, |&mention| mention as u64 + 1),
            }
        };
        Self { tree, facts, cues: forms.iter().enumerate().map(cues).collect(), hosts, resources }
    }

    pub(super) fn is_lifted(&self, node: usize) -> bool {
        self.hosts[node] != self.tree.heads()[node]
    }

    /// The hint, which holds only under the word's own head.
    pub(super) fn hint(&self, node: usize) -> i32 {
        if self.is_lifted(node) { 0 } else { self.tree.words()[node].hint }
    }
}

fn tokens(model: &Model, form: &str) -> SmallVec<[WordId; 2]> {
    let mut tokens = SmallVec::new();
    model.tokenization().for_each_token(form, |token| tokens.push(model.word(token)));
    tokens
}
