//! Held-out figures.

use locute_metrics::Metric;
use rayon::prelude::*;

use crate::{Realizer, Sentence, Treebank};

/// How close a realizer's sentences are to a treebank's.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Evaluation {
    /// The number of sentences.
    pub sentences: usize,
    /// The shared task's BLEU, over tokens in lower case, from 0 to 100.
    pub bleu: f64,
    /// The shared task's NIST.
    pub nist: f64,
    /// The percentage of sentences with all tokens right, case aside.
    pub exact_match: f64,
    /// sacreBLEU of the finished text, in which case and spacing count.
    pub text_bleu: f64,
    /// The percentage of words with the right form, case aside.
    pub inflection: f64,
}

impl Evaluation {
    /// Realizes the trees of `treebank`, with the 2019 shared task's hints or with none.
    pub fn of(realizer: &Realizer, treebank: &Treebank, hints: bool) -> Self {
        let prepare = if hints { Sentence::with_hints } else { Sentence::without_hints };
        let gold: Vec<_> =
            treebank.examples.par_iter().map(|example| prepare(&example.sentence)).collect();
        let found: Vec<_> = gold.par_iter().map(|sentence| realizer.best(&sentence.tree)).collect();
        let texts = |text: fn(&Sentence) -> String| {
            [&found, &gold].map(|sentences| sentences.iter().map(text).collect::<Vec<_>>())
        };
        let [found_tokens, gold_tokens] = texts(|sentence| sentence.tokenized().to_lowercase());
        let [found_text, gold_text] = texts(Sentence::text);
        let right_forms = |(found, gold): (&Sentence, &Sentence)| {
            let positions = found.positions();
            let is_right = |(&node, form): (&usize, &String)| {
                found.forms[positions[node]].to_lowercase() == form.to_lowercase()
            };
            gold.order.iter().zip(&gold.forms).filter(|&word| is_right(word)).count()
        };
        let percentage = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
        Self {
            sentences: gold.len(),
            bleu: Metric::BleuSr.corpus(&found_tokens, &gold_tokens),
            nist: Metric::NistSr.corpus(&found_tokens, &gold_tokens),
            exact_match: percentage(
                found_tokens.iter().zip(&gold_tokens).filter(|(found, gold)| found == gold).count(),
                gold.len(),
            ),
            text_bleu: Metric::Bleu.corpus(&found_text, &gold_text),
            inflection: percentage(
                found.iter().zip(&gold).map(right_forms).sum(),
                gold.iter().map(|sentence| sentence.order.len()).sum(),
            ),
        }
    }
}
