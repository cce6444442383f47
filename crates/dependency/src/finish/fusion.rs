//! How is a multiword token spelled?

use std::collections::BTreeMap;

use super::cased_like;
use crate::Sentence;
use crate::facts::last_letters;
use crate::inflect::Edit;

/// The commonest edit from a token's words, joined by spaces, to its spelling, under each of its
/// [`contexts`].
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Fusions(BTreeMap<String, Edit>);

impl Fusions {
    pub(super) fn learn<'a>(sentences: impl Iterator<Item = &'a Sentence>) -> Self {
        let mut counts: BTreeMap<String, BTreeMap<Edit, u32>> = BTreeMap::new();
        for sentence in sentences {
            for token in sentence.tokens.iter().filter(|token| token.words.len() > 1) {
                let words = sentence.forms[token.words.clone()].join(" ").to_lowercase();
                let edit = Edit::between(&words, &token.form.to_lowercase());
                for context in contexts(&words) {
                    *counts.entry(context).or_default().entry(edit.clone()).or_default() += 1;
                }
            }
        }
        let commonest = |(context, edits): (String, BTreeMap<Edit, u32>)| {
            Some((context, edits.into_iter().max_by_key(|(_, count)| *count)?.0))
        };
        Self(counts.into_iter().filter_map(commonest).collect())
    }

    pub(super) fn spell(&self, forms: &[String]) -> String {
        if let [form] = forms {
            return form.clone();
        }
        let words = forms.join(" ").to_lowercase();
        let edited = contexts(&words).iter().find_map(|context| self.0.get(context)?.apply(&words));
        edited.map_or_else(
            || forms.concat(),
            |form| cased_like(&form.replace(' ', ""), &forms.concat()),
        )
    }
}

/// All the words; the last with the letter before it; the last; the first.
fn contexts(words: &str) -> [String; 4] {
    let (rest, last) = words.rsplit_once(' ').unwrap_or_default();
    let first = words.split(' ').next().unwrap_or_default();
    [
        words.to_owned(),
        format!("\t{} {last}", last_letters(rest, 1)),
        format!("\t {last}"),
        format!("{first} \t"),
    ]
}
