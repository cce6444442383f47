//! The `.mem` files of \[incr tsdb()\], the LKB and ACE.

use std::path::Path;

use crate::names::split_name;
use crate::{Error, Model, ModelBuilder, Result};

pub(super) fn read(path: &Path) -> Result<Model> {
    let text = locute_files::read_text(path)?;
    let mut model = ModelBuilder::default();
    let (mut begun, mut ended) = (false, false);
    let mut symbols = Vec::new();
    for (index, line) in text.lines().map(str::trim).enumerate() {
        begun |= line.starts_with(":begin :features");
        ended |= line.starts_with(":end :features");
        if begun && !ended && line.starts_with('(') {
            let (name, weight) = feature(line).ok_or_else(|| Error::Syntax {
                path: path.to_owned(),
                line: index + 1,
                problem: "expected a feature such as `(7) [1 (0) mother daughter] 0.25`".into(),
            })?;
            symbols.clear();
            symbols.extend(split_name(name));
            model.add(&symbols, weight);
        }
    }
    let problem = match (begun, ended) {
        (true, true) => return Ok(model.finish()),
        (true, false) => "this .mem file is cut short: `:end :features.` is missing",
        (false, _) => "neither a Locute ranking model nor a .mem file",
    };
    Err(Error::Unusable(format!("{}: {problem}", path.display())))
}

/// The name and weight in `(index) [name] weight {counts} [range]`; the last two are optional.
fn feature(line: &str) -> Option<(&str, f32)> {
    let (_, mut rest) = line.split_once('[')?;
    if rest.ends_with(']') {
        rest = rest.rsplit_once('[')?.0;
    }
    let (name, after) = rest.rsplit_once(']')?;
    let weight: f32 = after.split_ascii_whitespace().next()?.parse().ok()?;
    weight.is_finite().then_some((name, weight))
}
