//! Tells which format an input is in, and finds its end by counting brackets.

use std::io::BufRead;

use crate::error::{Fault, too_deep};
use crate::formats::{eds, json, mrx, penman, simple_dmrs, simple_mrs};
use crate::source::Source;
use crate::{MAX_INPUT_BYTES, MAX_NESTING, Mrs};

/// What ACE prints around its analyses, the derivation after each, and comments.
const REMARKS: [&str; 7] = ["SENT:", "SKIP:", "NOTE:", "WARNING:", "ERROR:", ";", "#"];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Syntax {
    SimpleMrs,
    SimpleDmrs,
    Eds,
    Json,
    Penman,
    Mrx,
}

impl Syntax {
    /// The syntax of an input that starts at `at`.
    pub(crate) fn at(source: &mut Source<impl BufRead>, at: usize) -> Option<Self> {
        let mut has_word = |word: &str| {
            source.has(at, word)
                && source
                    .peek(at + word.len())
                    .is_some_and(|b| b.is_ascii_whitespace() || b"{>/".contains(&b))
        };
        if has_word("dmrs") {
            return Some(Self::SimpleDmrs);
        } else if has_word("<mrs") {
            return Some(Self::Mrx);
        }
        match source.peek(at)? {
            b'[' => Some(Self::SimpleMrs),
            b'(' => Some(Self::Penman),
            b'{' if source.has_next(at + 1, &["\""]) => Some(Self::Json),
            b'{' => Some(Self::Eds),
            _ => None,
        }
    }

    pub(crate) fn read(self, text: &str) -> Result<Mrs, Fault> {
        match self {
            Self::SimpleMrs => simple_mrs::read(text),
            Self::SimpleDmrs => simple_dmrs::read(text),
            Self::Eds => eds::read(text),
            Self::Json => json::read(text),
            Self::Penman => penman::read(text),
            Self::Mrx => mrx::read(text),
        }
    }
}

pub(crate) fn is_remark(source: &mut Source<impl BufRead>, at: usize) -> bool {
    REMARKS.iter().any(|remark| source.has(at, remark))
}

/// Whether a SimpleMRS surely starts at `at`, and not a relation or a list of properties.
pub(crate) fn opens_mrs(source: &mut Source<impl BufRead>, at: usize) -> bool {
    source.has(at, "[") && source.has_next(at + 1, &["LTOP:", "TOP:", "INDEX:", "RELS:"])
}

/// The extent of one input, which starts where the source stands.
pub(crate) struct Frame {
    syntax: Syntax,
    pub(crate) length: usize,
    pub(crate) is_open: bool,
    depth: usize,
    pauses: bool,
    within: Within,
}

#[derive(Clone, Copy, PartialEq)]
enum Within {
    Structure,
    /// Just after an opening square bracket.
    Opening,
    /// The brackets in `_m]achines/NNS_u_unknown` do not count.
    Predicate,
    String,
    Escape,
}

impl Frame {
    pub(crate) fn new(syntax: Syntax) -> Self {
        let pauses = syntax == Syntax::SimpleMrs;
        Self { syntax, length: 0, is_open: true, depth: 0, pauses, within: Within::Structure }
    }

    /// Grows to the end of the input, or fails at a limit. SimpleMRS also pauses after its first
    /// line, so that a mistake there can be reported without waiting for a second.
    pub(crate) fn extend(&mut self, source: &mut Source<impl BufRead>) -> Result<(), String> {
        while let Some(byte) = source.peek(self.length) {
            if self.length == MAX_INPUT_BYTES {
                return Err(format!("this input is longer than {MAX_INPUT_BYTES} bytes"));
            } else if byte == b'\n' && std::mem::take(&mut self.pauses) {
                return Ok(());
            } else if byte == b'\n' && !self.continues(source, self.length + 1) {
                break;
            }
            let is_bare = matches!(self.within, Within::Structure | Within::Opening);
            if is_bare && byte == b'[' && self.depth > 0 && opens_mrs(source, self.length) {
                break;
            }
            let change = if is_bare { self.change_of_depth(byte, source) } else { 0 };
            self.within = self.within_after(byte);
            self.depth = self.depth.saturating_add_signed(change);
            self.length += 1;
            if change > 0 && self.depth == MAX_NESTING + 1 {
                return Err(too_deep());
            } else if self.depth == 0
                && if self.syntax == Syntax::Mrx { byte == b'>' } else { change < 0 }
            {
                break;
            }
        }
        self.is_open = false;
        Ok(())
    }

    fn change_of_depth(&self, byte: u8, source: &mut Source<impl BufRead>) -> isize {
        use Syntax::*;
        match (self.syntax, byte) {
            (SimpleMrs, b'[') | (SimpleDmrs | Eds | Json, b'{') | (Penman, b'(') => 1,
            (SimpleMrs, b']') | (SimpleDmrs | Eds | Json, b'}') | (Penman, b')') => -1,
            (Mrx, b'<') => match source.peek(self.length + 1) {
                Some(b'/') => -1,
                Some(b'!' | b'?') => 0,
                _ => 1,
            },
            (Mrx, b'/') if source.has(self.length + 1, ">") => -1,
            _ => 0,
        }
    }

    fn within_after(&self, byte: u8) -> Within {
        match (self.within, byte) {
            _ if self.syntax == Syntax::Mrx => Within::Structure,
            (Within::Opening, _) if byte.is_ascii_whitespace() => Within::Opening,
            (_, b'\n') | (Within::String, b'"') | (Within::Predicate, b' ' | b'\t') => {
                Within::Structure
            }
            (Within::String, b'\\') => Within::Escape,
            (Within::Predicate, _) | (Within::Opening, b'_') => Within::Predicate,
            (Within::String | Within::Escape, _) | (_, b'"') => Within::String,
            (_, b'[') if self.syntax == Syntax::SimpleMrs => Within::Opening,
            _ => Within::Structure,
        }
    }

    /// Whether the line at `at` can belong to this input, which is still open.
    fn continues(&self, source: &mut Source<impl BufRead>, at: usize) -> bool {
        const JSON_OPENERS: [&str; 7] = [
            "\"top\"",
            "\"index\"",
            "\"relations\"",
            "\"constraints\"",
            "\"variables\"",
            "\"nodes\"",
            "\"links\"",
        ];
        match (self.syntax, Syntax::at(source, at)) {
            (Syntax::SimpleMrs, Some(Syntax::SimpleMrs)) => {
                let line = source.glance(at);
                line.contains(&b':') || !line.contains(&b']')
            }
            (Syntax::SimpleDmrs | Syntax::Json, Some(Syntax::SimpleMrs)) => !opens_mrs(source, at),
            (Syntax::SimpleDmrs, Some(Syntax::Eds)) => self.depth == 0,
            (Syntax::Json, Some(Syntax::Json)) => !source.has_next(at + 1, &JSON_OPENERS),
            (_, Some(_)) => false,
            (_, None) if is_remark(source, at) => false,
            // Bare words are stray text, unless a wrapped input goes on after them.
            (_, None) => {
                let line = source.glance(at);
                let next = at + line.len() + 1;
                !is_prose(line) || {
                    let line = source.glance(next);
                    !line.is_empty() && !is_prose(line) && Syntax::at(source, next).is_none()
                }
            }
        }
    }
}

fn is_prose(line: &[u8]) -> bool {
    line.first().is_some_and(u8::is_ascii_alphabetic)
        && !line.iter().any(|byte| b"[]<>:".contains(byte) || byte.is_ascii_digit())
}
