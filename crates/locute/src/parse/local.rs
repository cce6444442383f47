//! Features of one node and its ancestors, which a forest can score. They are those of `.mem` files.

use locute_chart::{Label, Tree};
use locute_rank::{FeatureSink, Model};

use crate::ranking::{LOCAL_TREE, Labels, with_ancestors, with_quoted};

/// The most ancestors that count in a model's features.
const MAX_ANCESTORS: usize = 3;

/// How many ancestors a model's features have.
pub(super) fn ancestors_of(model: &Model) -> usize {
    let (template, levels) = LOCAL_TREE;
    levels[..=MAX_ANCESTORS].iter().rposition(|&level| model.uses(&[template, level])).unwrap_or(0)
}

/// A node with its daughters or its word, and with each number of its ancestors up to `most`.
pub(super) fn node(
    labels: &Labels,
    (ancestors, most): (&[Label], usize),
    tree: &[Label],
    form: Option<&str>,
    sink: &mut impl FeatureSink,
) {
    let ancestors = labels.symbols(&ancestors[ancestors.len().saturating_sub(most)..]);
    let tree = labels.symbols(tree);
    match form {
        None => with_ancestors(LOCAL_TREE, most, &ancestors, &[&tree], sink),
        Some(form) => with_quoted(form, |word| {
            with_ancestors(LOCAL_TREE, most, &ancestors, &[&tree, &[word]], sink);
        }),
    }
}

/// Each node from `at` down, below the labels `above`.
pub(super) fn tree(
    labels: &Labels,
    (above, most): (&mut Vec<Label>, usize),
    tree: &Tree,
    at: usize,
    sink: &mut impl FeatureSink,
) {
    let local = [at].into_iter().chain(tree.daughters(at)).map(|at| tree.nodes[at].label);
    let form = tree.nodes[at].word.as_ref().map(|(_, form)| form.as_str());
    node(labels, (above, most), &smallvec::SmallVec::<[_; 3]>::from_iter(local), form, sink);
    above.push(tree.nodes[at].label);
    tree.daughters(at).for_each(|daughter| self::tree(labels, (above, most), tree, daughter, sink));
    above.pop();
}
