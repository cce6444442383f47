//! Reads weights of a known shape from a safetensors file.

use safetensors::{Dtype, SafeTensors};

use crate::math::Matrix;

pub(crate) struct Tensors<'a>(pub(crate) SafeTensors<'a>);

impl Tensors<'_> {
    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.tensor(name).is_ok()
    }

    pub(crate) fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>, String> {
        self.values(name, &[length])
    }

    pub(crate) fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Matrix, String> {
        Ok(Matrix::new(self.values(name, &[rows, columns])?, columns))
    }

    fn values(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
        let tensor = self.0.tensor(name).map_err(|_| format!("lacks the tensor {name}"))?;
        if tensor.shape() != shape {
            let found = tensor.shape();
            return Err(format!("{name} has the shape {found:?}, but config.json gives {shape:?}"));
        }
        let halves =
            tensor.data().as_chunks().0.iter().map(|&it| u32::from(u16::from_le_bytes(it)));
        let values: Vec<f32> = match tensor.dtype() {
            Dtype::F32 => {
                tensor.data().as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect()
            }
            Dtype::BF16 => halves.map(|bits| f32::from_bits(bits << 16)).collect(),
            Dtype::F16 => halves.map(from_f16).collect(),
            other => return Err(format!("{name} holds {other:?}; expected F32, BF16 or F16")),
        };
        match values.iter().fold(true, |all, value| all & value.is_finite()) {
            true => Ok(values),
            false => Err(format!("{name} holds a value that is not a finite number")),
        }
    }
}

/// Moves the fields to their places in an `f32`, and then makes up for its exponent's greater bias.
fn from_f16(bits: u32) -> f32 {
    let is_finite = bits & 0x7c00 != 0x7c00;
    let moved = f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13);
    if is_finite { moved * 2f32.powi(112) } else { f32::NAN }
}
