//! A grammar's source files, and messages that point into them.

use std::fmt;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// The ERG has about a hundred. Files that each include the next twice would never end.
const MAX_FILES: usize = 10_000;
/// Otherwise a small file that is included again and again would fill the memory.
const MAX_REPEATED_BYTES: usize = 16 << 20;
const MAX_WARNINGS: usize = 1000;
/// How many characters a message shows on each side of its place.
const CONTEXT: usize = 100;

/// A mistake in a grammar, or a warning about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The source file.
    pub file: PathBuf,
    /// Counts from 1.
    pub line: usize,
    /// Counts characters from 1.
    pub column: usize,
    /// That line, or its part around the column.
    pub text: String,
    /// What is wrong.
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { file, line, column, text, message } = self;
        writeln!(f, "{}:{line}:{column}: {message}", file.display())?;
        let shown = (*column).min(CONTEXT + 1);
        write!(f, "    {}\n    {:>shown$}", text.replace('\t', " "), "^")
    }
}

/// Why a grammar could not be compiled or opened.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A mistake at a known place in the sources.
    #[error("{0}")]
    Mistake(Box<Diagnostic>),
    /// A file could not be read.
    #[error(transparent)]
    File(#[from] locute_files::Error),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A byte in one of the [`Sources`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub(crate) file: u32,
    pub(crate) offset: u32,
}

/// A source file as it was when the grammar was compiled, or one that was looked for in vain.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    path: PathBuf,
    hash: u64,
}

impl Fingerprint {
    fn new(path: &Path, text: Option<&str>) -> Self {
        Self {
            path: std::path::absolute(path).unwrap_or_else(|_| path.to_owned()),
            hash: text.map_or(0, |text| xxh3_64(text.as_bytes())),
        }
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn is_current(&self) -> bool {
        Self::new(&self.path, read(&self.path).ok().as_deref()).hash == self.hash
    }
}

/// Old grammars have Latin-1 in their comments, so only the TDL reader refuses a replaced byte.
fn read(path: &Path) -> locute_files::Result<String> {
    Ok(String::from_utf8_lossy(&locute_files::read_bytes(path)?).into_owned())
}

#[derive(Default)]
pub(crate) struct Sources {
    files: Vec<(PathBuf, std::rc::Rc<str>)>,
    absent: Vec<PathBuf>,
    /// The hashes of the named files, and the size of those that were read more than once.
    named: FxHashSet<u64>,
    repeated_bytes: usize,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Sources {
    /// Reads a file, and gives the place of its first byte.
    pub(crate) fn add(&mut self, path: &Path) -> Result<Place> {
        let text = read(path).inspect_err(|_| self.absent.push(path.to_owned()))?;
        self.files.push((path.to_owned(), text.into()));
        Ok(Place { file: self.files.len() as u32 - 1, offset: 0 })
    }

    /// Reads a file that is named at `place`, relative to the file of that place.
    pub(crate) fn add_named(&mut self, name: &str, place: Place) -> Result<Place> {
        if self.files.len() >= MAX_FILES {
            return Err(self.mistake(place, format!("the grammar has more than {MAX_FILES} files")));
        }
        let path = self.resolve(name, place);
        let start =
            self.add(&path).map_err(|error| self.mistake(place, format!("cannot read {error}")))?;
        let text = self.text(start);
        if !self.named.insert(xxh3_64(text.as_bytes())) {
            self.repeated_bytes += text.len();
        }
        if self.repeated_bytes > MAX_REPEATED_BYTES {
            let most = MAX_REPEATED_BYTES >> 20;
            return Err(self.mistake(place, format!("more than {most} MiB of text is read again")));
        }
        Ok(start)
    }

    /// Whether the file named at `place` exists. If it comes later, the image is out of date.
    pub(crate) fn finds(&mut self, name: &str, place: Place) -> bool {
        let path = self.resolve(name, place);
        let exists = path.is_file();
        self.absent.extend((!exists).then_some(path));
        exists
    }

    /// Whether a file has been read, by whatever path and with or without its extension.
    pub(crate) fn has(&self, path: &Path) -> bool {
        let real = |path: &Path| path.with_extension("tdl").canonicalize().ok();
        let wanted = real(path);
        wanted.is_some() && self.files.iter().any(|(known, _)| real(known) == wanted)
    }

    pub(crate) fn resolve(&self, name: &str, place: Place) -> PathBuf {
        // A bare `-` would be standard input.
        let name = if name == "-" { "./-" } else { name };
        self.path(place).with_file_name(name)
    }

    pub(crate) fn path(&self, place: Place) -> &Path {
        &self.files[place.file as usize].0
    }

    pub(crate) fn text(&self, place: Place) -> std::rc::Rc<str> {
        self.files[place.file as usize].1.clone()
    }

    pub(crate) fn mistake(&self, place: Place, message: impl Into<String>) -> Error {
        Error::Mistake(Box::new(self.diagnose(place, message.into())))
    }

    pub(crate) fn warn(&mut self, place: Place, message: String) {
        let message = match self.warnings.len() {
            ..MAX_WARNINGS => message,
            MAX_WARNINGS => {
                format!("there are more than {MAX_WARNINGS} warnings; no others are shown")
            }
            _ => return,
        };
        self.warnings.push(self.diagnose(place, message));
    }

    fn diagnose(&self, place: Place, message: String) -> Diagnostic {
        let (path, text) = &self.files[place.file as usize];
        let before = &text[..text.floor_char_boundary(place.offset as usize)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let column = before[line_start..].chars().count();
        let line = text[line_start..].lines().next().unwrap_or_default().chars();
        Diagnostic {
            file: path.clone(),
            line: before.bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: column + 1,
            text: line.take(column + CONTEXT).skip(column.saturating_sub(CONTEXT)).collect(),
            message,
        }
    }

    pub(crate) fn content_hash(&self) -> u64 {
        self.files
            .iter()
            .fold(0, |hash, (_, text)| xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), hash))
    }

    pub(crate) fn fingerprints(&self) -> Vec<Fingerprint> {
        let found = self.files.iter().map(|(path, text)| Fingerprint::new(path, Some(text)));
        found.chain(self.absent.iter().map(|path| Fingerprint::new(path, None))).collect()
    }
}

/// The few `known` names that are spelled most like `name`, nearest first.
pub fn near_spellings<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    const MOST: usize = 3;
    let allowed = if name.len() < 12 { 1 } else { 2 };
    // An edit adds at most one letter and removes one, which is far quicker to rule out.
    let alphabet = |text: &str| text.chars().fold(0u64, |set, c| set | 1 << (c as u32 % 64));
    let own = alphabet(name);
    let mut near: Vec<_> = known
        .filter(|other| other.len().abs_diff(name.len()) <= allowed && *other != name)
        .filter(|other| (alphabet(other) ^ own).count_ones() as usize <= 2 * allowed)
        .map(|other| (strsim::osa_distance(name, other), other))
        .filter(|&(distance, _)| distance <= allowed)
        .collect();
    // Swapped letters are the commonest slip, so the same letters in another order come first.
    let letters = |text: &str| text.bytes().map(u64::from).sum::<u64>();
    near.sort_by_key(|&(distance, other)| (distance, letters(other) != letters(name), other));
    near.into_iter().take(MOST).map(|(_, other)| other).collect()
}

/// A clause that suggests the nearest of the `known` names, or nothing.
pub fn did_you_mean<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    match near_spellings(name, known).as_slice() {
        [] => String::new(),
        near => format!("; did you mean `{}`?", near.join("` or `")),
    }
}
