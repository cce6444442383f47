//! Log-linear choices, learned one at a time.

use super::{KeyLists, Weights, best, softmax};

/// A gradient this small is not worth its writes, and skipping it keeps the table sparse.
const NEGLIGIBLE: f32 = 0.005;

/// Chooses among candidates that each have their own keys.
pub type Chooser = Weights<1>;

impl Chooser {
    /// The score of each candidate.
    pub fn scores(&self, candidates: &KeyLists) -> Vec<f32> {
        candidates.iter().map(|keys| self.sum(keys)[0]).collect()
    }

    /// The index of the best candidate.
    pub fn choose(&self, candidates: &KeyLists) -> usize {
        best(&self.scores(candidates))
    }

    /// Makes candidate `answer` more likely. `priors` are added to the first candidates' scores.
    pub fn learn_choice(
        &mut self,
        candidates: &KeyLists,
        priors: &[f32],
        answer: usize,
        rate: f32,
    ) {
        let mut gradients = self.scores(candidates);
        gradients.iter_mut().zip(priors).for_each(|(score, prior)| *score += prior);
        softmax(&mut gradients);
        gradients[answer] -= 1.0;
        for (keys, gradient) in candidates.iter().zip(gradients) {
            if gradient.abs() > NEGLIGIBLE {
                self.descend(keys, &[gradient], rate);
            }
        }
    }
}

/// With a column for each of `W` classes, one look-up scores them all.
impl<const W: usize> Weights<W> {
    /// Makes class `answer` more likely for an example with `keys`.
    pub fn learn_class(&mut self, keys: &[u64], answer: usize, rate: f32) {
        let mut gradient = self.sum(keys);
        softmax(&mut gradient);
        gradient[answer] -= 1.0;
        if gradient[answer].abs() > NEGLIGIBLE {
            self.descend(keys, &gradient, rate);
        }
    }
}
