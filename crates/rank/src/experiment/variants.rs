//! From a `[[ranker]]` table to each ranker that its grid, ablations and curve call for.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::{Table, Value};

use crate::Training;

const MAX_VARIANTS: usize = 1000;
pub(super) const TRAINING_SHARE: &str = "share of the training items";

/// One ranker to train and test.
#[derive(Clone)]
pub(super) struct Variant {
    pub(super) name: String,
    pub(super) note: String,
    pub(super) training: Training,
    /// A model to test in place of training one.
    pub(super) model: Option<PathBuf>,
    /// The share of the training items to use.
    pub(super) share: f64,
    pub(super) point: Option<Point>,
}

/// A ranker's place in a chart.
#[derive(Clone, Debug)]
pub(super) struct Point {
    pub(super) axis: String,
    pub(super) series: String,
    pub(super) x: f64,
}

#[derive(Deserialize)]
struct Family {
    name: String,
    #[serde(default)]
    note: String,
    model: Option<PathBuf>,
    #[serde(default)]
    grid: Table,
    #[serde(default)]
    ablate: Vec<String>,
    #[serde(default)]
    curve: Vec<f64>,
    #[serde(flatten)]
    settings: Table,
}

/// A name, settings and a place in a chart.
type Cell = (String, Table, Option<Point>);

pub(super) fn expand(table: Table, folder: &Path, seed: u64) -> Result<Vec<Variant>, String> {
    let mut family: Family = table.try_into().map_err(one_line)?;
    let trains = !(family.settings.is_empty()
        && family.grid.is_empty()
        && family.ablate.is_empty()
        && family.curve.is_empty());
    if family.model.is_some() && trains {
        return Err("a ranker with a `model` is not trained, and takes no other settings".into());
    }
    if !family.curve.iter().all(|&share| share > 0.0 && share <= 1.0) {
        return Err("`curve` lists shares of the training items, above 0 and up to 1".into());
    }
    family.settings.entry("seed").or_insert(Value::Integer(seed as i64));
    let mut variants = Vec::new();
    for (name, settings, point) in grid(&family)? {
        let training: Training = settings.try_into().map_err(one_line)?;
        training.check().map_err(|error| error.to_string())?;
        let model = family.model.as_ref().map(|model| folder.join(model));
        let whole = Variant { name, note: family.note.clone(), training, model, share: 1.0, point };
        variants.extend(curve(&whole, &family.curve));
        for template in &family.ablate {
            let name = format!("{} without {template}", whole.name);
            let mut ablated = Variant { name, point: None, ..whole.clone() };
            ablated.training.without.push(template.clone());
            variants.extend(curve(&ablated, &family.curve));
        }
    }
    Ok(variants)
}

fn one_line(error: toml::de::Error) -> String {
    error.to_string().trim().replace('\n', " ")
}

fn grid(family: &Family) -> Result<Vec<Cell>, String> {
    let mut cells = vec![(family.name.clone(), family.settings.clone(), None)];
    for (setting, values) in &family.grid {
        let values = values.as_array().filter(|values| !values.is_empty());
        let values = values.ok_or_else(|| format!("`grid.{setting}` must be a list of values"))?;
        if cells.len() * values.len() > MAX_VARIANTS {
            return Err(format!("a grid may have up to {MAX_VARIANTS} cells"));
        }
        let vary = |(name, settings, _): &Cell, value: &Value| {
            let mut settings = settings.clone();
            settings.insert(setting.clone(), value.clone());
            let x = value.as_float().or(value.as_integer().map(|x| x as f64));
            let point = x.map(|x| Point { axis: setting.clone(), series: name.clone(), x });
            (format!("{name}, {setting} {}", label(value)), settings, point)
        };
        cells =
            cells.iter().flat_map(|cell| values.iter().map(|value| vary(cell, value))).collect();
    }
    Ok(cells)
}

fn label(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Array(values) => values.iter().map(label).collect::<Vec<_>>().join(" + "),
        other => other.type_str().to_owned(),
    }
}

fn curve(whole: &Variant, shares: &[f64]) -> Vec<Variant> {
    let part = |&share: &f64| Variant {
        name: format!("{}, {}% of the items", whole.name, (share * 100.0) as f32),
        point: Some(Point { axis: TRAINING_SHARE.into(), series: whole.name.clone(), x: share }),
        share,
        ..whole.clone()
    };
    if shares.is_empty() { vec![whole.clone()] } else { shares.iter().map(part).collect() }
}
