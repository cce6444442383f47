//! A folder of tables, or a virtual profile that joins several.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use locute_files::{open_text, read_text};

use crate::{Error, Result, Row, Schema};

const MAX_VIRTUAL_DEPTH: usize = 8;
const MAX_PARTS: usize = 10_000;

/// An open profile. Tables are read from disk each time that they are asked for.
#[derive(Clone, Debug)]
pub struct Profile {
    path: PathBuf,
    /// Never empty.
    pub(crate) parts: Vec<Part>,
}

/// A folder that has tables of its own.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    folder: PathBuf,
    schema: Schema,
}

impl Profile {
    /// Opens a folder that has a `relations` file, or a `virtual` file that names other profiles
    /// beside that folder, one a line.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let mut profile = Self { path: path.as_ref().to_owned(), parts: Vec::new() };
        profile.add(path.as_ref(), 0)?;
        Ok(profile)
    }

    /// Whether `path` is a folder that looks like a profile.
    pub fn is_profile(path: &Path) -> bool {
        path.join("relations").is_file() || path.join("virtual").is_file()
    }

    fn add(&mut self, folder: &Path, depth: usize) -> Result<()> {
        let (relations, members) = (folder.join("relations"), folder.join("virtual"));
        if !Self::is_profile(folder) {
            return Err(Error::profile(
                folder,
                "not a profile: expected a folder with a `relations` file",
            ));
        } else if self.parts.len() == MAX_PARTS {
            return Err(Error::profile(
                &self.path,
                format!("this joins more than {MAX_PARTS} profiles"),
            ));
        } else if !members.is_file() {
            let schema = Schema::parse(&read_text(&relations)?, &relations)?;
            self.parts.push(Part { folder: folder.to_owned(), schema });
            return Ok(());
        } else if depth == MAX_VIRTUAL_DEPTH {
            let cause = format!("virtual profiles nest more than {MAX_VIRTUAL_DEPTH} deep");
            return Err(Error::profile(&self.path, cause));
        }
        let known = self.parts.len();
        for line in read_text(&members)?.lines().map(str::trim) {
            if !line.is_empty() && !line.starts_with(';') {
                self.add(&folder.join("..").join(line.trim_matches('"')), depth + 1)?;
            }
        }
        if self.parts.len() == known {
            return Err(Error::profile(folder, "this virtual profile names no profiles"));
        }
        Ok(())
    }

    /// The folder, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The tables; for a virtual profile, those of its first member.
    pub fn schema(&self) -> &Schema {
        &self.parts[0].schema
    }

    /// Visits each row of `table` in order. A table without a file is empty.
    pub fn for_each_row(
        &self,
        table: &str,
        mut visit: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        self.parts.iter().try_for_each(|part| part.for_each_row(table, &mut visit))
    }
}

impl Part {
    pub(crate) fn has_table(&self, name: &str) -> bool {
        self.schema.table(name).is_some()
    }

    pub(crate) fn for_each_row(
        &self,
        name: &str,
        mut visit: impl FnMut(Row) -> Result<()>,
    ) -> Result<()> {
        let lacks = || Error::profile(&self.folder, format!("`relations` has no table `{name}`"));
        let table = self.schema.table(name).ok_or_else(lacks)?;
        let Some(path) = self.file(name) else { return Ok(()) };
        let mut input = open_text(&path)?;
        let mut text = String::new();
        for line in 1.. {
            let error = |cause| Error::Line { path: path.clone(), line, cause };
            text.clear();
            match input.read_line(&mut text).map_err(|cause| error(cause.to_string()))? {
                0 => break,
                _ if text.trim().is_empty() => {}
                _ => visit(Row::split(text.trim_end_matches(['\r', '\n']), table, &path, line)?)?,
            }
        }
        Ok(())
    }

    /// Tools leave an empty or stale plain file beside a gzipped one, or the reverse.
    fn file(&self, table: &str) -> Option<PathBuf> {
        let files = [format!("{table}.gz"), table.to_owned()].map(|name| self.folder.join(name));
        let filled = files.into_iter().filter_map(|path| {
            let metadata = path.metadata().ok().filter(|metadata| metadata.len() > 0)?;
            Some((metadata.modified().ok(), path))
        });
        filled.max_by_key(|(modified, _)| *modified).map(|(_, path)| path)
    }
}
