//! The realizer's input: a tree that holds neither word order nor word forms.

use std::ops::Range;

use locute_rank::online::{key, text_key};

use crate::discourse::Mention;

/// The most words that a tree may have.
pub const MAX_WORDS: usize = 5000;

/// A node of a tree. A field without a value holds `_`, as in CoNLL-U.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Word {
    /// The dictionary form.
    pub lemma: String,
    /// The universal part of speech.
    pub upos: String,
    /// The treebank's own part of speech.
    pub xpos: String,
    /// Sorted `Name=Value` pairs, joined by `|`.
    pub features: String,
    /// The relation to the head.
    pub relation: String,
    /// The `lin=` hint: the head and its hinted dependents stand in the order of these numbers,
    /// the head counting as 0. A word without a hint has 0.
    pub hint: i32,
}

impl Word {
    /// The `Name=Value` pairs.
    pub fn features(&self) -> impl Iterator<Item = &str> {
        self.features.split('|').filter(|feature| *feature != "_")
    }

    /// Whether `value` is among the values of the feature `name`.
    pub fn has(&self, name: &str, value: &str) -> bool {
        let mut values =
            self.features().filter_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        values.any(|values| values.split(',').any(|found| found == value))
    }

    /// The relation without its subtype.
    pub(crate) fn base_relation(&self) -> &str {
        self.relation.split(':').next().unwrap_or_default()
    }

    fn digest(&self) -> u64 {
        let texts = [&self.lemma, &self.upos, &self.xpos, &self.features, &self.relation];
        key([key(texts.map(|text| text_key(text))), self.hint as u64])
    }
}

/// Why some words do not form a tree. Numbers are indices into the words as they were given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Flaw {
    /// Every word has a head.
    #[error("the tree has no root: no word has head 0")]
    NoRoot,
    /// This word is the second without a head.
    #[error("the tree has a second root; only one word may have head 0")]
    SecondRoot(usize),
    /// This word's head does not exist.
    #[error("the head is not a word of this tree")]
    MissingHead(usize),
    /// This word is its own ancestor.
    #[error("the tree has a cycle: this word depends on itself")]
    Cycle(usize),
    /// There are more than [`MAX_WORDS`] words.
    #[error("the tree has more than {MAX_WORDS} words")]
    TooLarge,
}

/// An unordered dependency tree.
///
/// Words are numbered breadth first from the root, and sisters by a digest of their subtrees. So
/// the order and numbering of the input leave no trace, and a head precedes its dependents.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    words: Vec<Word>,
    /// The root is its own head.
    heads: Vec<usize>,
    dependents: Vec<Range<usize>>,
    digests: Vec<u64>,
    /// For each word, if the tree is part of a document; otherwise empty.
    pub(crate) mentions: Vec<Mention>,
    /// The comment lines that name the sentence, its paragraph and its document.
    pub(crate) labels: Vec<String>,
}

impl Tree {
    /// Builds a tree from words and the index of each one's head.
    pub fn new(words: Vec<(Word, Option<usize>)>) -> Result<Self, Flaw> {
        Self::with_sources(words).map(|(tree, _)| tree)
    }

    /// Also gives each node's index in `words`. Identical sisters keep their order.
    pub(crate) fn with_sources(
        words: Vec<(Word, Option<usize>)>,
    ) -> Result<(Self, Vec<usize>), Flaw> {
        if words.len() > MAX_WORDS {
            return Err(Flaw::TooLarge);
        }
        let mut root = None;
        let mut below = vec![Vec::new(); words.len()];
        for (index, (_, head)) in words.iter().enumerate() {
            match *head {
                Some(head) => below.get_mut(head).ok_or(Flaw::MissingHead(index))?.push(index),
                None if root.is_some() => return Err(Flaw::SecondRoot(index)),
                None => root = Some(index),
            }
        }
        let root = root.ok_or(Flaw::NoRoot)?;
        let reached = breadth_first(root, &below);
        if reached.len() < words.len() {
            let stray = (0..words.len()).find(|index| !reached.contains(index)).unwrap_or(root);
            // Enough steps up from a word that the root does not reach end inside the cycle.
            let inside = (0..words.len()).fold(stray, |index, _| words[index].1.unwrap_or(index));
            return Err(Flaw::Cycle(inside));
        }

        let mut digests = vec![0; words.len()];
        for &index in reached.iter().rev() {
            below[index].sort_by_key(|&dependent| digests[dependent]);
            let parts = below[index].iter().map(|&dependent| digests[dependent]);
            digests[index] = parts.fold(words[index].0.digest(), |sum, part| key([sum, part]));
        }

        let sources = breadth_first(root, &below);
        let (mut heads, mut dependents) = (vec![0], Vec::with_capacity(words.len()));
        for (node, &source) in sources.iter().enumerate() {
            let start = heads.len();
            heads.resize(start + below[source].len(), node);
            dependents.push(start..heads.len());
        }
        let mut words: Vec<_> = words.into_iter().map(|(word, _)| Some(word)).collect();
        let tree = Self {
            words: sources.iter().filter_map(|&source| words[source].take()).collect(),
            heads,
            dependents,
            digests: sources.iter().map(|&source| digests[source]).collect(),
            mentions: Vec::new(),
            labels: Vec::new(),
        };
        Ok((tree, sources))
    }

    /// The words, the root first.
    pub fn words(&self) -> &[Word] {
        &self.words
    }

    /// The head of a word, unless it is the root.
    pub fn head(&self, node: usize) -> Option<usize> {
        (node > 0).then(|| self.heads[node])
    }

    /// The dependents of a word.
    pub fn dependents(&self, node: usize) -> Range<usize> {
        self.dependents[node].clone()
    }

    pub(crate) fn len(&self) -> usize {
        self.words.len()
    }

    pub(crate) fn heads(&self) -> &[usize] {
        &self.heads
    }

    /// Equal for subtrees of equal content.
    pub(crate) fn digest(&self, node: usize) -> u64 {
        self.digests[node]
    }
}

fn breadth_first(root: usize, below: &[Vec<usize>]) -> Vec<usize> {
    let mut order = Vec::with_capacity(below.len());
    order.push(root);
    let mut next = 0;
    while let Some(&index) = order.get(next) {
        order.extend(&below[index]);
        next += 1;
    }
    order
}

/// Turns the item at each place into the place of each item.
pub(crate) fn inverse(permutation: &[usize]) -> Vec<usize> {
    let mut places = vec![0; permutation.len()];
    for (place, &item) in permutation.iter().enumerate() {
        places[item] = place;
    }
    places
}
