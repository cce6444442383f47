//! The arithmetic of the small networks: a rectified sum of embeddings, then one hidden layer.
//!
//! All of it is inlined into callers that are compiled for several processors. Every version does
//! the same operations in the same order, so results do not depend on the processor.

use bytemuck::cast_slice_mut;

use super::Weights;

pub(crate) const EMBEDDING: usize = 64;
pub(crate) const HIDDEN: usize = 128;
/// Embeddings start at zero, where a rectifier would pass no gradient.
const OFFSET: f32 = 0.1;
/// Examples between two steps of the dense layers.
const BATCH: u32 = 32;

pub(crate) type Embedded = [f32; EMBEDDING];

/// Aligned, so that no vector load spans two cache lines.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Hidden(pub(crate) [f32; HIDDEN]);

pub(crate) const ZEROS: Hidden = Hidden([0.0; HIDDEN]);

/// Dense layers before training.
pub(crate) fn random_rows(count: usize, random: &mut fastrand::Rng) -> Vec<Hidden> {
    (0..count).map(|_| Hidden(std::array::from_fn(|_| (random.f32() - 0.5) * 0.3))).collect()
}

/// The first layer.
#[inline(always)]
pub(crate) fn embed(embeddings: &Weights<EMBEDDING>, keys: &[u64]) -> Embedded {
    let mut units = embeddings.sum(keys);
    for unit in &mut units {
        *unit = (*unit + OFFSET).max(0.0);
    }
    units
}

/// The units that are not zero, found without a branch for each.
#[inline(always)]
pub(crate) fn active(units: &Embedded) -> impl Iterator<Item = usize> {
    let mut mask =
        (0..EMBEDDING).fold(0u64, |mask, unit| mask | u64::from(units[unit] > 0.0) << unit);
    std::iter::from_fn(move || {
        let unit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(unit)
    })
}

#[inline(always)]
pub(crate) fn project(mut sums: Hidden, units: &Embedded, matrix: &[Hidden]) -> Hidden {
    for unit in active(units) {
        add(&mut sums, units[unit], &matrix[unit]);
    }
    sums
}

#[inline(always)]
pub(crate) fn add(sums: &mut Hidden, factor: f32, row: &Hidden) {
    for unit in 0..HIDDEN {
        sums.0[unit] += factor * row.0[unit];
    }
}

/// Sums in lanes, since the compiler may not reorder one running sum.
#[inline(always)]
pub(crate) fn dot(a: &Hidden, b: &Hidden) -> f32 {
    let mut lanes = [0.0; 16];
    for (a, b) in a.0.as_chunks::<16>().0.iter().zip(b.0.as_chunks::<16>().0) {
        for lane in 0..16 {
            lanes[lane] += a[lane] * b[lane];
        }
    }
    for width in [8, 4, 2, 1] {
        for lane in 0..width {
            lanes[lane] += lanes[lane + width];
        }
    }
    lanes[0]
}

/// The optimizer of the dense layers (Kingma and Ba 2015).
#[derive(Default)]
pub(crate) struct Adam {
    pub(crate) gradient: Vec<Hidden>,
    mean: Vec<f32>,
    squares: Vec<f32>,
    seen: u32,
}

impl Adam {
    pub(crate) fn new(rows: usize) -> Self {
        let zeros = || vec![0.0; rows * HIDDEN];
        Self { gradient: vec![ZEROS; rows], mean: zeros(), squares: zeros(), seen: 0 }
    }

    /// Ends an example's additions to the gradient, and takes a step after each batch.
    #[inline(always)]
    pub(crate) fn end_example(&mut self, rows: &mut [Hidden], rate: f32) {
        self.seen += 1;
        if self.seen.is_multiple_of(BATCH) {
            self.step(cast_slice_mut(rows), rate);
        }
    }

    #[inline(always)]
    fn step(&mut self, weights: &mut [f32], rate: f32) {
        const MEAN_DECAY: f32 = 0.9;
        const SQUARES_DECAY: f32 = 0.99;
        // Keeps the moments of an idle weight from decaying into slow subnormal numbers.
        const FLOOR: f32 = 1e-12;
        let steps = (self.seen / BATCH) as i32;
        let rate = rate * (1.0 - SQUARES_DECAY.powi(steps)).sqrt() / (1.0 - MEAN_DECAY.powi(steps));
        let moments = self.mean.iter_mut().zip(&mut self.squares);
        for ((weight, gradient), (mean, squares)) in
            weights.iter_mut().zip(cast_slice_mut::<_, f32>(&mut self.gradient)).zip(moments)
        {
            *mean = MEAN_DECAY * *mean + (1.0 - MEAN_DECAY) * *gradient + FLOOR;
            *squares =
                SQUARES_DECAY * *squares + (1.0 - SQUARES_DECAY) * *gradient * *gradient + FLOOR;
            *weight -= rate * *mean / (squares.sqrt() + 1e-4);
            *gradient = 0.0;
        }
    }
}
