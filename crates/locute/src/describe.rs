//! What a grammar or a stored file holds.

use std::path::Path;
use std::sync::Arc;

use locute_files::{Format, Stored};
use locute_grammar::{Grammar, IMAGE, RuleSet};
use locute_rank::{CandidateLists, Model};
use serde_json::{Value, json};

use crate::{Error, Generator, Result, english, open_grammar};

/// Longer metadata is a table that only programs read.
const LONGEST_REMARK: usize = 1000;

type Facts = Vec<(String, Value)>;

fn facts<const N: usize>(pairs: [(&str, Value); N]) -> Facts {
    pairs.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

/// Named facts about a file, or about the built-in grammar. A damaged file is an error.
pub fn describe(path: Option<&Path>) -> Result<Vec<(String, Value)>> {
    let Some(path) = path else { return grammar(english()) };
    let bytes = path.metadata().map_err(locute_files::Error::at(path))?.len();
    let Some(kind) = Stored::kind_of(path) else {
        return match path.extension().and_then(|extension| extension.to_str()) {
            Some("tdl") => grammar(open_grammar(path)?.0),
            Some("mem") => Ok(model(&Model::open(path)?)),
            _ => Err(Error::Unusable(format!("{}: Locute did not write this", path.display()))),
        };
    };
    let stored = Stored::open(path, Format { kind: kind.clone().leak(), version: u32::MAX })?;
    let mut all = facts([
        ("kind", json!(kind)),
        ("format version", json!(stored.version())),
        ("bytes", json!(bytes)),
        ("checksum", json!(format!("{:016x}", stored.checksum()))),
    ]);
    if kind == IMAGE.kind {
        all.extend(grammar(Grammar::open(path)?)?);
    } else if kind == Model::FORMAT.kind {
        all.extend(model(&Model::open(path)?));
    } else if kind == CandidateLists::FORMAT.kind {
        let lists = CandidateLists::open(path)?;
        all.extend(facts([
            ("items", json!(lists.len())),
            ("candidates", json!(lists.candidates())),
            ("features", json!(lists.features().len())),
        ]));
    } else if let Ok(model) = locute_lm::Model::open(path) {
        all.extend(facts([
            ("order", json!(model.order())),
            ("words", json!(model.tokens().count())),
        ]));
    }
    Ok(all)
}

fn grammar(grammar: Grammar) -> Result<Facts> {
    let lexical = grammar.rules().iter().filter(|rule| rule.is_lexical).count();
    let mut all = facts([
        ("grammar", json!(grammar.version())),
        ("types", json!(grammar.types().count())),
        ("lexical entries", json!(grammar.lexicon().ids().len())),
        ("lexical rules", json!(lexical)),
        ("syntactic rules", json!(grammar.rules().len() - lexical)),
        ("trigger rules", json!(grammar.mrs_rules(RuleSet::Trigger).len())),
        ("transfer rules", json!(grammar.mrs_rules(RuleSet::Transfer).len())),
        ("parsing roots", json!(grammar.setting("parsing-roots").join(" "))),
        ("generation roots", json!(grammar.setting("generation-roots").join(" "))),
        ("has SEM-I", json!(grammar.semi().is_some())),
        ("warnings", json!(grammar.warnings().len())),
    ]);
    let generator = Generator::with_default_model(Arc::new(grammar))?;
    let own = generator.ranker().into_iter().flat_map(|ranker| model(ranker.model()));
    all.extend(own.map(|(name, value)| (format!("model's {name}"), value)));
    Ok(all)
}

fn model(model: &Model) -> Facts {
    let mut all = facts([
        ("weights", json!(model.len())),
        ("has names", json!(model.names().is_some())),
        ("templates", json!(model.templates().len())),
    ]);
    let remarks = model.extras.metadata.iter().filter(|(_, text)| text.len() <= LONGEST_REMARK);
    all.extend(remarks.map(|(name, text)| (name.clone(), json!(text))));
    all
}
