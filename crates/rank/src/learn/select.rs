//! Which features take part: by name, by cut-offs, and by a budget.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::problem::{Fixed, Problem};
use super::{Prepared, Selection, Training, gain, grafting};
use crate::names::split_name;
use crate::{CandidateLists, Error, FeatureKey, Item, Result};

/// Selection comes before tuning, so it needs a prior of its own unless one is given.
const SELECTION_VARIANCE: f64 = 4.0;

/// The features that the templates allow to be learned, and the base feature.
pub(super) fn by_name(
    training: &Training,
    lists: &CandidateLists,
) -> Result<(Vec<bool>, Option<Fixed>)> {
    let names = lists.features();
    let mut allowed = vec![training.only.is_empty(); names.len()];
    for (templates, allow) in [(&training.only, true), (&training.without, false)] {
        for template in templates {
            let start: Vec<_> = split_name(template).collect();
            let matches = (0..names.len()).filter(|&feature| names.starts_with(feature, &start));
            if matches.map(|feature| allowed[feature] = allow).count() == 0 {
                return Err(unknown(&format!("starts with `{template}`"), lists));
            }
        }
    }
    let Some(base) = &training.base else { return Ok((allowed, None)) };
    let key = split_name(base).fold(FeatureKey::EMPTY, FeatureKey::then);
    let feature = lists.keys().iter().position(|&other| other == key);
    let feature = feature.ok_or_else(|| unknown(&format!("is called `{base}`"), lists))?;
    allowed[feature] = false;
    Ok((allowed, Some(Fixed { feature, weight: training.base_weight })))
}

fn unknown(description: &str, lists: &CandidateLists) -> Error {
    let names = lists.features();
    let templates: BTreeSet<_> = (0..names.len()).filter_map(|f| names.parts(f).next()).collect();
    let some = templates.into_iter().take(40).collect::<Vec<_>>().join(", ");
    Error::Unusable(format!(
        "no feature that varies within an item {description}; the templates are {some}"
    ))
}

impl Prepared<'_> {
    /// The features to learn from `items`.
    pub(super) fn select(&self, items: &[Item]) -> Vec<bool> {
        let training = &self.training;
        let relevance = count(items, self.allowed.len(), |item| vec![1; item.bundles()]);
        let mut selected = self.allowed.clone();
        let mut cut_off = |counts: &[usize], least: usize| {
            selected
                .iter_mut()
                .zip(counts)
                .for_each(|(selected, &count)| *selected &= count >= least);
        };
        cut_off(&relevance, training.min_relevance.max(1));
        if training.min_frequency > 1 {
            cut_off(&count(items, relevance.len(), candidates_with), training.min_frequency);
        }
        let Some(budget) = training.max_features else { return selected };
        let problem = || Problem::new(items.to_vec(), &selected, self.fixed);
        let variance = training.variance.unwrap_or(SELECTION_VARIANCE);
        let chosen = match training.selection {
            Selection::Gain => gain::select(&problem(), budget, variance),
            Selection::Grafting => grafting::select(self, &problem(), budget, variance),
            Selection::Relevance => {
                let mut features: Vec<_> = (0..selected.len()).filter(|&f| selected[f]).collect();
                features.sort_by_key(|&feature| Reverse(relevance[feature]));
                features.truncate(budget);
                features
            }
        };
        selected.fill(false);
        chosen.into_iter().for_each(|feature| selected[feature] = true);
        selected
    }
}

/// For each feature, the sum of the counts of the bundles that hold it.
fn count(items: &[Item], features: usize, of_bundles: impl Fn(&Item) -> Vec<usize>) -> Vec<usize> {
    let mut counts = vec![0; features];
    for item in items {
        for (bundle, count) in of_bundles(item).into_iter().enumerate() {
            item.bundle(bundle).iter().for_each(|&feature| counts[feature as usize] += count);
        }
    }
    counts
}

fn candidates_with(item: &Item) -> Vec<usize> {
    let mut counts = vec![0; item.bundles()];
    item.bundle_values().iter().flatten().for_each(|&(bundle, _)| counts[bundle as usize] += 1);
    counts
}
