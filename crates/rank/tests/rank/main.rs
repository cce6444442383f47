//! The crate as its users see it.

mod experiments;
mod formats;
mod learning;
mod lists;
mod model;

use locute_rank::{CandidateLists, FeatureSink, ItemBuilder, ItemInfo, ListsBuilder, Symbol};

/// A grade, and features as numbers with values.
type Candidate = (f32, Vec<(usize, f32)>);

fn add_features(sink: &mut impl FeatureSink, features: &[(usize, f32)]) {
    for (feature, value) in features {
        sink.add(&[Symbol::new("f"), Symbol::new(&feature.to_string())], *value);
    }
}

fn lists_of(items: &[Vec<Candidate>]) -> CandidateLists {
    let (mut lists, mut item) = (ListsBuilder::default(), ItemBuilder::default());
    for (id, candidates) in items.iter().enumerate() {
        for (number, (grade, features)) in candidates.iter().enumerate() {
            item.candidate(&format!("text {id} {number}"), *grade);
            add_features(&mut item, features);
        }
        lists.push(&item.finish(ItemInfo { id: id.to_string(), ..ItemInfo::default() }));
    }
    lists.finish()
}

/// Items whose preferred candidate is the best under hidden weights. Candidates share most
/// features, some features always come in pairs, and feature 0 is real-valued.
fn sample(count: usize, mut seed: u64) -> Vec<Vec<Candidate>> {
    let mut below = move |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % bound
    };
    let hidden = |features: &[(usize, f32)]| -> f32 {
        features.iter().map(|&(feature, value)| (feature as f32 + 0.3).sin() * value).sum()
    };
    let item = |_| {
        let mut shared: Vec<_> = (0..8).map(|_| 1 + below(30)).collect();
        let candidate = |_| {
            shared[below(8)] = 1 + below(30);
            let pairs = shared.iter().flat_map(|&feature| [(feature, 1.0), (feature + 44, 1.0)]);
            pairs.chain([(0, below(1000) as f32 / -77.7)]).collect::<Vec<_>>()
        };
        let candidates: Vec<_> = (0..12).map(candidate).collect();
        let best = candidates.iter().map(|features| hidden(features)).fold(f32::MIN, f32::max);
        candidates
            .into_iter()
            .map(|features| (f32::from(hidden(&features) == best), features))
            .collect()
    };
    (0..count).map(item).collect()
}
