//! Unicode can write `é` as one character or as two, and people cannot see which they have.

use std::borrow::Cow;
use std::iter::once;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Joins letters with their accents, as NFC does.
pub fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return text.into();
    }
    normalized(text, |part, result| result.extend(part.nfc())).into()
}

/// Parts letters from their accents, as NFD does.
pub fn decomposed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    normalized(text, |part, result| result.extend(part.nfd())).into()
}

/// Keeps the characters that NFC would replace for good, such as the ohm sign and variant Han
/// characters: lexicons and treebanks tell them from their twins.
fn normalized(text: &str, append: impl Fn(&str, &mut String)) -> String {
    let is_kept = |character| is_nfc_quick(once(character)) == IsNormalized::No;
    let mut result = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_kept) {
        let part = piece.trim_end_matches(is_kept);
        append(part, &mut result);
        result.push_str(&piece[part.len()..]);
    }
    result
}
