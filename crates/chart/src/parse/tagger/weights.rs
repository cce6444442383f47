//! Weights without keys: features that collide share a weight, and training allows for that.
//!
//! A feature has one weight, or a row of them for a list of outcomes. Rows overlap, and are summed
//! with vector instructions.

/// What one unit of a stored weight is worth.
const SCALE: f32 = 1.0 / 32.0;
/// A smaller error teaches too little to be worth a write.
const LEAST_ERROR: f32 = 0.01;

/// Where a feature's row of this width starts.
#[inline]
fn slot(feature: u64, slots: usize, width: usize) -> usize {
    ((u128::from(feature) * (slots + 1 - width) as u128) >> 64) as usize
}

/// A linear model, trained or in training.
pub(super) trait Linear {
    fn sum(&self, features: &[u64]) -> f32;

    /// Sets the score of each outcome.
    fn rows(&self, features: &[u64], scores: &mut [f32]);
}

#[derive(Clone, Copy)]
pub(super) struct Weights<'t>(pub(super) &'t [i8]);

impl Linear for Weights<'_> {
    fn sum(&self, features: &[u64]) -> f32 {
        let weight = |&feature| i32::from(self.0[slot(feature, self.0.len(), 1)]);
        SCALE * features.iter().map(weight).sum::<i32>() as f32
    }

    fn rows(&self, features: &[u64], scores: &mut [f32]) {
        let mut sums = smallvec::SmallVec::<[i16; 256]>::from_elem(0, scores.len());
        for &feature in features {
            let row = &self.0[slot(feature, self.0.len(), sums.len())..];
            sums.iter_mut().zip(row).for_each(|(sum, &weight)| *sum += i16::from(weight));
        }
        scores.iter_mut().zip(sums).for_each(|(score, sum)| *score = SCALE * f32::from(sum));
    }
}

/// Learns by AdaGrad.
pub(super) struct Learner {
    weights: Vec<f32>,
    /// The sum of each weight's squared gradients.
    squares: Vec<f32>,
    rate: f32,
}

impl Learner {
    pub(super) fn new(slots: usize, rate: f32) -> Self {
        Self { weights: vec![0.0; slots], squares: vec![1.0; slots], rate }
    }

    /// Corrects one outcome of a row of this `width`, whose probability was too high by `error`.
    pub(super) fn correct(&mut self, features: &[u64], outcome: usize, width: usize, error: f32) {
        for &feature in features.iter().take_while(|_| error.abs() >= LEAST_ERROR) {
            let slot = slot(feature, self.weights.len(), width) + outcome;
            self.squares[slot] += error * error;
            self.weights[slot] -= self.rate * error / self.squares[slot].sqrt();
        }
    }

    pub(super) fn bytes(&self) -> impl Iterator<Item = u8> {
        self.weights.iter().map(|weight| (weight / SCALE).round() as i8 as u8)
    }
}

impl Linear for Learner {
    fn sum(&self, features: &[u64]) -> f32 {
        features.iter().map(|&feature| self.weights[slot(feature, self.weights.len(), 1)]).sum()
    }

    fn rows(&self, features: &[u64], scores: &mut [f32]) {
        scores.fill(0.0);
        for &feature in features {
            let row = &self.weights[slot(feature, self.weights.len(), scores.len())..];
            scores.iter_mut().zip(row).for_each(|(score, weight)| *score += weight);
        }
    }
}

/// Turns scores into probabilities, and gives the logarithm of what they were divided by.
pub(super) fn softmax(scores: &mut [f32]) -> f32 {
    let best = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - best).exp());
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
    best + total.ln()
}
