//! Deep input (the shared task's T2) has predicate-argument relations and no function words. It is
//! completed into a shallow tree from the root down: each word gets a relation and a tag, then
//! takes function words and punctuation, one at a time, until it chooses to stop.

use std::collections::BTreeMap;

use locute_files::{Stored, StoredWriter};
use locute_rank::conjoin;
use locute_rank::online::{Chooser, KeyLists, key, text_key};

use crate::conllu::{Example, LinkedTree};
use crate::facts::{Facts, bin, facts, some_dependents};
use crate::schedule::schedule;
use crate::tree::{MAX_WORDS, inverse};
use crate::{Error, Result, Tree, Treebank, Word};

const EPOCHS: usize = 4;
const RATE: f32 = 0.04;
/// An option must have been seen this often.
const MIN_COUNT: u32 = 2;
const MAX_OPTIONS: usize = 48;
const MAX_INSERTED: usize = 8;

/// What is decided of a word. Each answer is a [`Word`] with the fields that the step fills.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
enum Step {
    Relation,
    Tag,
    /// The blank word means "no more".
    Insertion,
}

/// The answers seen for a step and a class of word.
type Options = BTreeMap<(Step, u64), Vec<Word>>;

pub(crate) struct Completer {
    /// The relation of a deep tree's root, by which such trees are known.
    root: String,
    options: Options,
    chooser: Chooser,
}

/// A deep tree that is being completed.
struct Work<'a> {
    tree: &'a Tree,
    facts: Vec<Facts>,
    /// The shallow relations and tags decided so far, as keys.
    decided: Vec<[u64; 2]>,
}

/// One decision to make.
struct Question<'a> {
    step: Step,
    class: u64,
    node: usize,
    /// The words already inserted under the node.
    inserted: &'a [Word],
    work: &'a Work<'a>,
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

/// Builds the shallow tree from what `answer` says. A question left open changes nothing.
fn complete(tree: &Tree, mut answer: impl FnMut(&Question) -> Option<Word>) -> Tree {
    let mut work = Work { tree, facts: facts(tree), decided: vec![[0; 2]; tree.len()] };
    let mut words: Vec<_> = tree
        .words()
        .iter()
        .enumerate()
        .map(|(node, word)| (word.clone(), tree.head(node)))
        .collect();
    for (node, (word, _)) in words.iter_mut().enumerate() {
        let Facts { upos, relation, tag, .. } = work.facts[node];
        if let Some(found) = answer(&Question {
            step: Step::Relation,
            class: key([upos, relation]),
            node,
            inserted: &[],
            work: &work,
        }) {
            word.relation = found.relation;
        }
        work.decided[node][0] = text_key(&word.relation);
        let class = if word.upos == "PRON" { tag } else { upos };
        if let Some(found) =
            answer(&Question { step: Step::Tag, class, node, inserted: &[], work: &work })
        {
            (word.xpos, word.features) = (found.xpos, found.features);
        }
        work.decided[node][1] = key([text_key(&word.xpos), text_key(&word.features)]);
    }
    for node in 0..tree.len() {
        let mut inserted = Vec::new();
        while inserted.len() < MAX_INSERTED.min(MAX_WORDS - words.len()) {
            let class = key([work.facts[node].upos, u64::from(node == 0)]);
            match answer(&Question {
                step: Step::Insertion,
                class,
                node,
                inserted: &inserted,
                work: &work,
            }) {
                Some(word) if word != Word::default() => inserted.push(word),
                _ => break,
            }
        }
        // The side that a mark was seen on helps to choose it, but is no hint.
        words.extend(inserted.into_iter().map(|word| (Word { hint: 0, ..word }, Some(node))));
    }
    // A leaf without a lemma is an understood pronoun.
    let is_spoken = |index: usize| {
        index == 0
            || index >= tree.len()
            || tree.words()[index].lemma != "_"
            || !tree.dependents(index).is_empty()
    };
    let mut kept = 0;
    let indices: Vec<_> =
        (0..words.len()).map(|index| is_spoken(index).then(|| (kept, kept += 1).0)).collect();
    let spoken = words.into_iter().zip(&indices).filter(|((_, head), index)| {
        index.is_some() && head.is_none_or(|head| indices[head].is_some())
    });
    let words =
        spoken.map(|((word, head), _)| (word, head.and_then(|head| indices[head]))).collect();
    let mut shallow = Tree::new(words).expect("adding and dropping leaves keeps a tree");
    shallow.labels.clone_from(&tree.labels);
    shallow
}

