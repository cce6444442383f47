//! The distinct beginnings of some sentences. A causal model gives equal beginnings equal states,
//! so each needs to be computed only once.

use rustc_hash::FxHashMap;

pub(crate) struct Prefix {
    pub(crate) last: u32,
    /// The numbers of its own prefixes, from the shortest to itself.
    pub(crate) path: Vec<usize>,
}

/// Numbered from 0, which is the start token alone.
pub(crate) struct Prefixes {
    all: Vec<Prefix>,
    longer: FxHashMap<(usize, u32), usize>,
}

impl Prefixes {
    pub(crate) fn new(start: u32) -> Self {
        Self { all: vec![Prefix { last: start, path: vec![0] }], longer: FxHashMap::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Prefix> {
        self.all.iter()
    }

    /// Adds a sentence. Gives each of its tokens after the number of the prefix that it follows.
    pub(crate) fn add(&mut self, tokens: &[u32]) -> Vec<(usize, u32)> {
        let mut steps: Vec<(usize, u32)> = Vec::with_capacity(tokens.len());
        for &token in tokens {
            let prefix = steps.last().map_or(0, |&(shorter, last)| {
                *self.longer.entry((shorter, last)).or_insert_with(|| {
                    let path = [&self.all[shorter].path[..], &[self.all.len()]].concat();
                    self.all.push(Prefix { last, path });
                    self.all.len() - 1
                })
            });
            steps.push((prefix, token));
        }
        steps
    }
}
