//! Which forms does the next word force, whatever the tag says?
//!
//! French treebanks give *l'* no gender, since it shows none. So they never show a feminine article
//! that elides, and the chooser cannot learn that it does. The sign of such a variant is its
//! complementary distribution: it has a less specific tag, and stands just where the other never does.

use std::collections::BTreeMap;

use locute_rank::online::{key, text_key};

use super::lexicon::is_instructive;
use crate::Sentence;
use crate::facts::{Facts, first_letters};

/// With fewer tokens of either form, the two may keep apart by chance.
const MIN_TOKENS: u64 = 20;
/// A variant owns a context if it is this many times as likely to stand there.
const DOMINANCE: u64 = 20;
/// The share of a variant's tokens that must stand before letters that it owns.
const MIN_OWNED: f32 = 0.8;

/// What replaces a form of a lemma with a tag in one of the [`contexts`], under the key of those four.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Sandhi(BTreeMap<u64, String>);

/// Where one form of a function word with one tag stands.
#[derive(Default)]
struct Distribution {
    features: Vec<u64>,
    tokens: u64,
    /// For each kind of context, the tokens in each.
    contexts: [BTreeMap<u64, u64>; 2],
}

/// The next word's first letter, and that whole word.
fn contexts(next: &str) -> [u64; 2] {
    [text_key(first_letters(next, 1)), text_key(next)]
}

impl Distribution {
    /// The contexts of one kind that this owns against `other`, each with its tokens.
    fn owned(&self, other: &Self, kind: usize) -> impl Iterator<Item = (u64, u64)> {
        let rivals = move |context| other.contexts[kind].get(&context).copied().unwrap_or(0);
        let counts = self.contexts[kind].iter().map(|(&context, &count)| (context, count));
        counts.filter(move |&(context, count)| {
            count > 1 && count * other.tokens >= DOMINANCE * rivals(context) * self.tokens
        })
    }

    fn is_variant_of(&self, other: &Self) -> bool {
        let owned = || self.owned(other, 0).map(|(_, count)| count).sum::<u64>();
        self.tokens.min(other.tokens) >= MIN_TOKENS
            && self.features.len() < other.features.len()
            && self.features.iter().all(|feature| other.features.contains(feature))
            && owned() as f32 >= MIN_OWNED * self.tokens as f32
    }
}

impl Sandhi {
    pub(super) fn learn(
        sentences: &[&Sentence],
        facts: &[Vec<Facts>],
        forms: &[Vec<String>],
    ) -> Self {
        let mut words = BTreeMap::<_, BTreeMap<(u64, &str), Distribution>>::new();
        for ((sentence, facts), forms) in sentences.iter().zip(facts).zip(forms) {
            for (&node, pair) in sentence.order.iter().zip(forms.windows(2)) {
                let word = &facts[node];
                if word.class == word.lemma && is_instructive(&sentence.tree.words()[node]) {
                    let paradigm = words.entry((word.lemma, word.upos)).or_default();
                    let seen = paradigm.entry((word.tag, &pair[0])).or_default();
                    seen.features = word.features.to_vec();
                    seen.tokens += 1;
                    for (counts, context) in seen.contexts.iter_mut().zip(contexts(&pair[1])) {
                        *counts.entry(context).or_default() += 1;
                    }
                }
            }
        }
        let mut forced = BTreeMap::new();
        for (&(lemma, _), paradigm) in &words {
            for (&(tag, form), usual) in paradigm {
                let variants = paradigm.iter().filter(|(_, other)| other.is_variant_of(usual));
                for (&(_, variant), seen) in variants {
                    for (context, _) in seen.owned(usual, 0).chain(seen.owned(usual, 1)) {
                        forced.insert(key([lemma, tag, text_key(form), context]), variant.into());
                    }
                }
            }
        }
        Self(forced)
    }

    /// What becomes of a form of `word` before `next`.
    pub(super) fn apply<'a>(&'a self, word: &Facts, form: &'a str, next: &str) -> &'a str {
        if self.0.is_empty() || word.class != word.lemma {
            return form;
        }
        let forced = |context| self.0.get(&key([word.lemma, word.tag, text_key(form), context]));
        contexts(next).into_iter().find_map(forced).map_or(form, String::as_str)
    }
}
