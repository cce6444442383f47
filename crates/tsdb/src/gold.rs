//! Picks each item's preferred analysis.

use rustc_hash::FxHashMap;

use crate::profile::Part;
use crate::{Profile, Result};

/// A sentence with its preferred analysis.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GoldItem {
    /// Its `i-id`.
    pub id: i64,
    /// The sentence.
    pub input: String,
    /// The text of a [`Derivation`](crate::Derivation).
    pub derivation: String,
    /// SimpleMRS.
    pub mrs: String,
}

impl Profile {
    /// The items that have a preferred result, in the profile's order.
    ///
    /// In a treebank only the latest annotation of an item counts, so one that was accepted and
    /// later rejected is left out. In a profile without annotations the first result serves.
    pub fn gold_items(&self) -> Result<Vec<GoldItem>> {
        let mut items = Vec::new();
        for part in &self.parts {
            add_gold_items(part, &mut items)?;
        }
        Ok(items)
    }
}

/// The latest annotation of a parse.
struct Verdict {
    version: i64,
    is_accepted: bool,
    preferred: Option<i64>,
}

/// By `parse-id`.
fn verdicts(part: &Part) -> Result<FxHashMap<i64, Verdict>> {
    let mut verdicts = FxHashMap::<i64, Verdict>::default();
    if part.has_table("tree") {
        part.for_each_row("tree", |row| {
            let (parse, version) = (row.integer("parse-id")?, row.integer("t-version")?);
            if verdicts.get(&parse).is_none_or(|old| old.version <= version) {
                let is_accepted = row.integer("t-active")? > 0;
                verdicts.insert(parse, Verdict { version, is_accepted, preferred: None });
            }
            Ok(())
        })?;
    }
    if part.has_table("preference") {
        part.for_each_row("preference", |row| {
            let (version, preferred) = (row.integer("t-version")?, Some(row.integer("result-id")?));
            let newer = || Verdict { version, is_accepted: true, preferred };
            let verdict = verdicts.entry(row.integer("parse-id")?).or_insert_with(newer);
            if verdict.version < version {
                *verdict = newer();
            } else if verdict.version == version {
                verdict.preferred = verdict.preferred.or(preferred);
            }
            Ok(())
        })?;
    }
    Ok(verdicts)
}

fn add_gold_items(part: &Part, items: &mut Vec<GoldItem>) -> Result<()> {
    let verdicts = verdicts(part)?;
    let mut results = FxHashMap::<i64, (i64, GoldItem)>::default();
    part.for_each_row("result", |row| {
        let (parse, result) = (row.integer("parse-id")?, row.integer("result-id")?);
        let is_eligible = verdicts.get(&parse).map_or(verdicts.is_empty(), |verdict| {
            verdict.is_accepted && verdict.preferred.is_none_or(|preferred| preferred == result)
        });
        if is_eligible && results.get(&parse).is_none_or(|&(earliest, _)| result < earliest) {
            let (derivation, mrs) = (row.text("derivation")?.into(), row.text("mrs")?.into());
            results.insert(parse, (result, GoldItem { derivation, mrs, ..GoldItem::default() }));
        }
        Ok(())
    })?;
    let mut analyses = FxHashMap::default();
    part.for_each_row("parse", |row| {
        if let Some((_, analysis)) = results.remove(&row.integer("parse-id")?) {
            analyses.insert(row.integer("i-id")?, analysis);
        }
        Ok(())
    })?;
    part.for_each_row("item", |row| {
        let id = row.integer("i-id")?;
        if let Some(analysis) = analyses.remove(&id) {
            items.push(GoldItem { id, input: row.text("i-input")?.into(), ..analysis });
        }
        Ok(())
    })
}
