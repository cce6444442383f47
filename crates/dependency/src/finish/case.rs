//! Which letters are capitals?

use locute_rank::conjoin;
use locute_rank::online::{Weights, best, text_key};

use super::{Line, capitalized, cased_like};
use crate::Sentence;
use crate::facts::Facts;

/// The ways to write a form, given its lemma. Training takes the first that fits.
const CASES: [fn(&str, &str) -> String; 4] = [
    cased_like,
    |form, lemma| capitalized(&cased_like(form, lemma)),
    |form, _| form.to_owned(),
    |form, _| form.to_uppercase(),
];

pub(super) struct Casing {
    pub(super) weights: Weights<{ CASES.len() }>,
    /// Whether most sentences start with a capital. Then all do, though the treebank's writers slip.
    pub(super) capitalizes_sentences: bool,
}

impl Casing {
    pub(super) fn new<'a>(words: usize, sentences: impl Iterator<Item = &'a Sentence>) -> Self {
        let initials = sentences.filter_map(|sentence| sentence.forms[0].chars().next());
        let votes = initials
            .map(|letter| i64::from(letter.is_uppercase()) - i64::from(letter.is_lowercase()));
        Self {
            weights: Weights::new((words / 2).min(1 << 16)),
            capitalizes_sentences: votes.sum::<i64>() > 0,
        }
    }

    pub(super) fn learn(&mut self, line: &Line, written: &[String], rate: f32) {
        each_word(line, |position, lemma, keys| {
            if let Some(case) =
                CASES.iter().position(|case| case(line.forms[position], lemma) == written[position])
            {
                self.weights.learn_class(keys, case, rate);
            }
        });
    }

    pub(super) fn apply(&self, line: &Line) -> Vec<String> {
        let mut written = Vec::with_capacity(line.forms.len());
        each_word(line, |position, lemma, keys| {
            written.push(CASES[best(&self.weights.sum(keys))](line.forms[position], lemma));
        });
        // An address, or a name such as "iPhone", keeps its small letter.
        let is_plain =
            |form: &str| form.chars().all(|letter| letter.is_lowercase() || "'’-".contains(letter));
        if let Some(first) = written
            .get_mut(first_word(line))
            .filter(|form| self.capitalizes_sentences && is_plain(form))
        {
            *first = capitalized(first);
        }
        written
    }
}

fn first_word(line: &Line) -> usize {
    line.forms.iter().take_while(|form| !form.contains(char::is_alphanumeric)).count()
}

fn each_word(line: &Line, mut visit: impl FnMut(usize, &str, &[u64])) {
    let (edge, first, mut keys) = (Facts::default(), first_word(line), Vec::new());
    let facts_at =
        |position| line.order.get(position).map_or(&edge, |&node: &usize| &line.facts[node]);
    for (position, &node) in line.order.iter().enumerate() {
        let (word, head) = (&line.facts[node], &line.facts[line.tree.heads()[node]]);
        let (before, after) = (facts_at(position.wrapping_sub(1)), facts_at(position + 1));
        let (form, is_first) = (text_key(line.forms[position]), u64::from(position == first));
        keys.clear();
        conjoin!(keys, is_first;
            [], [word.shape], [word.shape, word.upos], [word.shape, word.tag], [word.shape, form], [word.shape, form, word.upos],
            [word.shape, before.class], [word.shape, before.class, facts_at(position.wrapping_sub(2)).class],
            [word.shape, word.upos, before.shape, after.shape], [word.shape, word.relation, head.shape, head.upos],
        );
        visit(position, &line.tree.words()[node].lemma, &keys);
    }
}
