//! JSON Lines: an item on each line.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::reader::{Parsed, bounded};
use super::{listed, listed_symbols};
use crate::names::{reads_back, split_name};
use crate::{FeatureNames, FeatureSink, Item, ItemBuilder, ItemInfo, Symbol};

#[derive(Serialize, Deserialize)]
struct Line {
    #[serde(default)]
    id: Value,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    reference: String,
    group: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    metadata: BTreeMap<String, Value>,
    candidates: Vec<Candidate>,
}

#[derive(Serialize, Deserialize)]
struct Candidate {
    #[serde(default)]
    text: String,
    grade: Option<f32>,
    #[serde(skip_serializing)]
    preferred: Option<bool>,
    #[serde(default)]
    features: BTreeMap<String, f32>,
}

fn plain(value: Value) -> String {
    match value {
        Value::String(text) => text,
        other => other.to_string(),
    }
}

pub(super) fn parse(line: &str, item: &mut ItemBuilder, info: &mut ItemInfo) -> Parsed<()> {
    let line: Line = serde_json::from_str(line)
        .map_err(|error| error.to_string().replace(" at line 1 column", " at column"))?;
    let labelled = line.candidates.iter().any(|c| c.grade.is_some() || c.preferred.is_some());
    for candidate in &line.candidates {
        let has_words_of =
            |text: &str| text.split_whitespace().eq(candidate.text.split_whitespace());
        let is_reference = !labelled && line.reference.lines().any(has_words_of);
        let grade = candidate.grade.unwrap_or(candidate.preferred.unwrap_or(is_reference).into());
        item.candidate(&candidate.text, bounded(grade)?);
        for (name, &value) in &candidate.features {
            let listed = listed_symbols(name);
            let symbols: Vec<_> = match &listed {
                Some(parts) => parts.iter().map(|part| Symbol::new(part)).collect(),
                None => split_name(name).collect(),
            };
            item.add(&symbols, bounded(value)?);
        }
    }
    if !line.id.is_null() {
        info.id = plain(line.id);
    }
    if let Some(group) = line.group {
        info.group = group;
    }
    info.reference = line.reference;
    info.metadata = line.metadata.into_iter().map(|(name, value)| (name, plain(value))).collect();
    Ok(())
}

pub(super) struct Writer {
    names: Vec<String>,
}

impl Writer {
    pub(super) fn new(names: &FeatureNames) -> Self {
        let name = |feature| match names.name(feature) {
            name if reads_back(names, feature) && listed_symbols(&name).is_none() => name,
            _ => listed(names, feature),
        };
        Self { names: (0..names.len()).map(name).collect() }
    }

    pub(super) fn write(&self, item: &Item, text: &mut Vec<u8>) -> io::Result<()> {
        let named = |(feature, value): (u32, f32)| (self.names[feature as usize].clone(), value);
        let candidates =
            item.features().into_iter().enumerate().map(|(index, features)| Candidate {
                text: item.text(index).to_owned(),
                grade: Some(item.grades()[index]),
                preferred: None,
                features: features.into_iter().map(named).collect(),
            });
        let info = item.info();
        let line = Line {
            id: info.id.into(),
            reference: info.reference,
            group: Some(info.group),
            metadata: info.metadata.into_iter().map(|(name, value)| (name, value.into())).collect(),
            candidates: candidates.collect(),
        };
        serde_json::to_writer(&mut *text, &line)?;
        writeln!(text)
    }
}
