//! Writes readings as an [incr tsdb()] profile.

use std::path::Path;

use locute_chart::{Reading, Token};
use locute_grammar::Grammar;
use locute_tsdb::{ProfileWriter, Schema};

use crate::{Answer, Result, Status};

/// The tables and fields that parsing fills; `#` marks integers, and `*` keys.
const TABLES: [(&str, &str); 4] = [
    ("item", "*i-id i-input #i-wf #i-length"),
    ("run", "*run-id application grammar"),
    ("parse", "*parse-id *run-id *i-id #ninputs p-input #readings error"),
    ("result", "*parse-id #result-id derivation surface tree mrs flags"),
];

/// A profile that is being written.
pub struct ParseProfile<'g> {
    grammar: &'g Grammar,
    writer: ProfileWriter,
    parses: usize,
}

impl<'g> ParseProfile<'g> {
    /// Starts a profile at `path`, where nothing may be yet.
    pub fn create(path: &Path, grammar: &'g Grammar) -> Result<Self> {
        let field = |field: &str| match field.split_at(1) {
            ("*", name) => format!("  {name} :integer :key\n"),
            ("#", name) => format!("  {name} :integer\n"),
            _ => format!("  {field} :string\n"),
        };
        let table = |(name, fields): (&str, &str)| {
            format!("{name}:\n{}\n", fields.split(' ').map(field).collect::<String>())
        };
        let mut writer =
            ProfileWriter::create(path, Schema::parse(&TABLES.map(table).concat(), path)?)?;
        writer.add_row(
            "run",
            &[("run-id", "1"), ("application", "locute"), ("grammar", grammar.version())],
        )?;
        Ok(Self { grammar, writer, parses: 0 })
    }

    /// Adds an item, with its tokens and its readings.
    pub fn add(
        &mut self,
        id: i64,
        input: &str,
        tokens: &[Token],
        answer: &Answer<Reading>,
    ) -> Result<()> {
        self.parses += 1;
        let (id, parse) = (id.to_string(), self.parses.to_string());
        let length = input.split_whitespace().count().to_string();
        self.writer.add_row(
            "item",
            &[("i-id", &*id), ("i-input", input), ("i-wf", "1"), ("i-length", &length)],
        )?;
        let error =
            if answer.status == Status::Ok { String::new() } else { answer.messages.join("; ") };
        let row = [
            ("parse-id", parse.clone()),
            ("run-id", "1".to_owned()),
            ("i-id", id),
            ("ninputs", tokens.len().to_string()),
            ("p-input", Token::write_yy(tokens)),
            ("readings", answer.results.len().to_string()),
            ("error", error),
        ];
        self.writer.add_row("parse", &row)?;
        for (number, reading) in answer.results.iter().enumerate() {
            let row = [
                ("parse-id", parse.clone()),
                ("result-id", number.to_string()),
                ("derivation", reading.derivation(self.grammar).to_string()),
                ("mrs", reading.mrs.to_string()),
                ("flags", format!("((:ascore . {}))", reading.score)),
            ];
            self.writer.add_row("result", &row)?;
        }
        Ok(())
    }

    /// Puts the profile in its place.
    pub fn finish(self) -> Result<()> {
        Ok(self.writer.finish()?)
    }
}
