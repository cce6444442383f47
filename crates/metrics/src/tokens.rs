//! From text to tokens.

use std::borrow::Cow;

use xxhash_rust::xxh3::xxh3_64;

/// A word or character, known by a 64-bit hash so that no vocabulary need be shared.
pub(crate) type Token = u64;

/// What is done to a text before it is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preparation {
    /// Ignore case.
    pub lowercase: bool,
    /// Split off punctuation as `mteval-v13a` does; otherwise split on white space alone.
    pub split_punctuation: bool,
}

impl Preparation {
    pub(crate) fn apply(self, text: &str) -> Cow<'_, str> {
        let text = locute_files::composed(text);
        let text = if self.lowercase { text.to_lowercase().into() } else { text };
        if self.split_punctuation { space_punctuation(&text).into() } else { text }
    }
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    // Python, in which the reference scorers are written, also splits at the ASCII separators.
    text.split(|c: char| c.is_whitespace() || matches!(c, '\x1c'..='\x1f'))
        .filter(|word| !word.is_empty())
}

pub(crate) fn token(word: &str) -> Token {
    xxh3_64(word.as_bytes())
}

/// The `13a` rules: symbols stand alone, as do points and commas outside numbers and a dash after a
/// digit.
fn space_punctuation(text: &str) -> String {
    let mut text = Cow::from(text);
    for (markup, plain) in
        [("<skipped>", ""), ("&quot;", "\""), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">")]
    {
        if text.contains(markup) {
            text = text.replace(markup, plain).into();
        }
    }
    let mut spaced = Vec::with_capacity(text.len() * 2);
    spaced.push(b' ');
    for byte in text.bytes() {
        if byte.is_ascii_punctuation() && !b"'-.,".contains(&byte) {
            spaced.extend([b' ', byte, b' ']);
        } else {
            spaced.push(byte);
        }
    }
    spaced.push(b' ');
    let is_stop = |byte| matches!(byte, b'.' | b',');
    let spaced = rewrite_pairs(&spaced, |a, b| {
        (!a.is_ascii_digit() && is_stop(b)).then_some([a, b' ', b, b' '])
    });
    let spaced = rewrite_pairs(&spaced, |a, b| {
        (is_stop(a) && !b.is_ascii_digit()).then_some([b' ', a, b' ', b])
    });
    let spaced = rewrite_pairs(&spaced, |a, b| {
        (a.is_ascii_digit() && b == b'-').then_some([a, b' ', b, b' '])
    });
    String::from_utf8(spaced).expect("spaces were only put beside ASCII bytes")
}

/// Rewrites pairs of bytes from left to right. Pairs never overlap, which decides how `..5` splits.
fn rewrite_pairs(mut bytes: &[u8], rule: impl Fn(u8, u8) -> Option<[u8; 4]>) -> Vec<u8> {
    let mut rewritten = Vec::with_capacity(bytes.len() * 2);
    while let [a, b, rest @ ..] = bytes {
        if let Some(replacement) = rule(*a, *b) {
            rewritten.extend(replacement);
            bytes = rest;
        } else {
            rewritten.push(*a);
            bytes = &bytes[1..];
        }
    }
    rewritten.extend(bytes);
    rewritten
}
