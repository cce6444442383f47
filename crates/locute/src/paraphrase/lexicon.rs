//! Word-to-word translation probabilities in both directions, by IBM Model 1 (Brown et al. 1993).

use locute_files::{Stored, StoredWriter, Table};
use locute_rank::{FeatureKey, Symbol};
use rustc_hash::FxHashMap;

use super::variety::words;

const ROUNDS: usize = 5;
/// What a pair that the table lacks is worth; rarer pairs are left out.
const FLOOR: f32 = 1e-4;
/// The cost of a sentence pair grows with the product of its lengths.
const MAX_WORDS: usize = 100;
const DIRECTIONS: [Symbol; 2] = [Symbol::new("forward"), Symbol::new("backward")];

/// How likely each word is as the translation of another.
#[derive(Clone)]
pub struct TranslationTable {
    /// Sorted.
    pairs: Table<u64>,
    probabilities: Table<f32>,
}

/// The keys of a sentence's words as sources, with one for the empty word.
fn givens(direction: Symbol, sentence: &[String]) -> Vec<FeatureKey> {
    let words = sentence.iter().map(String::as_str).chain([""]);
    words.map(|word| FeatureKey::of(&[direction, Symbol::new(word)])).collect()
}

impl TranslationTable {
    /// Learns from sentences and their translations.
    pub fn train<'s>(parallel: impl IntoIterator<Item = (&'s str, &'s str)>) -> Self {
        let mut examples = Vec::new();
        for (source, target) in parallel {
            let (source, target) = (words(source), words(target));
            if source.len().max(target.len()) <= MAX_WORDS {
                let (forward, backward) =
                    (givens(DIRECTIONS[0], &source), givens(DIRECTIONS[1], &target));
                examples.extend([(forward, target), (backward, source)]);
            }
        }
        let mut table = FxHashMap::default();
        for _ in 0..ROUNDS {
            table = reestimated(&table, &examples);
        }
        let kept = table.into_iter().filter(|&(_, probability)| probability > FLOOR);
        let mut entries: Vec<_> =
            kept.map(|(pair, probability)| (pair.bits(), probability)).collect();
        entries.sort_by_key(|&(pair, _)| pair);
        Self {
            pairs: entries.iter().map(|&(pair, _)| pair).collect(),
            probabilities: entries.iter().map(|&(_, probability)| probability).collect(),
        }
    }

    /// The mean log probability of the target's words given the source's, and the other way round.
    pub(super) fn scores(&self, source: &[String], target: &[String]) -> [f32; 2] {
        [(DIRECTIONS[0], source, target), (DIRECTIONS[1], target, source)].map(
            |(direction, from, to)| {
                let givens = givens(direction, from);
                let score = |word: &String| {
                    let sum: f32 = givens
                        .iter()
                        .map(|given| self.probability(given.then(Symbol::new(word))))
                        .sum();
                    (sum / givens.len() as f32).ln()
                };
                to.iter().map(score).sum::<f32>() / to.len().max(1) as f32
            },
        )
    }

    fn probability(&self, pair: FeatureKey) -> f32 {
        self.pairs.binary_search(&pair.bits()).map_or(FLOOR, |at| self.probabilities[at])
    }

    pub(super) fn store(&self, file: &mut StoredWriter) {
        file.table("pairs", &self.pairs);
        file.table("probabilities", &self.probabilities);
    }

    pub(super) fn restore(file: &Stored) -> locute_files::Result<Self> {
        Ok(Self { pairs: file.table("pairs")?, probabilities: file.table("probabilities")? })
    }
}

/// One round of expectation maximization. An empty table is the uniform one.
fn reestimated(
    table: &FxHashMap<FeatureKey, f32>,
    examples: &[(Vec<FeatureKey>, Vec<String>)],
) -> FxHashMap<FeatureKey, f32> {
    let mut counts = FxHashMap::<FeatureKey, (FeatureKey, f32)>::default();
    let mut totals = FxHashMap::<FeatureKey, f32>::default();
    for (givens, words) in examples {
        for word in words.iter().map(|word| Symbol::new(word)) {
            let weight = |given: &FeatureKey| table.get(&given.then(word)).copied().unwrap_or(1.0);
            let sum: f32 = givens.iter().map(weight).sum();
            for given in givens {
                let share = weight(given) / sum;
                counts.entry(given.then(word)).or_insert((*given, 0.0)).1 += share;
                *totals.entry(*given).or_default() += share;
            }
        }
    }
    counts.into_iter().map(|(pair, (given, count))| (pair, count / totals[&given])).collect()
}

#[cfg(test)]
mod tests {
    use super::{TranslationTable, words};

    #[test]
    fn words_find_their_translations_in_both_directions() {
        let table = TranslationTable::train([
            ("en hund", "a dog"),
            ("en katt", "a cat"),
            ("stor hund", "big dog"),
        ]);
        let [right, wrong] = ["dog", "a"].map(|word| table.scores(&words("hund"), &words(word)));
        assert!(right[0] > wrong[0] + 0.5 && right[1] > wrong[1] + 0.5);
    }
}
