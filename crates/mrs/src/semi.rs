//! The semantic interface (SEM-I): the hierarchies that a grammar offers its users.

use std::path::{Path, PathBuf};

use locute_files::{Stored, StoredWriter, read_text};
use rustc_hash::FxHashMap;
use smol_str::StrExt;

use crate::error::{Fault, Place, excerpt};
use crate::{Name, ReadError, Taxonomy, normalize_predicate};

const MAX_INCLUDE_DEPTH: usize = 32;
const MAX_FILES: usize = 1000;

/// A SEM-I that could not be read.
#[derive(Debug, thiserror::Error)]
pub enum SemiError {
    /// A file is missing or unreadable.
    #[error(transparent)]
    File(#[from] locute_files::Error),
    /// A file holds a mistake.
    #[error("{}: {error}", path.display())]
    Syntax {
        /// The file.
        path: PathBuf,
        /// The place and the cause.
        error: ReadError,
    },
    /// A name is its own ancestor, or has too many.
    #[error("{}: `{name}` {problem}", path.display())]
    Ancestry {
        /// The main file.
        path: PathBuf,
        /// The name.
        name: Name,
        /// What is wrong with it.
        problem: String,
    },
}

/// The hierarchies of a SEM-I. Its synopses, which list each predicate's roles, are not kept.
#[derive(Clone)]
pub struct Semi {
    predicates: Taxonomy,
    values: Taxonomy,
    files: Vec<PathBuf>,
}

impl Semi {
    /// Reads a `.smi` file and those that it includes.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SemiError> {
        let path = path.as_ref();
        let mut loader = Loader::default();
        loader.file(path, 0)?;
        let finish = |Declarations { names, parents, .. }| {
            Taxonomy::new(&names, &parents).map_err(|(id, problem)| SemiError::Ancestry {
                path: path.to_owned(),
                name: names[id].clone(),
                problem,
            })
        };
        let Loader { predicates, values, files, .. } = loader;
        Ok(Self { predicates: finish(predicates)?, values: finish(values)?, files })
    }

    /// The files that [`read`](Self::read) opened; none after [`load`](Self::load).
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Adds the hierarchies to a stored file, in sections whose names begin with `semi.`.
    pub fn save(&self, writer: &mut StoredWriter) {
        self.predicates.save(writer, "semi.predicates");
        self.values.save(writer, "semi.values");
    }

    /// Maps what [`save`](Self::save) wrote.
    pub fn load(stored: &Stored) -> locute_files::Result<Self> {
        let predicates = Taxonomy::load(stored, "semi.predicates")?;
        Ok(Self { predicates, values: Taxonomy::load(stored, "semi.values")?, files: Vec::new() })
    }

    /// The hierarchy of predicates.
    pub fn predicates(&self) -> &Taxonomy {
        &self.predicates
    }

    /// The hierarchy of property values and variable sorts.
    pub fn values(&self) -> &Taxonomy {
        &self.values
    }

    /// All proper ancestors and descendants of `predicate`, without `_rel`.
    pub fn related_predicates(&self, predicate: &str) -> Vec<&str> {
        self.predicates.related(predicate)
    }
}

#[derive(Default)]
struct Declarations {
    ids: FxHashMap<Name, u32>,
    names: Vec<Name>,
    parents: Vec<Vec<u32>>,
}

impl Declarations {
    fn id(&mut self, name: &str) -> u32 {
        let name = normalize_predicate(&name.trim_matches('"').to_lowercase_smolstr()).into();
        *self.ids.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.parents.push(Vec::new());
            self.names.len() as u32 - 1
        })
    }

    /// Parents replace those of an earlier declaration; a declaration without any leaves them.
    fn declare(&mut self, name: &str, parents: &[&str]) {
        let id = self.id(name) as usize;
        if !parents.is_empty() {
            self.parents[id] = parents.iter().map(|parent| self.id(parent)).collect();
        }
    }
}

#[derive(Clone, Copy)]
enum Section {
    Values,
    Roles,
    Predicates,
}

#[derive(Default)]
struct Loader {
    predicates: Declarations,
    values: Declarations,
    files: Vec<PathBuf>,
    section: Option<Section>,
}

