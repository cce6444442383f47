//! Regular expressions as grammars write them: Perl's syntax, in ACE's Boost dialect.

use std::sync::OnceLock;

use fancy_regex::{Expr, Regex, RegexBuilder};
use serde::{Deserialize, Serialize};

use crate::tdl::REGEX_MARK;

/// A regular expression that was checked with its grammar, and is compiled when first used.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    source: String,
    /// Text that every match holds. Most expressions then never need compiling.
    needle: String,
    #[serde(skip)]
    regex: OnceLock<Regex>,
}

impl Pattern {
    /// Checks a regular expression.
    pub fn check(source: &str) -> Result<Self, String> {
        let pattern = Self::checked_before(source);
        match compile(&pattern.source) {
            Ok(regex) => Ok(Self { regex: regex.into(), ..pattern }),
            Err(error) => Err(format!("the regular expression `{source:.200}` is wrong: {error}")),
        }
    }

    /// A regular expression of a compiled grammar.
    pub fn checked_before(source: &str) -> Self {
        let source = translate(source);
        let needle = Expr::parse_tree(&source).map(|tree| needle(&tree.expr)).unwrap_or_default();
        Self { source, needle, regex: OnceLock::new() }
    }

    /// The regular expression that a TDL string stands for, if it was written as `^…$`.
    pub fn source_in(string: &str) -> Option<&str> {
        string.strip_prefix(REGEX_MARK)
    }

    /// The compiled expression.
    pub fn regex(&self) -> &Regex {
        self.regex.get_or_init(|| compile(&self.source).expect("the compiler checked it"))
    }

    /// Whether it matches somewhere in `text`.
    pub fn is_match(&self, text: &str) -> bool {
        text.contains(&self.needle) && self.regex().is_match(text).unwrap_or(false)
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.source == other.source
    }
}

/// The texts are short, so an automaton that is built in full would never repay its cost.
fn compile(source: &str) -> Result<Regex, String> {
    RegexBuilder::new(source).delegate_dfa_size_limit(0).build().map_err(|error| error.to_string())
}

/// The longest literal outside all choices and optional parts.
fn needle(expression: &Expr) -> String {
    fn literal(expression: &Expr) -> Option<&str> {
        if let Expr::Literal { val, casei: false } = expression { Some(val) } else { None }
    }
    match expression {
        Expr::Concat(parts) => {
            let runs = parts.chunk_by(|a, b| literal(a).and(literal(b)).is_some());
            let texts = runs.map(|run| run.iter().map(needle).collect::<String>());
            texts.max_by_key(|text| text.trim().len()).unwrap_or_default()
        }
        Expr::Group(inner) | Expr::Repeat { child: inner, lo: 1.., .. } => needle(inner),
        other => literal(other).unwrap_or_default().to_owned(),
    }
}

/// Escapes what is literal in a Perl character class but syntax in a Rust one, and widens the named
/// classes to Unicode, as Boost's are.
fn translate(source: &str) -> String {
    const NAMED: [(&str, &str); 5] = [
        ("[:punct:]", r"\p{P}\p{S}"),
        ("[:alpha:]", r"\p{Alphabetic}"),
        ("[:alnum:]", r"\p{Alphabetic}\p{Nd}"),
        ("[:upper:]", r"\p{Uppercase}"),
        ("[:lower:]", r"\p{Lowercase}"),
    ];
    let (mut translated, mut rest) = (String::new(), source);
    let mut members: Option<usize> = None;
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        let mut replacement = None;
        match (next, members) {
            ('\\', _) => {
                let escaped = rest[1..].chars().next();
                length += escaped.map_or(0, char::len_utf8);
                replacement =
                    escaped.filter(|c| !c.is_ascii() || "<>".contains(*c)).map(String::from);
            }
            ('[', None) => length += usize::from(rest[1..].starts_with('^')),
            ('[', Some(_)) if rest.starts_with("[:") && rest.contains(":]") => {
                length = rest.find(":]").map_or(length, |end| end + 2);
                let named = NAMED.iter().find(|(name, _)| rest.starts_with(name));
                replacement = named.map(|(_, class)| (*class).to_owned());
            }
            (']', Some(0)) | ('[' | '&' | '~', Some(_)) => replacement = Some(format!("\\{next}")),
            _ => {}
        }
        members = match (next, members) {
            ('[', None) => Some(0),
            (']', Some(1..)) => None,
            _ => members.map(|members| members + 1),
        };
        translated.push_str(replacement.as_deref().unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    translated
}

#[cfg(test)]
mod tests {
    use super::Pattern;

    #[test]
    fn brackets_are_literal_inside_a_class() {
        let pattern = Pattern::check("^[[({][[:upper:]][])}]$").unwrap();
        assert!(pattern.is_match("[Å]"));
        assert!(!pattern.is_match("[å]"));
    }
}
