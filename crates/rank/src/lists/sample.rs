use rayon::prelude::*;

use crate::random::Random;
use crate::{CandidateLists, Item, ItemBuilder, ListsBuilder};

impl CandidateLists {
    /// The lists with at most `size` random candidates for each item, of which the preferred ones
    /// get up to half the places first. Items and features keep their numbers.
    pub(crate) fn sampled(&self, size: usize, seed: u64) -> Self {
        let pack = |builder: &mut ItemBuilder, item: Item| {
            let values = item.bundle_values();
            for candidate in sample(&item, size, seed) {
                builder.candidate(item.text(candidate), item.grades()[candidate]);
                for (feature, value) in item.unbundle(&values[candidate]) {
                    builder.add_keyed(self.keys[feature as usize], &[], value);
                }
            }
            builder.finish(item.info())
        };
        let packed: Vec<_> = self.par_items().map_init(ItemBuilder::default, pack).collect();
        let mut lists = ListsBuilder::default();
        for &key in self.keys() {
            lists.features.number(key, std::iter::empty());
        }
        packed.iter().for_each(|item| lists.push(item));
        Self { names: self.names.clone(), extras: self.extras.clone(), ..lists.finish() }
    }
}

fn sample(item: &Item, size: usize, seed: u64) -> Vec<usize> {
    let mut all: Vec<_> = (0..item.len()).collect();
    Random::new(seed, item.index()).shuffle(&mut all);
    let best = item.best_grade();
    let (preferred, others): (Vec<_>, Vec<_>) =
        all.iter().partition(|&&c| item.grades()[c] == best);
    let (first, spare) = preferred.split_at(preferred.len().min(size / 2));
    let mut kept: Vec<usize> =
        first.iter().chain(&others).chain(spare).take(size).copied().collect();
    kept.sort_unstable();
    kept
}
