//! Matrices, and the few operations that a transformer needs.

use std::ops::Range;

/// Stored row by row. It has at least one column.
#[derive(Clone)]
pub(crate) struct Matrix {
    values: Vec<f32>,
    pub(crate) columns: usize,
}

impl Matrix {
    pub(crate) fn new(values: Vec<f32>, columns: usize) -> Self {
        assert!(columns > 0 && values.len().is_multiple_of(columns));
        Self { values, columns }
    }

    pub(crate) fn zeros(rows: usize, columns: usize) -> Self {
        Self::new(vec![0.0; rows * columns], columns)
    }

    pub(crate) fn height(&self) -> usize {
        self.values.len() / self.columns
    }

    pub(crate) fn row(&self, at: usize) -> &[f32] {
        &self.values[at * self.columns..][..self.columns]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[f32]> {
        self.values.chunks_exact(self.columns)
    }

    pub(crate) fn rows_mut(&mut self) -> impl Iterator<Item = &mut [f32]> {
        self.values.chunks_exact_mut(self.columns)
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub(crate) fn add(&mut self, other: &Self) {
        add(&mut self.values, 1.0, &other.values);
    }

    pub(crate) fn transposed(&self) -> Self {
        let column = |at: usize| self.values[at..].iter().step_by(self.columns).copied();
        Self::new((0..self.columns).flat_map(column).collect(), self.height())
    }

    /// The dot product of each of its rows with each of those `rows` of `weights`.
    pub(crate) fn times(&self, weights: &Self, rows: Range<usize>) -> Self {
        assert_eq!(self.columns, weights.columns);
        let (height, depth, width) = (self.height(), self.columns, rows.len());
        let weights = &weights.values[rows.start * depth..rows.end * depth];
        let mut product = Self::zeros(height, width);
        // SAFETY: the three slices hold height × depth, width × depth and height × width values,
        // which is all that these sizes and strides reach.
        unsafe {
            let (left, right, out) =
                (self.values.as_ptr(), weights.as_ptr(), product.values.as_mut_ptr());
            let (step, out_step) = (depth as isize, width as isize);
            matrixmultiply::sgemm(
                height, depth, width, 1.0, left, step, 1, right, 1, step, 0.0, out, out_step, 1,
            );
        }
        product
    }
}

pub(crate) fn add(sums: &mut [f32], factor: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// Sums in lanes, since the compiler may not reorder one running sum.
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
    }
    a_rest.iter().zip(b_rest).map(|(a, b)| a * b).chain(lanes).sum()
}

pub(crate) fn log_sum_exp(values: &[f32]) -> f32 {
    let top = values.iter().copied().fold(f32::MIN, f32::max);
    top + values.iter().map(|value| (value - top).exp()).sum::<f32>().ln()
}

pub(crate) fn silu(x: f32) -> f32 {
    x / (1.0 + (-x).exp())
}

/// The approximation that GPT-2 was trained with. Its tanh is written by exp, which is faster.
pub(crate) fn gelu(x: f32) -> f32 {
    let inner = (2.0 / std::f32::consts::PI).sqrt() * (x + 0.044_715 * x * x * x);
    x / (1.0 + (-2.0 * inner).exp())
}
