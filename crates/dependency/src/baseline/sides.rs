//! The tree model: does a word stand left or right of its head?

use locute_rank::online::{key, text_key};
use rustc_hash::FxHashMap;

use crate::{Sentence, Tree};

/// For each tree path, how much more often it was seen on the left than on the right.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct TreeModel {
    leanings: FxHashMap<u64, i32>,
}

impl TreeModel {
    pub(super) fn learn(sentences: &[&Sentence], is_lexicalized: bool) -> Self {
        let mut leanings = FxHashMap::default();
        for sentence in sentences {
            let (tree, positions) = (&sentence.tree, sentence.positions());
            for node in 1..tree.len() {
                let vote = if positions[node] < positions[tree.heads()[node]] { 1 } else { -1 };
                for path in paths(tree, node).into_iter().skip(if is_lexicalized { 0 } else { 2 }) {
                    *leanings.entry(path).or_default() += vote;
                }
            }
        }
        Self { leanings }
    }

    /// The commoner side of the most specific path that was seen. A tie backs off too.
    pub(super) fn is_left(&self, tree: &Tree, node: usize) -> bool {
        match tree.words()[node].hint {
            0 => paths(tree, node)
                .iter()
                .filter_map(|path| self.leanings.get(path))
                .find(|&&leaning| leaning != 0)
                .is_some_and(|&leaning| leaning > 0),
            hint => hint < 0,
        }
    }
}

/// The paper's four paths, the most specific first. Its phrase type is the relation here.
fn paths(tree: &Tree, node: usize) -> [u64; 4] {
    let head = tree.head(node);
    let chain = [Some(node), head, head.and_then(|head| tree.head(head))]
        .map(|node| node.map(|node| &tree.words()[node]));
    let [lemma, head_lemma, grand_lemma] =
        chain.map(|word| word.map_or(0, |word| text_key(&word.lemma)));
    let [relation, head_relation, grand_relation] =
        chain.map(|word| word.map_or(0, |word| text_key(&word.relation)));
    let word = &tree.words()[node];
    let two_deep = key([text_key(&word.upos), text_key(&word.xpos), relation, head_relation]);
    let three_deep = key([two_deep, grand_relation]);
    [
        key([three_deep, lemma, head_lemma, grand_lemma]),
        key([three_deep, lemma]),
        three_deep,
        two_deep,
    ]
}
