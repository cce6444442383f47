//! Reads trees together with their answers, for training and evaluation.

use std::io::{BufRead, Read};
use std::path::Path;

use super::TreeReader;
use super::block::{Block, Row};
use super::entities::Scheme;
use crate::sentence::plain_tokens;
use crate::tree::inverse;
use crate::{Error, Result, Sentence, Token, Tree};

/// A sentence, and what its file says beside.
pub(crate) struct Example {
    pub(crate) sentence: Sentence,
    /// The row's ID, for each position.
    pub(crate) ids: Vec<u64>,
    /// The information status, for each position; empty if the file has none.
    pub(crate) statuses: Vec<Option<String>>,
    /// Whether the file records spacing. Where it does not, a space is no evidence.
    pub(crate) knows_spacing: bool,
}

/// A deep tree from the shared task's training files.
pub(crate) struct LinkedTree {
    pub(crate) tree: Tree,
    /// For each node, the ID of its row in the shallow tree.
    pub(crate) links: Vec<u64>,
}

enum Entry {
    Shallow(Example),
    Deep(LinkedTree),
}

/// Sentences with their trees, from CoNLL-U or the shared task's training files.
#[derive(Default)]
pub struct Treebank {
    pub(crate) examples: Vec<Example>,
    pub(crate) deep: Vec<LinkedTree>,
    /// An error for each tree that was left out.
    pub rejected: Vec<Error>,
}

impl Treebank {
    /// Reads files one after another. Deep (T2) files go with the shallow (T1) files of the same
    /// sentences.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let mut treebank = Self::default();
        for path in paths {
            treebank.add(TreeReader::open(path.as_ref())?)?;
        }
        Ok(treebank)
    }

    /// Whether `path` is named like a CoNLL-U file, or its first row has ten columns.
    pub fn is_at(path: &Path) -> bool {
        let has_ten_columns = || {
            // Reading from a pipe would take bytes away from its real reader.
            let lines = locute_files::open_text(Some(path).filter(|path| path.is_file())?)
                .ok()?
                .take(1 << 20)
                .lines();
            let row = lines
                .map_while(std::io::Result::ok)
                .find(|line| !line.trim_start().starts_with('#') && !line.trim().is_empty())?;
            Some(
                row.trim().split('\t').count() == 10
                    && row.split('\t').nth(3)?.parse::<f64>().is_err(),
            )
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        name.trim_end_matches(".gz").ends_with(".conllu") || has_ten_columns() == Some(true)
    }

    /// Adds all the trees of `reader`.
    pub fn add(&mut self, mut reader: TreeReader) -> Result<()> {
        let (start, mut scheme) = (self.examples.len(), Scheme::default());
        while let Some(entry) =
            reader.next_with(|block| Entry::read(block, &mut scheme), Entry::tree)
        {
            match entry {
                Ok(Entry::Shallow(example)) => self.examples.push(example),
                Ok(Entry::Deep(tree)) => self.deep.push(tree),
                Err(error @ Error::Invalid { .. }) => self.rejected.push(error),
                Err(error) => return Err(error),
            }
        }
        let added = &mut self.examples[start..];
        let knows_spacing = added
            .iter()
            .flat_map(|example| &example.sentence.tokens)
            .any(|token| !token.space_after);
        added.iter_mut().for_each(|example| example.knows_spacing = knows_spacing);
        Ok(())
    }

    /// The sentences, in the order of the files.
    pub fn sentences(&self) -> impl ExactSizeIterator<Item = &Sentence> + Clone {
        self.examples.iter().map(|example| &example.sentence)
    }
}

impl Entry {
    fn read(block: &Block, scheme: &mut Scheme) -> Result<Self> {
        if let Some(declared) = block.comments.iter().find_map(|comment| Scheme::declared(comment))
        {
            *scheme = declared;
        }
        if block.words.iter().any(|row| row.value("id1").is_some()) {
            let (tree, sources) = block.tree()?;
            let link = |row: &Row| block.number(row, "`id1`", row.value("id1").unwrap_or("0"));
            let links =
                sources.iter().map(|&source| link(&block.words[source])).collect::<Result<_>>()?;
            return Ok(Self::Deep(LinkedTree { tree, links }));
        }

        let place = |row: &Row| {
            block.number::<u64>(row, "the position", row.value("original_id").unwrap_or(row.id))
        };
        let mut placed =
            block.words.iter().map(|row| Ok((place(row)?, *row))).collect::<Result<Vec<_>>>()?;
        placed.sort_by_key(|(place, _)| *place);
        let rows: Vec<_> = placed.into_iter().map(|(_, row)| row).collect();
        let (tree, positions) = block.tree_of(&rows)?;
        if rows.iter().all(|row| row.form == "_")
            && tree.words().iter().any(|word| word.lemma != "_")
        {
            return Err(block.invalid(block.words[0].line, "this tree has no word forms, so it is realizer input and not a treebank's sentence"));
        }
        let ids = rows
            .iter()
            .map(|row| block.number(row, "the ID", row.id))
            .collect::<Result<Vec<_>>>()?;
        let forms: Vec<_> = rows.iter().map(|row| row.form.to_owned()).collect();
        let tokens = tokens(block, &rows, &forms)?;
        let sentence = Sentence { tree, order: inverse(&positions), forms, tokens };
        let statuses = scheme.statuses(&rows, &sentence);
        Ok(Self::Shallow(Example { sentence, ids, statuses, knows_spacing: false }))
    }

    fn tree(&mut self) -> &mut Tree {
        match self {
            Self::Shallow(example) => &mut example.sentence.tree,
            Self::Deep(linked) => &mut linked.tree,
        }
    }
}

fn tokens(block: &Block, rows: &[Row], forms: &[String]) -> Result<Vec<Token>> {
    let space_after = |row: &Row| row.value("SpaceAfter") != Some("No");
    let mut tokens = plain_tokens(forms);
    tokens.iter_mut().zip(rows).for_each(|(token, row)| token.space_after = space_after(row));
    for range in &block.ranges {
        let token_of = |id| {
            tokens
                .iter()
                .position(|token| token.words.len() == 1 && rows[token.words.start].id == id)
        };
        let ends =
            range.id.split_once('-').and_then(|(first, last)| token_of(first).zip(token_of(last)));
        let Some((first, last)) = ends.filter(|(first, last)| first < last) else {
            return Err(block.invalid(
                range.line,
                format!("the range {} does not cover words of its own", range.id),
            ));
        };
        let words = tokens[first].words.start..tokens[last].words.end;
        tokens.splice(
            first..=last,
            [Token { form: range.form.to_owned(), words, space_after: space_after(range) }],
        );
    }
    Ok(tokens)
}
