//! The two kinds of model that score orders. Each is trained alone and their scores are averaged:
//! trained together, the linear model would memorize the treebank and leave the network idle.

use locute_rank::online::{KeyLists, PAIR_SCORES, PairNetwork, PairPass, Weights, softmax};

use super::features::Features;
use super::phrase::Domain;
use super::search::{LEFT, PairScores, Permutation, RIGHT, allows};

const TRAINING_BEAM: usize = 12;
const TRAINING_MARGIN: f32 = 8.0;
const WRONG_NEIGHBOUR_COST: f32 = 3.0;
/// Small, because a step moves the weights of hundreds of keys the same way.
const LINEAR_RATE: f32 = 0.02;
/// The share of its keys that a network does not see in training.
const KEY_DROPOUT: f32 = 0.1;
/// A gradient this small is not worth its writes.
const NEGLIGIBLE: f32 = 0.01;

/// A pair's outputs: precedence and adjacency, and how much more each counts right of the head.
type Outputs = [f32; PAIR_SCORES];

/// Buffers that last from one domain to the next.
#[derive(Default)]
pub(super) struct Scratch {
    pub(super) scores: PairScores,
    lists: KeyLists,
    pass: PairPass,
    gradients: Vec<Outputs>,
}

pub(super) struct Linear {
    pub(super) pairs: Weights<PAIR_SCORES>,
    pub(super) sequences: Weights<1>,
}

impl Linear {
    /// Adds `share` of the pair scores to the scratch.
    pub(super) fn score_pairs(
        &self,
        domain: &Domain,
        features: &Features,
        share: f32,
        scratch: &mut Scratch,
    ) {
        let keys = &mut scratch.lists.keys;
        for (first, second) in possible_pairs(domain) {
            keys.clear();
            features.pair(first, second, keys);
            add(&mut scratch.scores, first, second, self.pairs.sum(keys), share);
        }
    }

    /// Adds `share` of the sequence scores to `orders`.
    pub(super) fn score_sequences(
        &self,
        features: &Features,
        orders: &mut [Permutation],
        share: f32,
        scratch: &mut Scratch,
    ) {
        let keys = &mut scratch.lists.keys;
        for order in orders {
            keys.clear();
            features.sequence(order, keys);
            order.score += share * self.sequences.sum(keys)[0];
        }
    }

    pub(super) fn learn(
        &mut self,
        domain: &Domain,
        features: &Features,
        gold: Permutation,
        pace: f32,
        scratch: &mut Scratch,
    ) {
        let rate = LINEAR_RATE * pace;
        scratch.scores.reset(features.count());
        self.score_pairs(domain, features, 1.0, scratch);
        let mut orders = rivals(domain, gold, scratch);
        self.score_sequences(features, &mut orders, 1.0, scratch);
        let shares = add_gradients(&orders, features.count(), &mut scratch.gradients);
        if !drop_negligible(&mut scratch.gradients) {
            return;
        }
        let (keys, side) = (&mut scratch.lists.keys, features.count() + 1);
        for (index, gradient) in scratch
            .gradients
            .iter()
            .enumerate()
            .filter(|(_, gradient)| **gradient != [0.0; PAIR_SCORES])
        {
            keys.clear();
            features.pair(index / side, index % side, keys);
            self.pairs.descend(keys, gradient, rate);
        }
        for (order, share) in
            orders.iter().zip(shares).filter(|(_, share)| share.abs() > NEGLIGIBLE)
        {
            keys.clear();
            features.sequence(order, keys);
            self.sequences.descend(keys, &[share], rate);
        }
    }
}

/// Adds `share` of each network's pair scores to the scratch.
pub(super) fn score_by_networks(
    networks: &[PairNetwork],
    features: &Features,
    share: f32,
    scratch: &mut Scratch,
) {
    features.embeddings(&mut scratch.lists);
    for network in networks {
        network.forward(&scratch.lists, &mut scratch.pass, None);
        add_pass(features, share, scratch);
    }
}

