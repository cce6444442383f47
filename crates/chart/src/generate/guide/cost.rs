//! What a step costs, before anything is unified.

use super::features::Features;
use super::{SearchGuide, Summary, Unfinished};
use crate::chart::Step;
use crate::generate::oracle::Likeness;
use crate::generate::request::names_label;
use crate::tree::Label;

/// How much of its daughters' costs a step inherits. Below 1, so that costs stay comparable
/// between short phrases and long ones.
const INHERITANCE: f32 = 0.3;
/// What a step pays for each edge that its cover has already.
const CROWDING: f32 = 0.05;
/// How many covers of one size a head may have before more of them cost [`RIVALRY`] each. Without
/// this, a word with many modifiers would get every subset of them before it got them all.
const FREE_RIVALS: u32 = 24;
const RIVALRY: f32 = 0.25;

impl SearchGuide<'_> {
    /// A step's place on the agenda: its cost, raised by crowding and lowered by an oracle.
    pub(super) fn priority(&mut self, step: Step) -> f32 {
        let (made, _) = self.assess(step);
        let rule = match step {
            Step::Derive { rule, .. } | Step::Start { rule, .. } => {
                Some(self.rules[rule as usize].0)
            }
            _ => None,
        };
        let adds_edge = match step {
            Step::Start { rule, .. } => self.definition(rule).arity == 1,
            _ => matches!(step, Step::Extend { .. }),
        };
        let crowding = if adds_edge { self.crowding(&made) } else { 0.0 };
        (made.cost + crowding)
            * self
                .oracle
                .as_ref()
                .map_or(1.0, |oracle| oracle.discount(step, rule, made.ends[0], made.likeness))
    }

    /// What a step would make, as far as that is known before unification; its cost is inherited.
    fn foresee(&mut self, step: Step) -> Summary {
        let apply = |rule: u32, daughter: &Summary| {
            let (rule, cover) = self.rules[rule as usize];
            let head = daughter.head.or_else(|| self.graph.head_of(cover));
            let label = self.symbols.rules[rule as usize];
            Summary {
                cover: daughter.cover | cover,
                head,
                label,
                previous: daughter.label,
                cost: INHERITANCE * daughter.cost,
                ..*daughter
            }
        };
        match step {
            Step::Enter(word) => Summary { cost: 0.0, ..self.words[word as usize] },
            Step::Offer(edge) => self.edges[edge as usize],
            Step::Derive { rule, word } => apply(rule, &self.words[word as usize]),
            Step::Start { rule, edge } => apply(rule, &self.edges[edge as usize]),
            Step::Extend { active, edge } => {
                let (Unfinished { rule, summary: found, .. }, next) =
                    (&self.actives[active as usize], &self.edges[edge as usize]);
                let (left, right) =
                    if self.definition(*rule).key == 0 { (found, next) } else { (next, found) };
                let boundary = self.oracle.as_mut().map_or(Likeness::default(), |oracle| {
                    oracle.boundary(left.ends[1], right.ends[0])
                });
                Summary {
                    cover: found.cover | next.cover,
                    head: self.graph.join_heads(found.head, next.head),
                    cost: INHERITANCE * (found.cost + next.cost),
                    mark: right.mark,
                    ends: [left.ends[0], right.ends[1]],
                    likeness: found.likeness.max(next.likeness).max(boundary),
                    ..*found
                }
            }
        }
    }

    /// A step's summary with its full cost, and its features.
    pub(super) fn assess(&mut self, step: Step) -> (Summary, Features) {
        let mut made = self.foresee(step);
        let features = if self.model.is_some() || self.oracle.is_some() {
            self.features(step, &made)
        } else {
            Features::new()
        };
        made.cost += match self.model {
            _ if self.is_required(step) => 0.0,
            Some(model) => softplus(-model.log_odds(&features)),
            None => self.untrained_cost(step, &made),
        };
        (made, features)
    }

    /// What a step pays for adding to a cover that has many edges already, or many rivals.
    fn crowding(&mut self, made: &Summary) -> f32 {
        let rivals = self.rivals.get(&(made.head, made.cover.len())).copied().unwrap_or(0);
        CROWDING * self.graph.frontier(made.cover, made.head).edges as f32
            + RIVALRY * rivals.saturating_sub(FREE_RIVALS) as f32
    }

    fn is_required(&self, step: Step) -> bool {
        let names = |rule: u32| {
            self.search.required.iter().any(|pattern| {
                names_label(self.grammar, pattern, Label::Rule(self.rules[rule as usize].0))
            })
        };
        match step {
            _ if self.search.required.is_empty() => false,
            Step::Enter(word) => self.is_required[word as usize],
            Step::Derive { rule, word } => self.is_required[word as usize] || names(rule),
            Step::Start { rule, .. } => names(rule),
            Step::Extend { active, edge } => {
                names(self.actives[active as usize].rule)
                    || self.is_required[self.edges[edge as usize].ends[0] as usize]
            }
            Step::Offer(_) => false,
        }
    }

    /// With no model: finish a part of the input before embedding it, and add little that is empty.
    fn untrained_cost(&mut self, step: Step, made: &Summary) -> f32 {
        let frontier = self.graph.frontier(made.cover, made.head);
        let loose_ends = 1.5 * frontier.buried as f32 + 0.1 * frontier.links.len() as f32;
        let is_marked = made.mark != 0 || made.gaps != 0;
        match step {
            Step::Enter(_) | Step::Offer(_) => 0.0,
            Step::Derive { .. } => 0.3,
            Step::Start { .. } => 0.3 + 0.5 * f32::from(is_marked),
            Step::Extend { .. } => loose_ends + 0.5 * f32::from(is_marked),
        }
    }
}

fn softplus(x: f32) -> f32 {
    // Plain arithmetic, since `exp` and `ln` may round differently from one system to another.
    0.5 * (x + (x * x + 1.92).sqrt())
}
