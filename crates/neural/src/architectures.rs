//! Builds a transformer from the configuration and the weights of GPT-2 or Llama.

use std::fs::File;
use std::num::NonZeroU32;
use std::path::Path;

use safetensors::SafeTensors;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::math::Matrix;
use crate::tensors::Tensors;
use crate::transformer::{Layer, Linear, Norm, Positions, Transformer};
use crate::{CONFIG, Error, Result, WEIGHTS};

pub(crate) fn read(folder: &Path) -> Result<Transformer> {
    let (config, path) = (Config::read(&folder.join(CONFIG))?, folder.join(WEIGHTS));
    // SAFETY: the map is read only within this call. If another program cuts the file meanwhile,
    // this one is killed, as with any mapped file.
    let bytes = File::open(&path).and_then(|file| unsafe { memmap2::Mmap::map(&file) });
    let bytes = bytes.map_err(locute_files::Error::at(&path))?;
    let tensors = Tensors(SafeTensors::deserialize(&bytes).map_err(Error::at(&path))?);
    match config.model_type {
        Architecture::Gpt2 => config.gpt2(&tensors),
        Architecture::Llama => config.llama(&tensors),
    }
    .map_err(Error::at(&path))
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Architecture {
    Gpt2,
    Llama,
}

/// With Llama's names, and GPT-2's as aliases.
#[derive(Deserialize)]
pub(crate) struct Config {
    model_type: Architecture,
    bos_token_id: u32,
    vocab_size: NonZeroU32,
    #[serde(alias = "n_positions")]
    max_position_embeddings: NonZeroU32,
    #[serde(alias = "n_layer")]
    num_hidden_layers: usize,
    #[serde(alias = "n_embd")]
    hidden_size: NonZeroU32,
    #[serde(alias = "n_inner")]
    intermediate_size: Option<NonZeroU32>,
    #[serde(alias = "n_head")]
    num_attention_heads: NonZeroU32,
    num_key_value_heads: Option<NonZeroU32>,
    head_dim: Option<NonZeroU32>,
    #[serde(alias = "layer_norm_epsilon")]
    rms_norm_eps: f32,
    rope_theta: Option<f32>,
    /// Where later files keep `rope_theta`.
    rope_parameters: Option<Rope>,
}

#[derive(Deserialize)]
struct Rope {
    rope_theta: f32,
}

fn size(number: NonZeroU32) -> usize {
    number.get() as usize
}

impl Config {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let fields = serde_json::from_str(&locute_files::read_text(path)?);
        Self::of(&fields.map_err(Error::at(path))?).map_err(Error::at(path))
    }

    fn of(fields: &Value) -> Result<Self, String> {
        // Any other value of these would be run without complaint, and wrongly.
        let supported = [
            ("/model_type", json!(["gpt2", "llama"])),
            ("/activation_function", json!(["gelu_new", "gelu_pytorch_tanh"])),
            ("/hidden_act", json!(["silu"])),
            ("/scale_attn_weights", json!([true])),
            ("/scale_attn_by_inverse_layer_idx", json!([false])),
            ("/rope_scaling", json!([null])),
            ("/rope_interleaved", json!([false])),
            ("/rope_parameters/rope_type", json!(["default"])),
        ];
        for (name, values) in supported {
            let is_known = |value| values.as_array().is_some_and(|all| all.contains(value));
            if let Some(value) = fields.pointer(name).filter(|&value| !is_known(value)) {
                return Err(format!("{} is {value}; supported: {values}", &name[1..]));
            }
        }
        let config = Self::deserialize(fields).map_err(|cause| cause.to_string())?;
        let (heads, key_heads, head_size) = config.heads();
        if config.bos_token_id >= config.vocab_size.get() {
            Err("bos_token_id is not in the vocabulary".to_owned())
        } else if head_size == 0 || !heads.is_multiple_of(key_heads) {
            Err("the attention heads do not divide evenly".to_owned())
        } else {
            Ok(config)
        }
    }

    /// How many there are for queries, how many for keys and values, and their size.
    fn heads(&self) -> (usize, usize, usize) {
        let heads = size(self.num_attention_heads);
        let head_size = self.head_dim.map_or(size(self.hidden_size) / heads, size);
        (heads, self.num_key_value_heads.map_or(heads, size), head_size)
    }

    /// Of the states, and of the hidden layers.
    fn widths(&self) -> (usize, usize) {
        let width = size(self.hidden_size);
        (width, self.intermediate_size.map_or(4 * width, size))
    }

    fn norm(&self, tensors: &Tensors, name: &str) -> Result<Norm, String> {
        let vector = |part| tensors.vector(&format!("{name}.{part}"), size(self.hidden_size));
        let is_centred = matches!(self.model_type, Architecture::Gpt2);
        let shift = is_centred.then(|| vector("bias")).transpose()?;
        Ok(Norm { scale: vector("weight")?, shift, epsilon: self.rms_norm_eps })
    }

    fn transformer(
        &self,
        tensors: &Tensors,
        [embeddings, final_norm]: [&str; 2],
        positions: Positions,
        layer: impl Fn(usize) -> Result<Layer, String>,
    ) -> Result<Transformer, String> {
        const OUTPUT: &str = "lm_head.weight";
        let by_token = |name| tensors.matrix(name, size(self.vocab_size), size(self.hidden_size));
        Ok(Transformer {
            start: self.bos_token_id,
            context: size(self.max_position_embeddings),
            head_size: self.heads().2,
            embeddings: by_token(embeddings)?,
            positions,
            layers: (0..self.num_hidden_layers).map(layer).collect::<Result<_, _>>()?,
            final_norm: self.norm(tensors, final_norm)?,
            output: tensors.has(OUTPUT).then(|| by_token(OUTPUT)).transpose()?,
        })
    }

    fn gpt2(&self, tensors: &Tensors) -> Result<Transformer, String> {
        let top = if tensors.has("wte.weight") { "" } else { "transformer." };
        let (width, hidden) = self.widths();
        let layer = |number| {
            let norm = |name| self.norm(tensors, &format!("{top}h.{number}.{name}"));
            // Its matrices have a row for each input.
            let linear = |name, inputs, outputs| -> Result<_, String> {
                let name = format!("{top}h.{number}.{name}");
                let weights = tensors.matrix(&format!("{name}.weight"), inputs, outputs)?;
                let bias = tensors.vector(&format!("{name}.bias"), outputs)?;
                Ok(Linear { weights: weights.transposed(), bias })
            };
            let joint = linear("attn.c_attn", width, 3 * width)?;
            let [query, key, value] = [0, width, 2 * width].map(|first| {
                let rows = joint.weights.rows().skip(first).take(width);
                let weights = Matrix::new(rows.collect::<Vec<_>>().concat(), width);
                Linear { weights, bias: joint.bias[first..][..width].to_vec() }
            });
            Ok(Layer {
                attention_norm: norm("ln_1")?,
                query,
                key,
                value,
                attention_out: linear("attn.c_proj", width, width)?,
                feed_norm: norm("ln_2")?,
                gate: None,
                up: linear("mlp.c_fc", width, hidden)?,
                down: linear("mlp.c_proj", hidden, width)?,
            })
        };
        let context = size(self.max_position_embeddings);
        let positions = tensors.matrix(&format!("{top}wpe.weight"), context, width)?;
        let names = [&*format!("{top}wte.weight"), &format!("{top}ln_f")];
        self.transformer(tensors, names, Positions::Learned(positions), layer)
    }

    fn llama(&self, tensors: &Tensors) -> Result<Transformer, String> {
        let ((width, hidden), (heads, key_heads, head_size)) = (self.widths(), self.heads());
        let layer = |number| {
            let norm = |name| self.norm(tensors, &format!("model.layers.{number}.{name}"));
            let linear = |name, inputs, outputs| -> Result<_, String> {
                let [weights, bias] =
                    ["weight", "bias"].map(|it| format!("model.layers.{number}.{name}_proj.{it}"));
                let bias =
                    tensors.has(&bias).then(|| tensors.vector(&bias, outputs)).transpose()?;
                let weights = tensors.matrix(&weights, outputs, inputs)?;
                Ok(Linear { weights, bias: bias.unwrap_or_default() })
            };
            Ok(Layer {
                attention_norm: norm("input_layernorm")?,
                query: linear("self_attn.q", width, heads * head_size)?,
                key: linear("self_attn.k", width, key_heads * head_size)?,
                value: linear("self_attn.v", width, key_heads * head_size)?,
                attention_out: linear("self_attn.o", heads * head_size, width)?,
                feed_norm: norm("post_attention_layernorm")?,
                gate: Some(linear("mlp.gate", width, hidden)?),
                up: linear("mlp.up", width, hidden)?,
                down: linear("mlp.down", hidden, width)?,
            })
        };
        let base = self.rope_parameters.as_ref().map(|rope| rope.rope_theta).or(self.rope_theta);
        let positions = Positions::Rotary(base.unwrap_or(10_000.0));
        self.transformer(tensors, ["model.embed_tokens.weight", "model.norm"], positions, layer)
    }
}
