//! Word accuracy, from the Levenshtein distance.

use crate::tokens::Token;

/// One less the edits for each word of the reference; negative for a long, wrong hypothesis.
pub(crate) fn word_accuracy(hypothesis: &[Token], reference: &[Token]) -> f64 {
    1.0 - distance(hypothesis, reference) as f64 / reference.len().max(1) as f64
}

fn distance(hypothesis: &[Token], reference: &[Token]) -> usize {
    let mut row: Vec<usize> = (1..=reference.len()).collect();
    let mut left = reference.len();
    for (done, word) in hypothesis.iter().enumerate() {
        let mut diagonal = done;
        left = done + 1;
        for (cell, wanted) in row.iter_mut().zip(reference) {
            left = (diagonal + usize::from(word != wanted)).min(left.min(*cell) + 1);
            diagonal = std::mem::replace(cell, left);
        }
    }
    left
}
