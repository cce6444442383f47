//! TADM events: a line with the number of an item's candidates, then a line for each. That starts
//! with a frequency; then come a count and pairs of a number and a value, or else names.

use std::io::{self, Write};

use super::reader::{Parsed, quoted, value};
use super::{FLAT, listed, listed_symbols};
use crate::{FeatureNames, FeatureSink, Item, ItemBuilder, Symbol};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Numeric,
    Named,
}

impl Style {
    pub(super) fn of(line: &str) -> Option<Self> {
        let mut words = line.split_ascii_whitespace().skip(1).peekable();
        words.peek()?;
        Some(if words.take(2).all(is_number) { Self::Numeric } else { Self::Named })
    }
}

#[inline]
fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn parse(line: &str, style: Option<Style>, item: &mut ItemBuilder) -> Parsed<()> {
    let mut words = line.split_ascii_whitespace();
    item.candidate("", value(words.next().unwrap_or_default())?);
    if style != Some(Style::Numeric) {
        words.for_each(|token| add_named(token, item));
        return Ok(());
    }
    let count = words.next().and_then(|word| word.parse::<usize>().ok());
    let count = count.ok_or("expected a frequency and then the number of features")?;
    let mut found = 0;
    while let Some(feature) = words.next() {
        if !is_number(feature) {
            return Err(format!("expected a feature's number, found {}", quoted(feature)));
        }
        let word = words.next().ok_or_else(|| format!("feature {feature} has no value"))?;
        item.add(&[FLAT, Symbol::new(feature)], value(word)?);
        found += 1;
    }
    if found == count { Ok(()) } else { Err(format!("expected {count} features, found {found}")) }
}

fn add_named(token: &str, item: &mut ItemBuilder) {
    match listed_symbols(token) {
        Some(parts) => item.add(&Vec::from_iter(parts.iter().map(|part| Symbol::new(part))), 1.0),
        None => item.add(&[FLAT, Symbol::new(token)], 1.0),
    }
}

pub(super) fn token(names: &FeatureNames, feature: usize) -> String {
    let plain = |word: &str| {
        !is_number(word) && !word.contains(char::is_whitespace) && listed_symbols(word).is_none()
    };
    match &names.parts(feature).collect::<Vec<_>>()[..] {
        [template, word] if *template == FLAT.text() && plain(word) => (*word).to_owned(),
        _ => listed(names, feature).replace(' ', "\\u0020"),
    }
}

pub(super) fn write_named(item: &Item, tokens: &[String], text: &mut Vec<u8>) -> io::Result<()> {
    writeln!(text, "{}", item.len())?;
    for (grade, features) in item.grades().iter().zip(item.features()) {
        write!(text, "{grade}")?;
        for (feature, value) in features {
            let token = &tokens[feature as usize];
            if value.fract() != 0.0 || !(0.0..=1000.0).contains(&value) {
                return Err(io::Error::other(format!(
                    "named events hold only counts up to 1000, and {token} is {value} in item {}; write numeric events",
                    item.id()
                )));
            }
            (0..value as usize).try_for_each(|_| write!(text, " {token}"))?;
        }
        writeln!(text)?;
    }
    Ok(())
}

pub(super) fn write_numeric(
    item: &Item,
    features: &[Vec<(u64, f32)>],
    text: &mut Vec<u8>,
) -> io::Result<()> {
    writeln!(text, "{}", item.len())?;
    for (grade, features) in item.grades().iter().zip(features) {
        write!(text, "{grade} {}", features.len())?;
        features.iter().try_for_each(|(number, value)| write!(text, " {number} {value}"))?;
        writeln!(text)?;
    }
    Ok(())
}
