//! Where everything is in a derivation: its tokens, each phrase's span and head, and each relation's
//! phrase.

use locute_chart::Tree;
use locute_rank::Symbol;

use super::graph::Vertex;
use super::local::Labels;
use super::words::{Parts, is_mark};
use super::{NOTHING, OUTSIDE};

/// A word or a run of punctuation, whether the grammar makes that a word or an affix.
#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub(super) text: Symbol<'a>,
    /// A word's lexical type, or the mark itself.
    pub(super) tag: Symbol<'a>,
    pub(super) is_mark: bool,
    /// Whether it is a word that adds no relation.
    pub(super) is_empty: bool,
}

const EDGE: Token = Token { text: OUTSIDE, tag: OUTSIDE, is_mark: false, is_empty: false };

/// A node of the derivation.
#[derive(Clone, Copy)]
pub(super) struct Phrase<'a> {
    pub(super) label: Symbol<'a>,
    /// Its first token, and the one after its last.
    pub(super) start: usize,
    pub(super) end: usize,
    /// How many of its tokens are words.
    pub(super) words: usize,
    /// The relation that depends on no other in it.
    pub(super) head: Option<usize>,
    /// The head of its mother.
    pub(super) outer_head: Option<usize>,
    pub(super) mother: Option<usize>,
}

/// Where a relation is expressed.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// Its own token; for the relation of a rule, where that rule's last daughter starts.
    pub(super) token: usize,
    /// The largest phrase that it heads, or else the node that adds it.
    pub(super) phrase: usize,
}

pub(super) struct Layout<'a> {
    pub(super) tree: &'a Tree,
    pub(super) graph: &'a [Vertex<'a>],
    /// With one more at each end.
    pub(super) tokens: Vec<Token<'a>>,
    /// In the order of the tree's nodes.
    pub(super) phrases: Vec<Phrase<'a>>,
    /// In the order of the input's relations.
    pub(super) places: Vec<Option<Place>>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(labels: &'a Labels, graph: &'a [Vertex<'a>], tree: &'a Tree) -> Self {
        let mut layout = Self {
            tree,
            graph,
            tokens: Vec::with_capacity(tree.nodes.len() + 2),
            phrases: Vec::with_capacity(tree.nodes.len()),
            places: vec![None; graph.len()],
        };
        layout.tokens.push(EDGE);
        for node in &tree.nodes {
            let (label, start) = (labels.symbol(node.label), layout.tokens.len());
            let words = (node.word.as_ref())
                .map_or(0, |(_, form)| layout.add_word(form, label, node.cover.is_empty()));
            let end = layout.tokens.len();
            layout.phrases.push(Phrase {
                label,
                start,
                end,
                words,
                head: None,
                outer_head: None,
                mother: None,
            });
        }
        layout.tokens.push(EDGE);
        (0..tree.nodes.len()).rev().for_each(|node| layout.close(node));
        layout
    }

    /// Gives the number of words added, which is none for a mark.
    fn add_word(&mut self, form: &'a str, tag: Symbol<'a>, is_empty: bool) -> usize {
        let Parts { before, core, after } = Parts::of(form);
        let is_word = !core.starts_with(is_mark);
        for (text, is_word) in [(before, false), (core, is_word), (after, false)] {
            if is_word || !text.is_empty() {
                let text = Symbol::new(text);
                let tag = if is_word { tag } else { text };
                let is_empty = is_empty && is_word;
                self.tokens.push(Token { text, tag, is_mark: !is_word, is_empty });
            }
        }
        is_word.into()
    }

    /// Completes a phrase whose daughters are complete.
    fn close(&mut self, node: usize) {
        let (tree, graph) = (self.tree, self.graph);
        let cover = tree.nodes[node].cover;
        let is_free = |relation: usize| (graph[relation].heads & cover).is_empty();
        let (mut phrase, mut own, mut token) =
            (self.phrases[node], cover, self.phrases[node].start);
        let mut propose = |relation: usize| {
            if phrase.head.is_none_or(|head| !is_free(head) && is_free(relation)) {
                phrase.head = Some(relation);
            }
        };
        for daughter in tree.daughters(node) {
            let Phrase { start, end, words, head, .. } = self.phrases[daughter];
            (token, phrase.end, phrase.words) = (start, end, phrase.words + words);
            own = own.without(tree.nodes[daughter].cover);
            head.into_iter().for_each(&mut propose);
        }
        for relation in own.iter().take_while(|&relation| relation < graph.len()) {
            self.places[relation] = Some(Place { token, phrase: node });
            propose(relation);
        }
        if let Some(place) = phrase.head.and_then(|head| self.places[head].as_mut()) {
            place.phrase = node;
        }
        for daughter in tree.daughters(node) {
            let daughter = &mut self.phrases[daughter];
            (daughter.mother, daughter.outer_head) = (Some(node), phrase.head);
        }
        self.phrases[node] = phrase;
    }

    /// The predicate and the class of a phrase's head; for a phrase with none, its word and tag.
    pub(super) fn head_of(&self, phrase: &Phrase) -> (Symbol<'a>, Symbol<'a>) {
        let Token { text, tag, .. } = self.tokens[phrase.start];
        phrase.head.map_or((text, tag), |head| (self.graph[head].predicate, self.graph[head].class))
    }

    /// The [kind](Vertex::kind) of a phrase's head.
    pub(super) fn kind_of(&self, phrase: &Phrase) -> Symbol<'a> {
        phrase.head.map_or(NOTHING, |head| self.graph[head].kind)
    }

    /// The punctuation where the token at `at` meets the one before it.
    pub(super) fn mark_at(&self, at: usize) -> Symbol<'a> {
        self.tokens[at - 1..=at]
            .iter()
            .find(|token| token.is_mark)
            .map_or(NOTHING, |mark| mark.text)
    }
}
