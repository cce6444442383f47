//! The training items as one sparse linear map, from weights to scores and back.
//!
//! Features with the same values in all training items form one *column*, which has their summed
//! weight. Most features are rare and come in such groups, so there are far fewer columns.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Item;
use crate::feature::mix;

/// Items for each parallel task. It is fixed, so that sums do not depend on the number of threads.
const CHUNK: usize = 64;
const UNUSED: u32 = u32::MAX;

/// What a learner minimizes, item by item.
pub(super) trait Loss: Sync {
    /// The item's loss. Replaces each score by the derivative of the loss by that score.
    fn differentiate(&self, item: &Item, scores: &mut [f64]) -> f64;
}

/// A feature whose weight is given, not learned.
#[derive(Clone, Copy)]
pub(super) struct Fixed {
    pub(super) feature: usize,
    pub(super) weight: f32,
}

pub(super) struct Problem<'a> {
    fixed: Option<Fixed>,
    /// For each item, the bundle that holds the fixed feature.
    fixed_bundles: Vec<Option<usize>>,
    pub(super) items: Vec<Item<'a>>,
    /// Where each item's bundles start among those of all items, and their end.
    first_bundles: Vec<usize>,
    /// The columns in each bundle, as pairs of a bundle within its item and a column. A flat list
    /// spares the loops a branch for each short bundle.
    links: Vec<(u32, u32)>,
    first_links: Vec<usize>,
    column_of: Vec<u32>,
    /// The number of features in each column.
    pub(super) sizes: Vec<f64>,
    /// The variance of each column within an item, summed over the items.
    pub(super) variances: Vec<f64>,
}

impl<'a> Problem<'a> {
    /// The problem over those features for which `selected` is true.
    pub(super) fn new(items: Vec<Item<'a>>, selected: &[bool], fixed: Option<Fixed>) -> Self {
        let fixed_bundle = |item: &Item| {
            let feature = fixed?.feature as u32;
            (0..item.bundles()).find(|&bundle| item.bundle(bundle).contains(&feature))
        };
        let fixed_bundles = items.iter().map(fixed_bundle).collect();
        let mut first_bundles = vec![0];
        let mut signatures = vec![0; selected.len()];
        for item in &items {
            let first = first_bundles[first_bundles.len() - 1];
            for bundle in 0..item.bundles() {
                let mark = mix(!0, (first + bundle) as u64);
                for &feature in item.bundle(bundle) {
                    signatures[feature as usize] = mix(signatures[feature as usize], mark);
                }
            }
            first_bundles.push(first + item.bundles());
        }
        let mut by_signature = FxHashMap::default();
        let mut column_of = vec![UNUSED; selected.len()];
        let mut leads = vec![false; selected.len()];
        let mut sizes = Vec::new();
        for feature in (0..selected.len()).filter(|&f| selected[f] && signatures[f] != 0) {
            let column = *by_signature.entry(signatures[feature]).or_insert_with(|| {
                leads[feature] = true;
                sizes.push(0.0);
                sizes.len() - 1
            });
            sizes[column] += 1.0;
            column_of[feature] = column as u32;
        }
        let (mut links, mut first_links) = (Vec::new(), vec![0]);
        let mut variances = vec![0.0; sizes.len()];
        for item in &items {
            for bundle in 0..item.bundles() {
                for &feature in item.bundle(bundle).iter().filter(|&&f| leads[f as usize]) {
                    let column = column_of[feature as usize];
                    links.push((bundle as u32, column));
                    variances[column as usize] += f64::from(item.variance(bundle));
                }
            }
            first_links.push(links.len());
        }
        Self {
            fixed,
            fixed_bundles,
            items,
            first_bundles,
            links,
            first_links,
            column_of,
            sizes,
            variances,
        }
    }

    pub(super) fn columns(&self) -> usize {
        self.sizes.len()
    }

    /// Pairs of a bundle of the item and a column in that bundle.
    pub(super) fn links(&self, item: usize) -> &[(u32, u32)] {
        &self.links[self.first_links[item]..self.first_links[item + 1]]
    }

