//! A small neural network that scores every ordered pair of a set of items.
//!
//! An item, and the context that all items share, is the rectified sum of its keys' embeddings. A
//! pair's hidden layer is the rectified sum of three projections: of its first item, its second
//! item and the context. So the matrix products are paid once an item, and not once a pair.

use locute_files::{Stored, StoredWriter};
use multiversion::multiversion;

use super::layers::{
    self, Adam, EMBEDDING, Embedded, HIDDEN, Hidden, ZEROS, active, add, dot, project,
};
use super::{KeyLists, Weights};

/// How many scores a pair gets.
pub const PAIR_SCORES: usize = 4;

/// Where each matrix starts among the dense rows.
const FIRST: usize = 0;
const SECOND: usize = EMBEDDING;
const CONTEXT: usize = 2 * EMBEDDING;
const OUTPUT: usize = 3 * EMBEDDING;
const DENSE_ROWS: usize = OUTPUT + PAIR_SCORES;

const UNIT_DROPOUT: f32 = 0.2;
const EMBEDDING_RATE: f32 = 0.05;
const DENSE_RATE: f32 = 0.004;

/// The network.
pub struct PairNetwork {
    embeddings: Weights<EMBEDDING>,
    dense: Vec<Hidden>,
    adam: Adam,
}

/// The values of one forward pass, which the backward pass needs. Reuse it to save allocations.
#[derive(Default)]
pub struct PairPass {
    /// The items, then the context.
    embedded: Vec<Embedded>,
    /// With the context's projection added in.
    as_first: Vec<Hidden>,
    as_second: Vec<Hidden>,
    /// The scores of items `i` and `j` of `n`, at `i * n + j`.
    pub scores: Vec<[f32; PAIR_SCORES]>,
}

impl PairNetwork {
    /// An untrained network with at least `rows` embeddings.
    pub fn new(rows: usize, random: &mut fastrand::Rng) -> Self {
        Self {
            embeddings: Weights::new(rows),
            dense: layers::random_rows(DENSE_ROWS, random),
            adam: Adam::new(DENSE_ROWS),
        }
    }

    /// Scores the pairs. `inputs` holds the keys of each item, then those of the context. Give
    /// `dropout` while learning.
    pub fn forward(
        &self,
        inputs: &KeyLists,
        pass: &mut PairPass,
        dropout: Option<&mut fastrand::Rng>,
    ) {
        forward(self, inputs, pass, dropout);
    }

    /// Learns from the gradient of a loss with respect to `pass.scores`. `pace` scales the steps;
    /// let it fall from 1 to 0 over the training.
    pub fn backward(
        &mut self,
        inputs: &KeyLists,
        pass: &PairPass,
        gradients: &[[f32; PAIR_SCORES]],
        pace: f32,
    ) {
        backward(self, inputs, pass, gradients, pace);
    }

    /// Ends learning.
    pub fn freeze(&mut self) {
        self.embeddings.freeze();
    }

    /// Adds the frozen network to a file.
    pub fn store(&self, file: &mut StoredWriter, name: &str) {
        self.embeddings.store(file, name);
        file.table(&format!("{name}.dense"), &self.dense);
    }

    /// Reads a network that [`store`](Self::store) added.
    pub fn restore(file: &Stored, name: &str) -> locute_files::Result<Self> {
        let dense = file.table::<Hidden>(&format!("{name}.dense"))?.to_vec();
        Ok(Self { embeddings: Weights::restore(file, name)?, dense, adam: Adam::default() })
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn forward(
    network: &PairNetwork,
    inputs: &KeyLists,
    pass: &mut PairPass,
    mut dropout: Option<&mut fastrand::Rng>,
) {
    let PairPass { embedded, as_first, as_second, scores } = pass;
    embedded.clear();
    for keys in inputs.iter() {
        let mut units = layers::embed(&network.embeddings, keys);
        if let Some(random) = &mut dropout {
            let mut draws = [0; EMBEDDING];
            random.fill(&mut draws);
            for (unit, draw) in units.iter_mut().zip(draws) {
                *unit *= if f32::from(draw) < UNIT_DROPOUT * 256.0 {
                    0.0
                } else {
                    1.0 / (1.0 - UNIT_DROPOUT)
                };
            }
        }
        embedded.push(units);
    }

    let (context, items) = embedded.split_last().expect("the last list is the context");
    let shared = project(ZEROS, context, &network.dense[CONTEXT..]);
    as_first.clear();
    as_second.clear();
    for item in items {
        as_first.push(project(shared, item, &network.dense[FIRST..]));
        as_second.push(project(ZEROS, item, &network.dense[SECOND..]));
    }

    scores.clear();
    scores.resize(items.len() * items.len(), [0.0; PAIR_SCORES]);
    for (i, first) in as_first.iter().enumerate() {
        for (j, second) in as_second.iter().enumerate() {
            if i != j {
                let hidden = pair(first, second);
                for (score, weights) in
                    scores[i * items.len() + j].iter_mut().zip(&network.dense[OUTPUT..])
                {
                    *score = dot(&hidden, weights);
                }
            }
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn backward(
    network: &mut PairNetwork,
    inputs: &KeyLists,
    pass: &PairPass,
    gradients: &[[f32; PAIR_SCORES]],
    pace: f32,
) {
    let PairNetwork { embeddings, dense, adam } = network;
    let count = pass.as_first.len();
    // For each input, the gradient of its projection as a first item (or as the context), and as a second.
    let mut projected = vec![[ZEROS; 2]; count + 1];
    for (index, gradient) in gradients.iter().enumerate() {
        if *gradient == [0.0; PAIR_SCORES] {
            continue;
        }
        let (i, j) = (index / count, index % count);
        let (hidden, mut back) = (pair(&pass.as_first[i], &pass.as_second[j]), ZEROS);
        for (score, &amount) in gradient.iter().enumerate() {
            add(&mut back, amount, &dense[OUTPUT + score]);
            add(&mut adam.gradient[OUTPUT + score], amount, &hidden);
        }
        for (back, hidden) in back.0.iter_mut().zip(hidden.0) {
            *back = if hidden > 0.0 { *back } else { 0.0 };
        }
        add(&mut projected[i][0], 1.0, &back);
        add(&mut projected[j][1], 1.0, &back);
        add(&mut projected[count][0], 1.0, &back);
    }

    for (index, keys) in inputs.iter().enumerate() {
        let matrices: &[usize] = if index < count { &[FIRST, SECOND] } else { &[CONTEXT] };
        let (units, mut back) = (&pass.embedded[index], [0.0; EMBEDDING]);
        for (matrix, from) in matrices.iter().zip(&projected[index]) {
            for unit in active(units) {
                back[unit] += dot(from, &dense[matrix + unit]);
                add(&mut adam.gradient[matrix + unit], units[unit], from);
            }
        }
        embeddings.descend(keys, &back, EMBEDDING_RATE * pace);
    }

    adam.end_example(dense, DENSE_RATE * pace);
}

#[inline(always)]
fn pair(first: &Hidden, second: &Hidden) -> Hidden {
    let mut hidden = ZEROS;
    for unit in 0..HIDDEN {
        let sum = first.0[unit] + second.0[unit];
        hidden.0[unit] = if sum > 0.0 { sum } else { 0.0 };
    }
    hidden
}
