//! Derivation trees, as the unpacker gives them.

use std::fmt::Write;

use locute_grammar::{EntryId, Grammar, Type};
use locute_mrs::Name;

use crate::set::Set;

/// What a ranker calls a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Label {
    /// A position in [`Grammar::rules`].
    Rule(u32),
    /// The type of a lexical entry.
    LexicalType(Type),
}

impl Label {
    /// The name of the rule or the type.
    pub fn name(self, grammar: &Grammar) -> &str {
        match self {
            Self::Rule(rule) => &grammar.rules()[rule as usize].name,
            Self::LexicalType(ty) => grammar.types().name(ty),
        }
    }
}

/// A use of a rule or of a lexical entry.
#[derive(Clone, Debug)]
pub struct TreeNode {
    /// The rule, or the entry's type.
    pub label: Label,
    /// The number of daughters; none for an entry.
    pub arity: u8,
    /// The number of nodes in the subtree, this one included.
    pub size: u32,
    /// The parts of the input that the subtree covers.
    pub cover: Set,
    /// For an entry, which one, and its spelling after all lexical rules.
    pub word: Option<(EntryId, Name)>,
}

/// A derivation: each node, followed by the subtrees of its daughters from left to right.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    /// The root first.
    pub nodes: Vec<TreeNode>,
}

impl TreeNode {
    /// The name of the rule or the entry.
    pub fn name<'g>(&self, grammar: &'g Grammar) -> &'g str {
        self.word
            .as_ref()
            .map_or(self.label.name(grammar), |(entry, _)| grammar.lexicon().name(*entry))
    }
}

impl Tree {
    /// Works out the sizes of the nodes, and adds to each one's cover those of its daughters.
    pub fn new(mut nodes: Vec<TreeNode>) -> Self {
        for at in (0..nodes.len()).rev() {
            nodes[at].size = 1;
            for _ in 0..nodes[at].arity {
                let TreeNode { size, cover, .. } = nodes[at + nodes[at].size as usize];
                nodes[at].size += size;
                nodes[at].cover |= cover;
            }
        }
        Self { nodes }
    }

    /// What a node covers and its daughters do not.
    pub fn own_cover(&self, node: usize) -> Set {
        self.daughters(node).fold(self.nodes[node].cover, |cover, daughter| {
            cover.without(self.nodes[daughter].cover)
        })
    }

    /// The positions of a node's daughters.
    pub fn daughters(&self, node: usize) -> impl Iterator<Item = usize> {
        let next = |&daughter: &usize| Some(daughter + self.nodes.get(daughter)?.size as usize);
        std::iter::successors(Some(node + 1), next).take(self.nodes[node].arity.into())
    }

    /// The entries with their spellings, from left to right.
    pub fn words(&self) -> impl Iterator<Item = &(EntryId, Name)> {
        self.nodes.iter().filter_map(|node| node.word.as_ref())
    }

    /// The derivation in the notation of [incr tsdb()].
    pub fn derivation(&self, grammar: &Grammar) -> String {
        let mut text = String::new();
        self.write(grammar, 0, &mut 0, &mut text).expect("a string takes any text");
        text
    }

    fn write(
        &self,
        grammar: &Grammar,
        at: usize,
        start: &mut usize,
        text: &mut String,
    ) -> std::fmt::Result {
        let node = &self.nodes[at];
        let end = *start
            + self.nodes[at..][..node.size as usize].iter().filter(|n| n.word.is_some()).count();
        let name = node.name(grammar);
        write!(text, "({} {name} 0 {start} {end}", at + 1)?;
        if let Some((_, form)) = &node.word {
            write!(text, " (\"{}\")", form.replace('\\', "\\\\").replace('"', "\\\""))?;
            *start += 1;
        }
        for daughter in self.daughters(at) {
            text.push(' ');
            self.write(grammar, daughter, start, text)?;
        }
        text.write_char(')')
    }
}
