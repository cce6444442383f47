//! Which n-grams to keep. With an n-gram, its context and its suffix are always kept.

use crate::ngrams::Level;

/// What an n-gram's count overstates its count in as much new text by, roughly.
const OVERSTATEMENT: f32 = 0.9;

pub(super) fn by_cutoffs(counts: &[Vec<u32>], cutoffs: &[u32]) -> Vec<Vec<bool>> {
    let level = |(depth, counts): (usize, &Vec<u32>)| {
        let cutoff = cutoffs.iter().take(depth + 1).max().copied().unwrap_or(0);
        counts.iter().map(|&count| depth == 0 || count > cutoff).collect()
    };
    counts.iter().enumerate().map(level).collect()
}

/// Keeps the `limit` n-grams that gain most log likelihood over their suffixes: the weighted
/// difference of Seymore and Rosenfeld (1996).
pub(super) fn to_size(kept: &mut [Vec<bool>], levels: &[Level], counts: &[Vec<u32>], limit: usize) {
    let mut gains: Vec<Vec<f32>> = levels.iter().map(|level| vec![f32::MIN; level.len()]).collect();
    for depth in (1..levels.len()).rev() {
        let (level, shorter) = (&levels[depth], &levels[depth - 1]);
        for index in (0..level.len()).filter(|&index| kept[depth][index]) {
            let (context, suffix) =
                (level.contexts[index] as usize, level.suffixes[index] as usize);
            let difference = level.probabilities[index] - shorter.probabilities[suffix];
            let own = (counts[depth][index] as f32 - OVERSTATEMENT) * difference;
            let gain = gains[depth][index].max(own);
            gains[depth][index] = gain;
            for part in [context, suffix] {
                gains[depth - 1][part] = gains[depth - 1][part].max(gain);
            }
        }
    }
    let mut ranked = gains[1..].concat();
    if limit < ranked.len() {
        let (_, &mut too_little, _) = ranked.select_nth_unstable_by(limit, |a, b| b.total_cmp(a));
        for (kept, gains) in kept.iter_mut().zip(gains).skip(1) {
            *kept = gains.into_iter().map(|gain| gain > too_little).collect();
        }
    }
}

pub(super) fn remove_others(levels: &mut Vec<Level>, kept: &[Vec<bool>]) {
    for (depth, kept) in kept.iter().enumerate().filter(|(_, kept)| kept.contains(&false)) {
        let Level { words, contexts, suffixes, probabilities, backoffs } = &mut levels[depth];
        [words, contexts, suffixes].into_iter().for_each(|column| retain(column, kept));
        [probabilities, backoffs].into_iter().for_each(|column| retain(column, kept));
        if let Some(longer) = levels.get_mut(depth + 1) {
            let count_before = |before: &mut u32, &is_kept| {
                Some(std::mem::replace(before, *before + u32::from(is_kept)))
            };
            let places: Vec<u32> = kept.iter().scan(0, count_before).collect();
            for link in longer.contexts.iter_mut().chain(&mut longer.suffixes) {
                *link = places[*link as usize];
            }
        }
    }
    levels.retain(|level| level.len() > 0);
}

fn retain<T>(column: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    column.retain(|_| kept.next() == Some(&true));
}
