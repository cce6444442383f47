//! One line of a table: fields separated by `@`, with `\s`, `\n` and `\\` as escapes.

use std::borrow::Cow;
use std::path::Path;

use crate::{Error, Result, Table};

/// A row of a table. A field is unescaped only when it is asked for.
pub struct Row<'a> {
    table: &'a Table,
    fields: Vec<&'a str>,
    path: &'a Path,
    line: usize,
}

impl<'a> Row<'a> {
    pub(crate) fn split(
        text: &'a str,
        table: &'a Table,
        path: &'a Path,
        line: usize,
    ) -> Result<Self> {
        let mut start = 0;
        let ends = memchr::memchr_iter(b'@', text.as_bytes()).chain([text.len()]);
        let fields = ends.map(|end| &text[std::mem::replace(&mut start, end + 1)..end]).collect();
        let row = Self { table, fields, path, line };
        let (found, expected) = (row.fields.len(), table.fields.len());
        if found != expected {
            return Err(row.error(format!("expected {expected} fields, found {found}")));
        }
        Ok(row)
    }

    /// The text of `field`.
    pub fn text(&self, field: &str) -> Result<Cow<'a, str>> {
        match self.table.column(field) {
            Some(column) => Ok(unescape(self.fields[column])),
            None => Err(self.error(format!("the table {} has no field {field}", self.table.name))),
        }
    }

    /// The number in `field`; -1 if it is empty.
    pub fn integer(&self, field: &str) -> Result<i64> {
        match self.text(field)?.trim() {
            "" => Ok(-1),
            text => text
                .parse()
                .map_err(|_| self.error(format!("{field} is not an integer: `{text:.40}`"))),
        }
    }

    /// Each field's name and text.
    pub fn fields(&self) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
        let names = self.table.fields.iter().map(|field| field.name.as_str());
        names.zip(self.fields.iter().map(|text| unescape(text)))
    }

    fn error(&self, cause: String) -> Error {
        Error::Line { path: self.path.to_owned(), line: self.line, cause }
    }
}

fn unescape(mut text: &str) -> Cow<'_, str> {
    if !text.contains('\\') {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    while let Some(at) = memchr::memchr(b'\\', text.as_bytes()) {
        let (character, length) = match text.as_bytes().get(at + 1) {
            Some(b's') => ('@', 2),
            Some(b'n') => ('\n', 2),
            Some(b'\\') => ('\\', 2),
            _ => ('\\', 1),
        };
        plain.push_str(&text[..at]);
        plain.push(character);
        text = &text[at + length..];
    }
    (plain + text).into()
}

pub(crate) fn escape(text: &str) -> String {
    // Readers take a carriage return for the end of a line, and the format cannot escape one.
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    text.replace('\\', r"\\").replace('\n', r"\n").replace('@', r"\s")
}
