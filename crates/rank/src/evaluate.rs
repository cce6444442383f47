//! How often does a ranker choose a preferred candidate?

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{CandidateLists, Item, Model};

/// Scores this close, relative to the item's largest, tie: they differ by the order of a sum.
const TIE: f64 = 1e-10;

/// How a ranker did on one item. Ties are shared: each figure is the expectation if they were
/// broken at random.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The item's place in its lists.
    pub item: usize,
    /// The first of the candidates with the top score.
    pub chosen: usize,
    /// The chance that the top candidate is preferred.
    pub exact: f64,
    /// The chance that a preferred candidate is among the n best.
    pub n_best: f64,
    /// The chance that a random candidate is preferred.
    pub random: f64,
}

impl Outcome {
    /// Judges the `scores` of the candidates of `item`, which must have one.
    pub fn of(item: &Item, scores: &[f64], n: usize) -> Self {
        let best = item.best_grade();
        let preferred = |candidate: &usize| item.grades()[*candidate] == best;
        let all = 0..item.len();
        let leader = all.clone().filter(preferred).map(|c| scores[c]).fold(f64::MIN, f64::max);
        let tie = tie_width(scores);
        let above = scores.iter().filter(|&&score| score > leader + tie).count();
        let level = all.clone().filter(|&candidate| (scores[candidate] - leader).abs() <= tie);
        let (tied, good) = (level.clone().count(), level.filter(preferred).count());
        let among_best = |n: usize| {
            let draws = n.saturating_sub(above).min(tied);
            let miss = |drawn| (tied - good).saturating_sub(drawn) as f64 / (tied - drawn) as f64;
            1.0 - (0..draws).map(miss).product::<f64>()
        };
        Self {
            item: item.index(),
            chosen: top_candidates(scores).next().unwrap_or(0),
            exact: among_best(1),
            n_best: among_best(n),
            random: all.filter(preferred).count() as f64 / item.len() as f64,
        }
    }
}

fn tie_width(scores: &[f64]) -> f64 {
    TIE * scores.iter().fold(0.0, |largest, score| score.abs().max(largest))
}

/// The candidates that share the top score.
pub(crate) fn top_candidates(scores: &[f64]) -> impl Iterator<Item = usize> + Clone {
    let floor = scores.iter().copied().fold(f64::MIN, f64::max) - tie_width(scores);
    (0..scores.len()).filter(move |&candidate| scores[candidate] >= floor)
}

/// A ranker's figures over the items that offer a choice. Shares are percentages.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluation {
    /// The items counted.
    pub items: usize,
    /// How often the top candidate is preferred.
    pub exact_match: f64,
    /// How often a preferred candidate is among the n best.
    pub n_best: f64,
    /// How often a random candidate is preferred.
    pub random: f64,
}

impl Evaluation {
    /// Evaluates `model`, with the `n` best for [`n_best`](Self::n_best).
    pub fn of(model: &Model, lists: &CandidateLists, n: usize) -> Self {
        let weights = lists.weights(model);
        let choices = lists.par_items().filter(Item::offers_choice);
        let outcomes: Vec<_> =
            choices.map(|item| Outcome::of(&item, &item.scores(&weights), n)).collect();
        Self::summarize(&outcomes)
    }

    /// Averages outcomes.
    pub fn summarize(outcomes: &[Outcome]) -> Self {
        let percent = |figure: fn(&Outcome) -> f64| {
            100.0 * outcomes.iter().map(figure).sum::<f64>() / outcomes.len().max(1) as f64
        };
        Self {
            items: outcomes.len(),
            exact_match: percent(|outcome| outcome.exact),
            n_best: percent(|outcome| outcome.n_best),
            random: percent(|outcome| outcome.random),
        }
    }
}
