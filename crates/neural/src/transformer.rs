//! The forward pass over a tree of prefixes: each is one row, and attends to its own prefixes.

use crate::math::{self, Matrix};
use crate::prefixes::Prefixes;

/// The output layer is computed for this many tokens at a time, so that it stays in the cache.
const VOCABULARY_SLICE: usize = 1024;

pub(crate) struct Transformer {
    /// The token that a document starts with.
    pub(crate) start: u32,
    /// The most tokens that it can read.
    pub(crate) context: usize,
    pub(crate) head_size: usize,
    pub(crate) embeddings: Matrix,
    pub(crate) positions: Positions,
    pub(crate) layers: Vec<Layer>,
    pub(crate) final_norm: Norm,
    /// Unless the embeddings serve.
    pub(crate) output: Option<Matrix>,
}

pub(crate) enum Positions {
    /// A vector for each position, added to the token's.
    Learned(Matrix),
    /// Queries and keys are rotated (Su et al. 2021); this is the base of the frequencies.
    Rotary(f32),
}

pub(crate) struct Layer {
    pub(crate) attention_norm: Norm,
    pub(crate) query: Linear,
    pub(crate) key: Linear,
    pub(crate) value: Linear,
    pub(crate) attention_out: Linear,
    pub(crate) feed_norm: Norm,
    /// With a gate the hidden layer is SwiGLU, and without one GELU.
    pub(crate) gate: Option<Linear>,
    pub(crate) up: Linear,
    pub(crate) down: Linear,
}

pub(crate) struct Linear {
    /// A row for each output.
    pub(crate) weights: Matrix,
    /// Empty if there is none.
    pub(crate) bias: Vec<f32>,
}

impl Linear {
    fn apply(&self, input: &Matrix) -> Matrix {
        let mut output = input.times(&self.weights, 0..self.weights.height());
        output.rows_mut().for_each(|row| math::add(row, 1.0, &self.bias));
        output
    }
}

pub(crate) struct Norm {
    pub(crate) scale: Vec<f32>,
    /// A layer norm has this, and subtracts the mean; an RMS norm does neither.
    pub(crate) shift: Option<Vec<f32>>,
    pub(crate) epsilon: f32,
}

impl Norm {
    fn apply(&self, input: &Matrix) -> Matrix {
        let (mut output, width) = (input.clone(), input.columns as f32);
        for row in output.rows_mut() {
            let mean = if self.shift.is_some() { row.iter().sum::<f32>() / width } else { 0.0 };
            row.iter_mut().for_each(|value| *value -= mean);
            let factor = (math::dot(row, row) / width + self.epsilon).sqrt().recip();
            row.iter_mut().zip(&self.scale).for_each(|(value, scale)| *value *= factor * scale);
            math::add(row, 1.0, self.shift.as_deref().unwrap_or_default());
        }
        output
    }
}

/// What may follow each prefix.
pub(crate) struct Predictions<'a> {
    states: Matrix,
    output: &'a Matrix,
    normalizers: Vec<f32>,
}

impl Predictions<'_> {
    /// The log probability of a token after a prefix.
    pub(crate) fn of(&self, prefix: usize, next: u32) -> f32 {
        let logit = math::dot(self.states.row(prefix), self.output.row(next as usize));
        logit - self.normalizers[prefix]
    }
}

impl Transformer {
    pub(crate) fn vocabulary(&self) -> usize {
        self.embeddings.height()
    }

