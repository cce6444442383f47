use crate::spelling::americanize;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// How a line becomes tokens. A model keeps its own, so that training and scoring agree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Tokenization {
    /// As in Velldal (2007, 7.1.1): lower case and American spelling; punctuation and `'s` split
    /// off; one token for all numbers, one for days of the month and one for decades.
    #[default]
    Normalized,
    /// Split at ASCII white space, and change nothing. For tags, and for text that is prepared.
    Pretokenized,
}

impl Tokenization {
    /// The tokens of `text`.
    pub fn tokens(self, text: &str) -> Vec<String> {
        let mut tokens = Vec::new();
        self.for_each_token(text, |token| tokens.push(token.to_owned()));
        tokens
    }

    /// Gives `take` each token of `text`.
    #[inline]
    pub fn for_each_token(self, text: &str, take: impl FnMut(&str)) {
        match self {
            Self::Normalized => normalize(&locute_files::composed(text), take),
            Self::Pretokenized => text.split_ascii_whitespace().for_each(take),
        }
    }
}

fn normalize(mut text: &str, mut take: impl FnMut(&str)) {
    let mut token = String::new();
    loop {
        text = text.trim_start();
        let Some(first) = text.chars().next() else { return };
        let follows_month = first.is_ascii_digit() && MONTHS.contains(&token.as_str());
        let length = if is_in_word(first) { word_length(text) } else { first.len_utf8() };
        let (form, rest) = text.split_at(length);
        text = rest;
        token.clear();
        if form.is_ascii() {
            token.push_str(form);
            token.make_ascii_lowercase();
        } else {
            token.extend(form.chars().flat_map(char::to_lowercase).map(straighten));
        }
        if let Some(class) = number_class(&token, follows_month) {
            take(class);
        } else if token.ends_with("'s") {
            token.truncate(token.len() - 2);
            americanize(&mut token);
            take(number_class(&token, follows_month).unwrap_or(&token));
            take("'s");
        } else if token == "'" && text.starts_with(['s', 'S']) && word_length(text) == 1 {
            text = &text[1..];
            take("'s");
        } else {
            americanize(&mut token);
            take(&token);
        }
    }
}

fn straighten(character: char) -> char {
    match character {
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        other => other,
    }
}

/// Letters, digits, and the combining marks of Latin, Greek, Cyrillic and Indic scripts.
fn is_in_word(character: char) -> bool {
    character.is_alphanumeric()
        || matches!(character, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{963}' | '\u{971}'..='\u{dff}')
}

/// A word runs on over an inner point or apostrophe, and over a comma, colon or slash between digits.
fn word_length(text: &str) -> usize {
    let mut previous = ' ';
    for (at, character) in text.char_indices() {
        let after = || &text[at + character.len_utf8()..];
        let continues = match character {
            '.' | '\'' | '’' => after().starts_with(is_in_word),
            ',' | ':' | '/' => {
                previous.is_ascii_digit() && after().starts_with(|c: char| c.is_ascii_digit())
            }
            _ => is_in_word(character),
        };
        if !continues {
            return at;
        }
        previous = character;
    }
    text.len()
}

fn number_class(token: &str, follows_month: bool) -> Option<&'static str> {
    let ending = (token.strip_prefix(|c: char| c.is_ascii_digit())?)
        .trim_start_matches(|c: char| c.is_ascii_digit() || ".,:/".contains(c));
    let number = &token[..token.len() - ending.len()];
    let is_day = || follows_month && matches!(number.parse(), Ok(1..=31));
    match ending {
        "" | "st" | "nd" | "rd" | "th" if is_day() => Some("dateersatz"),
        "" => Some("decimalersatz"),
        "s" | "'s" if number.ends_with('0') && matches!(number.len(), 2 | 4) => {
            Some("decadeersatzs")
        }
        _ => None,
    }
}
