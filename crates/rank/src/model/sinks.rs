use rustc_hash::FxHashMap;

use super::Network;
use crate::{FeatureKey, FeatureSink, Model, Symbol};

/// The network's features are too long to read, so those that share so many first symbols are
/// explained as one.
const NAME_OF_PART: usize = 5;

/// Sums a candidate's score.
pub struct Scorer<'a> {
    model: &'a Model,
    score: f64,
    /// What the network gave. An item's candidates have most of their parts in common.
    known: FxHashMap<FeatureKey, f32>,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        Self { model, score: 0.0, known: FxHashMap::default() }
    }

    /// The score of the features so far.
    pub fn score(&self) -> f64 {
        self.score
    }

    /// Gives the score, and starts on another candidate. That is quicker than a new scorer.
    pub fn take(&mut self) -> f64 {
        std::mem::take(&mut self.score)
    }
}

impl FeatureSink for Scorer<'_> {
    #[inline]
    fn add(&mut self, symbols: &[Symbol], value: f32) {
        let key = FeatureKey::of(symbols);
        let weight = match self.model.network_for(symbols) {
            Some(network) => *self.known.entry(key).or_insert_with(|| network.weight(symbols)),
            None => self.model.weight(key),
        };
        self.score += f64::from(weight) * f64::from(value);
    }
}

/// One feature's part in a score.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Contribution {
    /// The symbols, joined by spaces.
    pub feature: String,
    /// The candidate's value.
    pub value: f32,
    /// The model's weight.
    pub weight: f32,
}

impl Contribution {
    /// What the feature adds to the score.
    pub fn score(&self) -> f64 {
        f64::from(self.value) * f64::from(self.weight)
    }
}

/// What each feature adds to the first candidate's lead over the second, the greatest first.
pub fn differences(first: Vec<Contribution>, second: Vec<Contribution>) -> Vec<(String, f64)> {
    let mut leads = std::collections::BTreeMap::<String, f64>::new();
    for (sign, contribution) in
        first.into_iter().map(|c| (1.0, c)).chain(second.into_iter().map(|c| (-1.0, c)))
    {
        *leads.entry(contribution.feature.clone()).or_default() += sign * contribution.score();
    }
    let mut leads: Vec<_> = leads.into_iter().filter(|(_, lead)| lead.abs() > 1e-6).collect();
    leads.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
    leads
}

/// Lists what each feature adds to a candidate's score.
pub struct Explainer<'a> {
    model: &'a Model,
    contributions: FxHashMap<FeatureKey, Contribution>,
}

impl<'a> Explainer<'a> {
    pub(super) fn new(model: &'a Model) -> Self {
        Self { model, contributions: FxHashMap::default() }
    }

    /// The features that have a weight, the most influential first.
    pub fn contributions(self) -> Vec<Contribution> {
        let mut all: Vec<_> = self.contributions.into_values().collect();
        all.sort_by(|a, b| {
            b.score().abs().total_cmp(&a.score().abs()).then_with(|| a.feature.cmp(&b.feature))
        });
        all
    }
}

impl FeatureSink for Explainer<'_> {
    fn add(&mut self, symbols: &[Symbol], value: f32) {
        let weight = self.model.weight_of(FeatureKey::of(symbols), symbols);
        if weight == 0.0 {
            return;
        }
        let is_part = Network::weighs(symbols);
        let name = if is_part { &symbols[..symbols.len().min(NAME_OF_PART)] } else { symbols };
        let contribution = self.contributions.entry(FeatureKey::of(name)).or_insert_with(|| {
            let feature = Vec::from_iter(name.iter().map(|symbol| symbol.text())).join(" ");
            Contribution { feature, value: 0.0, weight: 0.0 }
        });
        (contribution.value, contribution.weight) = match is_part {
            true => (1.0, contribution.weight + weight * value),
            false => (contribution.value + value, weight),
        };
    }
}
