//! The sentences in a command's files and profiles.

use std::io::BufRead;
use std::path::{Path, PathBuf};

use locute::files::open_text;
use locute::tsdb::Profile;

/// An input's id, and its text or why that cannot be read.
pub(crate) type Sentence = (i64, Result<String, String>);

type Sentences = Box<dyn Iterator<Item = (Option<i64>, Result<String, String>)> + Send>;

/// Fails at once if a file cannot be opened. No file means standard input.
pub(crate) fn read(
    paths: &[PathBuf],
) -> anyhow::Result<impl Iterator<Item = Sentence> + Send + use<>> {
    crate::meanings::numbered(paths, open)
}

fn open(path: &Path) -> anyhow::Result<Sentences> {
    if path.is_dir() {
        let mut items = Vec::new();
        Profile::open(path)?.for_each_row("item", |row| {
            items.push((Some(row.integer("i-id")?), Ok(row.text("i-input")?.into())));
            Ok(())
        })?;
        return Ok(Box::new(items.into_iter()));
    }
    let (name, mut has_failed) = (path.display().to_string(), false);
    let line = move |line: std::io::Result<Vec<u8>>| {
        // A file that cannot be read would say so for ever.
        let is_first_failure = !std::mem::replace(&mut has_failed, line.is_err());
        let text = line.map_err(|error| format!("{name}: {error}")).and_then(|bytes| {
            let text = String::from_utf8(bytes).map_err(|_| "the line is not UTF-8")?;
            Ok(text.trim_end_matches('\r').to_owned())
        });
        is_first_failure.then_some((None, text))
    };
    Ok(Box::new(open_text(path)?.split(b'\n').map_while(line)))
}
