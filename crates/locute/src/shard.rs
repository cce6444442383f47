//! Splits a job among machines, and joins what they made.
//!
//! A shard of answers is a file of JSON lines: a [`Label`], a string for each answer as it would have
//! been printed, and a [`Tally`]. A shard of a treebank or an experiment is its usual folder, which
//! gets a label when it is finished.

use std::fmt;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use locute_files::{DraftFolder, open_text, read_text, write_whole};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const VERSION: u32 = 1;
const LABEL_FILE: &str = "shard.json";

/// The `index`th of `count` parts, from 1. It is written `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// Every `count`th item, so that all shards get their part of the hard ones.
    pub fn select<I: Iterator>(self, items: I) -> impl Iterator<Item = I::Item> {
        items.enumerate().filter(move |&(position, _)| self.has(position)).map(|(_, item)| item)
    }

    /// Whether [`select`](Self::select) takes the item at a position.
    pub fn has(self, position: usize) -> bool {
        position % self.count + 1 == self.index
    }

    /// The label of this shard of a job. `settings` is whatever all its shards must agree on.
    pub fn label(self, settings: &impl fmt::Debug) -> Label {
        let job =
            format!("{:016x}", xxhash_rust::xxh3::xxh3_64(format!("{settings:?}").as_bytes()));
        Label { version: VERSION, shard: self, job }
    }
}

impl Default for Shard {
    fn default() -> Self {
        Self { index: 1, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Self { index, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("expected I/N, with I from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

/// Says which shard of which job some output is.
#[derive(Debug, Serialize, Deserialize)]
pub struct Label {
    #[serde(rename = "locute-shard")]
    version: u32,
    #[serde(flatten)]
    shard: Shard,
    job: String,
}

impl Label {
    /// Marks a folder as finished.
    pub fn save(&self, folder: &Path) -> Result<()> {
        Ok(write_whole(&folder.join(LABEL_FILE), |file| Ok(serde_json::to_writer(file, self)?))?)
    }

    fn parse(text: &str, path: &Path) -> Result<Self> {
        let label = serde_json::from_str(text).ok().filter(|label: &Self| label.version == VERSION);
        label.ok_or_else(|| refuse(path, "this is not the output of a finished --shard"))
    }
}

/// The last line of a shard of answers, which shows that it is whole.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// How many inputs were answered.
    pub inputs: usize,
    /// How many of them have no result.
    pub without_result: usize,
}

fn refuse(path: &Path, problem: impl fmt::Display) -> Error {
    Error::Unusable(format!("{}: {problem}", path.display()))
}

/// The paths in the order of their shards, if each shard of one job is there exactly once.
fn in_order(paths: &[PathBuf], label: impl Fn(&Path) -> Result<Label>) -> Result<Vec<&Path>> {
    let labelled = paths.iter().map(|path| Ok((label(path)?, path.as_path())));
    let mut shards: Vec<_> = labelled.collect::<Result<_>>()?;
    shards.sort_by_key(|(label, _)| label.shard.index);
    for ((first, first_path), (label, path)) in shards.iter().zip(shards.iter().skip(1)) {
        if (&first.job, first.shard.count) != (&label.job, label.shard.count) {
            return Err(refuse(
                path,
                format!("this is of another job than {}", first_path.display()),
            ));
        } else if first.shard == label.shard {
            return Err(refuse(
                path,
                format!("shard {} is also in {}", label.shard, first_path.display()),
            ));
        }
    }
    let count = shards.first().map_or(1, |(label, _)| label.shard.count);
    let is_missing =
        |&index: &usize| shards.get(index - 1).is_none_or(|(label, _)| label.shard.index != index);
    match (1..=count).find(is_missing) {
        Some(index) => Err(Error::Unusable(format!("shard {index}/{count} is missing"))),
        None => Ok(shards.into_iter().map(|(_, path)| path).collect()),
    }
}

fn lines(path: &Path) -> Result<impl Iterator<Item = Result<String>>> {
    Ok(open_text(path)?.lines().map(move |line| line.map_err(|error| refuse(path, error))))
}

/// The tally of a shard of answers, if it agrees with the file.
fn tally(path: &Path) -> Result<Tally> {
    let (mut answers, mut last) = (0, String::new());
    for line in lines(path)? {
        last = line?;
        answers += usize::from(serde_json::from_str::<String>(&last).is_ok());
    }
    let tally = serde_json::from_str(&last).ok().filter(|tally: &Tally| tally.inputs == answers);
    tally.ok_or_else(|| refuse(path, "this shard is unfinished or damaged; run it again"))
}

/// Writes what one process would have printed, once all shards have been checked.
pub fn merge_answers<E: From<Error> + From<io::Error>>(
    paths: &[PathBuf],
    out: &mut impl Write,
) -> std::result::Result<Tally, E> {
    let paths = in_order(paths, |path| {
        Label::parse(&lines(path)?.next().transpose()?.unwrap_or_default(), path)
    })?;
    let tallies: Vec<Tally> = paths.iter().map(|path| tally(path)).collect::<Result<_>>()?;
    let inputs = tallies.iter().map(|tally| tally.inputs).sum();
    let count = paths.len();
    if let Some(odd) =
        (0..count).find(|&at| tallies[at].inputs != (at..inputs).step_by(count).len())
    {
        return Err(refuse(paths[odd], "the shards were not given the same inputs").into());
    }
    let mut sources: Vec<_> = paths.iter().map(|path| lines(path)).collect::<Result<_>>()?;
    for at in (0..count).cycle().take(inputs) {
        let answer = |line: Result<String>| {
            line.map(|line| serde_json::from_str::<String>(&line).ok()).transpose()
        };
        out.write_all(sources[at].find_map(answer).transpose()?.unwrap_or_default().as_bytes())?;
    }
    Ok(Tally { inputs, without_result: tallies.iter().map(|tally| tally.without_result).sum() })
}

/// Joins the shards of a treebank or of an experiment in a new folder.
pub fn merge_folders(paths: &[PathBuf], output: &Path) -> Result<()> {
    let label =
        |path: &Path| Label::parse(&read_text(&path.join(LABEL_FILE)).unwrap_or_default(), path);
    let paths = in_order(paths, label)?;
    let draft = DraftFolder::create(output)?;
    for (number, path) in (1..).zip(paths) {
        let (runs, is_experiment) = (path.join("runs"), path.join("runs").is_dir());
        let (from, to) = if is_experiment {
            (&*runs, draft.path().join("runs"))
        } else {
            (path, draft.path().to_owned())
        };
        let copy = || -> io::Result<()> {
            std::fs::create_dir_all(&to)?;
            for file in from.read_dir()? {
                let name = file?.file_name().to_string_lossy().into_owned();
                let new_name = match &*name {
                    _ if is_experiment => name.clone(),
                    // Each shard has trained its own model for the search, and a treebank holds one.
                    "shared.lists" if number > 1 => continue,
                    _ if name.ends_with(".lists") => format!("{number:04}-{name}"),
                    _ => continue,
                };
                std::fs::copy(from.join(name), to.join(new_name))?;
            }
            Ok(())
        };
        copy().map_err(|error| {
            refuse(path, format!("cannot copy this to {}: {error}", output.display()))
        })?;
    }
    Ok(draft.finish()?)
}
