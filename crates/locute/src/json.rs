//! Results as JSON, alike on the command line, over HTTP and in Python.

use locute_chart::Realization;
use locute_grammar::Grammar;
use serde_json::{Value, json};

use crate::paraphrase::{FEATURES, Paraphrase};
use crate::{Reading, Transfer};

/// A realization's `surface`, `score`, `derivation` and `mrs`.
pub fn realization_json(grammar: &Grammar, result: &Realization) -> Value {
    let mrs = result.mrs.as_ref().map(ToString::to_string).unwrap_or_default();
    json!({"surface": result.surface, "score": result.score, "derivation": result.derivation(grammar), "mrs": mrs})
}

/// A reading's `surface`, `score`, `derivation` and `mrs`.
pub fn reading_json(grammar: &Grammar, reading: &Reading) -> Value {
    let words: Vec<&str> = reading.tree.words().map(|(_, form)| form.as_str()).collect();
    let (derivation, mrs) = (reading.derivation(grammar).to_string(), reading.mrs.to_string());
    json!({"surface": words.join(" "), "score": reading.score, "derivation": derivation, "mrs": mrs})
}

impl Paraphrase {
    /// Its `surface`, `score`, `mrs`, `ranks` and `features`.
    pub fn to_json(&self) -> Value {
        let features = Value::from_iter(FEATURES.into_iter().zip(self.features));
        json!({"surface": self.surface, "score": self.score, "mrs": self.mrs.to_string(), "ranks": self.ranks, "features": features})
    }
}

impl Transfer {
    /// Its `mrs`, `score`, `rules` and `untransferred`.
    pub fn to_json(&self) -> Value {
        json!({"mrs": self.mrs.to_string(), "score": self.score, "rules": self.rules, "untransferred": self.untransferred})
    }
}
