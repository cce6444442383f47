//! From n-grams listed in any order to linked, sorted [`Level`]s.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::ngrams::Level;

/// N-grams of one order, in any sequence.
#[derive(Default)]
pub(crate) struct Listing {
    /// All the words of each n-gram.
    pub(crate) words: Vec<u32>,
    /// A probability and a back-off weight for each n-gram.
    pub(crate) weights: Vec<[f32; 2]>,
}

/// The weights of an n-gram that is only there for a longer one.
pub(crate) const IMPLIED: [f32; 2] = [f32::NAN, 0.0];
const MISSING: u32 = u32::MAX;

/// Links listings of each order from 1, the first of which has each word in its place. Of an n-gram
/// listed twice, the first counts. Pruning tools may leave out the context or suffix of an n-gram;
/// these get the probability that backing off gives them, so no score changes.
pub(crate) fn link(mut listings: Vec<Listing>) -> Vec<Level> {
    let mut levels = vec![Level::unigrams(listings[0].weights.len())];
    (levels[0].probabilities, levels[0].backoffs) =
        listings[0].weights.iter().map(|&[p, b]| (p, b)).unzip();
    // For each level, the row of its listing that each of its n-grams came from.
    let mut rows = vec![levels[0].words.clone()];
    while let Some(listing) = listings.get(levels.len()) {
        let depth = levels.len();
        let shorter = |row: u32| &listings[depth - 1].words[row as usize * depth..][..depth];
        let hashes: Vec<u64> = rows[depth - 1].par_iter().map(|&row| hash(shorter(row))).collect();
        let places: FxHashMap<u64, u32> = hashes.into_iter().zip(0..).collect();
        let place = |words| places.get(&hash(words)).copied().unwrap_or(MISSING);
        let mut linked: Vec<[u32; 4]> = (listing.words.par_chunks(depth + 1).enumerate())
            .map(|(row, words)| {
                [place(&words[..depth]), words[depth], row as u32, place(&words[1..])]
            })
            .collect();

        drop(places);

        let mut missing = Vec::new();
        for (&[context, _, _, suffix], words) in linked.iter().zip(listing.words.chunks(depth + 1))
        {
            missing.extend(if context == MISSING { &words[..depth] } else { &[] });
            missing.extend(if suffix == MISSING { &words[1..] } else { &[] });
        }
        if !missing.is_empty() {
            let Listing { words, weights } = &mut listings[depth - 1];
            words.append(&mut missing);
            weights.resize(words.len() / depth, IMPLIED);
            levels.pop();
            rows.pop();
            continue;
        }

        linked.par_sort_unstable_by_key(|&[context, word, row, _]| {
            (u64::from(context) << 32 | u64::from(word), row)
        });
        linked.dedup_by_key(|&mut [context, word, ..]| (context, word));
        let below = &levels[depth - 1];
        let weights = |&[context, _, row, suffix]: &[u32; 4]| match listing.weights[row as usize] {
            [p, b] if p.is_nan() => {
                (below.backoffs[context as usize] + below.probabilities[suffix as usize], b)
            }
            [p, b] => (p, b),
        };
        let (probabilities, backoffs) = linked.par_iter().map(weights).unzip();
        let [contexts, words, from, suffixes] =
            [0, 1, 2, 3].map(|column| linked.iter().map(|link| link[column]).collect());
        levels.push(Level { words, contexts, suffixes, probabilities, backoffs });
        rows.push(from);
    }
    levels.retain(|level| level.len() > 0);
    levels
}

/// Stands for an n-gram while linking. Among ten million, two agree once in 400,000 models.
fn hash(words: &[u32]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(words))
}
