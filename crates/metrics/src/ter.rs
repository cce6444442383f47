//! Translation edit rate (Snover et al. 2006). Finding the best shifts is NP-hard, so the score is
//! defined by a greedy search; the limits and tie-breaks here are those of sacreBLEU.

use std::cmp::Reverse;
use std::ops::Range;

use crate::scorer::Segment;
use crate::statistics::Statistics;
use crate::tokens::Token;

const LONGEST_SHIFT: usize = 10;
const FARTHEST_SHIFT: usize = 50;
const MOST_TRIALS: usize = 1000;
/// How far from the diagonal an alignment may stray.
const BEAM: usize = 25;
const UNREACHABLE: u32 = u32::MAX / 2;

/// The fewest edits to any reference, and the mean length of the references.
pub(crate) fn statistics(hypothesis: &[Token], references: &[Segment]) -> Statistics {
    let edits = references.iter().map(|reference| edits(hypothesis, &reference.tokens)).min();
    let words: usize = references.iter().map(|reference| reference.tokens.len()).sum();
    Statistics::of([f64::from(edits.unwrap_or(0)), words as f64 / references.len() as f64])
}

pub(crate) fn score(statistics: &Statistics) -> f64 {
    let [edits, words, ..] = statistics.0;
    100.0 * if words > 0.0 { edits / words } else { edits.min(1.0) }
}

fn edits(hypothesis: &[Token], reference: &[Token]) -> u32 {
    let mut words = hypothesis.to_vec();
    let mut grid = Grid::new(words.len(), reference);
    let mut trial_grid = grid.clone();
    let (mut shifts, mut trials) = (0, 0);
    loop {
        let distance = grid.fill(&words, 0);
        let candidates = grid.alignment(&words).promising_shifts(&words, reference);
        let candidates: Vec<_> = candidates.take(MOST_TRIALS - trials).collect();
        trials += candidates.len();
        if trials == MOST_TRIALS {
            return shifts + distance;
        }
        let outcomes = candidates.into_iter().map(|shift| {
            let mut shifted = words.clone();
            let unchanged = shift.apply(&mut shifted);
            trial_grid.copy_row(&grid, unchanged);
            (trial_grid.fill(&shifted, unchanged), shift)
        });
        match outcomes.min() {
            Some((after, shift)) if after < distance => shift.apply(&mut words),
            _ => return shifts + distance,
        };
        shifts += 1;
    }
}

/// A move of a phrase. Of two that gain the same, the lesser is taken.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Shift {
    length: Reverse<usize>,
    start: usize,
    target: usize,
}

impl Shift {
    /// Returns how many words at the front stay in place.
    fn apply(&self, words: &mut [Token]) -> usize {
        let Self { length: Reverse(length), start, target } = *self;
        if target < start {
            words[target..start + length].rotate_right(length);
        } else {
            // A target that touches the phrase counts places in what is left without the phrase.
            let end = if target > start + length { target } else { target + length };
            let end = end.min(words.len());
            words[start..end].rotate_left(length);
        }
        start.min(target)
    }
}

/// The edit distances between prefixes: a row for each of the hypothesis, a column for each of the
/// reference. Only a band around the diagonal is kept.
#[derive(Clone)]
struct Grid<'a> {
    reference: &'a [Token],
    rows: Vec<Row>,
}

#[derive(Clone)]
struct Row {
    first: usize,
    costs: Vec<u32>,
}

impl Row {
    fn at(&self, column: usize) -> u32 {
        self.costs.get(column.wrapping_sub(self.first)).copied().unwrap_or(UNREACHABLE)
    }

    fn before(&self, column: usize) -> u32 {
        self.at(column.wrapping_sub(1))
    }
}

