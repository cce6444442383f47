//! What the tagger foresees for one sentence.

use std::ops::Range;

use locute_grammar::Grammar;
use rustc_hash::FxHashMap;

use super::features::Sentence;
use super::weights::{Linear, Weights, softmax};
use super::{Supertag, Tagger};

/// The log odds of a rule over a phrase before any feature speaks, and of one never seen in training.
pub(super) const RULE_PRIOR: f32 = -4.0;
const UNSEEN_RULE: f32 = -10.0;

pub(in crate::parse) struct Forecast<'t> {
    sentence: Sentence,
    supertags: Weights<'t>,
    rules: Weights<'t>,
    /// The position of each of the grammar's rules among the tagger's, and how many those are.
    columns: Vec<Option<usize>>,
    width: usize,
    /// For each span, its log odds, and where those of its rules are once they have been asked for.
    spans: Vec<(f32, Option<usize>)>,
    rule_odds: Vec<f32>,
}

/// Close to the negative log probability, and quicker.
fn cost(log_odds: f32) -> f32 {
    (-log_odds).max(0.0)
}

impl<'t> Forecast<'t> {
    pub(super) fn new(tagger: &'t Tagger, sentence: Sentence, grammar: &Grammar) -> Self {
        let [_, supertags, phrases, rules] = tagger.tables();
        let known: FxHashMap<&str, usize> =
            tagger.header.rules.iter().map(|name| &**name).zip(0..).collect();
        let length = sentence.len();
        let span = |at: usize| match at / length..at % length + 1 {
            tokens if tokens.len() > 1 => (phrases.sum(&sentence.span_features(&tokens)), None),
            _ => (0.0, None),
        };
        Self {
            spans: (0..length * length).map(span).collect(),
            columns: grammar.rules().iter().map(|rule| known.get(&*rule.name).copied()).collect(),
            width: known.len(),
            rule_odds: Vec::new(),
            sentence,
            supertags,
            rules,
        }
    }

    /// The log probabilities of the supertags that compete at a token.
    pub(in crate::parse) fn supertag_scores(&self, token: usize, rivals: &[Supertag]) -> Vec<f32> {
        let context = self.sentence.context(token);
        let scores: Vec<f32> =
            rivals.iter().map(|tag| self.supertags.sum(&tag.features(&context))).collect();
        let total = softmax(&mut scores.clone());
        scores.into_iter().map(|score| score - total).collect()
    }

    fn position(&self, tokens: &Range<usize>) -> usize {
        tokens.start * self.sentence.len() + tokens.end - 1
    }

    pub(in crate::parse) fn span_odds(&self, tokens: &Range<usize>) -> f32 {
        self.spans[self.position(tokens)].0
    }

    pub(in crate::parse) fn span_cost(&self, tokens: &Range<usize>) -> f32 {
        cost(self.span_odds(tokens))
    }

    /// The log odds of a rule over these tokens, if they are a phrase.
    pub(in crate::parse) fn rule_odds(&mut self, tokens: &Range<usize>, rule: u32) -> f32 {
        let Some(column) = self.columns[rule as usize] else { return UNSEEN_RULE };
        let position = self.position(tokens);
        let row = *self.spans[position].1.get_or_insert_with(|| {
            let row = self.rule_odds.len();
            self.rule_odds.resize(row + self.width, 0.0);
            self.rules.rows(&self.sentence.rule_features(tokens), &mut self.rule_odds[row..]);
            row
        });
        RULE_PRIOR + self.rule_odds[row + column]
    }

    pub(in crate::parse) fn rule_cost(&mut self, tokens: &Range<usize>, rule: u32) -> f32 {
        cost(self.rule_odds(tokens, rule))
    }

    /// The least that a binary rule's phrase can cost, with these tokens as its left or right daughter.
    pub(in crate::parse) fn least_mother_cost(
        &mut self,
        tokens: &Range<usize>,
        rule: u32,
        is_left: bool,
    ) -> f32 {
        // Token mapping may have split a token, whose parts then have the span of their mother.
        let mut least =
            if tokens.len() == 1 { self.rule_cost(tokens, rule) } else { -2.0 * UNSEEN_RULE };
        for end in if is_left { tokens.end + 1..self.sentence.len() + 1 } else { 0..tokens.start } {
            let mother = if is_left { tokens.start..end } else { end..tokens.end };
            let span = self.span_cost(&mother);
            if span < least {
                least = least.min(span + self.rule_cost(&mother, rule));
            }
        }
        least
    }
}
