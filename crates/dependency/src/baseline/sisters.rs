//! Orders the dependents on one side of a head by the trigram model.

use locute_lm::{Model, State, WordId};

use crate::Tree;

/// The paper tries every order. This beam does too, up to five sisters.
const BEAM: usize = 120;
/// More sisters than this get a beam of two, so that a huge head finishes.
const MANY: usize = 16;

#[derive(Clone)]
pub(super) struct SisterOrder {
    pub(super) nodes: Vec<usize>,
    pub(super) score: f32,
    state: State,
    is_placed: Vec<bool>,
}

/// Orders of `sisters`, best first, between the words `before` and `after`. `phrases` holds each
/// sister's words.
pub(super) fn order(
    model: &Model,
    tree: &Tree,
    sisters: &[usize],
    phrases: &[Vec<WordId>],
    before: Option<WordId>,
    after: Option<WordId>,
) -> Vec<SisterOrder> {
    let hint = |sister: usize| Some(tree.words()[sisters[sister]].hint).filter(|&hint| hint != 0);
    let state = model.advance_over(State::EMPTY, before.as_slice()).1;
    let mut beam = vec![SisterOrder {
        nodes: Vec::new(),
        score: 0.0,
        state,
        is_placed: vec![false; sisters.len()],
    }];
    // Starts of different lengths compare by what they gain over their phrases alone.
    let alone: Vec<_> =
        sisters.iter().map(|&node| model.advance_over(State::EMPTY, &phrases[node]).0).collect();
    for position in 0..sisters.len() {
        let mut steps = Vec::new();
        for start in &beam {
            let rest = (0..sisters.len()).filter(|&sister| !start.is_placed[sister]);
            let next_hint = rest.clone().filter_map(hint).min();
            for sister in rest.filter(|&sister| hint(sister).is_none() || hint(sister) == next_hint)
            {
                let (mut score, state) = model.advance_over(start.state, &phrases[sisters[sister]]);
                if position + 1 == sisters.len() {
                    score += model.advance_over(state, after.as_slice()).0;
                }
                steps.push((start.score + score - alone[sister], start, sister, state));
            }
        }
        steps.sort_by(|a, b| b.0.total_cmp(&a.0));
        steps.truncate(if sisters.len() > MANY { 2 } else { BEAM });
        let extend = |(score, start, sister, state): (f32, &SisterOrder, usize, State)| {
            let mut order = SisterOrder { score, state, ..start.clone() };
            order.nodes.push(sisters[sister]);
            order.is_placed[sister] = true;
            order
        };
        beam = steps.into_iter().map(extend).collect();
    }
    beam
}
