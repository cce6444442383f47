use rayon::prelude::*;

use crate::Result;
use crate::error::require;

const ROUNDS: usize = 30;

/// How exactly a packed model holds its weights. Those of unigrams are always exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Precision(Option<u8>);

impl Precision {
    /// 32-bit floating point.
    pub const EXACT: Self = Self(None);

    /// Each weight is one of 2^`bits` values, chosen for its order. `bits` is from 2 to 16.
    pub fn quantized(bits: u8) -> Result<Self> {
        require((2..=16).contains(&bits), "weights can be quantized to between 2 and 16 bits")?;
        Ok(Self(Some(bits)))
    }
}

/// The values that codes stand for, in order. If there are none, a code is the bits of its value.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Codebook(Vec<f32>);

impl Codebook {
    /// Lloyd's algorithm. Zero stays exact, because it marks contexts that can be forgotten.
    pub(super) fn new(values: &[f32], precision: Precision) -> Self {
        let Precision(Some(bits)) = precision else { return Self(Vec::new()) };
        let mut sorted: Vec<f32> = values.iter().copied().filter(|&value| value != 0.0).collect();
        sorted.par_sort_unstable_by(f32::total_cmp);
        let mut sums = vec![0.0];
        sorted.iter().for_each(|&value| sums.push(sums[sums.len() - 1] + f64::from(value)));

        let mut centres = sorted.clone();
        centres.dedup();
        let room = (1 << bits) - 1;
        if centres.len() > room {
            // Half by rank and half by value, so that neither the crowd nor the tails go short.
            let (least, span) = (centres[0], centres[centres.len() - 1] - centres[0]);
            let start = |code: usize| {
                let share = (code as f32 + 0.5) / room as f32;
                (centres[(share * centres.len() as f32) as usize] + least + share * span) / 2.0
            };
            centres = (0..room).map(start).collect();
            for _ in 0..ROUNDS {
                let mut first = 0;
                for code in 0..room {
                    let border = centres
                        .get(code + 1)
                        .map_or(f32::MAX, |next| centres[code].midpoint(*next));
                    let end = sorted.partition_point(|&value| value <= border);
                    if end > first {
                        centres[code] = ((sums[end] - sums[first]) / (end - first) as f64) as f32;
                    }
                    first = end;
                }
            }
        }
        centres.push(0.0);
        centres.sort_by(f32::total_cmp);
        Self(centres)
    }

    pub(super) fn greatest_code(&self) -> u32 {
        (self.0.len() as u32).wrapping_sub(1)
    }

    pub(super) fn encode(&self, value: f32) -> u32 {
        if self.0.is_empty() {
            return value.to_bits();
        }
        let above = self.0.partition_point(|&centre| centre < value).min(self.0.len() - 1);
        let below = above.saturating_sub(1);
        (if value - self.0[below] < self.0[above] - value { below } else { above }) as u32
    }

    #[inline]
    pub(super) fn decode(&self, code: u32) -> f32 {
        self.0.get(code as usize).copied().unwrap_or(f32::from_bits(code))
    }
}
