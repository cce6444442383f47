//! The `relations` file, which lists the fields of each table.

use std::fmt;
use std::path::Path;

use crate::{Error, Result};

/// The tables of a profile. It displays as a `relations` file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Schema {
    /// In the file's order.
    pub tables: Vec<Table>,
}

/// The layout of one table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    /// Also the name of its file.
    pub name: String,
    /// In the order of the columns.
    pub fields: Vec<Field>,
}

/// One column.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Field {
    /// Such as `i-id`.
    pub name: String,
    /// Its type and marks, such as `:integer` and `:key`.
    pub flags: Vec<String>,
}

impl Schema {
    /// Reads the text of a `relations` file; `path` is for messages.
    pub fn parse(text: &str, path: &Path) -> Result<Self> {
        let mut tables: Vec<Table> = Vec::new();
        for (line, content) in (1..).zip(text.lines()) {
            let mut words = content.split('#').take(1).flat_map(str::split_whitespace);
            let Some(first) = words.next() else { continue };
            // A table's name becomes a file's, so it must not lead out of the folder.
            let is_name = |name: &str| {
                !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
            };
            match (first.strip_suffix(':'), tables.last_mut()) {
                (Some(name), _) if is_name(name) => {
                    tables.push(Table { name: name.into(), fields: Vec::new() })
                }
                (None, Some(table)) => {
                    table
                        .fields
                        .push(Field { name: first.into(), flags: words.map(Into::into).collect() });
                }
                _ => {
                    let cause = format!("expected a table's name such as `item:`, found `{first}`");
                    return Err(Error::Line { path: path.to_owned(), line, cause });
                }
            }
        }
        Ok(Self { tables })
    }

    /// The table called `name`.
    pub fn table(&self, name: &str) -> Option<&Table> {
        self.tables.iter().find(|table| table.name == name)
    }
}

impl Table {
    /// The position of the field called `name`.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for table in &self.tables {
            writeln!(f, "{}:", table.name)?;
            for field in &table.fields {
                writeln!(f, "  {} {}", field.name, field.flags.join(" "))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}
