//! The conditional likelihood of a log-linear model.

use super::Target;
use super::problem::Loss;
use crate::Item;

/// Softmax-margin (Gimpel and Smith 2010): while training, a candidate's score is raised by how much
/// worse it is than the best, so that bad mistakes count for more than slight ones.
#[derive(Clone, Copy)]
pub(super) struct WithMargin {
    pub(super) target: Target,
    pub(super) margin: f64,
}

impl Loss for WithMargin {
    fn differentiate(&self, item: &Item, scores: &mut [f64]) -> f64 {
        let best = item.best_grade();
        for (score, grade) in scores.iter_mut().zip(item.grades()) {
            *score += self.margin * f64::from(best - grade);
        }
        self.target.differentiate(item, scores)
    }
}

impl Loss for Target {
    fn differentiate(&self, item: &Item, scores: &mut [f64]) -> f64 {
        let grades = item.grades();
        let best = item.best_grade();
        if *self == Self::Any {
            return any_preferred(grades, best, scores);
        }
        let counts = grades.iter().map(|&grade| match self {
            Self::Each => f64::from(grade == best),
            _ => f64::from(grade),
        });
        let total: f64 = counts.clone().sum();
        let scale = if *self == Self::Counts { 1.0 } else { total.recip() };
        let observed: f64 = scores.iter().zip(counts.clone()).map(|(a, b)| a * b).sum();
        let log_sum = softmax(scores);
        for (probability, count) in scores.iter_mut().zip(counts) {
            *probability = scale * (total * *probability - count);
        }
        scale * (total * log_sum - observed)
    }
}

fn any_preferred(grades: &[f32], best: f32, scores: &mut [f64]) -> f64 {
    let preferred = || (0..grades.len()).filter(|&candidate| grades[candidate] == best);
    let mut among_preferred: Vec<_> = preferred().map(|candidate| scores[candidate]).collect();
    let loss = softmax(scores) - softmax(&mut among_preferred);
    for (candidate, probability) in preferred().zip(among_preferred) {
        scores[candidate] -= probability;
    }
    loss
}

/// Turns scores into probabilities, and gives the logarithm of their normalizer.
pub(super) fn softmax(scores: &mut [f64]) -> f64 {
    let top = scores.iter().copied().fold(f64::MIN, f64::max);
    let mut sum = 0.0;
    for score in scores.iter_mut() {
        *score = (*score - top).exp();
        sum += *score;
    }
    let share = sum.recip();
    scores.iter_mut().for_each(|score| *score *= share);
    top + sum.ln()
}
