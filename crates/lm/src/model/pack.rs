//! Between [`Ngrams`] and a [`Model`].

use rayon::prelude::*;

use super::codebook::{Codebook, Precision};
use super::records::{Field, Layout, Records, WINDOW, guess};
use crate::ngrams::Level;
use crate::{Model, Ngrams};

/// In a shorter run, no guess is off by much.
const SHORTEST_SPREAD_RUN: usize = 12;

/// Where the n-grams of a level go.
struct Placement {
    /// For each n-gram, then the number of slots.
    slots: Vec<u32>,
    /// The first slot for each context of the level below, then the number of slots.
    runs: Vec<u32>,
}

impl Placement {
    fn new(level: &Level, contexts: usize, word_scale: u32, precision: Precision) -> Self {
        // Spare slots buy speed with size, and a model is quantized for its size.
        let ngrams_a_spare_slot = if precision == Precision::EXACT { 2 } else { 8 };
        let mut slots = Vec::with_capacity(level.len() + 1);
        let (mut runs, mut end) = (Vec::with_capacity(contexts + 1), 0);
        for (context, group) in level.groups() {
            runs.resize(context + 1, end);
            let words = &level.words[group];
            let mut room = words.len() as u32;
            // Unigrams, which have no contexts, are in the slots of their words.
            if words.len() < SHORTEST_SPREAD_RUN || contexts == 0 {
                slots.extend(end..end + room);
            } else {
                room += (words.len() / ngrams_a_spare_slot) as u32;
                slots.extend(spread(words, room, word_scale).map(|slot| end + slot));
            }
            end += room;
        }
        slots.push(end);
        runs.resize(contexts + 1, end);
        Self { slots, runs }
    }

    fn room(&self) -> u32 {
        self.slots[self.slots.len() - 1]
    }
}

/// Rising slots from 0 and below `room`, near to where the words will be guessed to be: half-way
/// between pushing crowded words to the right and pushing them to the left.
fn spread(words: &[u32], room: u32, word_scale: u32) -> impl Iterator<Item = u32> {
    // A word's slot less its rank is the number of spare slots before it, which may never fall.
    let wanted = move |rank: usize| i64::from(guess(words[rank], word_scale, room)) - rank as i64;
    let mut least_after: Vec<i64> = (0..words.len()).map(wanted).collect();
    (1..words.len())
        .rev()
        .for_each(|rank| least_after[rank - 1] = least_after[rank - 1].min(least_after[rank]));
    let mut most_before = i64::MIN;
    (0..words.len()).map(move |rank| {
        most_before = most_before.max(wanted(rank));
        let spare = if rank == 0 { 0 } else { i64::from(room) - words.len() as i64 };
        rank as u32 + most_before.midpoint(least_after[rank]).clamp(0, spare) as u32
    })
}

impl Model {
    /// Packs n-grams for querying.
    pub fn pack(ngrams: Ngrams, precision: Precision) -> Self {
        let Ngrams { vocabulary, tokenization, levels } = ngrams;
        let word_scale = u32::MAX / vocabulary.len() as u32;
        let contexts = |depth: usize| depth.checked_sub(1).map_or(0, |below| levels[below].len());
        let placements: Vec<_> = (levels.par_iter().enumerate())
            .map(|(depth, level)| Placement::new(level, contexts(depth), word_scale, precision))
            .collect();
        let levels = (levels.into_par_iter().enumerate())
            .map(|(depth, level)| {
                let precision = if depth == 0 { Precision::EXACT } else { precision };
                let layout = layout(&level, &placements, depth, word_scale, precision);
                fill(layout, &level, &placements, depth)
            })
            .collect();
        Self { vocabulary, tokenization, levels }
    }

