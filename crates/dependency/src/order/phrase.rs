//! Builds phrases from the leaves up, ordering each head among its finished dependents.

use locute_lm::WordId;
use smallvec::SmallVec;

use super::input::Input;
use super::search::{MAX_UNITS, Permutation};

/// The first two and the last two items of a sequence.
#[derive(Clone)]
pub(super) struct Ends<T: Copy> {
    pub(super) first: SmallVec<[T; 2]>,
    /// The very last item is last.
    pub(super) last: SmallVec<[T; 2]>,
}

impl<T: Copy> Ends<T> {
    fn of(items: &[T]) -> Self {
        let count = items.len().min(2);
        Self {
            first: SmallVec::from_slice(&items[..count]),
            last: SmallVec::from_slice(&items[items.len() - count..]),
        }
    }

    fn joined<'a>(parts: impl DoubleEndedIterator<Item = &'a Self> + Clone) -> Self
    where
        T: 'a,
    {
        let first = parts.clone().flat_map(|part| &part.first).take(2).copied().collect();
        let mut last: SmallVec<_> =
            parts.flat_map(|part| &part.last).rev().take(2).copied().collect();
        last.reverse();
        Self { first, last }
    }
}

/// A word alone, or with dependents.
pub(super) struct Phrase {
    pub(super) head: usize,
    pub(super) size: usize,
    /// The nodes at its ends, in its best order.
    pub(super) words: Ends<usize>,
    /// The language model's tokens there.
    pub(super) tokens: Ends<WordId>,
    /// The phrases that it is made of, the head's first. None for a word alone.
    parts: Vec<usize>,
    /// Orders of the parts, best first.
    pub(super) orders: Vec<Permutation>,
}

/// The phrases that are to be ordered together: the head's, then its dependents'.
pub(super) struct Domain<'a> {
    pub(super) input: &'a Input<'a>,
    pub(super) units: Vec<&'a Phrase>,
    /// For each unit, the mask of those that must precede it.
    pub(super) after: Vec<u32>,
}

impl<'a> Domain<'a> {
    fn new(input: &'a Input<'a>, units: Vec<&'a Phrase>) -> Self {
        let hint = |unit: usize| {
            if unit == 0 {
                Some(0)
            } else {
                Some(input.hint(units[unit].head)).filter(|&hint| hint != 0)
            }
        };
        let content = |unit: usize| {
            (input.tree.digest(units[unit].head), input.tree.heads()[units[unit].head])
        };
        let must_precede = |a: usize, b: usize| match hint(a).zip(hint(b)) {
            Some((first, second)) => first < second,
            // Swapping equal subtrees would only fill the beam with copies.
            None => 0 < a && a < b && content(a) == content(b),
        };
        let mask =
            |b| (0..units.len()).fold(0, |mask, a| mask | u32::from(must_precede(a, b)) << a);
        Self { input, after: (0..units.len()).map(mask).collect(), units }
    }

    pub(super) fn head(&self) -> usize {
        self.units[0].head
    }

    /// The one order that the constraints leave, if they leave no choice.
    fn forced_order(&self) -> Option<Permutation> {
        let count = self.units.len() as u32;
        let constrained_pairs: u32 = self.after.iter().map(|mask| mask.count_ones()).sum();
        (constrained_pairs == count * (count - 1) / 2)
            .then(|| self.sorted_by(|unit| self.after[unit].count_ones() as usize))
    }

    pub(super) fn sorted_by(&self, place: impl Fn(usize) -> usize) -> Permutation {
        let mut units: Vec<_> = (0..self.units.len()).collect();
        units.sort_by_key(|&unit| place(unit));
        Permutation::of(units)
    }
}

/// Every phrase of a tree, each after its parts. The last is the sentence.
pub(super) struct Phrases(pub(super) Vec<Phrase>);

impl Phrases {
    /// `order` gives the orders of each domain that offers a choice, best first.
    pub(super) fn build(input: &Input, mut order: impl FnMut(&Domain) -> Vec<Permutation>) -> Self {
        let count = input.tree.len();
        let alone = |node: usize| Phrase {
            head: node,
            size: 1,
            words: Ends::of(&[node]),
            tokens: Ends::of(&input.cues[node].tokens),
            parts: Vec::new(),
            orders: Vec::new(),
        };
        let mut phrases: Vec<_> = (0..count).map(alone).collect();
        // A head with too many dependents takes them in rounds, from the nearest hints outward.
        let mut guests: Vec<_> = (1..count).collect();
        guests.sort_by_key(|&node| {
            (std::cmp::Reverse(input.hosts[node]), input.hint(node).unsigned_abs())
        });
        let mut widest: Vec<_> = (0..count).collect();
        for round in guests
            .chunk_by(|&a, &b| input.hosts[a] == input.hosts[b])
            .flat_map(|all| all.chunks(MAX_UNITS - 1))
        {
            let head = input.hosts[round[0]];
            let parts: Vec<_> = [head].iter().chain(round).map(|&node| widest[node]).collect();
            let domain = Domain::new(input, parts.iter().map(|&part| &phrases[part]).collect());
            let orders =
                domain.forced_order().map_or_else(|| order(&domain), |forced| vec![forced]);
            let best = orders[0].units().iter().map(|&unit| domain.units[unit as usize]);
            let phrase = Phrase {
                head,
                size: best.clone().map(|part| part.size).sum(),
                words: Ends::joined(best.clone().map(|part| &part.words)),
                tokens: Ends::joined(best.map(|part| &part.tokens)),
                parts,
                orders,
            };
            widest[head] = phrases.len();
            phrases.push(phrase);
        }
        Self(phrases)
    }

    /// The nodes from left to right, when each phrase takes the order that `choice` names.
    pub(super) fn nodes(&self, choice: impl Fn(usize) -> usize) -> Vec<usize> {
        let (mut nodes, mut pending) = (Vec::new(), vec![self.0.len() - 1]);
        while let Some(index) = pending.pop() {
            let Phrase { head, parts, orders, .. } = &self.0[index];
            match orders.get(choice(index)) {
                Some(order) => {
                    pending.extend(order.units().iter().rev().map(|&unit| parts[unit as usize]))
                }
                None => nodes.push(*head),
            }
        }
        nodes
    }
}
