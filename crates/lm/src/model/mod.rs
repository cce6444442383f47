//! The packed model: a trie of bit-packed records, walked as an automaton.

mod codebook;
mod pack;
mod records;
mod sentences;
mod store;

pub use codebook::Precision;
pub use sentences::Tally;

use std::hint::select_unpredictable;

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
        let Match { score, next, .. } = self.longest_match(state, word.0);
        (score, next)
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

    fn longest_match(&self, context: State, word: u32) -> Match {
        match context.length {
            0 => self.unigram(word),
            1 => self.match_after::<1>(context, word),
            2 => self.match_after::<2>(context, word),
            3 => self.match_after::<3>(context, word),
            _ => self.match_after::<0>(context, word),
        }
    }

    #[inline(always)]
    fn unigram(&self, word: u32) -> Match {
        let (unigrams, unigram) = (&self.levels[0], State { length: 1, slot: word });
        let next = select_unpredictable(unigrams.is_dead_end(word), State::EMPTY, unigram);
        Match { score: unigrams.probability(word), length: 1, next }
    }

    /// Asks memory for the n-grams of all orders on the way down, so that the cache misses overlap.
    /// On the way up, a short n-gram that is missing saves the wait for the longer ones.
    /// `LENGTH` is the context's, for the usual ones whose recursion is unrolled, and otherwise 0.
    #[inline(always)]
    fn match_after<const LENGTH: u32>(&self, State { length, slot }: State, word: u32) -> Match {
        let (contexts, ngrams) = (&self.levels[length as usize - 1], &self.levels[length as usize]);
        let search = ngrams.seek(contexts.children(slot), word);
        let backoff = contexts.backoff(slot);
        let suffix = State { length: length - 1, slot: contexts.suffix(slot) };
        let shorter = match LENGTH {
            1 => self.unigram(word),
            2 => self.match_after::<1>(suffix, word),
            3 => self.match_after::<2>(suffix, word),
            _ => self.longest_match(suffix, word),
        };
        if shorter.length == length
            && let Some(slot) = ngrams.find(search)
        {
            let ngram = State { length: length + 1, slot };
            let next = select_unpredictable(ngrams.is_dead_end(slot), shorter.next, ngram);
            return Match { score: ngrams.probability(slot), length: ngram.length, next };
        }
        Match { score: shorter.score + backoff, ..shorter }
    }
}

/// The longest n-gram of a word and some ending of its context.
struct Match {
    score: f32,
    length: u32,
    next: State,
}
