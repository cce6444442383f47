//! A treebanked sentence, as the tagger and the ranker learn from it.

use std::ops::Range;

use locute_grammar::{EntryId, Grammar};
use locute_mrs::Name;
use locute_tsdb::{Derivation, Node, Terminal};
use rustc_hash::FxHashSet;

use super::Token;
use super::tagger::Supertag;
use crate::tree::{Label, Tree, TreeNode};

/// A sentence with its preferred derivation.
pub struct Example {
    /// The sentence.
    pub tokens: Vec<Token>,
    /// For each token: the treebank's part of speech or else its lexical type, if a word starts there.
    pub(super) tags: Vec<Option<Name>>,
    pub(super) words: Vec<GoldWord>,
    /// The tokens of each use of a syntactic rule.
    pub(super) phrases: Vec<(Range<usize>, u32)>,
    /// The derivation, without covers.
    pub tree: Tree,
}

pub(super) struct GoldWord {
    pub(super) tokens: Range<usize>,
    /// That of its first token.
    pub(super) form: Name,
    pub(super) supertag: Supertag,
    pub(super) is_generic: bool,
}

impl Example {
    /// `None` if the derivation is not one of this grammar, or not of these tokens.
    pub fn new(grammar: &Grammar, sentence: &str, derivation: &Derivation) -> Option<Self> {
        let tokens = Token::split(grammar, sentence).ok()?;
        let (tags, starts) = (vec![None; tokens.len()], Vec::new());
        let example =
            Self { tokens, tags, words: Vec::new(), phrases: Vec::new(), tree: Tree::default() };
        let mut reader = Reader { grammar, example, starts };
        reader.align(&derivation.top)?;
        reader.read(&derivation.top, &mut Vec::new())?;
        Some(Self { tree: Tree::new(reader.example.tree.nodes), ..reader.example })
    }

    /// Whether a tree is the preferred one.
    pub fn is(&self, tree: &Tree) -> bool {
        let name = |node: &TreeNode| (node.label, node.word.as_ref().map(|word| word.0));
        tree.nodes.iter().map(name).eq(self.tree.nodes.iter().map(name))
    }

    /// The share of a tree's and the preferred one's nodes that both have over the same text.
    pub fn likeness(&self, tree: &Tree) -> f32 {
        let (own, other) = (constituents(&self.tree), constituents(tree));
        2.0 * own.intersection(&other).count() as f32 / (own.len() + other.len()) as f32
    }
}

/// Each node with the letters that it spans, which do not depend on how tokens were mapped.
fn constituents(tree: &Tree) -> FxHashSet<(Label, Option<EntryId>, Range<usize>)> {
    let mut letters_before = vec![0];
    for (at, node) in tree.nodes.iter().enumerate() {
        let form = node.word.as_ref().map_or("", |(_, form)| form);
        letters_before.push(letters_before[at] + form.chars().filter(|&c| c != ' ').count());
    }
    let constituent = |(at, node): (usize, &TreeNode)| {
        let letters = letters_before[at]..letters_before[at + node.size as usize];
        (node.label, node.word.as_ref().map(|word| word.0), letters)
    };
    tree.nodes.iter().enumerate().map(constituent).collect()
}

struct Reader<'g> {
    grammar: &'g Grammar,
    example: Example,
    /// The first token of each word, and then the number of tokens.
    starts: Vec<usize>,
}

/// The first string after a feature in a terminal's first token.
fn string_after<'t>(terminal: &'t Terminal, feature: &str) -> Option<&'t str> {
    terminal.tokens.first()?.structure.split_once(feature)?.1.split('"').nth(1)
}

impl Reader<'_> {
    /// Token mapping splits and joins tokens, but each keeps the numbers of those it was made from.
    fn align(&mut self, top: &Node) -> Option<()> {
        let (tokens, mut counted) = (&self.example.tokens, 0);
        for terminal in top.terminals() {
            let start =
                string_after(terminal, "+ID ").map_or(Some(counted), |id| id.parse().ok())?;
            let span = tokens.get(start)?.span?;
            let character = |feature| string_after(terminal, feature)?.parse::<u32>().ok();
            (character("+FROM ").is_none_or(|from| from <= span.1)
                && (terminal.tokens.len() > 1 || character("+TO ").is_none_or(|to| span.0 <= to))
                && self.starts.last().is_none_or(|&last| last <= start))
            .then_some(())?;
            self.starts.push(start);
            counted = start + terminal.form.split(' ').count();
        }
        *self.starts.first_mut()? = 0;
        self.starts.push(tokens.len());
        (counted == tokens.len() || self.grammar.is_enabled("token-mapping")).then_some(())
    }

    fn add(&mut self, label: Label, arity: u8, word: Option<(EntryId, Name)>) {
        self.example.tree.nodes.push(TreeNode {
            label,
            arity,
            size: 1,
            cover: Default::default(),
            word,
        });
    }

    /// `lexical` holds the lexical rules just above the node, outermost first.
    fn read(&mut self, node: &Node, lexical: &mut Vec<u32>) -> Option<()> {
        let (grammar, name) = (self.grammar, node.entity.to_lowercase());
        let first = self.example.words.len();
        if let Some(terminal) = &node.terminal {
            let entry = grammar.lexicon().named(&name)?;
            let (start, summary) = (self.starts[first], grammar.lexicon().entry(entry));
            let tag = string_after(terminal, "+TAG ").filter(|tag| tag.len() < 8);
            let ty =
                || terminal.tokens.is_empty().then(|| grammar.types().name(summary.lexical_type));
            self.example.tags[start] = tag.or_else(ty).map(Name::from);
            self.add(
                Label::LexicalType(summary.lexical_type),
                0,
                Some((entry, (&terminal.form).into())),
            );
            self.example.words.push(GoldWord {
                tokens: start..self.starts[first + 1].max(start + 1),
                form: terminal.form.split(' ').next()?.to_lowercase().into(),
                supertag: Supertag::new(grammar, entry, lexical.drain(..)),
                is_generic: summary.is_generic(),
            });
            return Some(());
        }
        let rule = grammar.rules().iter().position(|rule| rule.name == name)?;
        let is_lexical = grammar.rules()[rule].is_lexical;
        (node.daughters.len() == grammar.rules()[rule].arity).then_some(())?;
        self.add(Label::Rule(rule as u32), node.daughters.len() as u8, None);
        lexical.extend(is_lexical.then_some(rule as u32));
        node.daughters.iter().try_for_each(|daughter| self.read(daughter, lexical))?;
        let words = &self.example.words[first..];
        let tokens = words.first()?.tokens.start..words.last()?.tokens.end;
        self.example.phrases.extend((!is_lexical).then_some((tokens, rule as u32)));
        Some(())
    }
}