pub(super) fn teach_network(
    network: &mut PairNetwork,
    domain: &Domain,
    features: &Features,
    gold: Permutation,
    pace: f32,
    random: &mut fastrand::Rng,
    scratch: &mut Scratch,
) {
    features.embeddings(&mut scratch.lists);
    scratch.lists.retain(|| random.f32() >= KEY_DROPOUT);
    network.forward(&scratch.lists, &mut scratch.pass, Some(random));
    scratch.scores.reset(features.count());
    add_pass(features, 1.0, scratch);
    let orders = rivals(domain, gold, scratch);
    add_gradients(&orders, features.count(), &mut scratch.gradients);
    if drop_negligible(&mut scratch.gradients) {
        network.backward(&scratch.lists, &scratch.pass, &scratch.gradients, pace);
    }
}

/// The ordered pairs of units, and the edge, that the constraints allow.
fn possible_pairs<'a>(domain: &'a Domain) -> impl Iterator<Item = (usize, usize)> + 'a {
    let edge = domain.units.len();
    let pairs = (0..=edge).flat_map(move |first| (0..=edge).map(move |second| (first, second)));
    pairs.filter(|&(first, second)| allows(&domain.after, first, second))
}

fn add_pass(features: &Features, share: f32, scratch: &mut Scratch) {
    for (first, row) in scratch.pass.scores.chunks(features.count() + 1).enumerate() {
        for (second, &outputs) in row.iter().enumerate() {
            add(&mut scratch.scores, first, second, outputs, share);
        }
    }
}

const SIDE_SIGNS: [f32; 2] = [-0.5, 0.5];

fn add(
    scores: &mut PairScores,
    first: usize,
    second: usize,
    [precedes, adjoins, precedes_right, adjoins_right]: Outputs,
    share: f32,
) {
    let pair = scores.at(first, second);
    for side in [LEFT, RIGHT] {
        pair.precedes[side] += share * (precedes + SIDE_SIGNS[side] * precedes_right);
        pair.adjoins[side] += share * (adjoins + SIDE_SIGNS[side] * adjoins_right);
    }
}

/// The true order, then the others that score best when each wrong adjacency earns a bonus. To win,
/// the true order needs a margin that grows with the damage to n-grams.
///
/// A start of the true order that falls off the beam adds its own gradient and is put back. Without
/// that, a model may give the right totals and still lead the search astray.
fn rivals(
    domain: &Domain,
    gold: Permutation,
    Scratch { scores, gradients, .. }: &mut Scratch,
) -> Vec<Permutation> {
    let count = domain.units.len();
    gold.each_factor(count, |first, second, is_adjacent, _| {
        if is_adjacent {
            scores
                .at(first, second)
                .adjoins
                .iter_mut()
                .for_each(|score| *score -= WRONG_NEIGHBOUR_COST);
        }
    });
    gradients.clear();
    gradients.resize((count + 1) * (count + 1), [0.0; PAIR_SCORES]);
    scores.search(&domain.after, TRAINING_BEAM, TRAINING_MARGIN, |scores, beam| {
        let start = &gold.units()[..beam[0].units().len()];
        match beam.iter().position(|order| order.units() == start) {
            Some(index) => beam[..=index].rotate_right(1),
            None => {
                beam.insert(0, Permutation::of(start.iter().map(|&unit| unit as usize)));
                beam[0].score = scores.total(&beam[0]);
                if start.len() < count {
                    add_gradients(beam, count, gradients);
                }
            }
        }
    })
}

/// Adds the gradient of the first order's log loss to each pair's, and gives it for each order.
fn add_gradients(orders: &[Permutation], count: usize, gradients: &mut [Outputs]) -> Vec<f32> {
    let mut shares: Vec<_> = orders.iter().map(|order| order.score).collect();
    softmax(&mut shares);
    shares[0] -= 1.0;
    if shares[0] < -NEGLIGIBLE {
        for (order, share) in orders.iter().zip(&shares) {
            order.each_factor(count, |first, second, is_adjacent, side| {
                let (gradient, output) =
                    (&mut gradients[first * (count + 1) + second], usize::from(is_adjacent));
                gradient[output] += share;
                gradient[output + 2] += share * SIDE_SIGNS[side];
            });
        }
    }
    shares
}

/// Zeroes the gradients that are not worth a step, and tells whether any is left.
fn drop_negligible(gradients: &mut [Outputs]) -> bool {
    let is_negligible =
        |gradient: &&mut Outputs| gradient.iter().all(|part| part.abs() < NEGLIGIBLE / 2.0);
    gradients
        .iter_mut()
        .filter(is_negligible)
        .map(|gradient| *gradient = [0.0; PAIR_SCORES])
        .count()
        < gradients.len()
}
