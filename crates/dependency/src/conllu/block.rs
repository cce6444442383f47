//! The rows of one tree.

use std::path::Path;

use rustc_hash::FxHashMap;

use crate::{Error, Flaw, Result, Tree, Word};

/// Which of the second and third columns holds the lemma.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Columns {
    /// `ID FORM LEMMA …`, as in CoNLL-U.
    Ud,
    /// `ID LEMMA FORM …`, as in the Surface Realisation shared tasks.
    SharedTask,
}

/// A line of ten columns.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub(super) line: usize,
    pub(super) id: &'a str,
    pub(super) form: &'a str,
    lemma: &'a str,
    upos: &'a str,
    xpos: &'a str,
    features: &'a str,
    head: &'a str,
    relation: &'a str,
    misc: &'a str,
}

impl<'a> Row<'a> {
    /// The value of `name`, in the features or the last column.
    pub(super) fn value(&self, name: &str) -> Option<&'a str> {
        let mut pairs = self.features.split('|').chain(self.misc.split('|'));
        pairs.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
    }
}

/// Whether a pair in the features column tells of order or links files, and not of grammar.
fn is_bookkeeping(pair: &str) -> bool {
    let name = pair.split('=').next().unwrap_or_default();
    let is_link = name.strip_prefix("id").is_some_and(|rest| rest.parse::<u32>().is_ok());
    is_link || matches!(name, "lin" | "original_id" | "_" | "")
}

pub(super) struct Block<'a> {
    path: &'a Path,
    /// Without the `#`.
    pub(super) comments: Vec<&'a str>,
    pub(super) words: Vec<Row<'a>>,
    /// The rows of multiword tokens.
    pub(super) ranges: Vec<Row<'a>>,
    last_line: usize,
}

impl<'a> Block<'a> {
    pub(super) fn parse(
        path: &'a Path,
        first_line: usize,
        bytes: &'a [u8],
        columns: Option<Columns>,
    ) -> Result<Self> {
        let mut block = Self {
            path,
            comments: Vec::new(),
            words: Vec::new(),
            ranges: Vec::new(),
            last_line: first_line,
        };
        for (text, line) in bytes.split(|&byte| byte == b'\n').zip(first_line..) {
            let text = std::str::from_utf8(text.trim_ascii())
                .map_err(|_| block.invalid(line, "the line is not UTF-8"))?;
            if let Some(comment) = text.strip_prefix('#') {
                block.comments.push(comment.trim_start());
            } else if !text.is_empty() {
                block.push_row(line, text)?;
            }
        }
        let is_shared_task = || {
            block.words.iter().all(|row| row.lemma == "_")
                || block.words.iter().any(|row| row.features.contains("original_id="))
                    && block.words.iter().any(|row| row.form != "_")
        };
        if columns.map_or_else(is_shared_task, |columns| columns == Columns::SharedTask) {
            for row in &mut block.words {
                std::mem::swap(&mut row.form, &mut row.lemma);
            }
        }
        Ok(block)
    }

    fn push_row(&mut self, line: usize, text: &'a str) -> Result<()> {
        let (mut fields, mut count) = ([""; 10], 0);
        for field in text.split('\t') {
            if let Some(slot) = fields.get_mut(count) {
                *slot = if field.is_empty() { "_" } else { field };
            }
            count += 1;
        }
        if count != fields.len() {
            return Err(
                self.invalid(line, format!("expected 10 columns separated by tabs, found {count}"))
            );
        }
        let [id, form, lemma, upos, xpos, features, head, relation, _, misc] = fields;
        let row = Row { line, id, form, lemma, upos, xpos, features, head, relation, misc };
        let is_pair = |mark| {
            id.split_once(mark).is_some_and(|(a, b)| a.parse::<u64>().and(b.parse::<u64>()).is_ok())
        };
        if is_pair('-') {
            self.ranges.push(row);
        } else if !is_pair('.') {
            // An empty node, such as 8.1, belongs to the enhanced graph alone.
            self.words.push(row);
        }
        self.last_line = line;
        Ok(())
    }

    pub(super) fn invalid(&self, line: usize, problem: impl Into<String>) -> Error {
        Error::Invalid { path: self.path.to_owned(), line, problem: problem.into() }
    }

    pub(super) fn number<T: std::str::FromStr>(
        &self,
        row: &Row,
        what: &str,
        text: &str,
    ) -> Result<T> {
        text.parse().map_err(|_| {
            self.invalid(row.line, format!("expected a number as {what}, found `{text:.40}`"))
        })
    }

    /// The tree, and the index in `words` of each of its nodes.
    pub(super) fn tree(&self) -> Result<(Tree, Vec<usize>)> {
        self.tree_of(&self.words)
    }

    /// As [`tree`](Self::tree), for the same rows in another order.
    pub(super) fn tree_of(&self, rows: &[Row]) -> Result<(Tree, Vec<usize>)> {
        let mut indices = FxHashMap::with_capacity_and_hasher(rows.len(), Default::default());
        for (index, row) in rows.iter().enumerate() {
            let id: u64 = self.number(row, "the ID", row.id)?;
            if id == 0 {
                return Err(self.invalid(row.line, "a word's ID must be 1 or more"));
            }
            if indices.insert(id, index).is_some() {
                let problem =
                    format!("the ID {id} occurs twice; is a blank line missing between two trees?");
                return Err(self.invalid(row.line, problem));
            }
        }
        let words = rows.iter().map(|row| {
            let head: u64 = self.number(row, "the head", row.head)?;
            let head = (head > 0).then(|| indices.get(&head).copied().unwrap_or(usize::MAX));
            Ok((self.word(row)?, head))
        });
        let (mut tree, sources) =
            Tree::with_sources(words.collect::<Result<_>>()?).map_err(|flaw| {
                let index = match flaw {
                    Flaw::NoRoot | Flaw::TooLarge => 0,
                    Flaw::SecondRoot(index) | Flaw::MissingHead(index) | Flaw::Cycle(index) => {
                        index
                    }
                };
                self.invalid(
                    rows.get(index).map_or(self.last_line, |row| row.line),
                    flaw.to_string(),
                )
            })?;
        let is_label = |comment: &&&str| {
            ["newdoc", "newpar", "sent_id"].iter().any(|start| comment.starts_with(start))
        };
        tree.labels =
            self.comments.iter().filter(is_label).map(|&label| label.to_owned()).collect();
        Ok((tree, sources))
    }

    fn word(&self, row: &Row) -> Result<Word> {
        let mut features: Vec<_> =
            row.features.split('|').filter(|pair| !is_bookkeeping(pair)).collect();
        // CoNLL-U sorts features without regard to case.
        let fold = |byte: u8| byte.to_ascii_lowercase();
        features.sort_by(|a, b| a.bytes().map(fold).cmp(b.bytes().map(fold)));
        Ok(Word {
            lemma: row.lemma.to_owned(),
            upos: row.upos.to_owned(),
            xpos: row.xpos.to_owned(),
            features: if features.is_empty() { "_".to_owned() } else { features.join("|") },
            relation: row.relation.to_owned(),
            hint: row
                .value("lin")
                .map_or(Ok(0), |hint| self.number(row, "the `lin` hint", hint))?,
        })
    }
}
