//! How lexical rules change a word's spelling: affix patterns and irregular forms.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// The end of a word that a rule changes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Side {
    /// The start of the first word.
    Prefix,
    /// The end of the last word.
    Suffix,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Letter {
    Plain(char),
    /// `!c`: a member of a letter set, and the same one wherever the pattern has `!c`.
    Set(char),
    /// `?v`: any member of a wild-card's set.
    Wild(char),
}

/// `%suffix (stem-ending form-ending) …`, or the same for prefixes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Affix {
    pub(crate) side: Side,
    pub(crate) patterns: Vec<(Vec<Letter>, Vec<Letter>)>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct LetterSets(pub(crate) FxHashMap<Letter, String>);

impl Affix {
    /// The form that the last matching pattern gives: grammars list the most specific last.
    pub(crate) fn inflect(&self, stem: &str, sets: &LetterSets) -> Option<String> {
        self.patterns.iter().rev().find_map(|(from, to)| self.rewrite(stem, from, to, sets))
    }

    /// The stems that some pattern turns into `form`.
    pub(crate) fn stems(&self, form: &str, sets: &LetterSets) -> impl Iterator<Item = String> {
        self.patterns.iter().filter_map(move |(from, to)| self.rewrite(form, to, from, sets))
    }

    fn rewrite(
        &self,
        word: &str,
        from: &[Letter],
        to: &[Letter],
        sets: &LetterSets,
    ) -> Option<String> {
        let mut rest = word.chars();
        let mut bound: SmallVec<[(Letter, char); 4]> = SmallVec::new();
        let value =
            |bound: &[(Letter, char)], letter| bound.iter().find(|b| b.0 == letter).map(|b| b.1);
        for position in 0..from.len() {
            let (letter, found) = match self.side {
                Side::Prefix => (from[position], rest.next()?),
                Side::Suffix => (from[from.len() - 1 - position], rest.next_back()?),
            };
            let is_member = || {
                let members = &sets.0[&letter];
                members.contains(found) || found.to_lowercase().all(|lower| members.contains(lower))
            };
            let matches = match letter {
                Letter::Plain(plain) => plain == found || plain.to_lowercase().eq([found]),
                Letter::Set(_) => {
                    is_member() && value(&bound, letter).is_none_or(|old| old == found)
                }
                Letter::Wild(_) => is_member(),
            };
            matches.then(|| bound.push((letter, found)))?;
        }
        let affix = to.iter().map(|&letter| match letter {
            Letter::Plain(plain) => Some(plain),
            variable => value(&bound, variable).or_else(|| sets.0[&variable].chars().next()),
        });
        let affix: String = affix.collect::<Option<_>>()?;
        Some(match self.side {
            Side::Prefix => affix + rest.as_str(),
            Side::Suffix => rest.as_str().to_owned() + &affix,
        })
    }
}
