//! What the parser answers.

use std::fmt;
use std::sync::Arc;

use locute_grammar::{Grammar, Type};
use locute_mrs::{Mrs, Name};
use locute_tsdb::{Derivation, Node, Terminal};

use super::Token;
use crate::chart::Counts;
use crate::limits::Limit;
use crate::tree::Tree;

/// An analysis of a sentence.
#[derive(Clone, Debug)]
pub struct Reading {
    /// What the model gave it.
    pub score: f32,
    /// Its meaning.
    pub mrs: Arc<Mrs>,
    /// Its rules and entries. A cover holds `n` if the node spans vertices `n` and `n + 1`.
    pub tree: Tree,
    /// The first root condition that it meets.
    pub root: Name,
    /// How likely the tagger finds its words' supertags, its phrases' spans, and its rules there.
    pub forecast: [f32; 3],
    /// For each node of the tree, the value at each of [`ParseModels::paths`](super::ParseModels).
    pub values: Vec<Option<Type>>,
    pub(super) terminals: Vec<Arc<Terminal>>,
}

impl Reading {
    /// The derivation as a treebank holds it, with its tokens.
    pub fn derivation(&self, grammar: &Grammar) -> Derivation {
        let top = self.node(grammar, 0, &mut self.terminals.iter());
        Derivation { root: Some(self.root.to_string()), top }
    }

    fn node(
        &self,
        grammar: &Grammar,
        at: usize,
        rest: &mut std::slice::Iter<Arc<Terminal>>,
    ) -> Node {
        let (node, hull) = (&self.tree.nodes[at], self.tree.nodes[at].cover.hull());
        Node {
            id: at as i64 + 1,
            entity: node.name(grammar).to_owned(),
            score: if at == 0 { self.score.into() } else { 0.0 },
            start: hull.start as i32,
            end: hull.end as i32,
            daughters: self.tree.daughters(at).map(|at| self.node(grammar, at, rest)).collect(),
            terminal: node.word.as_ref().and_then(|_| rest.next()).map(|own| Terminal::clone(own)),
        }
    }
}

/// All that came of one sentence.
#[derive(Clone, Debug, Default)]
pub struct Parsed {
    /// Best first.
    pub readings: Vec<Reading>,
    /// What the user should know.
    pub notes: Vec<ParseNote>,
    /// The input, with the tagger's parts of speech if it had none.
    pub tokens: Vec<Token>,
    /// The work that was done.
    pub counts: Counts,
}

/// Something that the user should know about a reading, or about why there is none.
#[derive(Clone, Debug, PartialEq)]
pub enum ParseNote {
    /// The input cannot be parsed at all, for this reason.
    Invalid(String),
    /// A generic entry serves for this word.
    Guessed(Name),
    /// No entry fits these words.
    Unknown(Vec<Name>),
    /// The search ended early.
    Limit(Limit),
    /// No edge covers the input; these words are the longest stretch that one does.
    Unconnected(String),
    /// Some edges cover the input, but none is a sentence.
    Rootless {
        /// Whether the input ends in a word, where many grammars want a mark.
        is_unpunctuated: bool,
    },
}

impl fmt::Display for ParseNote {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Invalid(why) => f.write_str(why),
            Self::Guessed(word) => {
                write!(f, "the lexicon lacks \"{word}\", so its entry is a guess")
            }
            Self::Unknown(words) => write!(f, "no entry fits \"{}\"", words.join("\", \"")),
            Self::Limit(limit) => write!(f, "the search reached {limit}"),
            Self::Unconnected(words) => {
                write!(f, "no analysis covers the input; the longest phrase is \"{words}\"")
            }
            Self::Rootless { is_unpunctuated } => {
                let hint = if *is_unpunctuated { "; it may need final punctuation" } else { "" };
                write!(f, "no analysis of the whole input meets the root conditions{hint}")
            }
        }
    }
}
