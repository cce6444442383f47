//! Counting by induced sorting, in linear time and without hashing. If the occurrences of n-grams
//! are visited in order, and each is dealt to the bucket of the word before it, then the buckets
//! hold the occurrences of the longer n-grams in order.

use rayon::prelude::*;

use crate::ngrams::{Level, group_starts};
use crate::vocabulary::Vocabulary;

/// The levels, without weights, and how often each of their n-grams occurs.
pub(super) fn count(
    text: &[u32],
    vocabulary: &Vocabulary,
    order: usize,
) -> (Vec<Level>, Vec<Vec<u32>>) {
    let buckets = group_starts(text.iter().copied(), vocabulary.len());
    let mut counts = vec![Vec::from_iter(buckets.windows(2).map(|pair| pair[1] - pair[0]))];
    let mut levels = vec![Level::unigrams(vocabulary.len())];

    // Where an n-gram starts in the text, and which n-gram of its level it is.
    let mut sorted = vec![[0_u32; 2]; text.len()];
    let mut ends = buckets.clone();
    for (position, &word) in text.iter().enumerate() {
        sorted[ends[word as usize] as usize] = [position as u32, word];
        ends[word as usize] += 1;
    }
    let mut dealt = vec![[0_u32; 2]; text.len()];
    let mut words_before = Vec::new();
    // Where the n-grams that start with each word begin in the last level.
    let mut firsts: Vec<u32> = (0..vocabulary.len() as u32).collect();

    while let Some(shorter) = levels.last().filter(|_| levels.len() < order) {
        // A pass of its own, so that the cache misses overlap.
        (sorted.par_iter())
            .map(|&[position, _]| {
                position.checked_sub(1).map_or(vocabulary.end, |at| text[at as usize])
            })
            .collect_into_vec(&mut words_before);
        ends.copy_from_slice(&buckets);
        for (&[position, suffix], &word) in sorted.iter().zip(&words_before) {
            if word != vocabulary.end {
                dealt[ends[word as usize] as usize] = [position - 1, suffix];
                ends[word as usize] += 1;
            }
        }

        let room = || Vec::with_capacity(sorted.len());
        let mut level = Level { contexts: room(), suffixes: room(), ..Level::default() };
        let mut level_counts = room();
        sorted.clear();
        for (word, first) in firsts.iter_mut().enumerate() {
            let mut context = std::mem::replace(first, level_counts.len() as u32);
            let bucket = &dealt[buckets[word] as usize..ends[word] as usize];
            for occurrences in bucket.chunk_by(|a, b| a[1] == b[1]) {
                let suffix = occurrences[0][1];
                // The context is the n-gram of the same first word whose suffix is the suffix's context.
                while shorter.suffixes[context as usize] != shorter.contexts[suffix as usize] {
                    context += 1;
                }
                let index = level_counts.len() as u32;
                sorted.extend(occurrences.iter().map(|&[position, _]| [position, index]));
                level.contexts.push(context);
                level.suffixes.push(suffix);
                level_counts.push(occurrences.len() as u32);
            }
        }
        if level_counts.is_empty() {
            break;
        }
        level.words =
            level.suffixes.par_iter().map(|&suffix| shorter.words[suffix as usize]).collect();
        levels.push(level);
        counts.push(level_counts);
    }
    // The start of a sentence is given, never predicted.
    counts[0][vocabulary.start as usize] = 0;
    (levels, counts)
}
