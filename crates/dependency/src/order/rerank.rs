//! Judges whole sentences by what no single phrase can see.

use super::Order;
use super::input::Input;

/// Chosen on EWT's development set, where anything from 0.5 to 1 does as well.
const LANGUAGE_MODEL_WEIGHT: f32 = 0.7;
const BRACKET_COST: f32 = 3.0;
const BRACKETS: [(&str, &str); 5] =
    [("(", ")"), ("[", "]"), ("{", "}"), ("（", "）"), ("「", "」")];

/// Adds the whole-sentence scores, and sorts the best to the front.
pub(super) fn rerank(input: &Input, orders: &mut [Order]) {
    let mut tokens = Vec::new();
    for order in orders.iter_mut() {
        order.score -= BRACKET_COST * unmatched_brackets(input, &order.nodes) as f32;
        if let Some(model) = &input.resources.language_model {
            tokens.clear();
            tokens.extend(order.nodes.iter().flat_map(|&node| &input.cues[node].tokens));
            order.score += LANGUAGE_MODEL_WEIGHT * model.score_words(&tokens);
        }
    }
    orders.sort_by(|a, b| b.score.total_cmp(&a.score));
}

/// The closing brackets that do not close the last open one.
fn unmatched_brackets(input: &Input, nodes: &[usize]) -> usize {
    let (mut awaited, mut unmatched) = (Vec::new(), 0);
    for lemma in nodes.iter().map(|&node| input.tree.words()[node].lemma.as_str()) {
        match BRACKETS.iter().find(|(open, close)| lemma == *open || lemma == *close) {
            Some((open, close)) if lemma == *open => awaited.push(*close),
            Some(_) => unmatched += usize::from(awaited.pop_if(|close| *close == lemma).is_none()),
            None => {}
        }
    }
    unmatched
}
