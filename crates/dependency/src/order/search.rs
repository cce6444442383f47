//! Beam search for the best orders of a head and its dependents, under scores of pairs.

/// The most units that are ordered at once: one for each bit of a mask.
pub(super) const MAX_UNITS: usize = 32;

/// An order of units, of which unit 0 is the head.
#[derive(Clone, Copy)]
pub(super) struct Permutation {
    units: [u8; MAX_UNITS],
    length: u8,
    placed: u32,
    pub(super) score: f32,
}

impl Permutation {
    pub(super) const EMPTY: Self = Self { units: [0; MAX_UNITS], length: 0, placed: 0, score: 0.0 };

    pub(super) fn of(units: impl IntoIterator<Item = usize>) -> Self {
        units.into_iter().fold(Self::EMPTY, |start, unit| start.then(unit, 0.0))
    }

    pub(super) fn units(&self) -> &[u8] {
        &self.units[..self.length as usize]
    }

    fn then(mut self, unit: usize, score: f32) -> Self {
        self.units[self.length as usize] = unit as u8;
        Self { length: self.length + 1, placed: self.placed | 1 << unit, score, ..self }
    }

    /// Visits what the score of this order of `count` units, or this start of one, is summed from:
    /// `(first, second, is_adjacent, side)`. A placed unit comes with each unit after it, and once
    /// more with its neighbours, among which the edge counts.
    pub(super) fn each_factor(
        &self,
        count: usize,
        mut visit: impl FnMut(usize, usize, bool, usize),
    ) {
        let (mut previous, mut side, mut rest) = (count, LEFT, all_of(count));
        for unit in self.units().iter().map(|&unit| unit as usize) {
            rest ^= 1 << unit;
            visit(previous, unit, true, side);
            members(rest).for_each(|later| visit(unit, later, false, side));
            previous = unit;
            side = if unit == 0 { RIGHT } else { side };
        }
        if rest == 0 {
            visit(previous, count, true, side);
        }
    }
}

/// The head has not been placed yet.
pub(super) const LEFT: usize = 0;
/// The head has been placed.
pub(super) const RIGHT: usize = 1;

/// What it is worth that one unit comes before another, on each side of the head.
#[derive(Clone, Copy, Default)]
pub(super) struct PairScore {
    pub(super) precedes: [f32; 2],
    pub(super) adjoins: [f32; 2],
}

/// A score for each ordered pair of `count` units and the phrase's edge, which is number `count`.
#[derive(Default)]
pub(super) struct PairScores {
    count: usize,
    pairs: Vec<PairScore>,
}

impl PairScores {
    pub(super) fn reset(&mut self, count: usize) {
        self.count = count;
        self.pairs.clear();
        self.pairs.resize((count + 1) * (count + 1), PairScore::default());
    }

    pub(super) fn at(&mut self, first: usize, second: usize) -> &mut PairScore {
        &mut self.pairs[first * (self.count + 1) + second]
    }

    pub(super) fn total(&self, order: &Permutation) -> f32 {
        let mut total = 0.0;
        order.each_factor(self.count, |first, second, is_adjacent, side| {
            let pair = &self.pairs[first * (self.count + 1) + second];
            total += if is_adjacent { pair.adjoins[side] } else { pair.precedes[side] };
        });
        total
    }

    /// At most `width` orders, best first, in which each unit follows those in its mask in `after`.
    /// A start that is more than `margin` behind the best is dropped. `watch` sees the beam after
    /// each step, and may add to it.
    pub(super) fn search(
        &self,
        after: &[u32],
        width: usize,
        margin: f32,
        mut watch: impl FnMut(&Self, &mut Vec<Permutation>),
    ) -> Vec<Permutation> {
        let (count, all) = (self.count, all_of(self.count));
        let (mut beam, mut next) = (vec![Permutation::EMPTY], Vec::with_capacity(width));
        let mut steps: Vec<(f32, u16, u8)> = Vec::new();
        for position in 0..count {
            steps.clear();
            let mut floor = f32::MIN;
            for (index, start) in beam.iter().enumerate() {
                let (rest, side) = (all & !start.placed, (start.placed & 1) as usize);
                let previous = start.units().last().map_or(count, |&unit| unit as usize);
                for unit in members(rest).filter(|&unit| after[unit] & rest == 0) {
                    let row = &self.pairs[unit * (count + 1)..][..=count];
                    let mut score =
                        start.score + self.pairs[previous * (count + 1) + unit].adjoins[side];
                    score += members(rest ^ 1 << unit)
                        .map(|later| row[later].precedes[side])
                        .sum::<f32>();
                    if position + 1 == count {
                        score += row[count].adjoins[RIGHT];
                    }
                    if score >= floor {
                        floor = floor.max(score - margin);
                        steps.push((score, index as u16, unit as u8));
                    }
                }
            }
            steps.retain(|step| step.0 >= floor);
            let by_score = |a: &(f32, u16, u8), b: &(f32, u16, u8)| {
                b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2)))
            };
            if steps.len() > width {
                steps.select_nth_unstable_by(width, by_score);
                steps.truncate(width);
            }
            steps.sort_unstable_by(by_score);
            next.clear();
            next.extend(
                steps
                    .iter()
                    .map(|&(score, index, unit)| beam[index as usize].then(unit as usize, score)),
            );
            std::mem::swap(&mut beam, &mut next);
            watch(self, &mut beam);
        }
        beam
    }
}

/// Whether `first` may come before `second`, either of which may be the edge.
pub(super) fn allows(after: &[u32], first: usize, second: usize) -> bool {
    match (first == after.len(), second == after.len()) {
        _ if first == second => false,
        (true, _) => after[second] == 0,
        (_, true) => after.iter().all(|mask| mask >> first & 1 == 0),
        _ => after[first] >> second & 1 == 0,
    }
}

fn all_of(count: usize) -> u32 {
    u32::MAX >> (MAX_UNITS - count)
}

fn members(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(member)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_beam_lists_every_allowed_order_by_its_total() {
        let (mut scores, mut random) = (PairScores::default(), fastrand::Rng::with_seed(3));
        scores.reset(5);
        for pair in &mut scores.pairs {
            *pair = PairScore {
                precedes: [random.f32(), random.f32()],
                adjoins: [random.f32(), random.f32()],
            };
        }
        let orders = scores.search(&[0, 0, 1 << 3, 0, 0], 120, f32::INFINITY, |_, _| ());
        assert_eq!(orders.len(), 60);
        for order in &orders {
            assert!((scores.total(order) - order.score).abs() < 1e-4);
            let place = |unit| order.units().iter().position(|&found| found == unit);
            assert!(place(3) < place(2));
        }
        assert!(orders.is_sorted_by(|a, b| a.score >= b.score));
    }
}
