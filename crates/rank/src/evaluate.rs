//! How often does a ranker choose a preferred candidate?

use std::collections::BTreeMap;

use locute_metrics::{Metric, Scorer, Statistics};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::random::Random;
use crate::{CandidateLists, Item, Model, Scoring};

/// Scores this close, relative to the item's largest, tie: they differ by the order of a sum.
const TIE: f64 = 1e-10;

/// How a ranker did on one item. Ties are shared: each figure is the expectation if they were
/// broken at random.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The item's place in its lists.
    pub item: usize,
    /// One of the candidates with the top score, by a fixed lot: their order may give the answer away.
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
        let top: Vec<_> = top_candidates(scores).collect();
        Self {
            item: item.index(),
            chosen: top.get(Random::new(0, item.index()).below(top.len())).copied().unwrap_or(0),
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

/// A ranker's figures over some items. Shares are percentages.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Evaluation {
    /// The items counted.
    pub items: usize,
    /// How often the top candidate is preferred.
    pub exact_match: f64,
    /// How often a preferred candidate is among the n best.
    pub n_best: f64,
    /// How often a random candidate is preferred.
    pub random: f64,
    /// The share of the random choice's errors that the ranker avoids.
    pub error_reduction: f64,
    /// Corpus scores of the top candidates against the references, by metric.
    pub metrics: BTreeMap<&'static str, f64>,
}

impl Evaluation {
    /// Evaluates `model` on the items that offer a choice, with the `n` best for
    /// [`n_best`](Self::n_best). [`Measures`] gives more.
    pub fn of(model: &Model, lists: &CandidateLists, n: usize) -> Self {
        let measures = Measures::new(lists, n, 0, &[]);
        measures
            .summarize(&measures.outcomes(&Scoring::linear(lists.weights(model)), 0..lists.len()))
    }
}

/// An [`Evaluation`] of all items, and of each kind of item.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Breakdown {
    /// All items.
    #[serde(flatten)]
    pub total: Evaluation,
    /// By the number of candidates.
    pub by_ambiguity: Vec<Part>,
    /// By the number of words in the reference, or else in the first candidate.
    pub by_length: Vec<Part>,
    /// By the items' source.
    pub by_group: Vec<Part>,
}

/// The figures of one kind of item.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Part {
    /// Such as `5-9`.
    pub label: String,
    /// The figures.
    #[serde(flatten)]
    pub evaluation: Evaluation,
}

const AMBIGUITY_BINS: [usize; 5] = [2, 5, 10, 50, 100];
const LENGTH_BINS: [usize; 6] = [1, 6, 11, 16, 21, 31];

/// What is measured on some lists.
pub struct Measures<'a> {
    lists: &'a CandidateLists,
    n: usize,
    min_candidates: usize,
    scorers: Vec<Scorer>,
}

impl<'a> Measures<'a> {
    /// The metrics that are reported unless others are asked for.
    pub const USUAL_METRICS: [Metric; 3] = [Metric::WordAccuracy, Metric::Neva, Metric::Bleu];

    /// Counts the items that offer a choice among at least `min_candidates`, with the `n` best for
    /// [`Evaluation::n_best`]. Lists without references get no `metrics`.
    pub fn new(
        lists: &'a CandidateLists,
        n: usize,
        min_candidates: usize,
        metrics: &[Metric],
    ) -> Self {
        let metrics = if lists.has_references() { metrics } else { &[] };
        let scorers = metrics.iter().map(|&metric| lists.text_scorer(metric)).collect();
        Self { lists, n, min_candidates, scorers }
    }

    /// The outcomes of those of `items` that count.
    pub fn outcomes(
        &self,
        scoring: &Scoring,
        items: impl IntoParallelIterator<Item = usize>,
    ) -> Vec<Outcome> {
        self.outcomes_by(|item| scoring.scores(item), items)
    }

    /// As [`outcomes`](Self::outcomes), by any way to score an item's candidates.
    pub fn outcomes_by(
        &self,
        scores: impl Fn(&Item) -> Vec<f64> + Sync,
        items: impl IntoParallelIterator<Item = usize>,
    ) -> Vec<Outcome> {
        (items.into_par_iter().map(|index| self.lists.item(index)))
            .filter(|item| item.offers_choice() && item.len() >= self.min_candidates)
            .map(|item| Outcome::of(&item, &scores(&item), self.n))
            .collect()
    }

    /// Averages outcomes.
    pub fn summarize(&self, outcomes: &[Outcome]) -> Evaluation {
        let percent = |figure: fn(&Outcome) -> f64| {
            100.0 * outcomes.iter().map(figure).sum::<f64>() / outcomes.len().max(1) as f64
        };
        let (exact_match, random) =
            (percent(|outcome| outcome.exact), percent(|outcome| outcome.random));
        let corpus_score = |scorer: &Scorer| {
            let statistics = outcomes.iter().filter_map(|outcome| {
                let item = self.lists.item(outcome.item);
                let known = !item.reference().is_empty();
                known.then(|| scorer.statistics(outcome.item, item.text(outcome.chosen)))
            });
            (scorer.metric().name(), scorer.metric().corpus_score(&statistics.sum::<Statistics>()))
        };
        let reduction = 100.0 * (exact_match - random) / (100.0 - random);
        Evaluation {
            items: outcomes.len(),
            exact_match,
            n_best: percent(|outcome| outcome.n_best),
            random,
            // Rounding must not show a ranker that ties everything as worse than chance.
            error_reduction: if reduction.abs() < 1e-9 { 0.0 } else { reduction },
            metrics: self.scorers.par_iter().map(corpus_score).collect(),
        }
    }

    /// Averages outcomes, in all and by kind of item.
    pub fn break_down(&self, outcomes: &[Outcome]) -> Breakdown {
        let words = |item: &Item| {
            item.reference().lines().next().unwrap_or(item.text(0)).split_whitespace().count()
        };
        Breakdown {
            total: self.summarize(outcomes),
            by_ambiguity: self.parts(outcomes, |item| bin(&AMBIGUITY_BINS, item.len())),
            by_length: self.parts(outcomes, |item| bin(&LENGTH_BINS, words(item))),
            by_group: self.parts(outcomes, |item| Some((0, item.group().to_owned()))),
        }
    }

    fn parts(
        &self,
        outcomes: &[Outcome],
        kind: impl Fn(&Item) -> Option<(usize, String)>,
    ) -> Vec<Part> {
        let mut parts = BTreeMap::<_, Vec<_>>::new();
        for outcome in outcomes {
            if let Some(kind) = kind(&self.lists.item(outcome.item)) {
                parts.entry(kind).or_default().push(*outcome);
            }
        }
        let part = |((_, label), outcomes): (_, Vec<_>)| Part {
            label,
            evaluation: self.summarize(&outcomes),
        };
        parts.into_iter().map(part).collect()
    }
}

/// The place and label of the bin that `value` falls in.
fn bin(starts: &[usize], value: usize) -> Option<(usize, String)> {
    let bin = starts.iter().rposition(|&start| start <= value)?;
    let end = starts.get(bin + 1).map_or("+".into(), |next| format!("-{}", next - 1));
    Some((bin, format!("{}{end}", starts[bin])))
}
