//! From counts to probabilities and back-off weights.

use std::borrow::Cow;

use rayon::prelude::*;

use super::smoothing::{Discount, Smoothing};
use crate::ngrams::{IMPOSSIBLE, Level};
use crate::vocabulary::Vocabulary;

/// Less than this is too near the rounding error of summed probabilities to divide by.
const LEAST_UNSEEN_MASS: f64 = 1e-3;

/// Gives weights to the n-grams that are `kept`. What the others had goes to their back-off.
pub(super) fn estimate(
    levels: &mut [Level],
    counts: &[Vec<u32>],
    kept: &[Vec<bool>],
    smoothing: Smoothing,
    vocabulary: &Vocabulary,
) {
    let is_kneser_ney = smoothing == Smoothing::KneserNey;
    let counts_for = |kept| match is_kneser_ney {
        true => continuation_counts(levels, counts, kept),
        false => counts.iter().map(Cow::from).collect(),
    };
    let adjusted = counts_for(Some(kept));
    let unpruned = kept.iter().any(|level| level.contains(&false)).then(|| counts_for(None));
    let discounts: Vec<_> = (unpruned.as_ref().unwrap_or(&adjusted).par_iter())
        .map(|counts| Discount::new(smoothing, counts))
        .collect();
    drop(unpruned);

    let uniform = [1.0 / (vocabulary.len() - 1) as f32];
    for (depth, (counts, discount)) in adjusted.into_iter().zip(discounts).enumerate() {
        let (below, [level, ..]) = levels.split_at_mut(depth) else { unreachable!() };
        let shorter = below.last().map_or(&uniform[..], |level| &level.probabilities);
        let mut probabilities: Vec<f32> =
            level.suffixes.par_iter().map(|&suffix| shorter[suffix as usize]).collect();
        let mut backoffs = vec![1.0; shorter.len()];
        // Unigrams have nothing to back off to, so every method mixes them with the uniform.
        let estimator =
            Estimator { smoothing, discount, interpolates: is_kneser_ney || depth == 0 };
        for (context, group) in level.groups() {
            let (counts, kept) = (&counts[group.clone()], &kept[depth][group.clone()]);
            backoffs[context] = estimator.distribute(counts, kept, &mut probabilities[group]);
        }
        level.probabilities = probabilities;
        level.backoffs = vec![0.0; level.len()];
        if let Some(contexts) = below.last_mut() {
            take_logarithms(&mut backoffs);
            contexts.backoffs = backoffs;
        }
    }
    levels.iter_mut().for_each(|level| take_logarithms(&mut level.probabilities));
    levels[0].probabilities[vocabulary.start as usize] = IMPOSSIBLE;
}

fn take_logarithms(values: &mut [f32]) {
    values
        .par_iter_mut()
        .for_each(|value| *value = (value.ln() * std::f32::consts::LOG10_E).max(IMPOSSIBLE));
}

/// Kneser-Ney counts: how many different words precede an n-gram, where any can. A longer n-gram
/// that is pruned hands down its whole count, since the shorter must then predict all its
/// occurrences (Siivola, Hirsimäki and Virpioja 2007).
fn continuation_counts<'a>(
    levels: &[Level],
    counts: &'a [Vec<u32>],
    kept: Option<&[Vec<bool>]>,
) -> Vec<Cow<'a, [u32]>> {
    let mut adjusted: Vec<Cow<[u32]>> = counts.iter().map(Cow::from).collect();
    for depth in (1..levels.len()).rev() {
        let mut shorter = vec![0; counts[depth - 1].len()];
        for (index, &suffix) in levels[depth].suffixes.iter().enumerate() {
            let is_kept = kept.is_none_or(|kept| kept[depth][index]);
            shorter[suffix as usize] += if is_kept { 1 } else { adjusted[depth][index] };
        }
        for (continuations, &count) in shorter.iter_mut().zip(&counts[depth - 1]) {
            *continuations = if *continuations == 0 { count } else { *continuations };
        }
        adjusted[depth - 1] = shorter.into();
    }
    adjusted
}

struct Estimator {
    smoothing: Smoothing,
    discount: Discount,
    interpolates: bool,
}

impl Estimator {
    /// Turns the `probabilities` of some words after a shorter context into those after a longer
    /// one, in which they have `counts`, and returns its back-off weight.
    fn distribute(&self, counts: &[u32], kept: &[bool], probabilities: &mut [f32]) -> f32 {
        let (mut total, mut claimed, mut unseen_mass) = (0.0, 0.0, 1.0);
        for ((&count, &is_kept), &shorter) in counts.iter().zip(kept).zip(&*probabilities) {
            total += f64::from(count);
            if is_kept {
                claimed += self.discount.apply(count);
                unseen_mass -= f64::from(shorter);
            }
        }
        if self.smoothing == Smoothing::WittenBell {
            total += counts.iter().filter(|&&count| count > 0).count() as f64;
        } else if claimed >= total {
            // Good-Turing takes nothing from great counts, but no word may become impossible.
            total += 1.0;
        }
        let left = 1.0 - claimed / total;
        let (mixed, backoff) = match self.interpolates || unseen_mass < LEAST_UNSEEN_MASS {
            true => (left, left),
            false => (0.0, left / unseen_mass),
        };
        for ((&count, &is_kept), probability) in counts.iter().zip(kept).zip(probabilities) {
            let shorter = f64::from(*probability);
            *probability = match is_kept {
                true => self.discount.apply(count) / total + mixed * shorter,
                false => backoff * shorter,
            } as f32;
        }
        backoff as f32
    }
}
