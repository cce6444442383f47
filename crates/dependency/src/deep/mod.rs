//! Deep input (the shared task's T2) has predicate-argument relations and no function words. It is
//! completed into a shallow tree from the root down: each word gets a relation and a tag, then
//! takes function words and punctuation, one at a time, until it chooses to stop.

mod answers;
mod questions;

use std::collections::BTreeMap;

use answers::Answers;
use locute_files::{Stored, StoredWriter};
use locute_rank::online::{Chooser, KeyLists};
use questions::{Question, Step, complete};

use crate::schedule::schedule;
use crate::{Error, Result, Tree, Treebank, Word};

const EPOCHS: usize = 4;
const RATE: f32 = 0.04;
/// An option must have been seen this often.
const MIN_COUNT: u32 = 2;
const MAX_OPTIONS: usize = 48;

/// The answers seen for a step and a class of word.
type Options = BTreeMap<(Step, u64), Vec<Word>>;

pub(crate) struct Completer {
    /// The relation of a deep tree's root, by which such trees are known.
    root: String,
    options: Options,
    chooser: Chooser,
}

impl Completer {
    /// `None` if the treebank has no deep trees.
    pub(crate) fn learn(treebank: &Treebank) -> Result<Option<Self>> {
        let Some(first) = treebank.deep.first() else { return Ok(None) };
        if treebank.deep.len() != treebank.examples.len() {
            let (deep, shallow) = (treebank.deep.len(), treebank.examples.len());
            return Err(Error::Training(format!(
                "found {deep} deep trees and {shallow} shallow ones; give each T2 training file with the T1 file of the same sentences"
            )));
        }
        let answers: Vec<_> = treebank
            .deep
            .iter()
            .zip(&treebank.examples)
            .map(|(deep, shallow)| Answers::of(deep, shallow))
            .collect();

        let mut counts: BTreeMap<_, BTreeMap<Word, u32>> = BTreeMap::new();
        for (deep, answers) in treebank.deep.iter().zip(&answers) {
            complete(&deep.tree, |question| {
                let answer = answers.to(question)?;
                *counts
                    .entry((question.step, question.class))
                    .or_default()
                    .entry(answer.clone())
                    .or_default() += 1;
                Some(answer)
            });
        }
        let options: Options =
            counts.into_iter().map(|(class, counts)| (class, commonest(counts))).collect();

        let (mut chooser, mut lists) =
            (Chooser::new((answers.len() * 512).min(1 << 21)), KeyLists::default());
        for (index, pace) in schedule(answers.len(), EPOCHS, 0) {
            complete(&treebank.deep[index].tree, |question| {
                let (answer, options) =
                    (answers[index].to(question)?, &options[&(question.step, question.class)]);
                if let Some(answer) = options
                    .iter()
                    .position(|option| *option == answer)
                    .filter(|_| options.len() > 1)
                {
                    question.keys(options, &mut lists);
                    chooser.learn_choice(&lists, &[], answer, RATE * pace);
                }
                Some(answer)
            });
        }
        chooser.freeze();
        Ok(Some(Self { root: first.tree.words()[0].relation.clone(), options, chooser }))
    }

    /// The shallow tree for `tree`, or `None` if it is shallow already.
    pub(crate) fn complete(&self, tree: &Tree, may_insert: bool) -> Option<Tree> {
        let mut lists = KeyLists::default();
        let answer = |question: &Question| {
            let options = self
                .options
                .get(&(question.step, question.class))
                .filter(|_| may_insert || question.step != Step::Insertion)?;
            question.keys(options, &mut lists);
            Some(options[self.chooser.choose(&lists)].clone())
        };
        (tree.words()[0].relation == self.root).then(|| complete(tree, answer))
    }

    pub(crate) fn store(&self, file: &mut StoredWriter) {
        file.value("deep", &(&self.root, &self.options));
        self.chooser.store(file, "deep.weights");
    }

    pub(crate) fn restore(file: &Stored) -> Result<Option<Self>> {
        if !file.has("deep") {
            return Ok(None);
        }
        let (root, options) = file.value("deep")?;
        Ok(Some(Self { root, options, chooser: Chooser::restore(file, "deep.weights")? }))
    }
}

fn commonest(counts: BTreeMap<Word, u32>) -> Vec<Word> {
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let kept =
        counts.iter().take_while(|(_, count)| *count >= MIN_COUNT).count().clamp(1, MAX_OPTIONS);
    counts.into_iter().take(kept).map(|(word, _)| word).collect()
}
