//! Linear mixtures of models.

use rayon::prelude::*;

use crate::error::require;
use crate::listing::{IMPLIED, Listing, link};
use crate::ngrams::{IMPOSSIBLE, Level, spell};
use crate::vocabulary::{END, Vocabulary};
use crate::{Model, Ngrams, Result, State, WordId};

const MOST_ROUNDS: usize = 1000;
const SETTLED: f64 = 1e-6;

/// Merges models into one. Each n-gram of any of them gets the weighted mean of their
/// probabilities, and the back-off weights are set so that each distribution sums to one. A model
/// gives nothing to a word that only others know. The weights need not sum to one.
pub fn interpolate(models: &[Model], weights: &[f64]) -> Result<Ngrams> {
    require(!models.is_empty() && models.len() == weights.len(), "each model needs one weight")?;
    let total: f64 = weights.iter().sum();
    let are_weights = weights.iter().all(|&weight| weight >= 0.0) && total.is_normal();
    require(are_weights, "weights must be finite, none negative and not all zero")?;
    let tokenization = models[0].tokenization();
    let agree = models.iter().all(|model| model.tokenization() == tokenization);
    require(agree, "some of these models are normalized and some pretokenized")?;

    let vocabulary = Vocabulary::new(models.iter().flat_map(|model| model.vocabulary.words()));
    let mut levels = all_ngrams(models, &vocabulary);
    let mut mixed: Vec<Vec<f64>> = levels.iter().map(|level| vec![0.0; level.len()]).collect();
    for (model, weight) in models.iter().zip(weights) {
        let own: Vec<_> = vocabulary.words().map(|word| model.vocabulary.find(word)).collect();
        let mut states = vec![State::EMPTY];
        for (level, mixed) in levels.iter().zip(&mut mixed) {
            let add = |((&context, &word), sum): ((&u32, &u32), &mut f64)| {
                let word = own[word as usize];
                let (score, state) =
                    model.advance(states[context as usize], word.map_or(model.unknown(), WordId));
                *sum += word.map_or(0.0, |_| weight / total * exp10(score));
                state
            };
            states = level.contexts.par_iter().zip(&level.words).zip(mixed).map(add).collect();
        }
    }

    for depth in 0..levels.len() {
        let mut backoffs = vec![0.0; levels[depth].len()];
        if let Some(longer) = levels.get(depth + 1) {
            for (context, group) in longer.groups() {
                let left = 1.0 - mixed[depth + 1][group.clone()].iter().sum::<f64>();
                let shorter =
                    longer.suffixes[group].iter().map(|&suffix| mixed[depth][suffix as usize]);
                let unseen_mass = 1.0 - shorter.sum::<f64>();
                backoffs[context] = if unseen_mass > 0.0 { log10(left / unseen_mass) } else { 0.0 };
            }
        }
        levels[depth].backoffs = backoffs;
        levels[depth].probabilities = mixed[depth].iter().map(|&p| log10(p.min(1.0))).collect();
    }
    Ok(Ngrams { vocabulary, tokenization, levels })
}

/// The n-grams of all the models, with weights yet to be set.
fn all_ngrams(models: &[Model], vocabulary: &Vocabulary) -> Vec<Level> {
    let mut listings = vec![Listing {
        words: (0..vocabulary.len() as u32).collect(),
        weights: vec![IMPLIED; vocabulary.len()],
    }];
    for model in models {
        let ids: Vec<u32> = model.vocabulary.words().map(|word| vocabulary.id(word)).collect();
        let levels = model.unpack().levels;
        listings.resize_with(listings.len().max(levels.len()), Listing::default);
        for (depth, level) in levels.iter().enumerate().skip(1) {
            let mut words = vec![0; depth + 1];
            for index in 0..level.len() {
                spell(&levels, index, &mut words);
                listings[depth].words.extend(words.iter().map(|&word| ids[word as usize]));
                listings[depth].weights.push(IMPLIED);
            }
        }
    }
    link(listings)
}

/// The weights under which the mixture makes `sentences` likeliest, by expectation maximization.
pub fn tune_weights(models: &[Model], sentences: &[impl AsRef<str>]) -> Result<Vec<f64>> {
    require(!models.is_empty(), "there is no model to weigh")?;
    // For each token, the probability that each model gives it.
    let mut probabilities = Vec::new();
    for sentence in sentences.iter().map(AsRef::as_ref).filter(|text| !text.trim().is_empty()) {
        let mut states: Vec<State> = models.iter().map(Model::start).collect();
        for token in
            models[0].tokenization().tokens(sentence).iter().map(String::as_str).chain([END])
        {
            let is_known = |model: &Model| model.word(token) != model.unknown();
            let any_knows = models.iter().any(is_known);
            for (model, state) in models.iter().zip(&mut states) {
                let score;
                (score, *state) = model.advance(*state, model.word(token));
                probabilities.push(if is_known(model) == any_knows { exp10(score) } else { 0.0 });
            }
        }
    }
    require(!probabilities.is_empty(), "there is no sentence to tune on")?;
    let tokens = probabilities.chunks(models.len());
    let mut weights = vec![1.0 / models.len() as f64; models.len()];
    for _ in 0..MOST_ROUNDS {
        let mut shares = vec![0.0; models.len()];
        for token in tokens.clone() {
            let parts =
                token.iter().zip(&weights).map(|(probability, weight)| probability * weight);
            let whole = parts.clone().sum::<f64>() * tokens.len() as f64;
            shares.iter_mut().zip(parts).for_each(|(share, part)| *share += part / whole);
        }
        let is_settled = shares.iter().zip(&weights).all(|(new, old)| (new - old).abs() < SETTLED);
        weights = shares;
        if is_settled {
            break;
        }
    }
    Ok(weights)
}

fn exp10(logarithm: f32) -> f64 {
    10_f64.powf(logarithm.into())
}

fn log10(probability: f64) -> f32 {
    (probability.log10() as f32).max(IMPOSSIBLE)
}
