//! How do ordered forms become text? Capitals, then spaces and multiword tokens.

mod case;
mod fusion;
mod gaps;

use case::Casing;
use fusion::Fusions;
use gaps::{Gap, Gaps};
use locute_files::{Stored, StoredWriter};
use locute_rank::online::Weights;

use crate::conllu::Example;
use crate::facts::{Facts, facts};
use crate::schedule::schedule;
use crate::{Sentence, Token, Tree};

const EPOCHS: usize = 3;
const RATE: f32 = 0.2;

/// Ordered words, with their forms in lower case.
pub(crate) struct Line<'a> {
    pub(crate) tree: &'a Tree,
    pub(crate) facts: &'a [Facts],
    pub(crate) order: &'a [usize],
    pub(crate) forms: &'a [&'a str],
}

pub(crate) struct Finisher {
    casing: Casing,
    gaps: Gaps,
    fusions: Fusions,
}

impl Finisher {
    pub(crate) fn learn(examples: &[Example]) -> Self {
        let sentences = examples.iter().map(|example| &example.sentence);
        let words = sentences.clone().map(|sentence| sentence.order.len()).sum();
        let (mut casing, mut gaps) = (Casing::new(words, sentences.clone()), Gaps::new(words));
        let none_knows_spacing = examples.iter().all(|example| !example.knows_spacing);
        for (index, pace) in schedule(examples.len(), EPOCHS, 0) {
            let Example { sentence, knows_spacing, .. } = &examples[index];
            let lowered: Vec<_> = sentence.forms.iter().map(|form| form.to_lowercase()).collect();
            let forms: Vec<_> = lowered.iter().map(String::as_str).collect();
            let line = Line {
                tree: &sentence.tree,
                facts: &facts(&sentence.tree),
                order: &sentence.order,
                forms: &forms,
            };
            casing.learn(&line, &sentence.forms, RATE * pace);
            if *knows_spacing || none_knows_spacing {
                gaps.learn(&line, &sentence.tokens, *knows_spacing, RATE * pace);
            }
        }
        casing.weights.freeze();
        gaps.weights.freeze();
        Self { casing, gaps, fusions: Fusions::learn(sentences) }
    }

    pub(crate) fn finish(&self, line: &Line) -> Sentence {
        let forms = self.casing.apply(line);
        let (mut tokens, mut start) = (Vec::with_capacity(forms.len()), 0);
        for (position, gap) in self.gaps.predict(line).into_iter().enumerate() {
            if gap != Gap::Fused {
                let words = start..position + 1;
                let form = self.fusions.spell(&forms[words.clone()]);
                tokens.push(Token { form, words, space_after: gap == Gap::Space });
                start = position + 1;
            }
        }
        Sentence { tree: line.tree.clone(), order: line.order.to_vec(), forms, tokens }
    }

    pub(crate) fn store(&self, file: &mut StoredWriter) {
        self.casing.weights.store(file, "case");
        self.gaps.weights.store(file, "gaps");
        file.value("finish", &(self.casing.capitalizes_sentences, &self.fusions));
    }

    pub(crate) fn restore(file: &Stored) -> locute_files::Result<Self> {
        let (capitalizes_sentences, fusions) = file.value("finish")?;
        Ok(Self {
            casing: Casing { weights: Weights::restore(file, "case")?, capitalizes_sentences },
            gaps: Gaps { weights: Weights::restore(file, "gaps")? },
            fusions,
        })
    }
}

/// `text` with a capital first letter.
pub(crate) fn capitalized(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// `form` with the capitals of `model`: all of them while the two agree, and the first in any event.
fn cased_like(form: &str, model: &str) -> String {
    if !model.chars().any(char::is_uppercase) {
        return form.to_owned();
    }
    let (mut cased, mut rest) = (String::with_capacity(form.len()), form);
    for letter in model.chars() {
        match rest.strip_prefix(&letter.to_lowercase().to_string()) {
            Some(after) => rest = after,
            // The form may have lost a separator that the lemma has.
            None if letter.is_ascii_punctuation() => continue,
            None => break,
        }
        cased.push(letter);
    }
    if cased.is_empty() && model.starts_with(char::is_uppercase) {
        capitalized(form)
    } else {
        cased + rest
    }
}
