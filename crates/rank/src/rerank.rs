//! Reranks another system's n-best lists, and sets the result beside the system's first choice,
//! a random choice and the best possible one.

use locute_metrics::{Metric, Statistics, paired_bootstrap};
use rayon::prelude::*;
use serde::Serialize;

use crate::evaluate::top_candidates;
use crate::experiment::{Folding, folds};
use crate::random::Random;
use crate::{CandidateLists, Error, Result, Training};

const RANDOM_DRAWS: usize = 100;
const BOOTSTRAP_SAMPLES: usize = 1000;

/// Each item's line in a file of sentences, from 0. Moses numbers its items so, and may skip some;
/// items that are numbered otherwise follow each other.
pub fn lines(lists: &CandidateLists) -> Vec<usize> {
    let ids: Option<Vec<usize>> = lists.items().map(|item| item.id().parse().ok()).collect();
    let from_moses = lists.extras.metadata.contains_key(crate::formats::NUMBERED_BY_LINE);
    let rising = |ids: &Vec<usize>| from_moses && ids.is_sorted_by(|a, b| a < b);
    ids.filter(rising).unwrap_or_else(|| (0..lists.len()).collect())
}

/// The lists with the references in `files`, each of which has a sentence on each of the [`lines`].
pub fn with_references(lists: &CandidateLists, files: &[Vec<String>]) -> Result<CandidateLists> {
    let lines = lines(lists);
    let needed = lines.last().map_or(0, |last| last + 1);
    if let Some(file) = files.iter().find(|file| file.len() != needed) {
        let found = file.len();
        return Err(Error::Unusable(format!(
            "the lists are for {needed} sentences, and there are references for {found}"
        )));
    }
    let of_line = |&line: &usize| Vec::from_iter(files.iter().map(|file| &*file[line])).join("\n");
    Ok(lists.with_references(&Vec::from_iter(lines.iter().map(of_line))))
}

/// The scores of each item's candidates, by a model that was trained on the other folds.
pub fn cross_validate(
    lists: &CandidateLists,
    training: &Training,
    count: usize,
) -> Result<Vec<Vec<f64>>> {
    let prepared = training.prepare(lists)?;
    let mut scores = vec![Vec::new(); lists.len()];
    for split in folds(&Vec::from_iter(0..lists.len()), count, Folding::Interleaved, training.seed)?
    {
        let scoring = prepared.train(&split.train)?.scoring;
        split.test.iter().for_each(|&item| scores[item] = scoring.scores(&lists.item(item)));
    }
    Ok(scores)
}

/// The candidates from best to worst. Of those that tie, the system's earlier one comes first.
pub fn order(scores: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..scores.len()).collect();
    let top = top_candidates(scores).next();
    order.sort_by(|&a, &b| {
        (Some(b) == top).cmp(&(Some(a) == top)).then(scores[b].total_cmp(&scores[a]))
    });
    order
}

/// Corpus scores of four ways to choose.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// What the scores measure.
    pub metric: Metric,
    /// The number of items.
    pub items: usize,
    /// The first candidate of each list.
    pub first_choice: f64,
    /// A random candidate; the mean of many draws.
    pub random: f64,
    /// The candidate with the top score.
    pub reranked: f64,
    /// The best choice that a greedy search finds when it knows the references.
    pub oracle: f64,
    /// The paired bootstrap's p-value for the reranked against the first choices.
    pub p_value: f64,
}

impl Comparison {
    /// Judges the `scores` of each item's candidates. An empty list counts as an empty sentence.
    pub fn new(lists: &CandidateLists, scores: &[Vec<f64>], metric: Metric, seed: u64) -> Self {
        let scorer = lists.text_scorer(metric);
        let statistics: Vec<Vec<_>> = (lists.par_items())
            .map(|item| match item.len() {
                0 => vec![scorer.statistics(item.index(), "")],
                count => {
                    (0..count).map(|c| scorer.statistics(item.index(), item.text(c))).collect()
                }
            })
            .collect();
        let corpus = |chosen: &[Statistics]| metric.corpus_score(&chosen.iter().sum());
        let first: Vec<_> = statistics.iter().map(|all| all[0]).collect();
        let top =
            |(all, scores): (&Vec<_>, &Vec<f64>)| all[top_candidates(scores).next().unwrap_or(0)];
        let reranked: Vec<_> = statistics.iter().zip(scores).map(top).collect();
        let mut random = Random::new(seed, 0);
        let draw =
            |_| corpus(&Vec::from_iter(statistics.iter().map(|all| all[random.below(all.len())])));
        Self {
            metric,
            items: lists.len(),
            first_choice: corpus(&first),
            random: (0..RANDOM_DRAWS).map(draw).sum::<f64>() / RANDOM_DRAWS as f64,
            reranked: corpus(&reranked),
            oracle: corpus(&oracle(metric, &statistics, reranked.clone())),
            p_value: paired_bootstrap(metric, &first, &reranked, BOOTSTRAP_SAMPLES, seed).p_value,
        }
    }
}

/// Changes one choice at a time, for as long as that improves the corpus score.
fn oracle(
    metric: Metric,
    statistics: &[Vec<Statistics>],
    mut chosen: Vec<Statistics>,
) -> Vec<Statistics> {
    let sign = if metric.higher_is_better() { 1.0 } else { -1.0 };
    let mut total: Statistics = chosen.iter().sum();
    let mut best = sign * metric.corpus_score(&total);
    let mut improved = true;
    while std::mem::take(&mut improved) {
        for (current, all) in chosen.iter_mut().zip(statistics) {
            for &other in all {
                let changed = total - *current + other;
                let quality = sign * metric.corpus_score(&changed);
                if quality > best + 1e-12 {
                    (best, total, *current, improved) = (quality, changed, other, true);
                }
            }
        }
    }
    chosen
}
