//! Which kinds of phrase tend to precede which? The counting and pruning of Cahill and Riester
//! (2009), for any notion of clause, label and kind.

use std::collections::{BTreeMap, BTreeSet};

/// A pair is lopsided if its rarer order is less than this share of its commoner one.
const MAX_RATIO: f64 = 0.4;
/// The least total in the paper's tables.
pub const MIN_TOTAL: u32 = 11;
/// A kind is typical of a label if it has this share of the label's phrases. The paper gives no
/// rule; the least share in its table 4 is about a tenth.
const TYPICAL_SHARE: f64 = 0.1;

/// How two labels are ordered within a clause.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Asymmetry<L> {
    /// The label that comes first more often.
    pub first: L,
    /// The other label.
    pub second: L,
    /// The count of the rarer order over that of the commoner.
    pub ratio: f64,
    /// The count of both orders.
    pub total: u32,
}

impl<L> Asymmetry<L> {
    /// Whether the pair is frequent and uneven enough to give features.
    pub fn is_lopsided(&self) -> bool {
        self.ratio < MAX_RATIO && self.total >= MIN_TOTAL
    }
}

/// Counts of phrases, each with a label `L` (its information status) and a kind `K` (its form).
pub struct OrderCounts<L, K> {
    labels: BTreeMap<(L, L), u32>,
    kinds: BTreeMap<(K, K), u32>,
    kinds_of_labels: BTreeMap<L, BTreeMap<K, u32>>,
}

impl<L, K> Default for OrderCounts<L, K> {
    fn default() -> Self {
        Self { labels: BTreeMap::new(), kinds: BTreeMap::new(), kinds_of_labels: BTreeMap::new() }
    }
}

impl<L: Ord + Clone, K: Ord + Clone> OrderCounts<L, K> {
    /// Counts the phrases of one clause, from left to right. A phrase may lack either value.
    pub fn add_clause(&mut self, phrases: &[(Option<L>, Option<K>)]) {
        count_pairs(&mut self.labels, phrases.iter().filter_map(|(label, _)| label.as_ref()));
        count_pairs(&mut self.kinds, phrases.iter().filter_map(|(_, kind)| kind.as_ref()));
        for (label, kind) in
            phrases.iter().filter_map(|(label, kind)| label.clone().zip(kind.clone()))
        {
            *self.kinds_of_labels.entry(label).or_default().entry(kind).or_default() += 1;
        }
    }

    /// Every pair of labels, the most uneven first: the paper's table 3.
    pub fn label_asymmetries(&self) -> Vec<Asymmetry<L>> {
        asymmetries(&self.labels)
    }

    /// Every pair of kinds, the most uneven first: the paper's table 8.
    pub fn kind_asymmetries(&self) -> Vec<Asymmetry<K>> {
        asymmetries(&self.kinds)
    }

    /// The kinds that usually carry `label`: the paper's table 4.
    pub fn typical_kinds(&self, label: &L) -> Vec<K> {
        let counts = self.kinds_of_labels.get(label).into_iter().flatten();
        let least = TYPICAL_SHARE * f64::from(counts.clone().map(|(_, count)| count).sum::<u32>());
        counts
            .filter(|(_, count)| f64::from(**count) >= least)
            .map(|(kind, _)| kind.clone())
            .collect()
    }

    /// The "A precedes B" features that the lopsided labels give through their typical kinds.
    pub fn precedences_from_labels(&self) -> BTreeSet<(K, K)> {
        let mut pairs = BTreeSet::new();
        for pair in self.label_asymmetries().iter().filter(|pair| pair.is_lopsided()) {
            for first in self.typical_kinds(&pair.first) {
                pairs.extend(
                    self.typical_kinds(&pair.second)
                        .into_iter()
                        .map(|second| (first.clone(), second)),
                );
            }
        }
        // This drops "A precedes A" too, which is its own reverse.
        let is_consistent = |(a, b): &&(K, K)| !pairs.contains(&(b.clone(), a.clone()));
        pairs.iter().filter(is_consistent).cloned().collect()
    }

    /// The features that the lopsided kinds give, with no use of labels.
    pub fn precedences_from_kinds(&self) -> BTreeSet<(K, K)> {
        let lopsided = self.kind_asymmetries().into_iter().filter(Asymmetry::is_lopsided);
        lopsided.map(|pair| (pair.first, pair.second)).collect()
    }
}

fn count_pairs<'a, T: Ord + Clone + 'a>(
    counts: &mut BTreeMap<(T, T), u32>,
    mut items: impl Iterator<Item = &'a T> + Clone,
) {
    while let Some(first) = items.next() {
        for second in items.clone().filter(|second| *second != first) {
            *counts.entry((first.clone(), second.clone())).or_default() += 1;
        }
    }
}

fn asymmetries<T: Ord + Clone>(counts: &BTreeMap<(T, T), u32>) -> Vec<Asymmetry<T>> {
    let dominant = counts.iter().filter_map(|((first, second), &count)| {
        let reverse = counts.get(&(second.clone(), first.clone())).copied().unwrap_or(0);
        ((count, second) > (reverse, first)).then(|| Asymmetry {
            first: first.clone(),
            second: second.clone(),
            ratio: f64::from(reverse) / f64::from(count),
            total: count + reverse,
        })
    });
    let mut pairs: Vec<_> = dominant.collect();
    pairs.sort_by(|a, b| a.ratio.total_cmp(&b.ratio).then(b.total.cmp(&a.total)));
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(
        clauses: &[(usize, [(&'static str, &'static str); 2])],
    ) -> OrderCounts<&'static str, &'static str> {
        let mut counts = OrderCounts::default();
        for (times, phrases) in clauses {
            (0..*times).for_each(|_| {
                counts.add_clause(&phrases.map(|(label, kind)| (Some(label), Some(kind))))
            });
        }
        counts
    }

    #[test]
    fn twenty_against_five_is_a_ratio_of_a_quarter() {
        let (given, new) = (("given", "pronoun"), ("new", "indefinite"));
        let counts = counts(&[(20, [given, new]), (5, [new, given])]);
        assert_eq!(
            counts.label_asymmetries(),
            [Asymmetry { first: "given", second: "new", ratio: 0.25, total: 25 }]
        );
        assert_eq!(counts.precedences_from_kinds(), [("pronoun", "indefinite")].into());
    }

    #[test]
    fn even_and_rare_pairs_give_no_features() {
        let (a, b, c) = (("a", "x"), ("b", "y"), ("c", "z"));
        assert!(
            counts(&[(20, [a, b]), (8, [b, a]), (10, [a, c])]).precedences_from_labels().is_empty()
        );
    }

    #[test]
    fn self_pairs_and_pairs_found_in_both_orders_are_dropped() {
        let counts = counts(&[
            (10, [("given", "definite"), ("new", "name")]),
            (10, [("given", "name"), ("new", "definite")]),
            (10, [("given", "pronoun"), ("new", "name")]),
        ]);
        assert_eq!(
            counts.precedences_from_labels(),
            [("pronoun", "definite"), ("pronoun", "name")].into()
        );
    }
}
