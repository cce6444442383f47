//! A hashed table of weight vectors, learned by AdaGrad and stored in a byte a weight.

use locute_files::{Stored, StoredWriter, Table};

/// Keeps the first steps on a rare feature short when their gradients are small.
const INITIAL_SQUARES: f32 = 0.1;

/// `W` weights for each key.
#[derive(Clone)]
pub struct Weights<const W: usize> {
    /// The top bits of a key pick its row.
    shift: u32,
    rows: Rows<W>,
}

#[derive(Clone)]
enum Rows<const W: usize> {
    /// The weights, and beside them the sums of their squared gradients.
    Learning(Vec<[[f32; W]; 2]>),
    Frozen {
        bytes: Table<i8>,
        scale: f32,
    },
}

impl<const W: usize> Weights<W> {
    /// A table of zeros with at least `rows` rows.
    pub fn new(rows: usize) -> Self {
        let rows = rows.max(2).next_power_of_two();
        Self { shift: 64 - rows.ilog2(), rows: Rows::Learning(vec![[[0.0; W]; 2]; rows]) }
    }

    /// The key that picks a row, for callers that number their features.
    #[inline(always)]
    pub(crate) fn key_of_row(&self, row: usize) -> u64 {
        (row as u64) << self.shift
    }

    /// The sum of the keys' rows.
    #[inline(always)]
    pub fn sum(&self, keys: &[u64]) -> [f32; W] {
        match &self.rows {
            Rows::Learning(rows) => {
                let mut sums = [0.0; W];
                for key in keys {
                    let [row, _] = &rows[(key >> self.shift) as usize];
                    (0..W).for_each(|column| sums[column] += row[column]);
                }
                sums
            }
            Rows::Frozen { bytes, scale } => {
                let (rows, mut sums) = (bytes.as_chunks::<W>().0, [0; W]);
                for key in keys {
                    let row = &rows[(key >> self.shift) as usize];
                    (0..W).for_each(|column| sums[column] += i32::from(row[column]));
                }
                sums.map(|sum| sum as f32 * scale)
            }
        }
    }

    /// Moves the keys' rows against the gradient of a loss. A frozen table stays as it is.
    #[inline(always)]
    pub fn descend(&mut self, keys: &[u64], gradient: &[f32; W], rate: f32) {
        let Rows::Learning(rows) = &mut self.rows else { return };
        for key in keys {
            let [row, squares] = &mut rows[(key >> self.shift) as usize];
            for column in 0..W {
                squares[column] += gradient[column] * gradient[column];
                row[column] -= rate * gradient[column] / (squares[column] + INITIAL_SQUARES).sqrt();
            }
        }
    }

    /// Ends learning, and rounds each weight to a byte.
    pub fn freeze(&mut self) {
        let Rows::Learning(rows) = &self.rows else { return };
        let weights = || rows.iter().flat_map(|[row, _]| row);
        let scale =
            weights().fold(f32::MIN_POSITIVE, |most, weight| most.max(weight.abs())) / 127.0;
        let bytes = weights().map(|weight| (weight / scale).round() as i8).collect();
        self.rows = Rows::Frozen { bytes, scale };
    }

    /// Adds the table to a file. It must be frozen.
    pub fn store(&self, file: &mut StoredWriter, name: &str) {
        let Rows::Frozen { bytes, scale } = &self.rows else {
            panic!("weights are frozen before they are stored")
        };
        file.table(name, bytes);
        file.value(&format!("{name}.scale"), scale);
    }

    /// Maps a table that [`store`](Self::store) added.
    pub fn restore(file: &Stored, name: &str) -> locute_files::Result<Self> {
        let (bytes, scale) = (file.table::<i8>(name)?, file.value(&format!("{name}.scale"))?);
        Ok(Self { shift: 64 - (bytes.len() / W).ilog2(), rows: Rows::Frozen { bytes, scale } })
    }
}
