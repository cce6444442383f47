//! The model that tells the default search which steps are worth taking.
//!
//! It is asked some thousand times a sentence, so it is a byte for each weight in a table that fits
//! the cache, with no keys: features that collide share a weight, and training allows for that.

use locute_chart::StepModel;
use locute_files::Table;

use crate::{Error, Result};

/// The attachment that holds the weights. Its number changes with the features of a step.
pub(crate) const STEPS: &str = "generation steps 1";
/// What one unit of a stored weight is worth.
const SCALE: f32 = 1.0 / 48.0;
const RATE: f32 = 0.12;

#[inline]
fn slot(feature: u64, slots: usize) -> usize {
    ((u128::from(feature) * slots as u128) >> 64) as usize
}

pub(crate) struct StepWeights(Table<u8>);

impl StepWeights {
    pub(crate) fn new(bytes: Table<u8>) -> Result<Self> {
        if bytes.is_empty() {
            Err(Error::Unusable("the model's search weights are empty".to_owned()))
        } else {
            Ok(Self(bytes))
        }
    }
}

impl StepModel for StepWeights {
    fn log_odds(&self, features: &[u64]) -> f32 {
        let weights = &*self.0;
        SCALE
            * features
                .iter()
                .map(|&feature| i32::from(weights[slot(feature, weights.len())] as i8))
                .sum::<i32>() as f32
    }
}

/// Logistic regression by AdaGrad. It learns between searches, so that it comes to see the steps
/// that its own advice leads to.
pub(crate) struct StepLearner {
    /// Each weight, and the sum of its squared gradients.
    pub(crate) state: Vec<[f32; 2]>,
}

impl StepLearner {
    /// A table with room for what this many sentences teach.
    pub(crate) fn new(sentences: usize) -> Self {
        Self { state: vec![[0.0, 1.0]; (128 * sentences).clamp(1 << 16, 1 << 21)] }
    }

    /// Goes on from a trained model, in small steps.
    pub(crate) fn from_weights(weights: &StepWeights) -> Self {
        Self {
            state: weights.0.iter().map(|&weight| [SCALE * f32::from(weight as i8), 3.0]).collect(),
        }
    }

    pub(crate) fn learn(&mut self, features: &[u64], is_good: bool) {
        let gradient = 1.0 / (1.0 + (-self.log_odds(features)).exp()) - f32::from(is_good);
        let slots = self.state.len();
        for &feature in features {
            let [weight, squares] = &mut self.state[slot(feature, slots)];
            *squares += gradient * gradient;
            *weight -= RATE * gradient / squares.sqrt();
        }
    }

    pub(crate) fn weights(&self) -> Table<u8> {
        self.state.iter().map(|[weight, _]| (weight / SCALE).round() as i8 as u8).collect()
    }
}

impl StepModel for StepLearner {
    fn log_odds(&self, features: &[u64]) -> f32 {
        features.iter().map(|&feature| self.state[slot(feature, self.state.len())][0]).sum()
    }
}
