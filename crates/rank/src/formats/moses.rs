//! Moses n-best lists: `item ||| text ||| label: values … ||| total`, with `label=` in newer ones.
//! A value becomes the feature `label position`, and the total the feature `total`.

use super::reader::{Parsed, quoted, value};
use crate::{FeatureSink, ItemBuilder, Symbol};

/// An item's number is its line in the output.
const MAX_ITEM: u64 = 100_000_000;
const TOTAL: Symbol = Symbol::new("total");

pub(super) fn id(line: &str) -> Parsed<&str> {
    let id = line.split_once("|||").map(|(id, _)| id.trim());
    let id =
        id.ok_or_else(|| format!("expected `item ||| text ||| features`, found {}", quoted(line)))?;
    match id.parse::<u64>() {
        Ok(number) if number > MAX_ITEM => {
            Err(format!("items are numbered up to {MAX_ITEM}, and this is {number}"))
        }
        _ => Ok(id),
    }
}

pub(super) fn parse(line: &str, item: &mut ItemBuilder) -> Parsed<()> {
    let mut fields = line.split("|||").map(str::trim).skip(1);
    let (Some(text), Some(features)) = (fields.next(), fields.next()) else {
        return Err("expected `item ||| text ||| features`, and the features are missing".into());
    };
    item.candidate(text, 0.0);
    let (mut label, mut position) = ("score", 0);
    for mut word in features.split_ascii_whitespace() {
        if let Some(end) = word.rfind([':', '=']) {
            (label, word, position) = (&word[..end], &word[end + 1..], 0);
        }
        if !word.is_empty() {
            position += 1;
            item.add(&[Symbol::new(label), Symbol::new(&position.to_string())], value(word)?);
        }
    }
    if let Some(total) = fields.next().filter(|total| !total.is_empty()) {
        item.add(&[TOTAL], value(total)?);
    }
    Ok(())
}
