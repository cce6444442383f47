//! Numbers for features, in the formats that have no names.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{FLAT, listed, listed_symbols};
use crate::{Error, FeatureNames, Item, Result};

pub(super) struct Numbering(Vec<u64>);

impl Numbering {
    /// Numbers features by their line in `table`, counted from 0, and adds the new ones to it.
    pub(super) fn new(names: &FeatureNames, table: Option<&Path>) -> Result<Self> {
        let features = 0..names.len();
        let Some(table) = table else {
            let numbers = features.map(|feature| own_number(names, feature)).collect::<Option<_>>();
            let problem =
                "these features have names; give a file to keep their numbers in (--numbers)";
            return numbers.map(Self).ok_or_else(|| Error::Unusable(problem.into()));
        };
        let text = if table.exists() { locute_files::read_text(table)? } else { String::new() };
        let mut lines: Vec<_> = text.trim_end().lines().map(str::to_owned).collect();
        // This also keeps some other file, named by mistake, from being rewritten.
        if let Some(index) = lines.iter().position(|line| listed_symbols(line).is_none()) {
            let problem = "expected a feature as a JSON list of symbols".into();
            return Err(Error::Syntax { path: table.to_owned(), line: index + 1, problem });
        }
        let mut known: FxHashMap<_, _> = lines.iter().cloned().zip(0..).collect();
        let number = |feature| {
            *known.entry(listed(names, feature)).or_insert_with_key(|name| {
                lines.push(name.clone());
                lines.len() as u64 - 1
            })
        };
        let numbers = features.map(number).collect();
        locute_files::write_whole(table, |file| {
            lines.iter().try_for_each(|line| writeln!(file, "{line}"))
        })?;
        Ok(Self(numbers))
    }

    /// Each candidate's numbers and values, in rising order.
    pub(super) fn features(&self, item: &Item) -> Vec<Vec<(u64, f32)>> {
        let renumber = |features: Vec<(u32, f32)>| {
            let mut numbered: Vec<_> =
                features.iter().map(|&(f, value)| (self.0[f as usize], value)).collect();
            numbered.sort_unstable_by_key(|&(number, _)| number);
            numbered
        };
        item.features().into_iter().map(renumber).collect()
    }
}

fn own_number(names: &FeatureNames, feature: usize) -> Option<u64> {
    match names.parts(feature).collect::<Vec<_>>()[..] {
        [template, word] if template == FLAT.text() => {
            word.parse::<u32>().ok().filter(|number| number.to_string() == word).map(u64::from)
        }
        _ => None,
    }
}
