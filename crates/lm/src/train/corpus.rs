use std::cmp::Reverse;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::require;
use crate::vocabulary::{END, START, UNKNOWN, Vocabulary};
use crate::{Result, Tokenization, Training, for_each_block};

/// These have the first three numbers.
const SPECIAL: [&str; 3] = [START, END, UNKNOWN];
const START_NUMBER: u32 = 0;
const END_NUMBER: u32 = 1;

/// Sentences to train on, at four bytes a token.
pub struct Corpus {
    tokenization: Tokenization,
    numbers: FxHashMap<Box<str>, u32>,
    /// Each sentence between its two markers.
    text: Vec<u32>,
}

impl Corpus {
    /// An empty corpus, whose model will tokenize so.
    pub fn new(tokenization: Tokenization) -> Self {
        let numbers = SPECIAL.into_iter().map(Box::from).zip(0..).collect();
        Self { tokenization, numbers, text: Vec::new() }
    }

    /// Adds each line of a file.
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        for_each_block(path, |_, lines| {
            lines.iter().for_each(|line| self.add_text(line));
            Ok(())
        })
    }

    /// Tokenizes and adds a sentence.
    pub fn add_text(&mut self, sentence: &str) {
        self.add_sentence(|this| {
            this.tokenization.for_each_token(sentence, |token| this.push(token))
        });
    }

    /// Adds a sentence of tokens as they are. `<s>`, `</s>` and empty sentences are passed over.
    pub fn add_tokens(&mut self, sentence: impl IntoIterator<Item = impl AsRef<str>>) {
        self.add_sentence(|this| sentence.into_iter().for_each(|token| this.push(token.as_ref())));
    }

    /// The distinct tokens, in no order.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.numbers.keys().map(|word| &**word).filter(|word| !SPECIAL.contains(word))
    }

    pub(super) fn tokenization(&self) -> Tokenization {
        self.tokenization
    }

    fn add_sentence(&mut self, push_tokens: impl FnOnce(&mut Self)) {
        self.text.push(START_NUMBER);
        push_tokens(self);
        if self.text.pop_if(|last| *last == START_NUMBER).is_none() {
            self.text.push(END_NUMBER);
        }
    }

    fn push(&mut self, token: &str) {
        let number = self.numbers.get(token).copied().unwrap_or_else(|| {
            let number = self.numbers.len() as u32;
            self.numbers.insert(token.into(), number);
            number
        });
        if number > END_NUMBER {
            self.text.push(number);
        }
    }

    /// The vocabulary that `training` asks for, and the text in its numbers.
    pub(super) fn into_numbered(mut self, training: &Training) -> Result<(Vocabulary, Vec<u32>)> {
        require(!self.text.is_empty(), "there is no sentence to train on")?;
        // Places in a packed model, which has some spare ones, are 32-bit numbers.
        require(self.text.len() <= 2_000_000_000, "a corpus may have at most 2 billion tokens")?;
        let mut counts = vec![0; self.numbers.len()];
        self.text.iter().for_each(|&number| counts[number as usize] += 1);

        let domain: FxHashSet<&str> = training.domain_words.iter().map(String::as_str).collect();
        let cutoff = training.cutoffs.first().copied().unwrap_or(0);
        let mut ranked: Vec<_> = (self.words())
            .map(|word| {
                (Reverse((domain.contains(word), counts[self.numbers[word] as usize])), word)
            })
            .filter(|&(Reverse((in_domain, count)), _)| in_domain || count > cutoff)
            .collect();
        if let Some(limit) = training.max_words {
            ranked.sort_unstable();
            ranked.truncate(limit);
        }
        let vocabulary = Vocabulary::new(ranked.into_iter().map(|(_, word)| word));

        let mut ids = vec![0; self.numbers.len()];
        self.numbers.iter().for_each(|(word, &number)| ids[number as usize] = vocabulary.id(word));
        self.text.par_iter_mut().for_each(|number| *number = ids[*number as usize]);
        Ok((vocabulary, self.text))
    }
}
