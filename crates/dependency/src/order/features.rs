//! The features of a domain: of its units, of pairs of them, and of whole orders.

use locute_lm::{Model, State};
use locute_rank::conjoin;
use locute_rank::online::{KeyLists, key};

use super::input::Cues;
use super::phrase::{Domain, Phrase};
use super::search::Permutation;
use crate::facts::{Facts, bin, some_dependents};

const HEAD_ROLE: u64 = 1;
const EDGE_ROLE: u64 = 2;

/// A word at one end of a phrase.
#[derive(Clone, Copy, Default)]
struct End {
    form: u64,
    common_lemma: u64,
    class: u64,
    xpos: u64,
    /// The class of this word and the next one inward.
    classes: u64,
}

struct Unit<'a> {
    /// `None` for the edge.
    phrase: Option<&'a Phrase>,
    word: &'a Facts,
    cues: &'a Cues,
    /// The relation, and whether the word is lifted.
    role: u64,
    /// The role, and a function word's lemma.
    label: u64,
    hint: u64,
    size: usize,
    first: End,
    last: End,
    /// The language model's state after the phrase, and its scores of the first tokens with no context.
    state: State,
    alone: [f32; 2],
}

/// A domain's units, then its edge.
pub(super) struct Features<'a> {
    domain: &'a Domain<'a>,
    units: Vec<Unit<'a>>,
    head: &'a Facts,
    /// The head's head; for the root, the edge.
    above: &'a Facts,
}

/// What stands for the edge of a phrase.
#[derive(Default)]
pub(super) struct Blank(Facts, Cues);

impl<'a> Features<'a> {
    pub(super) fn new(domain: &'a Domain<'a>, Blank(no_facts, no_cues): &'a Blank) -> Self {
        let input = domain.input;
        let model = input.resources.language_model.as_ref();
        let end = |outer: Option<&usize>, inner: Option<&usize>| {
            let Some(&node) = outer else { return End::default() };
            let (Facts { class, xpos, .. }, Cues { form, common_lemma, .. }) =
                (&input.facts[node], &input.cues[node]);
            let classes = key([*class, inner.map_or(0, |&node| input.facts[node].class)]);
            End { form: *form, common_lemma: *common_lemma, class: *class, xpos: *xpos, classes }
        };
        let unit = |(index, &phrase): (usize, &&'a Phrase)| {
            let (node, words) = (phrase.head, &phrase.words);
            let word = &input.facts[node];
            let role = match index {
                0 => HEAD_ROLE,
                _ if input.is_lifted(node) => {
                    key([word.relation, input.facts[input.tree.heads()[node]].relation])
                }
                _ => word.relation,
            };
            Unit {
                phrase: Some(phrase),
                word,
                cues: &input.cues[node],
                role,
                label: if word.class == word.upos { role } else { key([role, word.class]) },
                hint: if index == 0 { 0 } else { input.hint(node).clamp(-3, 3) as u64 },
                size: phrase.size,
                first: end(words.first.first(), words.first.get(1)),
                last: end(words.last.last(), words.last.iter().rev().nth(1)),
                state: model.map_or(State::EMPTY, |model| {
                    model.advance_over(State::EMPTY, &phrase.tokens.last).1
                }),
                alone: model.map_or([0.0; 2], |model| opening(model, State::EMPTY, phrase)),
            }
        };
        let edge = Unit {
            phrase: None,
            word: no_facts,
            cues: no_cues,
            role: EDGE_ROLE,
            label: EDGE_ROLE,
            hint: 0,
            size: 0,
            first: End::default(),
            last: End::default(),
            state: model.filter(|_| domain.head() == 0).map_or(State::EMPTY, Model::start),
            alone: [0.0; 2],
        };
        let units = domain.units.iter().enumerate().map(unit).chain([edge]).collect();
        let above = input.tree.head(domain.head()).map_or(no_facts, |node| &input.facts[node]);
        Self { domain, units, head: &input.facts[domain.head()], above }
    }

    /// The number of units, which is also the edge's number.
    pub(super) fn count(&self) -> usize {
        self.domain.units.len()
    }