    /// Room for a number for each bundle of each item.
    pub(super) fn scratch(&self) -> Vec<f64> {
        vec![0.0; self.first_bundles[self.items.len()]]
    }

    /// Scores the candidates of the item at `index`; `bundles` is room for its bundles.
    #[inline]
    pub(super) fn score(
        &self,
        index: usize,
        weights: &[f64],
        bundles: &mut [f64],
        scores: &mut Vec<f64>,
    ) {
        bundles.fill(0.0);
        if let (Some(fixed), Some(bundle)) = (self.fixed, self.fixed_bundles[index]) {
            bundles[bundle] = fixed.weight.into();
        }
        for &(bundle, column) in self.links(index) {
            bundles[bundle as usize] += weights[column as usize];
        }
        self.items[index].spread(bundles, scores);
    }

    /// The scores of all items.
    pub(super) fn scores(&self, weights: &[f64]) -> Vec<Vec<f64>> {
        let scores = |(index, item): (usize, &Item)| {
            let mut scores = Vec::new();
            self.score(index, weights, &mut vec![0.0; item.bundles()], &mut scores);
            scores
        };
        self.items.iter().enumerate().map(scores).collect()
    }

    /// The summed loss at `weights`. Adds its derivatives to `gradient`.
    pub(super) fn differentiate(
        &self,
        loss: &dyn Loss,
        weights: &[f64],
        gradient: &mut [f64],
        scratch: &mut [f64],
    ) -> f64 {
        let mut rest = &mut *scratch;
        let mut tasks = Vec::new();
        for start in (0..self.items.len()).step_by(CHUNK) {
            let end = self.items.len().min(start + CHUNK);
            let bundles;
            (bundles, rest) =
                rest.split_at_mut(self.first_bundles[end] - self.first_bundles[start]);
            tasks.push((start..end, bundles));
        }
        let losses: Vec<f64> = tasks
            .into_par_iter()
            .map(|(items, mut rest)| {
                let mut scores = Vec::new();
                let mut sum = 0.0;
                for index in items {
                    let item = &self.items[index];
                    let bundles;
                    (bundles, rest) = rest.split_at_mut(item.bundles());
                    self.score(index, weights, bundles, &mut scores);
                    sum += loss.differentiate(item, &mut scores);
                    item.gather(&mut scores, bundles);
                }
                sum
            })
            .collect();
        for index in 0..self.items.len() {
            let bundles = &scratch[self.first_bundles[index]..];
            for &(bundle, column) in self.links(index) {
                gradient[column as usize] += bundles[bundle as usize];
            }
        }
        losses.iter().sum()
    }

    /// Shares each column's weight among its features, or gives it all to the first if `sparse`.
    pub(super) fn feature_weights(&self, weights: &[f64], sparse: bool) -> Vec<f32> {
        let mut left = weights.to_vec();
        let weight = |&column: &u32| match column as usize {
            _ if column == UNUSED => 0.0,
            column if sparse => std::mem::take(&mut left[column]) as f32,
            column => (weights[column] / self.sizes[column]) as f32,
        };
        let mut weights: Vec<_> = self.column_of.iter().map(weight).collect();
        if let Some(fixed) = self.fixed {
            weights[fixed.feature] = fixed.weight;
        }
        weights
    }

    /// The column weights that score as the features' `weights` do.
    pub(super) fn column_weights(&self, weights: &[f32]) -> Vec<f64> {
        let mut sums = vec![0.0; self.columns()];
        for (&column, &weight) in self.column_of.iter().zip(weights).filter(|(c, _)| **c != UNUSED)
        {
            sums[column as usize] += f64::from(weight);
        }
        sums
    }

    /// The first feature of each column.
    pub(super) fn leads(&self) -> Vec<usize> {
        let mut leads = Vec::with_capacity(self.columns());
        for (feature, &column) in self.column_of.iter().enumerate() {
            if column as usize == leads.len() {
                leads.push(feature);
            }
        }
        leads
    }
}
