//! Cuts a text file into items, and parses those on all threads.

use std::io::BufRead;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{NUMBERED_BY_LINE, jsonl, moses, svmlight, tadm};
use crate::{CandidateLists, Error, ItemBuilder, ItemInfo, ListsBuilder, Result};

/// Text is parsed and dropped in batches of about this size.
const BATCH_BYTES: usize = 1 << 22;
/// Sums of squares of such values still fit single precision.
const MAX_VALUE: f32 = 1e15;

/// A part of a line, or what is wrong with it.
pub(super) type Parsed<T> = std::result::Result<T, String>;

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// Numeric or named; unknown until a candidate has a feature.
    Tadm(Option<tadm::Style>),
    Svmlight,
    JsonLines,
    Moses,
}

impl Syntax {
    fn of(line: &str) -> Parsed<Self> {
        if line.starts_with('{') {
            Ok(Self::JsonLines)
        } else if line.split_ascii_whitespace().nth(1).is_some_and(|word| word.starts_with("qid:"))
        {
            Ok(Self::Svmlight)
        } else if line.contains("|||") {
            Ok(Self::Moses)
        } else if line.starts_with("&header") || line.bytes().all(|byte| byte.is_ascii_digit()) {
            Ok(Self::Tadm(None))
        } else {
            Err(format!(
                "expected candidate lists (TADM events, SVMlight with qid, JSON Lines or a Moses n-best list), found {}",
                quoted(line)
            ))
        }
    }
}

struct Reader<'a> {
    path: &'a Path,
    syntax: Option<Syntax>,
    /// The batch: its text, its candidates' lines with their numbers, and each item's id and first line.
    text: String,
    lines: Vec<(usize, Range<usize>)>,
    items: Vec<(String, usize)>,
    /// The items so far, in all batches.
    count: usize,
    ids: FxHashSet<String>,
    /// In TADM events, the candidates that the current item still lacks.
    lacking: usize,
    in_header: bool,
    lists: ListsBuilder,
}

pub(super) fn read(path: &Path) -> Result<CandidateLists> {
    let mut file = locute_files::open_text(path)?;
    let mut reader = Reader {
        path,
        syntax: None,
        text: String::new(),
        lines: Vec::new(),
        items: Vec::new(),
        count: 0,
        ids: FxHashSet::default(),
        lacking: 0,
        in_header: false,
        lists: ListsBuilder::default(),
    };
    let (mut line, mut number) = (String::new(), 0);
    while file.read_line(&mut line).map_err(|cause| reader.error(number + 1, cause.to_string()))?
        > 0
    {
        number += 1;
        let content = line.trim_ascii();
        if !content.is_empty() && !content.starts_with('#') {
            reader.take(&locute_files::composed(content), number)?;
        }
        line.clear();
    }
    reader.parse_batch()?;
    if reader.lacking > 0 {
        let problem =
            format!("the file ends, and its last item lacks {} candidates", reader.lacking);
        return Err(reader.error(number, problem));
    }
    if reader.count == 0 {
        return Err(Error::Unusable(format!("{}: this file holds no items", path.display())));
    }
    if reader.syntax == Some(Syntax::Moses) {
        reader.lists.extras.metadata.insert(NUMBERED_BY_LINE.into(), "yes".into());
    }
    Ok(reader.lists.finish())
}

