//! What features need to know of a word's spelling.

use locute_rank::Symbol;
use smallvec::SmallVec;

/// A word, and the punctuation that lexical rules have attached to it.
pub(super) struct Parts<'a> {
    pub(super) before: &'a str,
    /// The whole form, if it has no letter or digit.
    pub(super) core: &'a str,
    pub(super) after: &'a str,
}

impl<'a> Parts<'a> {
    pub(super) fn of(form: &'a str) -> Self {
        let rest = form.trim_start_matches(is_mark);
        match rest.trim_end_matches(is_mark) {
            "" => Self { before: "", core: form, after: "" },
            core => {
                Self { before: &form[..form.len() - rest.len()], core, after: &rest[core.len()..] }
            }
        }
    }
}

/// An apostrophe belongs to its word, and so do the vowel signs of many scripts.
pub(super) fn is_mark(character: char) -> bool {
    match character {
        '\'' | '’' => false,
        '¡' | '«' | '»' | '¿' | '،' | '؟' | '।' => true,
        '\u{2010}'..='\u{205e}' | '\u{3001}'..='\u{3002}' | '\u{3008}'..='\u{3011}' => true,
        '！' | '（' | '）' | '，' | '：' | '；' | '？' => true,
        _ => character.is_ascii_punctuation(),
    }
}

/// Figures, capitals, an abbreviation, and so on.
pub(super) fn shape(word: &str) -> Symbol<'static> {
    let mut characters = word.chars();
    match characters.next().unwrap_or(' ') {
        first if first.is_numeric() => const { Symbol::new("0") },
        first if !first.is_alphabetic() => const { Symbol::new("'") },
        _ if word.contains('.') => const { Symbol::new("a.a") },
        first if first.is_uppercase() && characters.all(char::is_uppercase) => {
            const { Symbol::new("AA") }
        }
        first if first.is_uppercase() => const { Symbol::new("Aa") },
        _ if word.contains('-') => const { Symbol::new("a-a") },
        _ if word.contains(' ') => const { Symbol::new("a_a") },
        _ => const { Symbol::new("aa") },
    }
}

/// Gives `take` a word as `.mem` files write it: in lower case and in quotes.
pub(crate) fn with_quoted(word: &str, take: impl FnOnce(Symbol)) {
    let mut bytes: SmallVec<[u8; 48]> = SmallVec::from_slice(b"\"");
    if word.is_ascii() {
        bytes.extend_from_slice(word.as_bytes());
        bytes.make_ascii_lowercase();
    } else {
        for character in word.chars().flat_map(char::to_lowercase) {
            bytes.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
    bytes.push(b'"');
    take(Symbol::new(str::from_utf8(&bytes).expect("it is made of whole characters")));
}
