//! What a person who looks at the results wants beside them.

use std::sync::Arc;

use locute_chart::Generated;
use locute_rank::{ItemBuilder, ItemInfo, ListsBuilder, formats};
use serde_json::Value;

use crate::ranking::{Experts, Extractor, Features, Labels};
use crate::{Generator, draw, probabilities};

/// Adds to each result its probability, and drawings of the derivation and the meaning that it has.
pub(super) fn add_to_all(results: &mut [Value]) {
    let scores = results.iter().map(|result| result["score"].as_f64().unwrap_or(0.0) as f32);
    for (probability, result) in probabilities(scores).into_iter().zip(results) {
        result["probability"] = probability.into();
        if let Some(derivation) = result["derivation"].as_str().and_then(|text| text.parse().ok()) {
            result["drawing"] = draw::derivation(&derivation).into();
        }
        if let Some(mrs) = result["mrs"].as_str().and_then(|text| text.parse().ok()) {
            result["graph"] = draw::meaning(&mrs).into();
        }
    }
}

/// A line of candidates for `locute train`, if `best` is one of several.
pub(super) fn training(generator: &Generator, generated: &Generated, best: &str) -> Option<String> {
    let labels = Arc::new(Labels::new(generator.grammar().clone()));
    let extractor = Extractor::new(labels, Features::default(), Experts::default());
    let (extraction, mut item) = (extractor.for_input(&generated.input), ItemBuilder::default());
    for candidate in &generated.realizations {
        item.candidate(&candidate.surface, f32::from(candidate.surface == best));
        extraction.extract(candidate, &mut item);
    }
    let mut lists = ListsBuilder::default();
    lists.push(&item.finish(ItemInfo {
        reference: best.to_owned(),
        group: "choices".to_owned(),
        ..ItemInfo::default()
    }));
    let lists = lists.finish();
    lists.item(0).offers_choice().then(|| formats::json_lines(&lists))
}
