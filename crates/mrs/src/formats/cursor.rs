//! The tokens that the plain-text formats share.

use std::fmt;

use smol_str::StrExt;

use crate::Name;
use crate::error::{Fault, excerpt};

/// How far to look for the `_u_unknown` that shows a bracket to be part of a predicate.
const LONGEST_UNKNOWN_WORD: usize = 256;

/// A position in the text of one input. Every method first passes over white space.
#[derive(Clone)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    offset: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, offset: 0 }
    }

    /// The text from the next token on.
    pub(super) fn rest(&mut self) -> &'a str {
        let rest = self.text[self.offset..].trim_start();
        self.offset = self.text.len() - rest.len();
        rest
    }

    /// Where the next token starts.
    pub(super) fn offset(&mut self) -> usize {
        self.rest();
        self.offset
    }

    pub(super) fn sees(&mut self, mark: char) -> bool {
        self.rest().starts_with(mark)
    }

    pub(super) fn accept(&mut self, mark: char) -> bool {
        let seen = self.sees(mark);
        self.offset += usize::from(seen) * mark.len_utf8();
        seen
    }

    pub(super) fn expect(&mut self, mark: char) -> Result<(), Fault> {
        if self.accept(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    pub(super) fn expect_end(&mut self) -> Result<(), Fault> {
        if self.rest().is_empty() { Ok(()) } else { Err(self.expected("the end of the input")) }
    }

    pub(super) fn expected(&mut self, what: &str) -> Fault {
        match self.rest() {
            "" => Fault::at(
                self.text.trim_end().len(),
                format!("expected {what}, but the input ends"),
            ),
            rest => Fault::at(self.offset, format!("expected {what}, found `{}`", excerpt(rest))),
        }
    }

    /// The characters up to white space or one that `ends` the word; there must be some.
    pub(super) fn word(
        &mut self,
        what: &str,
        ends: impl Fn(char) -> bool,
    ) -> Result<&'a str, Fault> {
        let rest = self.rest();
        match rest.find(|c: char| c.is_whitespace() || ends(c)).unwrap_or(rest.len()) {
            0 => Err(self.expected(what)),
            length => {
                self.offset += length;
                Ok(&rest[..length])
            }
        }
    }

    /// A word and the `mark` after it, if both come next.
    pub(super) fn key(&mut self, mark: char, ends: impl Fn(char) -> bool) -> Option<&'a str> {
        let rest = self.rest();
        let length = rest.find(|c: char| c == mark || c.is_whitespace() || ends(c))?;
        let after = rest[length..].trim_start().strip_prefix(mark).filter(|_| length > 0)?;
        self.offset = self.text.len() - after.len();
        Some(&rest[..length])
    }

    /// A string in double quotes, if one comes next.
    pub(super) fn string(&mut self) -> Result<Option<Name>, Fault> {
        let Some(rest) = self.rest().strip_prefix('"') else { return Ok(None) };
        let mut string = smol_str::SmolStrBuilder::new();
        let mut characters = rest.chars();
        loop {
            match characters.next() {
                Some('"') => break,
                Some('\\') => string.push(characters.next().unwrap_or('\\')),
                Some('\n') | None => {
                    return Err(Fault::at(self.offset, "this string is not closed"));
                }
                Some(character) => string.push(character),
            }
        }
        self.offset = self.text.len() - characters.as_str().len();
        Ok(Some(string.finish()))
    }

    /// A string, or a word that `ends` ends.
    pub(super) fn value(&mut self, ends: impl Fn(char) -> bool) -> Result<Name, Fault> {
        self.string()?.map_or_else(|| self.word("a value", ends).map(Name::new), Ok)
    }

    /// A string in parentheses, if one comes next.
    pub(super) fn constant(&mut self) -> Result<Option<Name>, Fault> {
        if !self.accept('(') {
            return Ok(None);
        }
        let constant = self.string()?.ok_or_else(|| self.expected("a string"))?;
        self.expect(')')?;
        Ok(Some(constant))
    }

    /// Passes over a surface link, and returns it if it is a span of characters such as `<0:3>`.
    pub(super) fn span(&mut self) -> Option<(i32, i32)> {
        let link = link(self.rest())?;
        self.offset += link.len() + "<>".len();
        let (from, to) = link.split_once(':')?;
        Some((from.parse().ok()?, to.parse().ok()?)).filter(|&span| span != (-1, -1))
    }

    /// A predicate. Without quotes it runs up to white space, a surface link, or where the rest of
    /// the text `ends` it: those of unknown words hold any character at all.
    pub(super) fn predicate(&mut self, ends: impl Fn(&str) -> bool) -> Result<Name, Fault> {
        if let Some(quoted) = self.string()? {
            return Ok(quoted.to_lowercase_smolstr());
        }
        self.accept('\'');
        let rest = self.rest();
        let word = &rest[..rest.floor_char_boundary(LONGEST_UNKNOWN_WORD)];
        let word = word.split_ascii_whitespace().next().unwrap_or_default();
        let unknown = word.find("_u_unknown").unwrap_or(0);
        let end = rest.char_indices().find(|&(at, character)| {
            at >= unknown
                && (character.is_ascii_whitespace()
                    || link(&rest[at..]).is_some()
                    || ends(&rest[at..]))
        });
        let length = end.map_or(rest.len(), |(at, _)| at);
        if length == 0 || rest.starts_with(['[', ']', '<', '>']) {
            return Err(self.expected("a predicate"));
        }
        self.offset += length;
        Ok(rest[..length].to_lowercase_smolstr())
    }
}

/// What is between the angle brackets of a surface link at the start of `text`.
fn link(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('<')?;
    let length = inside.find(|c| !matches!(c, '0'..='9' | '-' | ':' | '#' | '@' | ' '))?;
    let after = inside[length..].strip_prefix('>')?;
    let within_word = after.starts_with(|c: char| c.is_alphanumeric() || "/_<>".contains(c));
    (length > 0 && !within_word).then_some(&inside[..length])
}

/// Displays as a string that [`Cursor::string`] reads back.
pub(super) struct Quoted<'a>(pub(super) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use fmt::Write;
        f.write_char('"')?;
        for character in self.0.chars() {
            if matches!(character, '"' | '\\') {
                f.write_char('\\')?;
            }
            f.write_char(character)?;
        }
        f.write_char('"')
    }
}

/// Displays a word, in quotes if it holds white space or one of the marks given with it.
pub(super) struct Word<'a>(pub(super) &'a str, pub(super) &'static str);

impl fmt::Display for Word<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(word, marks) = *self;
        let is_plain = word.starts_with(|first| !"'[]<>".contains(first))
            && !word
                .contains(|c: char| c.is_whitespace() || !c.is_alphanumeric() && marks.contains(c));
        if is_plain { f.write_str(word) } else { Quoted(word).fmt(f) }
    }
}

/// Displays as a span that [`Cursor::span`] reads back, or as nothing.
pub(super) struct Span(pub(super) Option<(i32, i32)>);

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |(from, to)| write!(f, "<{from}:{to}>"))
    }
}