impl Reader<'_> {
    fn error(&self, line: usize, problem: String) -> Error {
        Error::Syntax { path: self.path.to_owned(), line, problem }
    }

    fn take(&mut self, line: &str, number: usize) -> Result<()> {
        let (new_item, has_candidates) = match self.classify(line) {
            Ok(role) => role,
            // An earlier line may be the real cause.
            Err(problem) => return self.parse_batch().and(Err(self.error(number, problem))),
        };
        if let Some(id) = new_item {
            if self.text.len() >= BATCH_BYTES {
                self.parse_batch()?;
            }
            self.items.push((id, self.lines.len()));
            self.count += 1;
        }
        if has_candidates {
            self.lines.push((number, self.text.len()..self.text.len() + line.len()));
            self.text.push_str(line);
        }
        Ok(())
    }

    /// The id of the item that the line begins, if it does, and whether it holds candidates.
    fn classify(&mut self, line: &str) -> Parsed<(Option<String>, bool)> {
        let syntax = self.syntax.map_or_else(|| Syntax::of(line), Ok)?;
        self.syntax = Some(syntax);
        let id = match syntax {
            Syntax::JsonLines => return Ok((Some((self.count + 1).to_string()), true)),
            Syntax::Tadm(_)
                if self.in_header || (self.count == 0 && line.starts_with("&header")) =>
            {
                self.in_header = !line.ends_with('/');
                return Ok((None, false));
            }
            Syntax::Tadm(_) if self.lacking == 0 => {
                let expected = |_| {
                    format!("expected the number of an item's candidates, found {}", quoted(line))
                };
                self.lacking = line.parse().map_err(expected)?;
                return Ok((Some((self.count + 1).to_string()), false));
            }
            Syntax::Tadm(style) => {
                self.syntax = Some(Syntax::Tadm(style.or_else(|| tadm::Style::of(line))));
                self.lacking -= 1;
                return Ok((None, true));
            }
            Syntax::Svmlight => svmlight::id(line)?,
            Syntax::Moses => moses::id(line)?,
        };
        if self.items.last().is_some_and(|(current, _)| current == id) {
            Ok((None, true))
        } else if self.ids.insert(id.to_owned()) {
            Ok((Some(id.to_owned()), true))
        } else {
            Err(format!(
                "item {} comes back after another; keep its candidates together",
                quoted(id)
            ))
        }
    }

    fn parse_batch(&mut self) -> Result<()> {
        let Some(syntax) = self.syntax else { return Ok(()) };
        let group = self.path.file_name().unwrap_or_default().to_string_lossy();
        let pack = |item: &mut ItemBuilder, (index, (id, first)): (usize, &(String, usize))| {
            let mut info =
                ItemInfo { id: id.clone(), group: group.to_string(), ..ItemInfo::default() };
            let end = self.items.get(index + 1).map_or(self.lines.len(), |next| next.1);
            for (number, span) in &self.lines[*first..end] {
                let line = &self.text[span.clone()];
                let parsed = match syntax {
                    Syntax::Tadm(style) => tadm::parse(line, style, item),
                    Syntax::Svmlight => svmlight::parse(line, item),
                    Syntax::JsonLines => jsonl::parse(line, item, &mut info),
                    Syntax::Moses => moses::parse(line, item),
                };
                parsed.map_err(|problem| self.error(*number, problem))?;
            }
            Ok(item.finish(info))
        };
        let packed = self.items.par_iter().enumerate().map_init(ItemBuilder::default, pack);
        for item in packed.collect::<Vec<Result<_>>>() {
            self.lists.push(&item?);
        }
        self.text.clear();
        self.lines.clear();
        self.items.clear();
        Ok(())
    }
}

/// A grade or a feature's value.
#[inline]
pub(super) fn value(word: &str) -> Parsed<f32> {
    match word.as_bytes() {
        [digit @ b'0'..=b'9'] => Ok(f32::from(digit - b'0')),
        _ => {
            bounded(word.parse().map_err(|_| format!("expected a number, found {}", quoted(word)))?)
        }
    }
}

pub(super) fn bounded(value: f32) -> Parsed<f32> {
    match value.abs() <= MAX_VALUE {
        true => Ok(value),
        false => Err(format!(
            "expected a number between -{MAX_VALUE:e} and {MAX_VALUE:e}, found {value:e}"
        )),
    }
}

/// The start of `text`, fit for a message.
pub(super) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("`{}{}`", start.escape_debug(), if start.len() < text.len() { "…" } else { "" })
}
