//! Trains the network that weighs the `net` features, by stochastic gradient descent.
//!
//! It learns apart from the log-linear model, and the two are then averaged. Each alone fits the
//! training items almost perfectly, so learned together neither would be pushed to do its best.

use std::cmp::Reverse;

use multiversion::multiversion;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::problem::Loss;
use crate::feature::mix;
use crate::model::{Network, inputs};
use crate::online::KeyLists;
use crate::online::layers::{self, Adam, EMBEDDING, Embedded, Hidden, ZEROS, active, add, dot};
use crate::random::Random;
use crate::{FeatureKey, FeatureNames, Item, NET};

// These were chosen on dev items of parse selection and of realization.
/// The network's part in the average. With fewer items it is less sure, and counts for less.
const SHARE: f32 = 0.35;
const ITEMS_FOR_FULL_SHARE: f32 = 4000.0;
/// The commonest inputs get an embedding, which makes 1.3 MB. More gain nothing.
const MAX_EMBEDDINGS: usize = 1 << 14;
const MIN_ITEMS_WITH_INPUT: u32 = 2;
const INPUT_DROPOUT: f32 = 0.35;
const EMBEDDING_RATE: f32 = 0.05;
const DENSE_RATE: f32 = 0.0005;
/// So many items are shown in all, within the bounds on epochs.
const EXAMPLES: usize = 60_000;
const EPOCHS: (usize, usize) = (3, 12);
/// Most parts belong to candidates that are already out of the running.
const NEGLIGIBLE: f32 = 0.003;

/// The features of some lists that are for the network.
pub(super) struct Parts<'a> {
    names: &'a FeatureNames,
    hashes: Vec<u64>,
    is_part: Vec<bool>,
}

impl<'a> Parts<'a> {
    /// Takes them from the `allowed` features, if there are any.
    pub(super) fn take(names: &'a FeatureNames, allowed: &mut [bool]) -> Option<Self> {
        let take = |(feature, allowed): (usize, &mut bool)| {
            names.starts_with(feature, &[NET]) && std::mem::take(allowed)
        };
        let is_part = Vec::from_iter(allowed.iter_mut().enumerate().map(take));
        is_part.contains(&true).then(|| Self { names, hashes: names.hashes(), is_part })
    }

    pub(super) fn train(&self, items: &[Item], loss: &dyn Loss, seed: u64) -> Network {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut dense = layers::random_rows(Network::DENSE_ROWS, &mut random);
        dense[Network::BIAS] = ZEROS;
        let mut network = Network::new(&self.commonest_inputs(items), dense);
        let (mut adam, mut pass) = (Adam::new(Network::DENSE_ROWS), Pass::default());
        let (mut order, epochs) =
            (items.to_vec(), (EXAMPLES / items.len()).clamp(EPOCHS.0, EPOCHS.1));
        for epoch in 0..epochs {
            Random::new(seed, epoch).shuffle(&mut order);
            for (at, item) in order.iter().enumerate() {
                forward(&network, self, item, random.u64(..), &mut pass);
                item.spread(&pass.bundles, &mut pass.candidates);
                loss.differentiate(item, &mut pass.candidates);
                item.gather(&mut pass.candidates, &mut pass.bundles);
                let pace = 1.0 - (epoch as f32 + at as f32 / items.len() as f32) / epochs as f32;
                backward(&mut network, &mut adam, &pass, pace);
            }
        }
        network.embeddings.freeze();
        network
    }

    /// Averages a network of so many `items` with the log-linear `weights` of the features that
    /// were `learned`.
    pub(super) fn average(
        &self,
        (network, items): (&mut Network, usize),
        weights: &mut [f32],
        learned: &[bool],
    ) {
        let share = SHARE * (items as f32 / ITEMS_FOR_FULL_SHARE).min(1.0);
        network.dense[Network::OUTPUT].0.iter_mut().for_each(|weight| *weight *= share);
        weights.par_iter_mut().enumerate().for_each(|(feature, weight)| {
            if self.is_part[feature] {
                *weight = network.weight_by(self.inputs(feature));
            } else if learned[feature] {
                *weight *= 1.0 - share;
            }
        });
    }