impl<'a> Grid<'a> {
    fn new(length: usize, reference: &'a [Token]) -> Self {
        let slope = reference.len() as f64 / length.max(1) as f64;
        let beam = BEAM + if slope > 2.0 * BEAM as f64 { (slope / 2.0).ceil() as usize } else { 0 };
        let columns = reference.len() + 1;
        let mut rows = vec![Row { first: 0, costs: (0..columns as u32).collect() }];
        rows.extend((1..=length).map(|row| {
            let diagonal = (row as f64 * slope) as usize;
            let first = diagonal.saturating_sub(beam);
            let end = if row == length { columns } else { columns.min(diagonal + beam) };
            Row { first, costs: vec![UNREACHABLE; end - first] }
        }));
        Self { reference, rows }
    }

    fn copy_row(&mut self, other: &Self, row: usize) {
        self.rows[row].costs.copy_from_slice(&other.rows[row].costs);
    }

    /// Computes the rows after `known`, and returns the edit distance.
    fn fill(&mut self, words: &[Token], known: usize) -> u32 {
        for (index, word) in words.iter().enumerate().skip(known) {
            let [above, row] = &mut self.rows[index..index + 2] else { unreachable!() };
            let mut left = UNREACHABLE;
            for (column, cost) in (row.first..).zip(&mut row.costs) {
                let differs = self.reference.get(column.wrapping_sub(1)) != Some(word);
                left =
                    (above.before(column) + u32::from(differs)).min(left.min(above.at(column)) + 1);
                *cost = left;
            }
        }
        self.rows[words.len()].at(self.reference.len())
    }

    /// Follows the cheapest path back, preferring to pair words, then to drop a hypothesis word.
    fn alignment(&self, words: &[Token]) -> Alignment {
        let (mut h, mut r) = (words.len(), self.reference.len());
        let mut alignment = Alignment {
            places: vec![0; r + 1],
            right_in_hypothesis: vec![false; h],
            right_in_reference: vec![false; r],
        };
        while h > 0 && r > 0 {
            let (cost, above) = (self.rows[h].at(r), &self.rows[h - 1]);
            let same = words[h - 1] == self.reference[r - 1];
            alignment.places[r] = h;
            if cost == above.before(r) + u32::from(!same) {
                (h, r) = (h - 1, r - 1);
                (alignment.right_in_hypothesis[h], alignment.right_in_reference[r]) = (same, same);
            } else if cost == above.at(r) + 1 {
                h -= 1;
            } else {
                r -= 1;
            }
        }
        alignment
    }
}

struct Alignment {
    /// For each prefix of the reference, the length of the hypothesis prefix aligned with it.
    places: Vec<usize>,
    right_in_hypothesis: Vec<bool>,
    right_in_reference: Vec<bool>,
}

impl Alignment {
    /// The moves of a phrase with an error to a place with an error where the reference has it.
    fn promising_shifts(self, words: &[Token], reference: &[Token]) -> impl Iterator<Item = Shift> {
        (0..words.len()).flat_map(move |start| {
            let mut shifts = Vec::new();
            let near = start.saturating_sub(FARTHEST_SHIFT)..=start + FARTHEST_SHIFT;
            for wanted in near.take_while(|&wanted| wanted < reference.len()) {
                let pairs = words[start..].iter().zip(&reference[wanted..]).take(LONGEST_SHIFT);
                for length in 1..=pairs.take_while(|(a, b)| a == b).count() {
                    if self.could_gain(start..start + length, wanted) {
                        let targets = self.places[wanted..=wanted + length].chunk_by(usize::eq);
                        let length = Reverse(length);
                        shifts.extend(targets.map(|same| Shift { length, start, target: same[0] }));
                    }
                }
            }
            shifts
        })
    }

    fn could_gain(&self, phrase: Range<usize>, wanted: usize) -> bool {
        self.right_in_reference[wanted..][..phrase.len()].contains(&false)
            && !(phrase.start + 1..=phrase.end).contains(&self.places[wanted + 1])
            && self.right_in_hypothesis[phrase].contains(&false)
    }
}
