//! Adds types to a hierarchy until any two compatible types have one greatest lower bound.
//!
//! A type is identified with the set of declared types at or below it, so the bounds that are
//! missing are the intersections of such sets that no type has yet.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

/// A hierarchy's size is quadratic in its depth. This is far above the ERG's.
pub(crate) const MAX_BYTES: usize = 256 << 20;

/// What a hierarchy has too much of.
pub(crate) enum Excess {
    Types,
    Memory,
}

/// How many words of memory a hierarchy has taken.
#[derive(Default)]
struct Spent(usize);

impl Spent {
    fn add(&mut self, words: usize) -> Result<(), Excess> {
        self.0 += words;
        if self.0 * size_of::<u64>() > MAX_BYTES { Err(Excess::Memory) } else { Ok(()) }
    }
}

/// A bit set that stores only the words from its first member to its last.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Members {
    first_word: usize,
    words: Vec<u64>,
}

impl Members {
    fn word(&self, index: usize) -> u64 {
        index.checked_sub(self.first_word).and_then(|at| self.words.get(at)).copied().unwrap_or(0)
    }

    fn end_word(&self) -> usize {
        self.first_word + self.words.len()
    }

    fn only(member: usize) -> Self {
        Self { first_word: member / 64, words: vec![1 << (member % 64)] }
    }

    /// Adds members that are no lower than the present first.
    fn extend(&mut self, other: &Self) {
        self.words.resize(self.words.len().max(other.end_word() - self.first_word), 0);
        let words = &mut self.words[other.first_word - self.first_word..];
        words.iter_mut().zip(&other.words).for_each(|(word, more)| *word |= more);
    }

    fn contains(&self, member: usize) -> bool {
        self.word(member / 64) >> (member % 64) & 1 == 1
    }

    fn includes(&self, other: &Self) -> bool {
        (other.first_word..).zip(&other.words).all(|(index, word)| word & !self.word(index) == 0)
    }

    fn first(&self) -> usize {
        64 * self.first_word + self.words[0].trailing_zeros() as usize
    }

    fn count(&self) -> u32 {
        self.words.iter().map(|word| word.count_ones()).sum()
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        (self.first_word..).zip(&self.words).flat_map(|(index, &word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }

    /// Makes this the intersection of `a` and `b`, and says whether it has members.
    fn intersect(&mut self, a: &Self, b: &Self) -> bool {
        let mut range = a.first_word.max(b.first_word)..a.end_word().min(b.end_word());
        let shared = |index| a.words[index - a.first_word] & b.words[index - b.first_word];
        let Some(first) = range.find(|&index| shared(index) != 0) else { return false };
        let last = range.rfind(|&index| shared(index) != 0).unwrap_or(first);
        self.first_word = first;
        self.words.clear();
        self.words.extend((first..=last).map(shared));
        true
    }
}

/// The completed hierarchy, each type before its subtypes.
pub(crate) struct Lattice {
    /// Which declared type each is; `None` for an added bound.
    pub(crate) declared: Vec<Option<usize>>,
    pub(crate) parents: Vec<Vec<usize>>,
    /// As [`Types::descendants`](super::Types).
    pub(crate) descendants: Vec<Vec<u64>>,
}

/// Completes the hierarchy with these `parents`, in which each type comes before its subtypes.
/// Fails if that takes more than `most` types, or too much memory.
pub(crate) fn complete(parents: &[Vec<usize>], most: usize) -> Result<Lattice, Excess> {
    let mut spent = Spent::default();
    let mut sets: Vec<Members> = (0..parents.len()).map(Members::only).collect();
    let mut children = vec![0; parents.len()];
    for child in (0..parents.len()).rev() {
        let (earlier, later) = sets.split_at_mut(child);
        for &parent in &parents[child] {
            let known = earlier[parent].words.len();
            earlier[parent].extend(&later[0]);
            spent.add(earlier[parent].words.len() - known)?;
            children[parent] += 1;
        }
    }

    // A type with one child meets other types just where that child does.
    let branching: Vec<usize> = (0..parents.len()).filter(|&ty| children[ty] > 1).collect();
    let mut known: FxHashSet<Members> = FxHashSet::default();
    let mut shared = Members::default();
    let mut next = 0;
    while next < sets.len() && sets.len() <= most {
        let is_declared = next < parents.len();
        let others = match is_declared {
            true if children[next] > 1 => &branching[..branching.partition_point(|&ty| ty < next)],
            true => &[],
            false => &branching[..],
        };
        for &other in others {
            if shared.intersect(&sets[next], &sets[other])
                && shared != sets[shared.first()]
                && shared != sets[next]
                && !known.contains(&shared)
            {
                spent.add(2 * shared.words.len())?;
                known.insert(shared.clone());
                sets.push(shared.clone());
            }
        }
        next += 1;
    }
    if sets.len() > most { Err(Excess::Types) } else { renumber(parents, &sets, spent) }
}

fn renumber(
    declared_parents: &[Vec<usize>],
    sets: &[Members],
    mut spent: Spent,
) -> Result<Lattice, Excess> {
    // Each bound goes just before its first member, which keeps subtrees together and rows short.
    let mut order: Vec<usize> = (0..sets.len()).collect();
    order.sort_by_cached_key(|&old| (sets[old].first(), Reverse(sets[old].count())));
    let mut position = vec![0; sets.len()];
    order.iter().enumerate().for_each(|(new, &old)| position[old] = new);
    let mut bounds_starting_at = vec![Vec::new(); declared_parents.len()];
    (declared_parents.len()..sets.len())
        .for_each(|old| bounds_starting_at[sets[old].first()].push(old));

    let mut descendants = Vec::with_capacity(sets.len());
    let mut ancestors = vec![Vec::new(); sets.len()];
    for (new, &old) in order.iter().enumerate() {
        let mut below = Members::only(new);
        for member in sets[old].iter() {
            let bounds =
                bounds_starting_at[member].iter().filter(|&&b| sets[old].includes(&sets[b]));
            for &descendant in bounds.chain([&member]).filter(|&&descendant| descendant != old) {
                let word = position[descendant] / 64 - below.first_word;
                below.words.resize(below.words.len().max(word + 1), 0);
                below.words[word] |= 1 << (position[descendant] % 64);
                if descendant >= declared_parents.len() {
                    ancestors[position[descendant]].push(new);
                }
            }
        }
        // Each subtype may cost a word among its `ancestors`.
        spent.add(below.words.len() + below.count() as usize)?;
        descendants.push(below);
    }

    let parents = order.iter().zip(&ancestors).map(|(&old, ancestors)| {
        let Some(declared) = declared_parents.get(old) else {
            return ancestors.iter().rev().fold(Vec::new(), |mut nearest, &ancestor| {
                if !nearest.iter().any(|&near| descendants[ancestor].contains(near)) {
                    nearest.push(ancestor);
                }
                nearest
            });
        };
        declared.iter().map(|&parent| position[parent]).collect()
    });
    Ok(Lattice {
        declared: order.iter().map(|&old| (old < declared_parents.len()).then_some(old)).collect(),
        parents: parents.collect(),
        descendants: descendants.into_iter().map(|below| below.words).collect(),
    })
}
