//! What the tagger looks at. The hashes are part of the model's format.

use std::ops::Range;

use locute_mrs::Name;
use smallvec::SmallVec;

use super::Supertag;

pub(super) type Features = SmallVec<[u64; 64]>;

/// How far a feature looks past either end of the sentence.
const MARGIN: usize = 3;
/// Up to this length, a span's whole sequence of tags is a feature.
const SHORT_SPAN: usize = 5;
/// How far a word looks for the function words that its complements start with.
const REACH: usize = 6;

pub(super) fn hash(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

#[inline]
pub(super) fn mix(state: u64, value: u64) -> u64 {
    let product = u128::from(state.rotate_left(23) ^ value) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

/// One feature for each list, told apart by its position.
macro_rules! features {
    ($([$($part:expr),*]),* $(,)?) => {{
        let mut features = Features::new();
        $(features.push([0 $(, $part)*].into_iter().fold(features.len() as u64 + 1, mix));)*
        features
    }};
}

#[derive(Clone, Copy, Default)]
struct Word {
    form: u64,
    /// Of one to four letters.
    suffixes: [u64; 4],
    prefix: u64,
    shape: u64,
    is_short: bool,
    is_mark: bool,
    tag: u64,
}

impl Word {
    fn new(text: &str) -> Self {
        let lower = text.to_lowercase();
        let suffix = |length: usize| {
            hash(&lower[lower.char_indices().nth_back(length - 1).map_or(0, |(at, _)| at)..])
        };
        Self {
            form: hash(&lower),
            suffixes: [1, 2, 3, 4].map(suffix),
            prefix: hash(&lower[..lower.floor_char_boundary(3)]),
            shape: shape(text),
            is_short: lower.chars().count() <= 5,
            is_mark: !text.contains(char::is_alphanumeric),
            tag: 0,
        }
    }
}

/// The kinds of character in a word, with each run counted once.
pub(super) fn shape(text: &str) -> u64 {
    let kind = |character: char| match character {
        _ if character.is_uppercase() => 'A',
        _ if character.is_alphabetic() => 'a',
        _ if character.is_numeric() => '0',
        other => other,
    };
    let mut kinds: SmallVec<[char; 16]> = text.chars().map(kind).collect();
    kinds.dedup();
    kinds.into_iter().take(5).fold(1, |all, kind| mix(all, kind.into()))
}

#[derive(Clone)]
pub(super) struct Sentence {
    words: Vec<Word>,
    /// For each vertex, the number of punctuation marks before it.
    marks: Vec<u8>,
}

impl Sentence {
    pub(super) fn new(forms: &[Name]) -> Self {
        let margin = || [Word::default(); MARGIN];
        let words: Vec<Word> = margin()
            .into_iter()
            .chain(forms.iter().map(|form| Word::new(form)))
            .chain(margin())
            .collect();
        let marks = words[MARGIN - 1..].iter().scan(0_u8, |count, word| {
            *count = count.saturating_add(word.is_mark.into());
            Some(*count)
        });
        Self { marks: marks.collect(), words }
    }

    pub(super) fn len(&self) -> usize {
        self.words.len() - 2 * MARGIN
    }

    pub(super) fn form(&self, token: usize) -> u64 {
        self.words[MARGIN + token].form
    }

    pub(super) fn shape(&self, token: usize) -> u64 {
        self.words[MARGIN + token].shape
    }

    pub(super) fn set_tag(&mut self, token: usize, tag: usize) {
        self.words[MARGIN + token].tag = mix(7, tag as u64);
    }

    /// The token with two on each side.
    fn window(&self, token: usize) -> [&Word; 5] {
        std::array::from_fn(|offset| &self.words[MARGIN + token + offset - 2])
    }

    /// Training passes off rare words as unknown, so that endings and shapes get their due.
    #[rustfmt::skip]
    pub(super) fn tag_features(&self, token: usize, is_known: bool) -> Features {
        let [far_left, left, own, right, far_right] = self.window(token);
        let (is_first, [one, two, three, four]) = (u64::from(token == 0), own.suffixes);
        let mut features = features![
            [], [one], [two], [three], [four], [own.prefix], [own.shape, is_first], [own.shape, two],
            [left.tag], [far_left.tag, left.tag], [left.tag, two], [left.tag, own.shape],
            [left.form], [far_left.form], [right.form], [far_right.form], [right.suffixes[2]],
            [left.shape, own.shape, right.shape], [left.tag, right.form],
            [own.form], [own.form, own.shape, is_first], [left.tag, own.form], [own.form, right.form],
        ];
        features.truncate(features.len() - if is_known { 0 } else { 4 });
        features
    }

    /// The first `CORE` bear on lexical rules too, and the first `WHOLE` on the whole supertag.
    #[rustfmt::skip]
    pub(super) fn context(&self, token: usize) -> Features {
        let [far_left, left, own, right, far_right] = self.window(token);
        let mut features = features![
            [], [own.form], [own.tag], [left.tag, own.tag], [own.tag, right.tag],
            [own.shape, u64::from(token == 0)], [left.form], [right.form], [far_left.tag, left.tag],
            [right.tag, far_right.tag], [left.tag, right.tag], [far_left.form], [own.form, right.tag],
            [left.tag, own.form], [own.form, right.form], [left.form, own.form], [far_right.form],
            [right.tag, far_right.tag, self.words[MARGIN + token + 3].tag],
            [self.words[MARGIN + self.len() - 1].form], [own.suffixes[2]],
        ];
        let ahead = self.words[MARGIN + token + 2..].iter().take(REACH);
        let ahead = ahead.take_while(|word| !word.is_mark).filter(|word| word.is_short);
        features.extend(ahead.map(|word| mix(0xA4EAD, word.form)));
        features
    }

    /// The words on both sides of a span's two ends, its length, its marks and its tags.
    fn span(&self, tokens: &Range<usize>) -> ([&Word; 4], [u64; 3]) {
        let (start, end) = (MARGIN + tokens.start, MARGIN + tokens.end);
        let length = if tokens.len() < 6 { tokens.len() as u32 } else { 4 + tokens.len().ilog2() };
        let marks = (self.marks[tokens.end] - self.marks[tokens.start]).min(3);
        let inside = self.words[start..end].iter().take(SHORT_SPAN);
        let tags =
            inside.fold(u64::from(tokens.len() > SHORT_SPAN), |all, word| mix(all, word.tag));
        (
            [start - 1, start, end - 1, end].map(|at| &self.words[at]),
            [length.into(), marks.into(), tags],
        )
    }

    /// For whether some tokens, at least two, are a phrase.
    #[rustfmt::skip]
    pub(super) fn span_features(&self, tokens: &Range<usize>) -> Features {
        let ([before, first, last, after], [length, marks, tags]) = self.span(tokens);
        let (second, last_but_one) =
            (&self.words[MARGIN + tokens.start + 1], &self.words[MARGIN + tokens.end - 2]);
        let (earlier, later) = (&self.words[MARGIN + tokens.start - 2], &self.words[MARGIN + tokens.end + 1]);
        features![
            [length, marks], [tags], [before.tag, tags], [tags, after.tag],
            [before.form, first.tag], [before.tag, first.form], [before.form, first.form],
            [last.form, after.tag], [last.tag, after.form], [last.form, after.form],
            [before.tag, first.tag, second.tag, length], [earlier.tag, before.tag, first.tag],
            [last_but_one.tag, last.tag, after.tag, length], [last.tag, after.tag, later.tag],
            [first.tag, last.tag, length], [before.tag, after.tag, marks], [first.form, last.tag],
            [first.tag, after.form], [before.form, after.tag], [first.form, after.tag, marks],
            [before.tag, first.tag, last.tag, after.tag], [first.tag, second.tag, after.tag],
            [before.tag, first.tag, last.tag, marks], [first.form, length],
            [first.form, second.form, u64::from(tokens.len() == 2)],
        ]
    }

    /// For the rules that build a phrase over some tokens.
    #[rustfmt::skip]
    pub(super) fn rule_features(&self, tokens: &Range<usize>) -> Features {
        let ([before, first, last, after], [length, marks, tags]) = self.span(tokens);
        let is_word = u64::from(tokens.len() == 1);
        let second = &self.words[MARGIN + tokens.start + 1];
        let is_whole = u64::from(tokens.len() == self.len());
        let mut features = features![
            [length], [marks, is_whole], [tags], [first.form, is_word], [last.form, is_word],
            [before.form, is_word], [after.form, is_word], [first.tag, length],
            [before.tag, first.tag, is_word], [last.tag, after.tag, is_word],
            [first.tag, last.tag, marks], [first.tag, second.tag, is_word],
            [before.tag, after.tag, is_word], [first.shape, last.shape, is_word], [second.form, is_word],
        ];
        // The tags inside tell a clause or a coordination from other phrases.
        let known = features.len();
        for word in self.words[MARGIN + tokens.start..MARGIN + tokens.end].iter().skip(1).take(8) {
            let feature = mix(0x1A51DE, word.tag);
            if !features[known..].contains(&feature) {
                features.push(feature);
            }
        }
        features
    }
}

impl Supertag {
    const WHOLE: usize = 5;
    const CORE: usize = 14;

    /// This supertag's features in a [`Sentence::context`].
    pub(super) fn features(&self, context: &[u64]) -> Features {
        let parts = [
            (self.ty, context),
            (self.rules, &context[..Self::CORE]),
            (mix(self.ty, self.rules), &context[..Self::WHOLE]),
            (self.entry, &context[..1]),
        ];
        let mut features = Features::new();
        for (part, context) in parts {
            features.extend(context.iter().map(|&feature| mix(feature, part)));
        }
        features
    }
}