impl Loader {
    fn file(&mut self, path: &Path, depth: usize) -> Result<(), SemiError> {
        let text = read_text(path)?;
        self.files.push(path.to_owned());
        let located = |fault: Fault| SemiError::Syntax {
            path: path.to_owned(),
            error: fault.located(text.as_bytes(), Place::START),
        };
        let mut tokens = Tokens { text: &text, start: 0, end: 0 };
        while let Some(token) = tokens.next() {
            match token.to_ascii_lowercase_smolstr().as_str() {
                "variables:" | "properties:" => self.section = Some(Section::Values),
                "roles:" => self.section = Some(Section::Roles),
                "predicates:" => self.section = Some(Section::Predicates),
                "include:" if depth == MAX_INCLUDE_DEPTH => {
                    let cause = format!("includes nest more than {MAX_INCLUDE_DEPTH} deep");
                    return Err(located(Fault::at(tokens.start, cause)));
                }
                "include:" if self.files.len() == MAX_FILES => {
                    let cause = format!("this SEM-I has more than {MAX_FILES} files");
                    return Err(located(Fault::at(tokens.start, cause)));
                }
                "include:" => {
                    let mut included = path.with_file_name(tokens.rest_of_line());
                    if included.extension().is_none() {
                        included.set_extension("smi");
                    }
                    self.file(&included, depth + 1)?;
                }
                _ => self.declaration(token, &mut tokens).map_err(located)?,
            }
        }
        Ok(())
    }

    fn declaration(&mut self, name: &str, tokens: &mut Tokens) -> Result<(), Fault> {
        let section =
            self.section.filter(|_| !name.starts_with(is_operator) && !name.ends_with(':'));
        let section = section.ok_or_else(|| tokens.expected("a section such as `predicates:`"))?;
        let mut parents = Vec::new();
        loop {
            match tokens.next() {
                Some("<" | "&") => {
                    let parent = tokens.next().filter(|parent| !parent.starts_with(is_operator));
                    parents.push(parent.ok_or_else(|| tokens.expected("a parent"))?);
                }
                Some(".") => break,
                Some(":") => {
                    tokens.find(|&token| token == ".").ok_or_else(|| tokens.expected("`.`"))?;
                    break;
                }
                _ => return Err(tokens.expected("`<`, `&`, `:` or `.`")),
            }
        }
        match section {
            Section::Values => self.values.declare(name, &parents),
            Section::Predicates => self.predicates.declare(name, &parents),
            Section::Roles => {}
        }
        Ok(())
    }
}

fn is_operator(character: char) -> bool {
    matches!(character, ':' | '<' | ',' | '[' | ']' | '{' | '}' | '&' | '.')
}

struct Tokens<'a> {
    text: &'a str,
    /// The bounds of the last token.
    start: usize,
    end: usize,
}

impl<'a> Tokens<'a> {
    fn expected(&self, what: &str) -> Fault {
        let cause = match &self.text[self.start..self.end] {
            "" => format!("expected {what}, but the file ends"),
            token => format!("expected {what}, found `{}`", excerpt(token)),
        };
        Fault::at(self.start, cause)
    }

    fn rest_of_line(&mut self) -> &'a str {
        let line = self.text[self.end..].split(['\n', ';']).next().unwrap_or_default();
        self.end += line.len();
        line.trim()
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let mut rest = self.text[self.end..].trim_start();
        while rest.starts_with(';') {
            rest = rest.split_once('\n').map_or("", |(_, after)| after).trim_start();
        }
        // A name may hold `:`, and `.` anywhere but at its end, as `_p.e._n_1` does.
        let ends_name = |&(at, character): &(usize, char)| match character {
            ':' => false,
            '.' => rest[at + 1..].chars().next().is_none_or(|c| c.is_whitespace() || c == ';'),
            _ => character.is_whitespace() || is_operator(character),
        };
        let length = if rest.starts_with(is_operator) {
            1
        } else {
            rest.char_indices().find(ends_name).map_or(rest.len(), |(at, _)| at)
        };
        self.start = self.text.len() - rest.len();
        self.end = self.start + length;
        Some(&rest[..length]).filter(|token| !token.is_empty())
    }
}
