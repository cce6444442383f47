//! Non-projective orders. A word whose arc would cross another is lifted to an ancestor of its head
//! and ordered among that word's dependents (Bohnet et al. 2012); a classifier says which, and how far.

use locute_rank::conjoin;
use locute_rank::online::{Weights, best, key};

use crate::facts::{Facts, bin, some_dependents};
use crate::{Sentence, Tree};

/// Lifts by 0, 1, 2, and 3 or more steps.
pub(super) type Lifter = Weights<4>;

/// For each node, the word that it is ordered under in `sentence`.
pub(super) fn true_hosts(sentence: &Sentence) -> Vec<usize> {
    let (mut hosts, positions) = (sentence.tree.heads().to_vec(), sentence.positions());
    let crosses = |hosts: &[usize], node: usize| {
        let (host, ends) = (hosts[node], [positions[node], positions[hosts[node]]]);
        let is_outside = |&(mut word): &usize| {
            while word > host {
                word = hosts[word];
            }
            word != host
        };
        host > 0
            && sentence.order[ends[0].min(ends[1])..ends[0].max(ends[1])].iter().any(is_outside)
    };
    // A lift can make an arc that was already passed cross, so go round until none does.
    let mut has_lifted = true;
    while std::mem::take(&mut has_lifted) {
        for node in (1..hosts.len()).rev() {
            while crosses(&hosts, node) {
                hosts[node] = sentence.tree.heads()[hosts[node]];
                has_lifted = true;
            }
        }
    }
    hosts
}

pub(super) fn learn(lifter: &mut Lifter, tree: &Tree, facts: &[Facts], hosts: &[usize], rate: f32) {
    each_liftable(tree, facts, |node, keys| {
        let steps =
            ancestors(tree, node).take(3).take_while(|&ancestor| ancestor != hosts[node]).count();
        lifter.learn_class(keys, steps, rate);
    });
}

/// For each node, the word to order it under.
pub(super) fn predict(lifter: &Lifter, tree: &Tree, facts: &[Facts]) -> Vec<usize> {
    let mut hosts = tree.heads().to_vec();
    each_liftable(tree, facts, |node, keys| {
        hosts[node] = ancestors(tree, node).nth(best(&lifter.sum(keys))).unwrap_or(0);
    });
    hosts
}

fn ancestors(tree: &Tree, node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(tree.head(node), |&node| tree.head(node))
}

/// A hinted word stays with its head, so that the hint can be obeyed.
fn each_liftable(tree: &Tree, facts: &[Facts], mut visit: impl FnMut(usize, &[u64])) {
    let (heads, mut keys) = (tree.heads(), Vec::new());
    let mut sizes = vec![1; tree.len()];
    (1..tree.len()).rev().for_each(|node| sizes[heads[node]] += sizes[node]);
    for node in (1..tree.len()).filter(|&node| heads[node] > 0 && tree.words()[node].hint == 0) {
        let above = heads[heads[node]];
        let (word, head, grand) = (&facts[node], &facts[heads[node]], &facts[above]);
        let (role, path) = (word.relation, key([word.relation, head.relation]));
        keys.clear();
        conjoin!(keys, 0;
            [], [role], [path], [path, word.xpos], [path, word.lemma], [role, word.lemma], [role, head.lemma], [role, word.lemma, head.lemma],
            [path, head.tag], [path, grand.tag], [path, grand.lemma], [path, grand.relation], [path, grand.relation, grand.xpos],
            [path, word.marker], [role, word.marker, head.lemma], [path, word.wh_depth], [role, word.wh_depth, head.wh_depth],
            [path, bin(sizes[node])], [role, word.class, head.class], [path, head.marker], [path, head.frame], [path, word.punctuation],
            [role, grand.punctuation], [role, grand.marker], [role, head.marker], [role, head.punctuation], [role, word.marker], [role, grand.frame],
        );
        for aunt in some_dependents(tree, above).filter(|&aunt| aunt != heads[node]) {
            conjoin!(keys, 1; [path, facts[aunt].relation, facts[aunt].xpos]);
        }
        visit(node, &keys);
    }
}
