//! Results as JSON, alike on the command line, over HTTP and in Python.

use locute_chart::Realization;
use locute_grammar::Grammar;
use serde_json::{Value, json};

use crate::Transfer;

/// A realization's `surface`, `score`, `derivation` and `mrs`.
pub fn realization_json(grammar: &Grammar, result: &Realization) -> Value {
    let mrs = result.mrs.as_ref().map(ToString::to_string).unwrap_or_default();
    json!({"surface": result.surface, "score": result.score, "derivation": result.derivation(grammar), "mrs": mrs})
}

impl Transfer {
    /// Its `mrs`, `score`, `rules` and `untransferred`.
    pub fn to_json(&self) -> Value {
        json!({"mrs": self.mrs.to_string(), "score": self.score, "rules": self.rules, "untransferred": self.untransferred})
    }
}
