//! Trains the order models.

use std::collections::BTreeMap;

use locute_rank::online::{PairNetwork, Weights};
use rayon::prelude::*;

use super::experts::{Linear, Scratch, teach_network};
use super::features::{Blank, Features};
use super::input::Input;
use super::phrase::{Domain, Phrases};
use super::search::Permutation;
use super::{Orderer, Resources, lift};
use crate::facts::{Facts, facts};
use crate::inflect::{Draft, Inflector};
use crate::schedule::schedule;
use crate::status::Precedences;
use crate::{Sentence, Training};

/// The networks know a lemma that occurs this often.
const COMMON: u32 = 3;
const LIFT_EPOCHS: usize = 3;
const LIFT_RATE: f32 = 0.07;

/// A training sentence, once with hints and once without, so that one model serves both.
struct Lesson<'a> {
    inputs: [Input<'a>; 2],
    positions: [Vec<usize>; 2],
}

impl Orderer {
    pub(crate) fn learn(
        sentences: &[&Sentence],
        inflector: &Inflector,
        precedences: Option<Precedences>,
        training: &Training,
    ) -> Self {
        let prepare = |sentence: Sentence| (facts(&sentence.tree), sentence);
        let variants: Vec<_> = sentences
            .par_iter()
            .map(|sentence| [sentence.with_hints(), sentence.without_hints()].map(prepare))
            .collect();
        let words: usize = sentences.iter().map(|sentence| sentence.order.len()).sum();
        let resources = Resources {
            common_lemmas: common_lemmas(variants.iter().flat_map(|[(facts, _), _]| facts)).into(),
            language_model: training.language_model.clone(),
            precedences,
            uses_discourse: training.discourse,
        };
        let lessons: Vec<_> = variants
            .par_iter()
            .map(|variants| Lesson::new(variants, inflector, &resources))
            .collect();

        let network = |seed| train_network(&lessons, words, training, seed);
        let ((lifter, linear), networks) = rayon::join(
            || (train_lifter(&lessons, words), train_linear(&lessons, words, training)),
            || (1..=training.networks as u64).into_par_iter().map(network).collect(),
        );
        drop(lessons);
        Self { resources, lifter, linear, networks }
    }
}

impl<'a> Lesson<'a> {
    fn new(
        variants: &'a [(Vec<Facts>, Sentence); 2],
        inflector: &Inflector,
        resources: &'a Resources,
    ) -> Self {
        let input = |(facts, sentence): &'a (Vec<Facts>, Sentence)| {
            let drafts = inflector.draft(&sentence.tree, facts);
            let forms: Vec<_> = drafts.iter().map(Draft::form).collect();
            Input::new(&sentence.tree, facts, &forms, lift::true_hosts(sentence), resources)
        };
        Self {
            inputs: variants.each_ref().map(input),
            positions: variants.each_ref().map(|(_, sentence)| sentence.positions()),
        }
    }
}

fn common_lemmas<'a>(words: impl Iterator<Item = &'a Facts>) -> Vec<u64> {
    let mut counts = BTreeMap::new();
    words.for_each(|word| *counts.entry(word.lemma).or_insert(0) += 1);
    counts.into_iter().filter(|(_, count)| *count >= COMMON).map(|(lemma, _)| lemma).collect()
}

fn train_lifter(lessons: &[Lesson], words: usize) -> lift::Lifter {
    let mut lifter = Weights::new(words.min(1 << 16));
    for (index, pace) in schedule(lessons.len(), LIFT_EPOCHS, 0) {
        let [_, Input { tree, facts, hosts, .. }] = &lessons[index].inputs;
        lift::learn(&mut lifter, tree, facts, hosts, LIFT_RATE * pace);
    }
    lifter.freeze();
    lifter
}

fn train_linear(lessons: &[Lesson], words: usize, training: &Training) -> Linear {
    let rows = (words * 16).min(1 << 20);
    let (mut linear, mut scratch) = (
        Linear { pairs: Weights::new(rows), sequences: Weights::new(rows / 2) },
        Scratch::default(),
    );
    teach(lessons, training.epochs.div_ceil(2), training.seed, |domain, features, gold, pace| {
        linear.learn(domain, features, gold, pace, &mut scratch)
    });
    linear.pairs.freeze();
    linear.sequences.freeze();
    linear
}

fn train_network(
    lessons: &[Lesson],
    words: usize,
    training: &Training,
    number: u64,
) -> PairNetwork {
    let mut random = fastrand::Rng::with_seed(training.seed ^ number << 32);
    let (mut network, mut scratch) =
        (PairNetwork::new(words.min(1 << 15), &mut random), Scratch::default());
    teach(lessons, training.epochs, random.u64(..), |domain, features, gold, pace| {
        teach_network(&mut network, domain, features, gold, pace, &mut random, &mut scratch);
    });
    network.freeze();
    network
}

/// Shows `learn` each domain with its true order. The dependents have theirs already.
fn teach(
    lessons: &[Lesson],
    epochs: usize,
    seed: u64,
    mut learn: impl FnMut(&Domain, &Features, Permutation, f32),
) {
    let blank = Blank::default();
    for (step, (index, pace)) in schedule(lessons.len(), epochs, seed).enumerate() {
        let variant = (index + step / lessons.len()) % 2;
        let Lesson { inputs, positions } = &lessons[index];
        Phrases::build(&inputs[variant], |domain| {
            let gold = domain.sorted_by(|unit| positions[variant][domain.units[unit].head]);
            learn(domain, &Features::new(domain, &blank), gold, pace);
            vec![gold]
        });
    }
}
