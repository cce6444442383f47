//! Cuts a file into the blocks of lines that describe one tree each.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use super::block::{Block, Columns};
use crate::discourse::Discourse;
use crate::{Error, Result, Tree};

/// With its comments. Without blank lines, a whole treebank would be taken for one tree.
const MAX_TREE_BYTES: usize = 16 << 20;

/// Reads unordered trees one by one. After an [`Error::Invalid`] it goes on
/// with the next tree; after any other error it ends.
pub struct TreeReader {
    path: PathBuf,
    text: Box<dyn BufRead + Send>,
    lines_read: usize,
    columns: Option<Columns>,
    discourse: Discourse,
}

impl TreeReader {
    /// Opens a file, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self::new(path, locute_files::open_text(path)?))
    }

    /// Reads from `text`; `name` is for messages.
    pub fn new(name: impl Into<PathBuf>, text: impl BufRead + Send + 'static) -> Self {
        let (path, text) = (name.into(), Box::new(text));
        Self { path, text, lines_read: 0, columns: None, discourse: Discourse::default() }
    }

    /// Fixes the order of the columns, which is otherwise told from each tree.
    pub fn with_columns(self, columns: Option<Columns>) -> Self {
        Self { columns, ..self }
    }

    /// Hands the next block to `read`, and the tree in its result to the discourse.
    pub(super) fn next_with<T>(
        &mut self,
        read: impl FnOnce(&Block) -> Result<T>,
        tree_of: impl FnOnce(&mut T) -> &mut Tree,
    ) -> Option<Result<T>> {
        let first_line = self.lines_read + 1;
        let bytes = match self.next_lines() {
            Ok(bytes) => bytes?,
            Err(cause) => {
                self.text = Box::new(std::io::empty());
                return Some(Err(locute_files::Error::at(&self.path)(cause).into()));
            }
        };
        if bytes.len() > MAX_TREE_BYTES {
            let problem = format!("this tree is longer than {} MiB", MAX_TREE_BYTES >> 20);
            return Some(Err(Error::Invalid {
                path: self.path.clone(),
                line: first_line,
                problem,
            }));
        }
        let composed = str::from_utf8(&bytes).map(locute_files::composed);
        let bytes = composed.as_ref().map_or(&bytes[..], |text| text.as_bytes());
        if bytes.split(|&byte| byte == b'\n').any(starts_document) {
            self.discourse.start_document();
        }
        let block = Block::parse(&self.path, first_line, bytes, self.columns);
        let mut item = block.and_then(|block| read(&block));
        if let Ok(item) = &mut item {
            self.discourse.follow(tree_of(item));
        }
        Some(item)
    }

    /// The lines up to the first blank one that follows a row, or enough of them to pass the limit.
    fn next_lines(&mut self) -> std::io::Result<Option<Vec<u8>>> {
        let (mut bytes, mut has_rows) = (Vec::with_capacity(2048), false);
        loop {
            bytes.truncate(MAX_TREE_BYTES + 1);
            let start = bytes.len();
            if self.text.read_until(b'\n', &mut bytes)? == 0 {
                return Ok(has_rows.then_some(bytes));
            }
            self.lines_read += 1;
            match bytes[start..].trim_ascii_start().first() {
                None if has_rows => return Ok(Some(bytes)),
                None | Some(b'#') => {}
                Some(_) => has_rows = true,
            }
        }
    }
}

fn starts_document(line: &[u8]) -> bool {
    line.strip_prefix(b"#").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"newdoc"))
}

impl Iterator for TreeReader {
    type Item = Result<Tree>;

    fn next(&mut self) -> Option<Result<Tree>> {
        self.next_with(|block| block.tree().map(|(tree, _)| tree), |tree| tree)
    }
}
