//! The loss of a ranking SVM: the sum of max(0, 1 - better + worse)² over pairs of scores. The pairs
//! are counted in sorted order, never listed (Lee and Lin 2014).

use super::Ranks;
use super::problem::Loss;
use crate::Item;

/// Up to this many preferred candidates, their pairs are visited faster than sorted.
const FEW: usize = 12;

/// The grades that the loss expects: whole numbers from 0, without gaps.
pub(super) fn levels(item: &Item, ranks: Ranks) -> Vec<f32> {
    let mut distinct = item.grades().to_vec();
    distinct.sort_by(f32::total_cmp);
    distinct.dedup();
    let level = |grade: &f32| match ranks {
        Ranks::Binary => f32::from(distinct.last() == Some(grade)),
        Ranks::Ordinal => distinct.partition_point(|other| other < grade) as f32,
    };
    item.grades().iter().map(level).collect()
}

pub(super) struct SquaredHinge;

impl Loss for SquaredHinge {
    fn differentiate(&self, item: &Item, scores: &mut [f64]) -> f64 {
        let levels = item.grades();
        // With two levels this counts the preferred candidates.
        if item.best_grade() == 1.0 && levels.iter().sum::<f32>() <= FEW as f32 {
            by_pairs(levels, scores)
        } else {
            by_sorting(levels, item.best_grade() as usize + 1, scores)
        }
    }
}

fn by_pairs(levels: &[f32], scores: &mut [f64]) -> f64 {
    let mut preferred = [(0, 0.0, 0.0); FEW];
    let mut count = 0;
    for candidate in (0..levels.len()).filter(|&candidate| levels[candidate] == 1.0) {
        preferred[count] = (candidate, scores[candidate], 0.0);
        count += 1;
    }
    let mut loss = 0.0;
    for (score, _) in scores.iter_mut().zip(levels).filter(|(_, level)| **level == 0.0) {
        let mut slope = 0.0;
        for (_, better, better_slope) in &mut preferred[..count] {
            let shortfall = (1.0 - *better + *score).max(0.0);
            loss += shortfall * shortfall;
            slope += 2.0 * shortfall;
            *better_slope -= 2.0 * shortfall;
        }
        *score = slope;
    }
    preferred[..count].iter().for_each(|&(candidate, _, slope)| scores[candidate] = slope);
    loss
}

fn by_sorting(levels: &[f32], level_count: usize, scores: &mut [f64]) -> f64 {
    // Centring keeps the sums below small.
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let mut sorted: Vec<_> =
        (0..scores.len()).map(|c| (scores[c] - mean, levels[c] as usize, c)).collect();
    sorted.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    scores.fill(0.0);
    let mut loss = 0.0;
    // First each candidate as the better of its pairs; then, with all turned over, as the worse.
    for sign in [-1.0, 1.0] {
        let mut rivals = Fenwick(vec![(0.0, 0.0); level_count + 1]);
        let mut waiting = sorted.iter().peekable();
        for &(score, level, candidate) in &sorted {
            while let Some(&(rival, level, _)) = waiting.next_if(|rival| rival.0 > score - 1.0) {
                rivals.add(level, rival);
            }
            let (count, sum) = rivals.below(level);
            let shortfall = count * (1.0 - score) + sum;
            scores[candidate] += sign * 2.0 * shortfall;
            // A pair's squared shortfall is its shortfall times (1/2 - better) + (1/2 + worse).
            loss += shortfall * (0.5 - score);
        }
        sorted.reverse();
        sorted
            .iter_mut()
            .for_each(|(score, level, _)| (*score, *level) = (-*score, level_count - 1 - *level));
    }
    loss
}

/// The number and the sum of the scores on each level, with quick prefix sums.
struct Fenwick(Vec<(f64, f64)>);

impl Fenwick {
    fn add(&mut self, level: usize, score: f64) {
        let mut node = level + 1;
        while let Some((count, sum)) = self.0.get_mut(node) {
            *count += 1.0;
            *sum += score;
            node += node & node.wrapping_neg();
        }
    }

    fn below(&self, mut level: usize) -> (f64, f64) {
        let mut total = (0.0, 0.0);
        while level > 0 {
            total = (total.0 + self.0[level].0, total.1 + self.0[level].1);
            level &= level - 1;
        }
        total
    }
}
