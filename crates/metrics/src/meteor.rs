//! METEOR (Lavie and Agarwal 2007) with its exact and stem stages.

use rust_stemmers::{Algorithm, Stemmer};

use crate::scorer::Segment;
use crate::tokens::{Token, token};

const RECALL_SHARE: f64 = 0.9;
const PENALTY_EXPONENT: i32 = 3;
const GREATEST_PENALTY: f64 = 0.5;

pub(crate) fn stem(word: &str) -> Token {
    token(&Stemmer::create(Algorithm::English).stem(&word.replace(['‘', '’', '‛'], "'")))
}

pub(crate) fn score(hypothesis: &Segment, reference: &Segment) -> f64 {
    let mut partners = vec![None; hypothesis.tokens.len()];
    let mut taken = vec![false; reference.tokens.len()];
    for (proposed, wanted) in
        [(&hypothesis.tokens, &reference.tokens), (&hypothesis.stems, &reference.stems)]
    {
        // Repeated words pair off from the right, as in NLTK.
        for (partner, word) in partners.iter_mut().zip(proposed).rev() {
            if partner.is_none()
                && let Some(r) = (0..wanted.len()).rfind(|&r| wanted[r] == *word && !taken[r])
            {
                (*partner, taken[r]) = (Some(r), true);
            }
        }
    }
    let matches = partners.iter().flatten().count() as f64;
    if matches == 0.0 {
        return 0.0;
    }
    let joints =
        partners.windows(2).filter(|pair| matches!(pair, [Some(a), Some(b)] if a + 1 == *b));
    let chunks = matches - joints.count() as f64;
    let lengths = RECALL_SHARE * taken.len() as f64 + (1.0 - RECALL_SHARE) * partners.len() as f64;
    matches / lengths * (1.0 - GREATEST_PENALTY * (chunks / matches).powi(PENALTY_EXPONENT))
}
