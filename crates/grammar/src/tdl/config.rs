//! ACE's `config.tdl`: `key := value ….` entries, and blocks of TDL.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::Tdl;
use super::scanner::{Scan, Scanner, SyntaxError};
use crate::source::{Place, Result, Sources};

pub(crate) struct Config {
    /// The start of the file, for messages about what it lacks.
    pub(crate) start: Place,
    entries: FxHashMap<String, (Vec<String>, Place)>,
}

impl Config {
    pub(crate) fn read(path: &Path, sources: &mut Sources, tdl: &mut Tdl) -> Result<Self> {
        let start = sources.add(path)?;
        let text = sources.text(start);
        let mut scanner = Scanner::new(&text, start);
        let mut entries = FxHashMap::default();
        while let Some(next) = scanner.peek() {
            if next == ':' {
                tdl.read_statement(sources, &mut scanner, None)?;
                continue;
            }
            let place = scanner.place();
            let (key, values) = entry(&mut scanner)
                .map_err(|SyntaxError { place, message }| sources.mistake(place, message))?;
            entries.insert(key, (values, place));
        }
        Ok(Self { start, entries })
    }

    pub(crate) fn values(&self, key: &str) -> &[String] {
        self.entries.get(key).map_or(&[], |(values, _)| values)
    }

    pub(crate) fn value(&self, key: &str) -> Option<&str> {
        self.values(key).first().map(String::as_str)
    }

    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        self.value(key).map(is_true)
    }

    pub(crate) fn place(&self, key: &str) -> Place {
        self.entries.get(key).map_or(self.start, |&(_, place)| place)
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = (&String, &Vec<String>)> {
        self.entries.iter().map(|(key, (values, _))| (key, values))
    }
}

pub(crate) fn is_true(value: &str) -> bool {
    ["enabled", "on", "yes", "true", "t"].contains(&&*value.to_lowercase())
}

fn entry(scanner: &mut Scanner) -> Scan<(String, Vec<String>)> {
    let key = scanner.name("a setting")?.to_lowercase();
    scanner.expect(":=")?;
    let mut values = Vec::new();
    loop {
        match scanner.peek() {
            Some('"') => values.push(scanner.string()?),
            Some(_) if !scanner.sees(":=") => {
                // A bare file name holds dots, so only a dot that ends a word ends the entry.
                let rest = scanner.rest();
                let length =
                    rest.find(|c: char| c.is_whitespace() || c == ';').unwrap_or(rest.len());
                let word = scanner.take(length);
                let last = word.strip_suffix('.');
                values.extend(
                    Some(last.unwrap_or(word)).filter(|word| !word.is_empty()).map(Into::into),
                );
                if last.is_some() {
                    return Ok((key, values));
                }
            }
            _ => return Err(scanner.expected(&format!("a `.` to end the setting `{key}`"))),
        }
    }
}
