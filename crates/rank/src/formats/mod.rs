//! Other tools' files of candidate lists, in and out.

mod jsonl;
mod moses;
mod numbering;
mod reader;
mod svmlight;
mod tadm;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use locute_files::{Stored, is_hidden, write_whole};
use rayon::prelude::*;

use crate::{CandidateLists, Error, FeatureNames, Item, Result, Symbol};
use numbering::Numbering;

/// The template of features that a file only numbers or names with one word.
const FLAT: Symbol = Symbol::new("f");

/// Metadata that marks lists whose ids are the lines of their inputs, counted from 0.
pub(crate) const NUMBERED_BY_LINE: &str = "numbered by line";

/// A file of this name marks a folder whose candidate stores are still being written.
pub const UNFINISHED: &str = ".unfinished";

/// Reads and joins candidate stores, folders of them, TADM events, SVMlight files, JSON Lines and
/// Moses n-best lists. Each is known by its content.
pub fn read(paths: &[impl AsRef<Path>]) -> Result<CandidateLists> {
    let (mut parts, mut attachments) = (Vec::new(), BTreeMap::new());
    for path in files(paths)? {
        let refuse = |problem| Error::Unusable(format!("{}: {problem}", path.display()));
        let part = match Stored::kind_of(&path) {
            Some(kind) if kind == CandidateLists::FORMAT.kind => CandidateLists::open(&path)?,
            Some(kind) => return Err(refuse(format!("expected candidate lists, found a {kind}"))),
            None => reader::read(&path)?,
        };
        for (name, bytes) in &part.extras.attachments {
            if **attachments.entry(name.clone()).or_insert_with(|| bytes.clone()) != **bytes {
                return Err(refuse(format!(
                    "its features come from another {name} than the earlier data's"
                )));
            }
        }
        parts.push(part);
    }
    Ok(CandidateLists::concatenate(&parts))
}

/// The files that [`read`] reads: a folder stands for its candidate stores, in the order of their
/// names.
pub fn files(paths: &[impl AsRef<Path>]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths.iter().map(AsRef::as_ref) {
        if !path.is_dir() {
            files.push(path.to_owned());
            continue;
        }
        if path.join(UNFINISHED).exists() {
            let problem = "the command that was filling this folder did not finish; run it again";
            return Err(Error::Unusable(format!("{}: {problem}", path.display())));
        }
        let entries =
            path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut stores: Vec<PathBuf> = entries.map_err(locute_files::Error::at(path))?;
        stores.retain(|store| {
            !is_hidden(store)
                && Stored::kind_of(store).is_some_and(|kind| kind == CandidateLists::FORMAT.kind)
        });
        if stores.is_empty() {
            let problem = "this folder holds no candidate lists; `locute treebank` makes them";
            return Err(Error::Unusable(format!("{}: {problem}", path.display())));
        }
        stores.sort();
        files.extend(stores);
    }
    Ok(files)
}

/// A format that candidate lists can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// Locute's own store.
    Store,
    /// An item on each line, with everything that is known about it.
    JsonLines,
    /// TADM events with numbered features.
    Tadm,
    /// TADM events with named features, which can only be counts.
    TadmNamed,
    /// SVMlight ranking data.
    Svmlight,
}

/// Writes `lists`, less the features that vary within no item.
///
/// The formats that number their features keep the numbers that they were read with. Other features
/// need `numbers`: a file with the name of a feature on each line. It is read if it exists and
/// extended, so that several exports agree.
pub fn write(
    lists: &CandidateLists,
    format: Format,
    path: &Path,
    numbers: Option<&Path>,
) -> Result<()> {
    let names = lists.features();
    match format {
        Format::Store => lists.save(path),
        Format::JsonLines => {
            let writer = jsonl::Writer::new(names);
            write_items(lists, path, |item, text| writer.write(item, text))
        }
        Format::TadmNamed => {
            let tokens: Vec<_> =
                (0..names.len()).map(|feature| tadm::token(names, feature)).collect();
            write_items(lists, path, |item, text| tadm::write_named(item, &tokens, text))
        }
        Format::Tadm | Format::Svmlight => {
            let numbering = Numbering::new(names, numbers)?;
            let write = if format == Format::Tadm { tadm::write_numeric } else { svmlight::write };
            write_items(lists, path, |item, text| write(item, &numbering.features(item), text))
        }
    }
}

/// Candidate lists as [`Format::JsonLines`] writes them.
pub fn json_lines(lists: &CandidateLists) -> String {
    let (writer, mut text) = (jsonl::Writer::new(lists.features()), Vec::new());
    lists.items().for_each(|item| writer.write(&item, &mut text).expect("memory takes any text"));
    String::from_utf8(text).expect("JSON is UTF-8")
}

fn write_items(
    lists: &CandidateLists,
    path: &Path,
    write: impl Fn(&Item, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> Result<()> {
    let items: Vec<_> = lists.items().collect();
    let text_of = |item: &Item| {
        let mut text = Vec::new();
        write(item, &mut text).map(|()| text)
    };
    Ok(write_whole(path, |file: &mut dyn Write| {
        for batch in items.chunks(256) {
            for text in batch.par_iter().map(text_of).collect::<Vec<_>>() {
                file.write_all(&text?)?;
            }
        }
        Ok(())
    })?)
}

/// A feature that a format's plain names cannot express is written as a JSON list of its symbols.
fn listed(names: &FeatureNames, feature: usize) -> String {
    serde_json::Value::from_iter(names.parts(feature)).to_string()
}

fn listed_symbols(name: &str) -> Option<Vec<String>> {
    name.starts_with("[\"").then(|| serde_json::from_str(name).ok())?
}