impl Question<'_> {
    /// A list of keys for each option.
    fn keys(&self, options: &[Word], lists: &mut KeyLists) {
        let context = self.context();
        lists.clear();
        for option in options {
            let [lemma, relation, xpos, features] =
                [&option.lemma, &option.relation, &option.xpos, &option.features]
                    .map(|text| text_key(text));
            // The coarser view lets "of" learn from "in", and "is" from "was".
            let coarse = if self.step == Step::Tag { xpos } else { relation };
            for view in [key([lemma, relation, xpos, features, option.hint as u64]), coarse] {
                lists.keys.extend(context.iter().map(|&part| key([view, part])));
            }
            lists.close();
        }
    }

    fn context(&self) -> Vec<u64> {
        let Work { tree, facts, decided } = self.work;
        let (node, above) = (self.node, tree.heads()[self.node]);
        let (word, head, [relation, tag], [head_relation, head_tag]) =
            (&facts[node], &facts[above], decided[node], decided[above]);
        let history = self.inserted.iter().fold(self.step as u64, |sum, word| {
            key([sum, text_key(&word.relation), u64::from(word.hint > 0)])
        });
        let last = self.inserted.last().map_or(0, |word| text_key(&word.lemma));
        let mut keys = Vec::new();
        conjoin!(keys, history;
            [], [last], [word.tag], [word.lemma], [word.ending], [word.shape], [word.relation, head.upos], [word.relation, head.lemma],
            [word.lemma, head.lemma], [word.frame], [relation], [relation, word.tag], [relation, tag], [relation, head.lemma], [relation, word.lemma],
            [relation, head_tag], [relation, head_relation], [relation, word.marker, word.wh_depth], [relation, last], [word.relation, head.tag],
            [relation, tree.words()[node].hint.clamp(-3, 4) as u64], [relation, bin(tree.dependents(node).len())],
        );
        word.features
            .iter()
            .for_each(|&feature| conjoin!(keys, history ^ 1; [feature], [feature, relation]));
        for below in some_dependents(tree, node) {
            let dependent = &facts[below];
            conjoin!(keys, history ^ 2; [dependent.relation, dependent.tag], [dependent.lemma], [decided[below][0], word.tag, dependent.tag], [decided[below][0], relation]);
        }
        for sister in some_dependents(tree, above).filter(|&sister| node > 0 && sister != node) {
            conjoin!(keys, history ^ 3; [word.relation, facts[sister].relation, facts[sister].class]);
        }
        keys
    }
}

/// What the shallow tree of a training sentence says of each deep node.
struct Answers<'a> {
    words: Vec<Option<&'a Word>>,
    /// From left to right; a hint of 1 marks those right of the node.
    inserted: Vec<Vec<Word>>,
}

impl<'a> Answers<'a> {
    fn of(deep: &LinkedTree, Example { sentence, ids, .. }: &'a Example) -> Self {
        let (shallow, positions) = (&sentence.tree, inverse(&sentence.order));
        let twins: Vec<_> = deep
            .links
            .iter()
            .map(|link| ids.iter().position(|id| id == link).map(|at| sentence.order[at]))
            .collect();
        let deep_node = |node| twins.iter().position(|&twin| twin == Some(node));
        let mut inserted = vec![Vec::new(); twins.len()];
        for &node in sentence.order.iter().filter(|&&node| deep_node(node).is_none()) {
            let mut ancestors =
                std::iter::successors(shallow.head(node), |&node| shallow.head(node));
            if let Some((ancestor, host)) =
                ancestors.find_map(|ancestor| Some((ancestor, deep_node(ancestor)?)))
            {
                inserted[host].push(Word {
                    hint: i32::from(positions[node] > positions[ancestor]),
                    ..shallow.words()[node].clone()
                });
            }
        }
        Self {
            words: twins.iter().map(|twin| twin.map(|node| &shallow.words()[node])).collect(),
            inserted,
        }
    }

    fn to(&self, question: &Question) -> Option<Word> {
        let (word, blank) = (self.words[question.node]?, Word::default());
        Some(match question.step {
            Step::Relation => Word { relation: word.relation.clone(), ..blank },
            Step::Tag => Word { xpos: word.xpos.clone(), features: word.features.clone(), ..blank },
            Step::Insertion => {
                self.inserted[question.node].get(question.inserted.len()).cloned().unwrap_or(blank)
            }
        })
    }
}
