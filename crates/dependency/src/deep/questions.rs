//! The decisions that complete a deep tree, and their features.

use locute_rank::conjoin;
use locute_rank::online::{KeyLists, key, text_key};

use crate::facts::{Facts, bin, facts, some_dependents};
use crate::{MAX_WORDS, Tree, Word};

const MAX_INSERTED: usize = 8;

/// What is decided of a word. Each answer is a [`Word`] with the fields that the step fills.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(super) enum Step {
    Relation,
    Tag,
    /// The blank word means "no more".
    Insertion,
}

/// A deep tree that is being completed.
struct Work<'a> {
    tree: &'a Tree,
    facts: Vec<Facts>,
    /// The shallow relations and tags decided so far, as keys.
    decided: Vec<[u64; 2]>,
}

/// One decision to make.
pub(super) struct Question<'a> {
    pub(super) step: Step,
    pub(super) class: u64,
    pub(super) node: usize,
    /// The words already inserted under the node.
    pub(super) inserted: &'a [Word],
    work: &'a Work<'a>,
}

/// Builds the shallow tree from what `answer` says. A question left open changes nothing.
pub(super) fn complete(tree: &Tree, mut answer: impl FnMut(&Question) -> Option<Word>) -> Tree {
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
    let mut shallow =
        Tree::new(without_silent_leaves(words)).expect("leaves come and go, and a tree stays");
    shallow.labels.clone_from(&tree.labels);
    shallow
}

/// Drops the understood pronouns, which have no lemma. Heads precede their dependents.
fn without_silent_leaves(words: Vec<(Word, Option<usize>)>) -> Vec<(Word, Option<usize>)> {
    let mut is_head = vec![false; words.len()];
    words.iter().filter_map(|(_, head)| *head).for_each(|head| is_head[head] = true);
    let (mut kept, mut places) = (Vec::new(), Vec::new());
    for ((word, head), is_head) in words.into_iter().zip(is_head) {
        places.push(kept.len());
        if is_head || head.is_none() || word.lemma != "_" {
            kept.push((word, head.map(|head| places[head])));
        }
    }
    kept
}

impl Question<'_> {
    /// A list of keys for each option.
    pub(super) fn keys(&self, options: &[Word], lists: &mut KeyLists) {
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
