//! A tree with its wording: what a treebank holds, and what the realizer makes.

use std::ops::Range;

use crate::tree::{Tree, inverse};

/// What is written between spaces or punctuation: one word, or several fused, as in French *du*.
#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    /// The spelling.
    pub form: String,
    /// The positions of its words.
    pub words: Range<usize>,
    /// Whether a space follows.
    pub space_after: bool,
}

/// A tree's words, ordered and spelled.
#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    /// The tree.
    pub tree: Tree,
    /// The tree's node at each position.
    pub order: Vec<usize>,
    /// The word form at each position.
    pub forms: Vec<String>,
    /// The tokens, which cover the positions from left to right.
    pub tokens: Vec<Token>,
}

impl Sentence {
    /// The finished text.
    pub fn text(&self) -> String {
        self.join(|token| token.space_after)
    }

    /// The tokens, separated by spaces.
    pub fn tokenized(&self) -> String {
        self.join(|_| true)
    }

    fn join(&self, space_after: impl Fn(&Token) -> bool) -> String {
        let mut text = String::new();
        for token in &self.tokens {
            text.push_str(&token.form);
            if space_after(token) && token.words.end < self.order.len() {
                text.push(' ');
            }
        }
        text
    }

    /// The position of each node.
    pub fn positions(&self) -> Vec<usize> {
        inverse(&self.order)
    }

    /// This sentence with the hints that the 2019 shared task would give.
    pub fn with_hints(&self) -> Self {
        const COUNTED: [&str; 9] = [
            "punct",
            "conj",
            "compound",
            "compound:prt",
            "compound:svc",
            "flat",
            "flat:foreign",
            "flat:name",
            "fixed",
        ];
        let (words, positions) = (self.tree.words(), self.positions());
        let mut hints = vec![0; words.len()];
        for head in 0..words.len() {
            let counted = |node: &usize| COUNTED.contains(&words[*node].relation.as_str());
            let mut nodes: Vec<_> = self.tree.dependents(head).filter(counted).collect();
            nodes.sort_by_key(|&node| positions[node]);
            let (left, right) =
                nodes.split_at(nodes.partition_point(|&node| positions[node] < positions[head]));
            let numbered = left.iter().rev().zip((1..).map(|rank: i32| -rank));
            for (&node, hint) in numbered.chain(right.iter().zip(1..)) {
                if words[node].relation != "conj" || right.len() >= 2 {
                    hints[node] = hint;
                }
            }
        }
        self.rehinted(&hints)
    }

    /// This sentence with no hints.
    pub fn without_hints(&self) -> Self {
        self.rehinted(&vec![0; self.order.len()])
    }

    /// Hints take part in the numbering of nodes, so the tree is built anew.
    fn rehinted(&self, hints: &[i32]) -> Self {
        let positions = self.positions();
        let words = self.order.iter().map(|&node| {
            let word = crate::Word { hint: hints[node], ..self.tree.words()[node].clone() };
            (word, self.tree.head(node).map(|head| positions[head]))
        });
        let (mut tree, sources) = Tree::with_sources(words.collect()).expect("the shape is kept");
        let mention = |&position: &usize| self.tree.mentions.get(self.order[position]).copied();
        tree.mentions = sources.iter().filter_map(mention).collect();
        tree.labels = self.tree.labels.clone();
        Self {
            tree,
            order: inverse(&sources),
            forms: self.forms.clone(),
            tokens: self.tokens.clone(),
        }
    }
}

/// One token for each form, with spaces between.
pub(crate) fn plain_tokens(forms: &[String]) -> Vec<Token> {
    let token = |(at, form): (usize, &String)| Token {
        form: form.clone(),
        words: at..at + 1,
        space_after: true,
    };
    forms.iter().enumerate().map(token).collect()
}
