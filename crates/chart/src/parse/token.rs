//! The parser's input, and the YY notation for it.

use std::fmt;

use locute_grammar::Grammar;
use locute_mrs::Name;

/// Longer text has more tokens than a chart can hold anyway.
const MAX_CHARACTERS: usize = 4_000;

/// A token of the input, between two vertices of a lattice.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Token {
    /// Its number.
    pub id: u32,
    /// The vertices at which it starts and ends.
    pub vertices: (u32, u32),
    /// Its first character in the text and the one after its last, if they are known.
    pub span: Option<(u32, u32)>,
    /// What is looked up.
    pub form: Name,
    /// The spelling rules that an outside analyser has stripped from the form, innermost first.
    pub rules: Vec<Name>,
    /// Parts of speech and their probabilities, likeliest first.
    pub tags: Vec<(Name, f32)>,
}

impl Token {
    /// Splits a sentence as a grammar's REPP rules say.
    pub fn split(grammar: &Grammar, sentence: &str) -> Result<Vec<Self>, String> {
        if sentence.chars().nth(MAX_CHARACTERS).is_some() {
            return Err(format!("the input has more than {MAX_CHARACTERS} characters"));
        }
        let tokens =
            grammar.tokenizer().tokens(&grammar.with_own_accents(sentence))?.into_iter().zip(0..);
        let token = |(token, id): (locute_grammar::TextToken, u32)| Self {
            id,
            vertices: (id, id + 1),
            span: Some(token.span),
            form: token.form.into(),
            ..Self::default()
        };
        Ok(tokens.map(token).collect())
    }

    /// Writes tokens as [`read_yy`](Self::read_yy) reads them.
    pub fn write_yy(tokens: &[Self]) -> String {
        tokens.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
    }

    /// Reads tokens such as `(1, 0, 1, <0:3>, 1, "Kim", 0, "null", "NNP" 0.9)`.
    pub fn read_yy(text: &str) -> Result<Vec<Self>, String> {
        let (mut reader, mut tokens) = (YyReader { rest: text }, Vec::new());
        while !reader.rest.trim().is_empty() {
            tokens.push(reader.token().map_err(|expected| {
                let position = text[..text.len() - reader.rest.len()].chars().count() + 1;
                format!("character {position} of the YY input: expected {expected}")
            })?);
        }
        Ok(tokens)
    }
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\""))
}

/// The YY notation.
impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}, {}, {}, ", self.id, self.vertices.0, self.vertices.1)?;
        self.span.map_or(Ok(()), |(from, to)| write!(f, "<{from}:{to}>, "))?;
        write!(f, "1, {}, 0,", quoted(&self.form))?;
        self.rules.iter().try_for_each(|rule| write!(f, " {}", quoted(rule)))?;
        f.write_str(if self.rules.is_empty() { " \"null\"" } else { "" })?;
        f.write_str(if self.tags.is_empty() { "" } else { "," })?;
        self.tags.iter().try_for_each(|(tag, share)| write!(f, " {} {share:.4}", quoted(tag)))?;
        f.write_str(")")
    }
}

struct YyReader<'t> {
    rest: &'t str,
}

/// The error says what was expected.
type Read<T> = Result<T, &'static str>;

impl YyReader<'_> {
    fn token(&mut self) -> Read<Token> {
        self.expect('(', "`(`")?;
        let (id, start, end) = (self.field()?, self.field()?, self.field()?);
        if start >= end {
            return Err("a token that ends at a later vertex than it starts");
        }
        let mut span = None;
        if self.accept('<') {
            let from: i64 = self.number()?;
            self.expect(':', "`:`")?;
            span = u32::try_from(from).ok().zip(u32::try_from(self.number::<i64>()?).ok());
            self.expect('>', "`>`")?;
            self.expect(',', "`,`")?;
        }
        while !self.accept(',') {
            self.number::<u32>()?;
        }
        let form = self.strings()?.swap_remove(0);
        self.expect(',', "`,`")?;
        self.field()?;
        let rules = self.strings()?.into_iter().filter(|rule| rule != "null");
        let rules = rules.map(|rule| rule.trim_start_matches('$').to_lowercase().into()).collect();
        let mut tags = Vec::new();
        if self.accept(',') {
            while self.sees('"') {
                tags.push((self.string()?, self.number()?));
            }
        }
        self.expect(')', "`)`")?;
        Ok(Token { id, vertices: (start, end), span, form, rules, tags })
    }

    fn sees(&mut self, mark: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.starts_with(mark)
    }

    fn accept(&mut self, mark: char) -> bool {
        self.sees(mark).then(|| self.rest = &self.rest[1..]).is_some()
    }

    fn expect(&mut self, mark: char, name: &'static str) -> Read<()> {
        self.accept(mark).then_some(()).ok_or(name)
    }

    fn number<N: std::str::FromStr>(&mut self) -> Read<N> {
        self.rest = self.rest.trim_start();
        let after =
            self.rest.trim_start_matches(|c: char| c.is_ascii_digit() || ".-+eE".contains(c));
        let number = self.rest[..self.rest.len() - after.len()].parse().map_err(|_| "a number")?;
        self.rest = after;
        Ok(number)
    }

    fn field(&mut self) -> Read<u32> {
        let number = self.number()?;
        self.expect(',', "`,`").map(|()| number)
    }

    fn string(&mut self) -> Read<Name> {
        let is_next = self.sees('"');
        let string = is_next.then(|| crate::replay::string(&mut self.rest)).flatten();
        string.map(Name::from).ok_or("a string between double quotes")
    }

    /// At least one.
    fn strings(&mut self) -> Read<Vec<Name>> {
        let mut strings = vec![self.string()?];
        while self.sees('"') {
            strings.push(self.string()?);
        }
        Ok(strings)
    }
}

#[cfg(test)]
mod tests {
    use super::Token;

    #[test]
    fn yy_tokens_are_read_back_and_mistakes_located() {
        let text = r#"(7, 0, 1, <0:3>, 1, "a \"b", 0, "plural", "NN" 0.7500 "JJ" 0.2500)"#;
        assert_eq!(Token::read_yy(text).unwrap()[0].to_string(), text);
        let error = Token::read_yy(r#"(1, 0, 1, 1, "a" "A", 0, "null") (2, x"#).unwrap_err();
        assert_eq!(error, "character 38 of the YY input: expected a number");
    }
}
