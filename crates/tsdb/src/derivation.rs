//! Derivation trees in the Unified Derivation Format (UDF), and its extension UDX.

use std::fmt;
use std::str::FromStr;

/// How deep a derivation may be.
pub const MAX_DEPTH: usize = 500;

/// The rules and entries that built an analysis. It parses from UDF or UDX, and displays as UDF.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Derivation {
    /// The root condition that admitted it.
    pub root: Option<String>,
    /// The node that spans the sentence.
    pub top: Node,
}

/// A rule with daughters, or a lexical entry with a terminal.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// The number of its edge in the chart.
    pub id: i64,
    /// The name of the rule or entry, without UDX's head mark and type.
    pub entity: String,
    /// The ranker's score.
    pub score: f64,
    /// The chart vertex at which it starts.
    pub start: i32,
    /// The chart vertex at which it ends.
    pub end: i32,
    /// In surface order.
    pub daughters: Vec<Node>,
    /// What a lexical entry covers.
    pub terminal: Option<Terminal>,
}

/// The text under a lexical entry.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Terminal {
    /// The words.
    pub form: String,
    /// One for each word, where the grammar maps tokens.
    pub tokens: Vec<Token>,
}

/// An input token.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Token {
    /// Its number in the lattice.
    pub id: i64,
    /// Its feature structure, as text.
    pub structure: String,
}

/// A derivation that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("character {position} of the derivation: expected {expected}")]
pub struct DerivationError {
    /// Counts from 1.
    pub position: usize,
    /// What should have come there.
    pub expected: String,
}

impl Node {
    /// The terminals below this node, in surface order.
    pub fn terminals(&self) -> impl Iterator<Item = &Terminal> {
        let mut pending = vec![self];
        let nodes = std::iter::from_fn(move || {
            pending.pop().inspect(|node| pending.extend(node.daughters.iter().rev()))
        });
        nodes.filter_map(|node| node.terminal.as_ref())
    }
}

impl FromStr for Derivation {
    type Err = DerivationError;

    fn from_str(text: &str) -> Result<Self, DerivationError> {
        let mut parser = Parser { text, rest: text };
        parser.expect('(')?;
        let inside = parser.rest;
        let first = parser.word("a root or a node")?;
        let root = parser.accept('(').then(|| first.to_owned());
        if root.is_none() {
            parser.rest = inside;
        }
        let top = parser.node(1)?;
        if root.is_some() {
            parser.expect(')')?;
        }
        if parser.rest.trim().is_empty() {
            Ok(Self { root, top })
        } else {
            Err(parser.expected("the end"))
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn expected(&self, what: &str) -> DerivationError {
        let read = &self.text[..self.text.len() - self.rest.trim_start().len()];
        DerivationError { position: read.chars().count() + 1, expected: what.to_owned() }
    }

    fn accept(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, mark: char) -> Result<(), DerivationError> {
        if self.accept(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    fn word(&mut self, what: &str) -> Result<&'a str, DerivationError> {
        let rest = self.rest.trim_start();
        let end = |c: char| c.is_whitespace() || c == '(' || c == ')';
        let mut length = rest.find(end).unwrap_or(rest.len());
        // ACE names a generic entry `entry["New York"]`.
        if let Some(open) = rest[..length].find("[\"")
            && let Some(close) = rest[open..].find("\"]")
        {
            length = rest[open + close..].find(end).map_or(rest.len(), |end| open + close + end);
        }
        if length == 0 {
            return Err(self.expected(what));
        }
        self.rest = &rest[length..];
        Ok(&rest[..length])
    }

    fn number<T: FromStr>(&mut self, what: &str) -> Result<T, DerivationError> {
        let rest = self.rest;
        self.word(what)?.parse().map_err(|_| Self { rest, ..*self }.expected(what))
    }

    fn string(&mut self) -> Result<Option<String>, DerivationError> {
        if !self.accept('"') {
            return Ok(None);
        }
        let mut string = String::new();
        while let Some(at) = memchr::memchr2(b'"', b'\\', self.rest.as_bytes()) {
            string.push_str(&self.rest[..at]);
            let mut after = self.rest[at..].chars();
            let is_closed = after.next() == Some('"');
            if !is_closed {
                string.extend(after.next());
            }
            self.rest = after.as_str();
            if is_closed {
                return Ok(Some(string));
            }
        }
        Err(self.expected("a closing `\"`"))
    }

    /// Starts after the opening parenthesis.
    fn node(&mut self, depth: usize) -> Result<Node, DerivationError> {
        if depth > MAX_DEPTH {
            return Err(self.expected(&format!("at most {MAX_DEPTH} levels")));
        }
        let mut node = Node {
            id: self.number("a node's number")?,
            entity: bare_entity(self.word("a rule or an entry")?).to_owned(),
            score: self.number("a score")?,
            start: self.number("a start position")?,
            end: self.number("an end position")?,
            ..Node::default()
        };
        while self.accept('(') {
            match (self.terminal()?, &mut node.terminal) {
                (None, _) => node.daughters.push(self.node(depth + 1)?),
                (Some(first), none @ None) => *none = Some(first),
                (Some(next), Some(terminal)) => {
                    terminal.form.extend([" ", &next.form]);
                    terminal.tokens.extend(next.tokens);
                }
            }
        }
        self.expect(')')?;
        Ok(node)
    }

    fn terminal(&mut self) -> Result<Option<Terminal>, DerivationError> {
        let Some(form) = self.string()? else { return Ok(None) };
        let mut tokens = Vec::new();
        while !self.accept(')') {
            // Numbers without a structure are the positions that the LKB writes.
            let id = self.number("a token's number or `)`")?;
            tokens.extend(self.string()?.map(|structure| Token { id, structure }));
        }
        Ok(Some(Terminal { form, tokens }))
    }
}

/// UDX writes `^entity@type`.
fn bare_entity(word: &str) -> &str {
    let word = word.strip_prefix('^').unwrap_or(word);
    word.rsplit_once('@')
        .filter(|(_, kind)| !kind.ends_with(']'))
        .map_or(word, |(entity, _)| entity)
}

impl fmt::Display for Derivation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.root {
            Some(root) => write!(f, "({root} {})", self.top),
            None => self.top.fmt(f),
        }
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let escaped = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"");
        write!(f, "({} {} {:.6} {} {}", self.id, self.entity, self.score, self.start, self.end)?;
        for daughter in &self.daughters {
            write!(f, " {daughter}")?;
        }
        if let Some(Terminal { form, tokens }) = &self.terminal {
            write!(f, " (\"{}\"", escaped(form))?;
            for Token { id, structure } in tokens {
                write!(f, " {id} \"{}\"", escaped(structure))?;
            }
            f.write_str(")")?;
        }
        f.write_str(")")
    }
}
