//! The minimal system of the 2011 Surface Realization Shared Task: a tree model puts each word left
//! or right of its head, a trigram model orders sisters, and a dictionary inflects.
//!
//! It was made for English, and keeps its English rules in every language. The one addition is that
//! it obeys hints.

mod dictionary;
mod sides;
mod sisters;

use dictionary::Dictionary;
use locute_files::{Stored, StoredWriter};
use locute_lm::{Model, Smoothing, WordId};
use sides::TreeModel;

use crate::combinations::{Combination, cheapest};
use crate::finish::capitalized;
use crate::sentence::plain_tokens;
use crate::{Realization, Result, Sentence, Tree};

/// Two orders have "similar likelihood", which the paper leaves open, within this power of ten.
const SIMILAR: f32 = 1.0;
/// How many combinations of the kept orders are ranked as sentences.
const RANKED: usize = 64;

/// The switches of the 2011 system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct BaselineOptions {
    /// Use tree paths with lemmas, backing off to those without.
    pub lexicalized: bool,
    /// Keep the second order of sisters if it is about as likely, and rank whole sentences.
    pub n_best: bool,
}

impl Default for BaselineOptions {
    fn default() -> Self {
        Self { lexicalized: true, n_best: true }
    }
}

pub(crate) struct Baseline {
    n_best: bool,
    sides: TreeModel,
    dictionary: Dictionary,
    trigrams: Model,
}

impl Baseline {
    pub(crate) fn learn(sentences: &[&Sentence], options: BaselineOptions) -> Result<Self> {
        let lowered =
            sentences.iter().map(|sentence| sentence.forms.iter().map(|form| form.to_lowercase()));
        let training = locute_lm::Training {
            order: 3,
            smoothing: Smoothing::GoodTuring,
            ..Default::default()
        };
        Ok(Self {
            n_best: options.n_best,
            sides: TreeModel::learn(sentences, options.lexicalized),
            dictionary: Dictionary::learn(sentences),
            trigrams: Model::train(lowered, &training)?,
        })
    }

    /// Realizations, best first, scored by the trigram model.
    pub(crate) fn realize(&self, tree: &Tree) -> impl Iterator<Item = Realization> {
        let forms: Vec<_> = tree.words().iter().map(|word| self.dictionary.inflect(word)).collect();
        let ids: Vec<_> =
            forms.iter().map(|form| self.trigrams.word(&form.to_lowercase())).collect();

        // For each node, the orders of its left dependents and then those of its right ones.
        let mut choices = vec![Vec::new(); 2 * tree.len()];
        let mut phrases: Vec<Vec<WordId>> = vec![Vec::new(); tree.len()];
        for head in (0..tree.len()).rev() {
            let (left, right): (Vec<_>, Vec<_>) =
                tree.dependents(head).partition(|&node| self.sides.is_left(tree, node));
            for (side, nodes) in [left, right].into_iter().enumerate() {
                let (before, after) =
                    if side == 0 { (None, Some(ids[head])) } else { (Some(ids[head]), None) };
                let mut orders =
                    sisters::order(&self.trigrams, tree, &nodes, &phrases, before, after);
                let least = orders[0].score - SIMILAR;
                orders.retain(|order| order.score >= least);
                orders.truncate(if self.n_best { 2 } else { 1 });
                let words: Vec<_> = orders[0]
                    .nodes
                    .iter()
                    .flat_map(|&node| std::mem::take(&mut phrases[node]))
                    .chain(after)
                    .collect();
                phrases[head].extend(words);
                choices[2 * head + side] = orders;
            }
        }

        let scores = choices.iter().map(|orders| orders.iter().map(|order| order.score));
        let sentence = |combination: Combination| {
            let order = linearize(|choice| &choices[choice][combination.option(choice)].nodes);
            (
                self.trigrams.score_words(&order.iter().map(|&node| ids[node]).collect::<Vec<_>>()),
                order,
            )
        };
        let mut ranked: Vec<_> =
            cheapest(scores, RANKED, f32::INFINITY).into_iter().map(sentence).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(move |(score, order)| Realization {
            sentence: clean_up(tree, order, &forms),
            score,
        })
    }

    pub(crate) fn store(&self, file: &mut StoredWriter) {
        file.value("baseline", &(self.n_best, &self.sides, &self.dictionary));
        self.trigrams.store(file, "baseline.trigrams");
    }

    pub(crate) fn restore(file: &Stored) -> Result<Self> {
        let (n_best, sides, dictionary) = file.value("baseline")?;
        Ok(Self { n_best, sides, dictionary, trigrams: Model::restore(file, "baseline.trigrams")? })
    }
}

fn linearize<'a>(sisters: impl Fn(usize) -> &'a Vec<usize>) -> Vec<usize> {
    let (mut order, mut pending) = (Vec::new(), vec![(0, true)]);
    while let Some((node, is_phrase)) = pending.pop() {
        if is_phrase {
            let phrases = |side| sisters(2 * node + side).iter().map(|&node| (node, true));
            pending.extend(phrases(0).chain([(node, false)]).chain(phrases(1)).rev());
        } else {
            order.push(node);
        }
    }
    order
}

/// Mends *a* before a noun with a vowel, doubled punctuation and the first capital. A dropped mark
/// keeps its word and loses its token.
fn clean_up(tree: &Tree, order: Vec<usize>, by_node: &[String]) -> Sentence {
    let mut forms: Vec<_> = order.iter().map(|&node| by_node[node].clone()).collect();
    for (position, pair) in order.windows(2).enumerate() {
        let (word, next) = (&tree.words()[pair[0]], &tree.words()[pair[1]]);
        let has_vowel = forms[position + 1].starts_with(|letter| "aeiouAEIOU".contains(letter));
        if word.upos == "DET"
            && forms[position].eq_ignore_ascii_case("a")
            && matches!(next.upos.as_str(), "NOUN" | "PROPN")
            && has_vowel
        {
            forms[position].push('n');
        }
    }
    forms[0] = capitalized(&forms[0]);
    let mut tokens = plain_tokens(&forms);
    let is_mark = |form: &str| matches!(form, "?" | "!" | "." | ";" | ",");
    tokens.dedup_by(|later, kept| {
        let is_doubled = is_mark(&later.form) && is_mark(&kept.form);
        if is_doubled {
            kept.words.end = later.words.end;
            kept.form.clone_from(&later.form);
        }
        is_doubled
    });
    Sentence { tree: tree.clone(), order, forms, tokens }
}