    /// The model's n-grams as plain tables.
    pub fn unpack(&self) -> Ngrams {
        let mut levels = vec![Level::unigrams(self.vocabulary.len())];
        // The slot of each n-gram of the last level.
        let mut slots = levels[0].words.clone();
        for (depth, records) in self.levels.iter().enumerate() {
            if depth > 0 {
                let shorter = &levels[depth - 1];
                let runs = crate::ngrams::group_starts(
                    shorter.contexts.iter().copied(),
                    levels[depth.saturating_sub(2)].len(),
                );
                let (mut level, contexts) = (Level::default(), std::mem::take(&mut slots));
                for (context, &context_slot) in contexts.iter().enumerate() {
                    let run = self.levels[depth - 1].children(context_slot);
                    let suffix_context = shorter.suffixes[context] as usize;
                    let (first, end) = (runs[suffix_context], runs[suffix_context + 1]);
                    let suffix_words = &shorter.words[first as usize..end as usize];
                    for slot in run.clone() {
                        let word = records.word(slot);
                        if slot == run.start || word != records.word(slot - 1) {
                            slots.push(slot);
                            level.words.push(word);
                            level.contexts.push(context as u32);
                            level.suffixes.push(
                                first + suffix_words.partition_point(|&other| other < word) as u32,
                            );
                        }
                    }
                }
                levels.push(level);
            }
            levels[depth].probabilities =
                slots.iter().map(|&slot| records.probability(slot)).collect();
            levels[depth].backoffs = slots.iter().map(|&slot| records.backoff(slot)).collect();
        }
        Ngrams { vocabulary: self.vocabulary.clone(), tokenization: self.tokenization, levels }
    }
}

/// Gives each field as few bits as it needs; one that can be done without reads as 0.
fn layout(
    level: &Level,
    placements: &[Placement],
    depth: usize,
    word_scale: u32,
    precision: Precision,
) -> Layout {
    let longer = placements.get(depth + 1);
    let probabilities = Codebook::new(&level.probabilities, precision);
    let backoffs = Codebook::new(longer.map_or(&[], |_| &level.backoffs), precision);
    let mut bits = 0;
    let mut field = |greatest| Field::after(&mut bits, greatest);
    let word = field(if depth == 0 { 0 } else { placements[0].room() - 1 });
    let children = field(longer.map_or(0, Placement::room));
    let suffix = match depth {
        0 | 1 => word,
        _ => field(longer.map_or(0, |_| placements[depth - 1].room())),
    };
    let probability = field(probabilities.greatest_code());
    let backoff = field(longer.map_or(0, |_| backoffs.greatest_code()));
    let record_bytes = bits.div_ceil(8);
    Layout {
        record_bytes,
        word_scale,
        word,
        children,
        suffix,
        probability,
        backoff,
        probabilities,
        backoffs,
    }
}

fn fill(layout: Layout, level: &Level, placements: &[Placement], depth: usize) -> Records {
    let Placement { slots, .. } = &placements[depth];
    let end = placements[depth].room();
    let children = |index: usize| placements.get(depth + 1).map_or(0, |longer| longer.runs[index]);
    // One more record marks the end of the last one's children.
    let mut bytes = vec![0; (end as usize + 1) * layout.record_bytes + WINDOW];
    let mut write = |slot: u32, field: Field, value: u32| {
        let (byte, bits) = field.placed(value);
        let window = bytes[slot as usize * layout.record_bytes + byte..]
            .first_chunk_mut()
            .expect("a window follows the records");
        *window = (u64::from_le_bytes(*window) | bits).to_le_bytes();
    };
    for (index, &slot) in slots[..level.len()].iter().enumerate() {
        write(slot, layout.word, level.words[index]);
        write(slot, layout.children, children(index));
        write(slot, layout.probability, layout.probabilities.encode(level.probabilities[index]));
        write(slot, layout.backoff, layout.backoffs.encode(level.backoffs[index]));
        if depth > 1 && depth + 1 < placements.len() {
            write(slot, layout.suffix, placements[depth - 1].slots[level.suffixes[index] as usize]);
        }
        for spare in slot + 1..slots[index + 1] {
            write(spare, layout.word, level.words[index]);
            write(spare, layout.children, children(index + 1));
        }
    }
    write(end, layout.children, children(level.len()));
    Records { layout, bytes: bytes.into() }
}
