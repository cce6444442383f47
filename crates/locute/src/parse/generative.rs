//! The generative models of Toutanova et al. (2003): a trigram tagger, and PCFGs that see one and
//! three nodes. Each backs off to less context by Witten-Bell interpolation.

use std::hash::{BuildHasher, Hash};

use locute_chart::{Label, Tree};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// The probability of an outcome that was never seen.
const UNSEEN: f64 = 1e-6;

pub(super) const MODELS: [&str; 3] = ["tagger", "pcfg-1", "pcfg-3"];

#[derive(Default)]
pub(super) struct Generative {
    /// How often each context was seen, and with how many different outcomes.
    contexts: FxHashMap<u64, (u32, u32)>,
    outcomes: FxHashMap<(u64, u64), u32>,
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Takes the position of a model in [`MODELS`], an outcome's contexts from the shortest, and the outcome.
type Visitor<'v> = dyn FnMut(usize, &[u64], u64) + 'v;

impl Generative {
    pub(super) fn count(&mut self, tree: &Tree) {
        each_event(tree, &mut |_, contexts, outcome| {
            for &context in contexts {
                let count = self.outcomes.entry((context, outcome)).or_default();
                let (total, kinds) = self.contexts.entry(context).or_default();
                (*count, *total, *kinds) =
                    (*count + 1, *total + 1, *kinds + u32::from(*count == 0));
            }
        });
    }

    /// A tree's log probability under each of the [`MODELS`].
    pub(super) fn scores(&self, tree: &Tree) -> [f32; 3] {
        let mut scores = [0.0; 3];
        each_event(tree, &mut |model, contexts, outcome| {
            let interpolate = |shorter: f64, context: &u64| {
                let Some(&(total, kinds)) = self.contexts.get(context) else { return shorter };
                let count = self.outcomes.get(&(*context, outcome)).copied().unwrap_or(0);
                (f64::from(count) + f64::from(kinds) * shorter) / f64::from(total + kinds)
            };
            scores[model] += contexts.iter().fold(UNSEEN, interpolate).ln();
        });
        scores.map(|score| score as f32)
    }
}

fn each_event(tree: &Tree, visit: &mut Visitor) {
    let mut before = [None; 2];
    let words = tree.nodes.iter().filter_map(|node| Some((node.label, &node.word.as_ref()?.1)));
    for word in words.map(Some).chain([None]) {
        let tag = word.map(|(tag, _)| tag);
        visit(0, &[0, 1, 2].map(|length| hash(("tag", &before[..length]))), hash(tag));
        word.inspect(|(tag, form)| visit(0, &[hash(("word", tag))], hash(form.to_lowercase())));
        before = [tag, before[0]];
    }
    for model in [1, 2] {
        visit(model, &[hash(("root", model))], hash(tree.nodes[0].label));
    }
    expansions(tree, 0, [None; 2], visit);
}

fn expansions(tree: &Tree, at: usize, above: [Option<Label>; 2], visit: &mut Visitor) {
    let node = &tree.nodes[at];
    let daughters = tree.daughters(at).fold(0, |all, at| hash((all, tree.nodes[at].label)));
    let outcome = node.word.as_ref().map_or(daughters, |(_, form)| hash(form.to_lowercase()));
    visit(1, &[hash(("alone", node.label))], outcome);
    visit(2, &[0, 1, 2].map(|length| hash(("below", node.label, &above[..length]))), outcome);
    tree.daughters(at).for_each(|at| expansions(tree, at, [Some(node.label), above[0]], visit));
}
