//! The packed model: a trie of bit-packed records, walked as an automaton.

mod codebook;
mod pack;
mod records;
mod store;
mod tally;

pub use codebook::Precision;
pub use tally::Tally;

use crate::vocabulary::Vocabulary;
use crate::{Corpus, Result, Tokenization, Training, WordId};
use records::Records;

/// An n-gram model that is ready for queries. Cloning is cheap.
#[derive(Clone)]
pub struct Model {
    pub(crate) vocabulary: Vocabulary,
    tokenization: Tokenization,
    /// Unigrams first.
    levels: Vec<Records>,
}

/// All that a model needs to know of the words so far: their longest ending that can change a
/// later score. Hypotheses with equal states can be merged. It means nothing to another model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct State {
    length: u32,
    slot: u32,
}

impl State {
    /// No words, not even the start of a sentence: the state in which to score a fragment.
    pub const EMPTY: Self = Self { length: 0, slot: 0 };
}

impl Model {
    /// Trains on sentences of tokens, which are taken as they are. For raw text, use a [`Corpus`].
    pub fn train(
        sentences: impl IntoIterator<Item = impl IntoIterator<Item = impl AsRef<str>>>,
        training: &Training,
    ) -> Result<Self> {
        let mut corpus = Corpus::new(Tokenization::Pretokenized);
        sentences.into_iter().for_each(|sentence| corpus.add_tokens(sentence));
        Ok(Self::pack(training.run(corpus)?, Precision::EXACT))
    }

    /// The length of the longest n-grams.
    pub fn order(&self) -> usize {
        self.levels.len()
    }

    /// How [`score`](Self::score) and [`words`](Self::words) split a text.
    pub fn tokenization(&self) -> Tokenization {
        self.tokenization
    }

    /// The same model, splitting texts in another way.
    pub fn with_tokenization(self, tokenization: Tokenization) -> Self {
        Self { tokenization, ..self }
    }

    /// Every token that the model knows, with `<s>`, `</s>` and `<unk>`.
    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        self.vocabulary.words()
    }

    /// The id of a token as it stands, or [`unknown`](Self::unknown).
    #[inline]
    pub fn word(&self, token: &str) -> WordId {
        WordId(self.vocabulary.id(token))
    }

    /// The id of every token that the model does not know.
    pub fn unknown(&self) -> WordId {
        WordId(self.vocabulary.unknown)
    }

    /// The ids of the tokens of a text, or of a part of one.
    pub fn words(&self, text: &str) -> Vec<WordId> {
        let mut words = Vec::with_capacity(text.len() / 4);
        self.tokenization.for_each_token(text, |token| words.push(self.word(token)));
        words
    }

    /// The state at the start of a sentence.
    #[inline]
    pub fn start(&self) -> State {
        self.advance(State::EMPTY, WordId(self.vocabulary.start)).1
    }

    /// The log10 probability of `word` in `state`, and the state after it.
    #[inline]
    pub fn advance(&self, state: State, word: WordId) -> (f32, State) {
        let (mut context, mut score) = (state, 0.0);
        let mut ngram = loop {
            if let Some(ngram) = self.extend(context, word) {
                break ngram;
            }
            score += self.level(context).backoff(context.slot);
            context = self.shorten(context);
        };
        score += self.level(ngram).probability(ngram.slot);
        if ngram.length as usize == self.order() {
            // The longest n-grams save the room of a link to their suffix.
            let suffix = || self.extend(self.shorten(context), word);
            ngram = (context.length > 0).then(suffix).flatten().unwrap_or(State::EMPTY);
        }
        while ngram.length > 0 && self.level(ngram).is_dead_end(ngram.slot) {
            ngram = self.shorten(ngram);
        }
        (score, ngram)
    }

    /// The log10 probability of `words` in `state`, and the state after them.
    pub fn advance_over(&self, state: State, words: &[WordId]) -> (f32, State) {
        words.iter().fold((0.0, state), |(sum, state), &word| {
            let (score, state) = self.advance(state, word);
            (sum + score, state)
        })
    }

    /// The log10 probability that the sentence ends in `state`.
    #[inline]
    pub fn finish(&self, state: State) -> f32 {
        self.advance(state, WordId(self.vocabulary.end)).0
    }

    /// The log10 probability of a sentence, its end included.
    pub fn score_words(&self, words: &[WordId]) -> f32 {
        let (score, state) = self.advance_over(self.start(), words);
        score + self.finish(state)
    }

    /// Tokenizes a sentence and gives its log10 probability, its end included.
    pub fn score(&self, sentence: &str) -> f32 {
        self.score_words(&self.words(sentence))
    }

    #[inline]
    fn level(&self, ngram: State) -> &Records {
        &self.levels[ngram.length as usize - 1]
    }

    /// The n-gram of `context` and `word`, if the model has it.
    #[inline]
    fn extend(&self, context: State, WordId(word): WordId) -> Option<State> {
        let slot = match context.length as usize {
            0 => word,
            length => self.levels[length].find(self.level(context).children(context.slot), word)?,
        };
        Some(State { length: context.length + 1, slot })
    }

    /// The n-gram without its first word.
    #[inline]
    fn shorten(&self, ngram: State) -> State {
        State { length: ngram.length - 1, slot: self.level(ngram).suffix(ngram.slot) }
    }
}
