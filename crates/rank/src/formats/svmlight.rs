//! SVMlight ranking data: `grade qid:item number:value … # text`. Its features count from 1 and
//! TADM's from 0; both are named as in TADM, so that one model serves both.

use std::fmt::Write as _;
use std::io::{self, Write};

use super::FLAT;
use super::reader::{Parsed, quoted, value};
use crate::{FeatureSink, Item, ItemBuilder, Symbol};

pub(super) fn id(line: &str) -> Parsed<&str> {
    let id = line.split_ascii_whitespace().nth(1).and_then(|word| word.strip_prefix("qid:"));
    id.ok_or_else(|| format!("expected a grade and then `qid:`, found {}", quoted(line)))
}

pub(super) fn parse(line: &str, item: &mut ItemBuilder) -> Parsed<()> {
    let (data, text) = line.split_once('#').unwrap_or((line, ""));
    let mut words = data.split_ascii_whitespace();
    item.candidate(text.trim(), value(words.next().unwrap_or_default())?);
    let mut name = String::new();
    for word in words.skip(1) {
        let pair = word
            .split_once(':')
            .and_then(|(number, rest)| Some((number.parse::<u32>().ok()?, rest)));
        let (number, rest) =
            pair.ok_or_else(|| format!("expected `number:value`, found {}", quoted(word)))?;
        name.clear();
        write!(name, "{}", i64::from(number) - 1).expect("a string takes any text");
        item.add(&[FLAT, Symbol::new(&name)], value(rest)?);
    }
    Ok(())
}

pub(super) fn write(
    item: &Item,
    features: &[Vec<(u64, f32)>],
    text: &mut Vec<u8>,
) -> io::Result<()> {
    for (candidate, features) in features.iter().enumerate() {
        write!(text, "{} qid:{}", item.grades()[candidate], item.index() + 1)?;
        features.iter().try_for_each(|(number, value)| write!(text, " {}:{value}", number + 1))?;
        match item.text(candidate) {
            "" => writeln!(text)?,
            comment => writeln!(text, " # {}", comment.replace(['\n', '\r'], " "))?,
        }
    }
    Ok(())
}
