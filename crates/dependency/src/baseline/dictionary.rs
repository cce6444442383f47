//! The morphological dictionary, and its four suffix rules.

use std::collections::BTreeMap;

use crate::{Sentence, Word};

/// The commonest form of each lemma, part of speech and set of features.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Dictionary(BTreeMap<String, String>);

impl Dictionary {
    pub(super) fn learn(sentences: &[&Sentence]) -> Self {
        let mut counts: BTreeMap<String, BTreeMap<&str, u32>> = BTreeMap::new();
        for sentence in sentences {
            for (position, (&node, form)) in sentence.order.iter().zip(&sentence.forms).enumerate()
            {
                // The first word's capital is the sentence's, so any other spelling outvotes it.
                let votes = if position == 0 { 1 } else { 100 };
                *counts
                    .entry(entry(&sentence.tree.words()[node]))
                    .or_default()
                    .entry(form)
                    .or_default() += votes;
            }
        }
        let commonest = |(entry, forms): (String, BTreeMap<&str, u32>)| {
            Some((entry, forms.into_iter().max_by_key(|(_, count)| *count)?.0.to_owned()))
        };
        Self(counts.into_iter().filter_map(commonest).collect())
    }

    pub(super) fn inflect(&self, word: &Word) -> String {
        self.0.get(&entry(word)).cloned().unwrap_or_else(|| [&word.lemma, suffix(word)].concat())
    }
}

/// The paper's features are all that its English input had, so all of UD's are used here.
fn entry(word: &Word) -> String {
    [&word.lemma, &word.upos, &word.xpos, &word.features].map(String::as_str).join("\t")
}

fn suffix(word: &Word) -> &'static str {
    let is_present = word.has("Tense", "Pres");
    match word.upos.as_str() {
        "NOUN" if word.has("Number", "Plur") => "s",
        "VERB" if word.has("Tense", "Past") => "ed",
        "VERB" if word.has("VerbForm", "Ger") || is_present && word.has("VerbForm", "Part") => {
            "ing"
        }
        "VERB" if is_present && word.has("Number", "Sing") && word.has("Person", "3") => "s",
        _ => "",
    }
}
