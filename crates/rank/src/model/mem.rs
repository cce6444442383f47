//! The `.mem` files of \[incr tsdb()\], the LKB and ACE.

use std::collections::BTreeMap;
use std::path::Path;

use crate::names::{reads_back, split_name};
use crate::{Error, Model, ModelBuilder, Result};

/// The metadata that marks a model as read from such a file.
pub(super) const ORIGIN: (&str, &str) = ("read from", ".mem");

pub(super) fn read(path: &Path) -> Result<Model> {
    let text = locute_files::read_text(path)?;
    let mut model = ModelBuilder::default();
    model.extras.metadata.insert(ORIGIN.0.to_owned(), ORIGIN.1.to_owned());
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

/// ACE's line buffer, less the line's end and the terminator.
const MAX_LINE_BYTES: usize = 1022;
const LOCAL_TREE: &str = "1";

/// What went into a `.mem` file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MemExport {
    /// The number of features written.
    pub written: usize,
    /// The number of features left out, by template.
    pub left_out: BTreeMap<String, usize>,
}

impl Model {
    /// Writes the local trees (template `1`) as a `.mem` file. ACE ignores the other templates, or
    /// in the case of `2` mistakes them for local trees.
    pub fn save_mem(&self, path: &Path) -> Result<MemExport> {
        let refuse =
            |problem: &str| Error::Unusable(format!("cannot write a .mem file: {problem}"));
        let names = self.names_for_export()?;
        let mut export = MemExport::default();
        let (mut lines, mut depth) = (String::new(), 0);
        for feature in 0..names.len() {
            let mut parts = names.parts(feature);
            let template = parts.next().unwrap_or_default();
            let ancestors = parts
                .next()
                .and_then(|part| part.strip_prefix('(')?.strip_suffix(')')?.parse::<usize>().ok());
            let (name, weight) = (names.name(feature), self.weight(names.key(feature)));
            // ACE drops a line that lacks the counts and the range, though it reads neither.
            let line = format!("({}) [{name}] {weight} {{0 0 0 0}} [0 0]", export.written);
            let fits =
                line.len() <= MAX_LINE_BYTES && !line.contains('\n') && reads_back(names, feature);
            match ancestors.filter(|_| template == LOCAL_TREE && fits) {
                Some(ancestors) => {
                    depth = depth.max(ancestors);
                    lines.extend([&line, "\n"]);
                    export.written += 1;
                }
                None => *export.left_out.entry(template.to_owned()).or_default() += 1,
            }
        }
        if export.written == 0 {
            return Err(refuse(
                "the model has no local trees (template 1), and ACE reads nothing else",
            ));
        }
        locute_files::write_whole(path, |file| {
            writeln!(file, ":begin :model 1.\n*feature-grandparenting* := {depth}.")?;
            writeln!(file, "*feature-use-preterminal-types-p* := yes.")?;
            writeln!(file, ":begin :features {}.", export.written)?;
            writeln!(file, "{lines}:end :features.\n:end :model.")
        })?;
        Ok(export)
    }
}
