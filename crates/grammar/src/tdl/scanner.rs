//! The words, strings and punctuation of TDL.

use crate::source::Place;

pub(super) struct SyntaxError {
    pub(super) place: Place,
    pub(super) message: String,
}

pub(super) type Scan<T> = Result<T, SyntaxError>;

const DOCSTRING: &str = "\"\"\"";

pub(super) struct Scanner<'a> {
    text: &'a str,
    at: Place,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a str, start: Place) -> Self {
        Self { text, at: start }
    }

    /// What is left, blanks included.
    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at.offset as usize..]
    }

    pub(super) fn take(&mut self, bytes: usize) -> &'a str {
        let taken = &self.rest()[..bytes];
        self.at.offset += bytes as u32;
        taken
    }

    /// Passes white space, comments and docstrings, and gives the place of what follows.
    pub(super) fn place(&mut self) -> Place {
        loop {
            let rest = self.rest().trim_start();
            self.take(self.rest().len() - rest.len());
            let comment = if rest.starts_with(';') {
                Some(rest.find('\n').unwrap_or(rest.len()))
            } else if let Some(body) = rest.strip_prefix("#|") {
                body.find("|#").map(|end| end + 4)
            } else if let Some(body) = rest.strip_prefix(DOCSTRING) {
                find_unescaped(body, DOCSTRING).map(|end| end + 2 * DOCSTRING.len())
            } else {
                None
            };
            match comment {
                Some(length) => self.take(length),
                None => return self.at,
            };
        }
    }

    pub(super) fn peek(&mut self) -> Option<char> {
        self.place();
        self.rest().chars().next()
    }

    pub(super) fn sees(&mut self, symbol: &str) -> bool {
        self.place();
        self.rest().get(..symbol.len()).is_some_and(|next| next.eq_ignore_ascii_case(symbol))
    }

    pub(super) fn eat(&mut self, symbol: &str) -> bool {
        self.sees(symbol) && !self.take(symbol.len()).is_empty()
    }

    pub(super) fn expect(&mut self, symbol: &str) -> Scan<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub(super) fn expected(&mut self, what: &str) -> SyntaxError {
        let found = match self.peek() {
            None => "the end of the file".to_owned(),
            Some(_) if self.sees("#|") => "a comment that is never closed".to_owned(),
            Some(_) if self.sees(DOCSTRING) => "a docstring that is never closed".to_owned(),
            Some(other) => format!("`{other}`"),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    pub(super) fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError { place: self.at, message: message.into() }
    }

    pub(super) fn name(&mut self, what: &str) -> Scan<&'a str> {
        self.place();
        let ends = |c: char| c.is_whitespace() || ".:<>=&,#[];\"!()".contains(c);
        match self.rest().find(ends).unwrap_or(self.rest().len()) {
            0 => Err(self.expected(what)),
            length => self.checked(length),
        }
    }

    /// A double-quoted string, without its quotes and escapes.
    pub(super) fn string(&mut self) -> Scan<String> {
        if self.peek() != Some('"') || self.sees(DOCSTRING) {
            return Err(self.expected("a string"));
        }
        let mut characters = self.delimited("\"", "string")?.chars();
        let mut string = String::new();
        while let Some(next) = characters.next() {
            string.extend(if next == '\\' { characters.next() } else { Some(next) });
        }
        Ok(string)
    }

    /// The text between the next character and the first unescaped `close`.
    pub(super) fn delimited(&mut self, close: &str, what: &str) -> Scan<&'a str> {
        let length = find_unescaped(&self.rest()[1..], close)
            .ok_or_else(|| self.error(format!("this {what} is never closed")))?;
        Ok(&self.checked(length + 2)?[1..=length])
    }

    fn checked(&mut self, bytes: usize) -> Scan<&'a str> {
        if self.rest()[..bytes].contains([char::REPLACEMENT_CHARACTER, super::REGEX_MARK]) {
            return Err(self.error("this is not UTF-8 text; save the file as UTF-8"));
        }
        Ok(self.take(bytes))
    }
}

fn find_unescaped(text: &str, wanted: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    while at < bytes.len() {
        if bytes[at..].starts_with(wanted.as_bytes()) {
            return Some(at);
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    None
}