    /// The linear model's keys for `first` before `second`.
    pub(super) fn pair(&self, first: usize, second: usize, keys: &mut Vec<u64>) {
        let (a, b, head, above) = (&self.units[first], &self.units[second], self.head, self.above);
        let roles = key([a.role, b.role]);
        let (left, right) = (&a.last, &b.first);
        conjoin!(keys, roles;
            [], [head.upos], [head.relation], [head.tag], [head.lemma], [head.frame], [head.relation, head.xpos], [head.punctuation],
            [head.relation, above.upos, head.marker], [a.hint, b.hint],
            [a.word.upos, b.word.upos, head.upos], [a.word.xpos, b.word.xpos], [a.word.lemma, b.word.lemma], [a.word.marker, b.word.marker],
            [a.word.class, b.word.class, head.xpos], [a.word.shape, b.word.shape], [bin(a.size), bin(b.size)], [left.class, right.class],
            [a.first.class, right.class], [a.cues.number.zip(b.cues.number).map_or(0, |(a, b)| a.cmp(&b) as u64 ^ 4)],
        );
        conjoin!(keys, 1;
            [left.form, right.form], [left.xpos, right.xpos], [left.form, right.xpos], [left.xpos, right.form],
            [left.classes, right.class], [left.class, right.classes], [a.cues.form, b.cues.form],
            [bin(a.size), bin(b.size), u64::from(first == 0), u64::from(second == 0)],
        );
        for (side, unit, other, inner) in [(0, a, b, left), (1, b, a, right)] {
            let Some(word) = unit.phrase.map(|_| unit.word) else { continue };
            conjoin!(keys, roles ^ side;
                [], [word.tag], [word.lemma], [word.lemma, other.word.xpos], [word.lemma, head.relation], [word.class, head.lemma],
                [word.marker], [word.marker, head.lemma], [word.marker, word.lemma], [word.marker, other.word.class],
                [bin(unit.size), head.upos], [word.frame], [word.punctuation, word.upos], [word.wh_depth, head.relation],
                [inner.form], [unit.first.class, unit.last.class], [word.ending, word.upos], [unit.hint, word.class, other.word.class],
            );
            if unit.cues.mention > 0 {
                conjoin!(keys, 2 + side; [roles, unit.cues.mention], [unit.cues.mention, other.cues.mention, word.upos, other.word.upos]);
            }
        }
        if let Some((model, phrase)) =
            self.domain.input.resources.language_model.as_ref().zip(b.phrase)
        {
            // How much likelier `b` starts after `a` than anywhere, in thirds of a power of ten.
            let joined = opening(model, a.state, phrase);
            let [near, far] =
                [0, 1].map(|token| ((joined[token] - b.alone[token]) * 3.0).round() as i64 as u64);
            conjoin!(keys, 4; [near], [far], [near.wrapping_add(far)], [near, roles]);
        }
        if let Some(kinds) = a.cues.kind.zip(b.cues.kind).filter(|_| first > 0 && second > 0)
            && self
                .domain
                .input
                .resources
                .precedences
                .as_ref()
                .is_some_and(|pairs| pairs.holds(kinds))
        {
            conjoin!(keys, 5; [], [u64::from(kinds.0), u64::from(kinds.1)]);
        }
    }

    /// The linear model's keys for what pairs cannot see of `order`.
    pub(super) fn sequence(&self, order: &Permutation, keys: &mut Vec<u64>) {
        let (edge, head) = (&self.units[self.count()], self.head);
        let (mut window, mut run, mut whole) = ([edge; 3], 0, 0);
        for unit in order.units().iter().map(|&unit| &self.units[unit as usize]).chain([edge]) {
            window = [window[1], window[2], unit];
            let [a, b, c] = window;
            conjoin!(keys, 6;
                [a.role, b.role, c.role, head.upos], [a.label, b.label, c.label], [a.last.class, b.label, c.first.class],
                [a.word.xpos, b.word.xpos, c.word.xpos],
            );
            (run, whole) = (key([run, unit.role]), key([whole, unit.label]));
            if matches!(unit.role, HEAD_ROLE | EDGE_ROLE) {
                conjoin!(keys, 7; [run], [run, head.relation], [run, head.xpos], [run, head.punctuation]);
                run = 0;
            }
        }
        keys.push(whole);
    }

    /// The network's keys: a list for each unit, for the edge, and for the context.
    pub(super) fn embeddings(&self, lists: &mut KeyLists) {
        let (input, head, above) = (self.domain.input, self.head, self.above);
        lists.clear();
        for Unit { phrase, word, cues, role, label, hint, size, first, last, .. } in &self.units {
            let keys = &mut lists.keys;
            conjoin!(keys, 1; [*role]);
            if let Some(phrase) = phrase {
                conjoin!(keys, 2;
                    [*label], [cues.common_lemma], [word.upos], [word.xpos], [word.shape], [word.ending], [word.marker], [word.wh_depth],
                    [*hint], [bin(*size)], [cues.mention],
                );
                word.features.iter().for_each(|&feature| conjoin!(keys, 3; [feature]));
                if *size > 1 {
                    conjoin!(keys, 4; [first.common_lemma], [first.xpos], [last.class], [last.xpos]);
                    for node in some_dependents(input.tree, phrase.head) {
                        conjoin!(keys, 5; [input.facts[node].relation], [input.facts[node].relation, input.facts[node].class]);
                    }
                }
            }
            lists.close();
        }
        let keys = &mut lists.keys;
        conjoin!(keys, 6;
            [self.units[0].cues.common_lemma], [head.upos], [head.xpos], [head.shape], [head.relation], [above.xpos], [above.relation],
            [input.cues[input.tree.heads()[self.domain.head()]].common_lemma], [bin(self.count())],
        );
        head.features.iter().for_each(|&feature| conjoin!(keys, 7; [feature]));
        for unit in self.units[1..self.count()].iter().take(12) {
            conjoin!(keys, 8; [unit.role], [unit.role, unit.word.class, unit.hint], [unit.role, unit.word.wh_depth, bin(unit.size) / 3]);
        }
        lists.close();
    }
}

/// The scores of a phrase's first two tokens after `state`.
fn opening(model: &Model, mut state: State, phrase: &Phrase) -> [f32; 2] {
    let mut scores = [0.0; 2];
    for (score, &token) in scores.iter_mut().zip(&phrase.tokens.first) {
        (*score, state) = model.advance(state, token);
    }
    scores
}