    pub(crate) fn predict(&self, prefixes: &Prefixes) -> Predictions<'_> {
        let mut states = Matrix::zeros(prefixes.len(), self.embeddings.columns);
        for (state, prefix) in states.rows_mut().zip(prefixes.iter()) {
            state.copy_from_slice(self.embeddings.row(prefix.last as usize));
            if let Positions::Learned(positions) = &self.positions {
                math::add(state, 1.0, positions.row(prefix.path.len() - 1));
            }
        }
        let turns = self.turns(prefixes);
        for layer in &self.layers {
            states.add(&self.attend(layer, &states, prefixes, &turns));
            states.add(&feed_forward(layer, &states));
        }
        let states = self.final_norm.apply(&states);
        let output = self.output.as_ref().unwrap_or(&self.embeddings);
        let mut normalizers = vec![f32::MIN; prefixes.len()];
        for first in (0..output.height()).step_by(VOCABULARY_SLICE) {
            let logits = states.times(output, first..output.height().min(first + VOCABULARY_SLICE));
            for (sum, logits) in normalizers.iter_mut().zip(logits.rows()) {
                *sum = math::log_sum_exp(&[*sum, math::log_sum_exp(logits)]);
            }
        }
        Predictions { states, output, normalizers }
    }

    /// For each prefix, the sine and cosine by which each pair of a head's units is rotated.
    fn turns(&self, prefixes: &Prefixes) -> Vec<Vec<(f32, f32)>> {
        let Positions::Rotary(base) = self.positions else { return Vec::new() };
        let pairs = self.head_size / 2;
        let at_position = |position: usize| {
            let angle = |pair: usize| position as f32 / base.powf(pair as f32 / pairs as f32);
            (0..pairs).map(|pair| angle(pair).sin_cos()).collect()
        };
        prefixes.iter().map(|prefix| at_position(prefix.path.len() - 1)).collect()
    }

    fn attend(
        &self,
        layer: &Layer,
        states: &Matrix,
        prefixes: &Prefixes,
        turns: &[Vec<(f32, f32)>],
    ) -> Matrix {
        let (input, size) = (layer.attention_norm.apply(states), self.head_size);
        let [mut queries, mut keys, values] =
            [&layer.query, &layer.key, &layer.value].map(|linear| linear.apply(&input));
        for (row, turns) in queries.rows_mut().zip(turns).chain(keys.rows_mut().zip(turns)) {
            row.chunks_exact_mut(size).for_each(|head| rotate(head, turns));
        }
        // Neighbouring heads may share their keys and values.
        let group = queries.columns / keys.columns;
        let (mut mixed, mut scores) = (Matrix::zeros(prefixes.len(), queries.columns), Vec::new());
        for ((mixed, queries), prefix) in mixed.rows_mut().zip(queries.rows()).zip(prefixes.iter())
        {
            let heads = mixed.chunks_exact_mut(size).zip(queries.chunks_exact(size));
            for (head, (mixed, query)) in heads.enumerate() {
                let first = head / group * size;
                let score = |&seen: &usize| {
                    math::dot(query, &keys.row(seen)[first..][..size]) / (size as f32).sqrt()
                };
                scores.clear();
                scores.extend(prefix.path.iter().map(score));
                let normalizer = math::log_sum_exp(&scores);
                for (score, &seen) in scores.iter().zip(&prefix.path) {
                    math::add(mixed, (score - normalizer).exp(), &values.row(seen)[first..]);
                }
            }
        }
        layer.attention_out.apply(&mixed)
    }
}

fn rotate(head: &mut [f32], turns: &[(f32, f32)]) {
    let (first, second) = head.split_at_mut(turns.len());
    for ((x, y), (sine, cosine)) in first.iter_mut().zip(second).zip(turns) {
        (*x, *y) = (*x * cosine - *y * sine, *y * cosine + *x * sine);
    }
}

fn feed_forward(layer: &Layer, states: &Matrix) -> Matrix {
    let input = layer.feed_norm.apply(states);
    let mut hidden = layer.up.apply(&input);
    let units = hidden.values_mut().iter_mut();
    match &layer.gate {
        Some(gate) => (units.zip(gate.apply(&input).values_mut()))
            .for_each(|(unit, gate)| *unit *= math::silu(*gate)),
        None => units.for_each(|unit| *unit = math::gelu(*unit)),
    }
    layer.down.apply(&hidden)
}
