//! The conditional likelihood of a log-linear model.

use super::Target;
use super::problem::Loss;
use crate::Item;

impl Loss for Target {
    fn differentiate(&self, item: &Item, scores: &mut [f64]) -> f64 {
        let grades = item.grades();
        if *self == Self::Any {
            return any_preferred(grades, item.best_grade(), scores);
        }
        let total: f64 = grades.iter().map(|&grade| f64::from(grade)).sum();
        let scale = if *self == Self::Shares { total.recip() } else { 1.0 };
        let observed: f64 = scores.iter().zip(grades).map(|(s, &grade)| s * f64::from(grade)).sum();
        let log_sum = softmax(scores);
        for (probability, &grade) in scores.iter_mut().zip(grades) {
            *probability = scale * (total * *probability - f64::from(grade));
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
