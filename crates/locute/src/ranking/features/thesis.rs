//! Walks a derivation for its local trees, and adds the other templates of thesis 5.5.

use locute_rank::{FeatureSink, Symbol};
use smallvec::SmallVec;

use super::OUTSIDE;
use super::layout::Layout;
use super::local::{Local, with_ancestors};
use super::templates::{Features, LEVELS, MAX_LEVEL, SKEW_LEVELS, Template, WEIGHT_LEVELS};
use super::words::with_quoted;

const BINS: [Symbol; 4] = [Symbol::new("0"), Symbol::new("1"), Symbol::new("2"), Symbol::new("3")];

pub(super) fn local_trees(
    layout: &Layout,
    local: &Local,
    features: &Features,
    sink: &mut dyn FeatureSink,
) {
    let tree = layout.tree;
    // The ancestors of a node, and where the subtree of each ends.
    let (mut above, mut ends) = (SmallVec::<[Symbol; 32]>::new(), SmallVec::<[usize; 32]>::new());
    for (at, node) in tree.nodes.iter().enumerate() {
        while ends.last() == Some(&at) {
            above.pop();
            ends.pop();
        }
        let label = layout.phrases[at].label;
        if let Some((_, form)) = &node.word {
            local.word(&above, label, form, sink);
            continue;
        }
        let mut labels = SmallVec::<[Symbol; 3]>::from_slice(&[label]);
        labels.extend(tree.daughters(at).map(|daughter| layout.phrases[daughter].label));
        let is_above_entry = tree.daughters(at).any(|daughter| tree.nodes[daughter].word.is_some());
        local.rule(&above, &labels, is_above_entry, sink);
        if node.arity > 1 && (features.has(Template::Skew) || features.has(Template::Weight)) {
            let lengths = tree.daughters(at).map(|daughter| layout.phrases[daughter].words);
            weights(features, &above, &labels, &lengths.collect::<SmallVec<[_; 2]>>(), sink);
        }
        above.push(label);
        ends.push(at + node.size as usize);
    }
}

/// A local tree with the spread of its daughters' lengths, and with each length.
fn weights(
    features: &Features,
    above: &[Symbol],
    labels: &[Symbol],
    lengths: &[usize],
    sink: &mut dyn FeatureSink,
) {
    if let Some(most) = features.level(Template::Skew) {
        let (count, sum) = (lengths.len(), lengths.iter().sum::<usize>());
        // The variance, times the square of the count.
        let spread =
            count * lengths.iter().map(|length| length * length).sum::<usize>() - sum * sum;
        let bin = BINS[usize::from(spread > 0) + usize::from(spread >= 2 * count * count)];
        let template = const { Template::Skew.symbol() };
        with_ancestors((template, &SKEW_LEVELS), most, above, &[labels, &[bin]], sink);
    }
    if let Some(most) = features.level(Template::Weight) {
        let bin = |&length: &usize| BINS[[1, 4, 8].partition_point(|&limit| limit < length)];
        let bins: SmallVec<[Symbol; 2]> = lengths.iter().map(bin).collect();
        let template = const { Template::Weight.symbol() };
        with_ancestors((template, &WEIGHT_LEVELS), most, above, &[labels, &bins], sink);
    }
}

/// The n-grams of lexical types, with and without the last word.
pub(super) fn type_ngrams(layout: &Layout, features: &Features, sink: &mut dyn FeatureSink) {
    let mut add = |template: Symbol, longest: Option<usize>, types: &[Symbol], word: &[Symbol]| {
        for length in 1..=longest.unwrap_or(0) {
            let mut symbols = SmallVec::<[Symbol; 8]>::from_slice(&[template, LEVELS[length]]);
            symbols.extend_from_slice(&types[MAX_LEVEL - length..]);
            symbols.extend_from_slice(word);
            sink.add(&symbols, 1.0);
        }
    };
    let (with_word, without) =
        (features.level(Template::TypesAndWord), features.level(Template::Types));
    let mut types = [OUTSIDE; MAX_LEVEL];
    for (node, phrase) in layout.tree.nodes.iter().zip(&layout.phrases) {
        if let Some((_, form)) = &node.word {
            types.rotate_left(1);
            types[MAX_LEVEL - 1] = phrase.label;
            let template = const { Template::TypesAndWord.symbol() };
            with_quoted(form, |word| add(template, with_word, &types, &[word]));
            add(const { Template::Types.symbol() }, without, &types, &[]);
        }
    }
}
