//! How likely is this sentence, by a pretrained causal language model?
//!
//! A [`Model`] is a GPT-2 or Llama transformer in Hugging Face's layout, run on the CPU. It scores
//! many sentences at a time, and what they start with in common only once.

mod architectures;
mod error;
mod hub;
mod math;
mod prefixes;
mod tensors;
#[cfg(test)]
mod tests;
mod transformer;

use std::path::Path;

use tokenizers::{EncodeOptions, Tokenizer};

pub use crate::error::{Error, Result};
pub use crate::hub::Hub;
use crate::prefixes::Prefixes;
use crate::transformer::Transformer;

const CONFIG: &str = "config.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
/// A pass takes no more sentences once it has this many tokens, which bounds its memory.
const PASS_TOKENS: usize = 2048;
/// Without an end, a sentence would gain by dropping its full stop. Web text seldom ends its
/// documents where a sentence ends, so a line break is a steadier end than the model's own token.
const END: &str = "\n";

/// A transformer and its tokenizer. All threads can share one.
pub struct Model {
    tokenizer: Tokenizer,
    transformer: Transformer,
    end: Vec<u32>,
}

impl Model {
    /// Reads `config.json`, `tokenizer.json` and `model.safetensors` in a folder. [`Hub::fetch`]
    /// gives such a folder for a model's name.
    pub fn open(folder: &Path) -> Result<Self> {
        let transformer = architectures::read(folder)?;
        let path = folder.join(TOKENIZER);
        let tokenizer =
            tokenizers::from_str(&locute_files::read_text(&path)?).map_err(Error::at(&path))?;
        let (known, last) = (transformer.vocabulary(), tokenizer.get_vocab(true).map(|(_, id)| id));
        if let Some(id) = last.max().filter(|&id| id as usize >= known) {
            return Err(Error::at(&path)(format!(
                "has token {id}, but the model has only {known}"
            )));
        }
        let end = encode(&tokenizer, END).map_err(Error::at(&path))?;
        Ok(Self { tokenizer, transformer, end })
    }

    /// The natural logarithm of the probability that a document starts with each sentence and a line
    /// break. Tokens beyond the model's context are left out. One that the tokenizer refuses gets `None`.
    pub fn score(&self, sentences: &[&str]) -> Vec<Option<f32>> {
        let tokens = |sentence| {
            let mut tokens = encode(&self.tokenizer, sentence).ok()?;
            tokens.extend(&self.end);
            tokens.truncate(self.transformer.context);
            Some(tokens)
        };
        let mut sorted: Vec<(Vec<u32>, usize)> =
            sentences.iter().zip(0..).filter_map(|(it, at)| Some((tokens(it)?, at))).collect();
        // Sentences that start alike then fall into the same pass.
        sorted.sort_unstable();
        let (mut scores, mut sorted) = (vec![None; sentences.len()], sorted.into_iter().peekable());
        while sorted.peek().is_some() {
            let (mut prefixes, mut paths) = (Prefixes::new(self.transformer.start), Vec::new());
            while let Some((tokens, at)) = sorted.next_if(|_| prefixes.len() < PASS_TOKENS) {
                paths.push((prefixes.add(&tokens), at));
            }
            let predictions = self.transformer.predict(&prefixes);
            for (path, at) in paths {
                let steps = path.into_iter().map(|(prefix, next)| predictions.of(prefix, next));
                scores[at] = Some(steps.sum());
            }
        }
        scores
    }
}

/// The text of a special token, such as `<|endoftext|>`, is text like any other.
fn encode(tokenizer: &Tokenizer, text: &str) -> tokenizers::Result<Vec<u32>> {
    let plain = EncodeOptions::no_specials().with_encode_special_tokens(true);
    let encodings = tokenizer.encode(text, &plain.without_padding().without_truncation()).wait()?;
    Ok(encodings.iter().flat_map(|encoding| encoding.ids()).copied().collect())
}
