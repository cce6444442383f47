//! Orders the steps of the default search by what the tagger foresees.
//!
//! A step costs what its own word or phrase does, plus a share of what its daughters did. So the
//! search tries one unlikely thing in each place long before it tries several together.

use std::ops::Range;

use locute_grammar::{Rule, View};

use super::tagger::Forecast;
use crate::chart::{EdgeId, Guide, Origin, Step, Word};

/// The share of its daughters' costs that a step has.
const INHERITED: f32 = 0.4;

/// A word or a phrase, finished or not.
#[derive(Clone)]
pub(super) struct Part {
    /// The input's tokens.
    pub(super) tokens: Range<usize>,
    pub(super) cost: f32,
}

pub(super) struct ParseGuide<'a> {
    rules: &'a [Rule],
    pub(super) forecast: Forecast<'a>,
    words: Vec<Part>,
    edges: Vec<Part>,
    /// With its rule, and the number of daughters that it has.
    actives: Vec<(Part, u32, usize)>,
    current: Step,
}

impl<'a> ParseGuide<'a> {
    pub(super) fn new(rules: &'a [Rule], forecast: Forecast<'a>, words: Vec<Part>) -> Self {
        let (edges, actives, current) = (Vec::new(), Vec::new(), Step::Enter(0));
        Self { rules, forecast, words, edges, actives, current }
    }

    /// The daughters that a rule has after a step, with the rule and their number.
    fn daughters(&self, step: Step) -> (Part, u32, usize) {
        let daughter = |edge: EdgeId| self.edges[edge as usize].clone();
        match step {
            Step::Start { rule, edge } => (daughter(edge), rule, 1),
            Step::Extend { active, edge } => {
                let ((old, rule, count), new) = (&self.actives[active as usize], daughter(edge));
                let tokens =
                    old.tokens.start.min(new.tokens.start)..old.tokens.end.max(new.tokens.end);
                (Part { tokens, cost: old.cost + new.cost }, *rule, count + 1)
            }
            Step::Enter(_) | Step::Derive { .. } | Step::Offer(_) => unreachable!("it has no rule"),
        }
    }

    fn outcome(&mut self, step: Step) -> Part {
        if let Step::Enter(word) = step {
            return self.words[word as usize].clone();
        }
        let (Part { tokens, cost }, rule, count) = self.daughters(step);
        let Rule { arity, key, .. } = self.rules[rule as usize];
        let own = match arity {
            1 => self.forecast.rule_cost(&tokens, rule),
            _ if count == arity => {
                self.forecast.span_cost(&tokens) + self.forecast.rule_cost(&tokens, rule)
            }
            2 => self.forecast.least_mother_cost(&tokens, rule, key == 0),
            _ => 0.0,
        };
        Part { tokens, cost: own + INHERITED * cost }
    }
}

impl Guide for ParseGuide<'_> {
    fn cost(&mut self, step: Step) -> f32 {
        self.outcome(step).cost
    }

    fn add_word(&mut self, _: &Word) {}

    fn add_active(&mut self) {
        self.actives.push(self.daughters(self.current));
    }

    fn add_origin(&mut self, _: &Origin, new_edge: Option<View>) {
        if new_edge.is_some() {
            let edge = self.outcome(self.current);
            self.edges.push(edge);
        }
    }

    fn take(&mut self, step: Step) {
        self.current = step;
    }
}