    fn among(&self, features: &[u32]) -> impl Iterator<Item = usize> {
        features.iter().map(|&feature| feature as usize).filter(|&feature| self.is_part[feature])
    }

    fn inputs(&self, feature: usize) -> impl Iterator<Item = FeatureKey> {
        inputs(self.names.numbers(feature)[1..].iter().map(|&at| self.hashes[at as usize]))
    }

    fn commonest_inputs(&self, items: &[Item]) -> Vec<FeatureKey> {
        // The number of items with each input, and the last of them.
        let mut counts = FxHashMap::default();
        for (number, item) in items.iter().enumerate() {
            for input in self.among(item.varying()).flat_map(|feature| self.inputs(feature)) {
                let (count, last) = counts.entry(input).or_insert((0, usize::MAX));
                *count += u32::from(std::mem::replace(last, number) != number);
            }
        }
        counts.retain(|_, (count, _)| *count >= MIN_ITEMS_WITH_INPUT);
        let mut inputs = Vec::from_iter(counts.iter().map(|(&key, it)| (Reverse(it.0), key)));
        inputs.sort_unstable();
        inputs.into_iter().take(MAX_EMBEDDINGS).map(|(_, key)| key).collect()
    }
}

/// One item's way through the network.
#[derive(Default)]
struct Pass {
    /// For each part: its embeddings, and its bundle with its two layers.
    rows: KeyLists,
    layers: Vec<(usize, Embedded, Hidden)>,
    /// First scores, and then their gradients.
    bundles: Vec<f64>,
    candidates: Vec<f64>,
}

/// All of an item's parts lose the same inputs, chosen by `salt`, or noise would swamp the little
/// in which they differ.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn forward(network: &Network, parts: &Parts, item: &Item, salt: u64, pass: &mut Pass) {
    let is_kept =
        |input: &FeatureKey| mix(salt, input.bits()) >= (INPUT_DROPOUT * u64::MAX as f32) as u64;
    pass.rows.clear();
    pass.layers.clear();
    pass.bundles.clear();
    for bundle in 0..item.bundles() {
        let mut weight = 0.0;
        for feature in parts.among(item.bundle(bundle)) {
            let (start, inputs) = (pass.rows.keys.len(), parts.inputs(feature).filter(is_kept));
            pass.rows.keys.extend(inputs.filter_map(|input| network.row(input)));
            let (units, hidden, output) = network.layers(&pass.rows.keys[start..]);
            weight += output;
            pass.rows.close();
            pass.layers.push((bundle, units, hidden));
        }
        pass.bundles.push(weight.into());
    }
}

/// `pace` scales the steps.
#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn backward(network: &mut Network, adam: &mut Adam, pass: &Pass, pace: f32) {
    for (rows, (bundle, units, hidden)) in pass.rows.iter().zip(&pass.layers) {
        let gradient = pass.bundles[*bundle] as f32;
        if gradient.abs() < NEGLIGIBLE {
            continue;
        }
        let mut second = network.dense[Network::OUTPUT];
        for (slope, &unit) in second.0.iter_mut().zip(&hidden.0) {
            *slope = if unit > 0.0 { *slope * gradient } else { 0.0 };
        }
        add(&mut adam.gradient[Network::OUTPUT], gradient, hidden);
        add(&mut adam.gradient[Network::BIAS], 1.0, &second);
        let mut first = [0.0; EMBEDDING];
        for unit in active(units) {
            first[unit] = dot(&second, &network.dense[unit]);
            add(&mut adam.gradient[unit], units[unit], &second);
        }
        network.embeddings.descend(rows, &first, EMBEDDING_RATE * pace);
    }
    adam.end_example(&mut network.dense, DENSE_RATE * pace);
}
