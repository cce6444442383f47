//! Writes a new profile whole or not at all.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use locute_files::{DraftFolder, write_whole};

use crate::row::escape;
use crate::{Error, Field, Result, Schema};

/// Fills a hidden folder, which [`finish`](Self::finish) renames and dropping removes.
pub struct ProfileWriter {
    path: PathBuf,
    schema: Schema,
    /// Dropped before the folder that holds them.
    files: BTreeMap<String, GzEncoder<BufWriter<File>>>,
    draft: DraftFolder,
}

impl ProfileWriter {
    /// Starts a profile at `path`, where nothing may be yet.
    pub fn create(path: impl AsRef<Path>, schema: Schema) -> Result<Self> {
        let path = path.as_ref();
        let draft = DraftFolder::create(path)?;
        Ok(Self { path: path.to_owned(), schema, files: BTreeMap::new(), draft })
    }

    /// Adds a row, given as field names with their values. Other fields are empty, or -1 if integers.
    pub fn add_row(&mut self, table: &str, values: &[(&str, impl AsRef<str>)]) -> Result<()> {
        let lacks = |what: String| Error::profile(&self.path, format!("the schema has no {what}"));
        let layout = self.schema.table(table).ok_or_else(|| lacks(format!("table `{table}`")))?;
        let default = |field: &Field| {
            if field.flags.iter().any(|flag| flag == ":integer") { "-1" } else { "" }
        };
        let mut row: Vec<String> =
            layout.fields.iter().map(|field| default(field).to_owned()).collect();
        for (field, value) in values {
            let column =
                layout.column(field).ok_or_else(|| lacks(format!("field {field} in `{table}`")))?;
            row[column] = escape(value.as_ref());
        }
        let file = match self.files.entry(table.to_owned()) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(vacant) => {
                let file = File::create(self.draft.path().join(format!("{table}.gz")));
                let file = BufWriter::new(file.map_err(Error::io(&self.path))?);
                vacant.insert(GzEncoder::new(file, Compression::fast()))
            }
        };
        writeln!(file, "{}", row.join("@")).map_err(Error::io(&self.path))
    }

    /// Puts the profile in its place. Tables with rows are gzipped, and the rest are empty files.
    pub fn finish(mut self) -> Result<()> {
        let draft = self.draft.path();
        write_whole(&draft.join("relations"), |file| write!(file, "{}", self.schema))?;
        let mut close = || {
            for table in &self.schema.tables {
                match self.files.remove(&table.name) {
                    Some(file) => file.finish()?.into_inner()?.sync_all()?,
                    None => drop(File::create(draft.join(&table.name))?),
                }
            }
            std::io::Result::Ok(())
        };
        close().map_err(Error::io(&self.path))?;
        Ok(self.draft.finish()?)
    }
}
