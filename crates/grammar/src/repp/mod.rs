//! REPP: splits text into tokens by rewriting it with regular expressions, and keeps track of the
//! characters that each token came from (Dridan and Oepen 2012).

mod read;
mod text;

use serde::{Deserialize, Serialize};

use self::text::Text;
use crate::Pattern;

/// Groups that still change a text after this many rounds, in all, are taken to do so for ever.
const MAX_ROUNDS: usize = 1000;
/// Rules that lengthen the text are stopped here.
const MAX_BYTES: usize = 1 << 16;
/// Where text is split if the rules do not say.
const SEPARATORS: &str = r"[ \t]+";

/// A piece of the input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextToken {
    /// The text after rewriting.
    pub form: String,
    /// Its first character in the input, and the one after its last.
    pub span: (u32, u32),
}

#[derive(Debug, Serialize, Deserialize)]
enum Piece {
    Literal(String),
    Group(usize),
}

#[derive(Debug, Serialize, Deserialize)]
enum Operation {
    Rewrite(Pattern, Vec<Piece>),
    /// Keeps later rules from changing what matches.
    Mask(Pattern),
    /// Applies a group until the text stays the same.
    Repeat(usize),
}

/// A grammar's tokenizer, with its active modules.
#[derive(Debug, Serialize, Deserialize)]
pub struct Tokenizer {
    /// The first is the whole.
    groups: Vec<Vec<Operation>>,
    separators: Pattern,
}

impl Tokenizer {
    /// The tokens of a sentence, or why the rules cannot finish with it.
    pub fn tokens(&self, sentence: &str) -> Result<Vec<TextToken>, String> {
        let mut text = Text::new(sentence);
        self.apply(0, &mut text, &mut 0)?;
        let mut breaks = Vec::new();
        for found in self.separators.regex().find_iter(&text.string) {
            breaks.push(found.map_err(gave_up)?.range());
        }
        let starts = [0].into_iter().chain(breaks.iter().map(|found| found.end));
        let ends = breaks.iter().map(|found| found.start).chain([text.string.len()]);
        let pieces = starts.zip(ends).filter(|(start, end)| start < end);
        Ok(pieces.map(|(start, end)| text.token(start..end)).collect())
    }

    /// Says whether the text changed.
    fn apply(&self, group: usize, text: &mut Text, rounds: &mut usize) -> Result<bool, String> {
        *rounds += 1;
        if *rounds > MAX_ROUNDS {
            return Err(format!(
                "the tokenizer's groups have not settled after {MAX_ROUNDS} rounds"
            ));
        }
        let mut has_changed = false;
        for operation in &self.groups[group] {
            match operation {
                Operation::Rewrite(pattern, pieces) if pattern.is_match(&text.string) => {
                    let rewritten = text.rewritten(pattern.regex(), pieces)?;
                    has_changed |= rewritten.string != text.string;
                    *text = rewritten;
                }
                Operation::Rewrite(..) => {}
                Operation::Mask(pattern) => text.mask(pattern.regex())?,
                Operation::Repeat(inner) => {
                    while self.apply(*inner, text, rounds)? {
                        has_changed = true;
                    }
                }
            }
            if text.string.len() > MAX_BYTES {
                return Err("the tokenizer's rules keep lengthening the text".into());
            }
        }
        Ok(has_changed)
    }
}

fn gave_up(error: fancy_regex::Error) -> String {
    format!("one of the tokenizer's regular expressions gave up: {error}")
}
