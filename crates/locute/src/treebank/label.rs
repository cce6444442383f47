//! Says which candidates match the original (thesis 5.3.2).

use std::cell::LazyCell;
use std::collections::BTreeMap;

use locute_chart::Tree;
use locute_grammar::Grammar;
use locute_tsdb::Node;
use xxhash_rust::xxh3::xxh3_64;

use super::part::Item;

/// What counts as matching the original.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Labelling {
    /// The text nearest to the original's, case and punctuation included
    #[default]
    Text,
    /// The same words in the same order; case and punctuation aside
    Words,
    /// The same entries and rules in the same tree; punctuation aside
    Derivation,
}

/// Groups of entries, or of rules, that count as the same.
#[derive(Clone, Debug, Default)]
pub struct Equivalences(BTreeMap<String, String>);

impl Equivalences {
    /// Reads a group of names from each line; `;` starts a comment.
    pub fn parse(text: &str) -> Self {
        let mut firsts = BTreeMap::new();
        for line in text.to_lowercase().lines() {
            let names: Vec<&str> =
                line.split(';').next().unwrap_or_default().split_whitespace().collect();
            firsts.extend(names.iter().map(|name| (name.to_string(), names[0].to_owned())));
        }
        Self(firsts)
    }

    fn first<'a>(&'a self, name: &'a str) -> &'a str {
        self.0.get(name).map_or(name, String::as_str)
    }
}

pub(super) struct Labels {
    pub(super) grades: Vec<f32>,
    pub(super) has_match: bool,
}

impl Labels {
    pub(super) fn offers_choice(&self) -> bool {
        self.grades.iter().any(|&grade| grade != self.grades[0])
    }
}

/// A text's letters and digits, in lower case. Spaces go too, since grammars split words differently.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Words and marks, with one kind of apostrophe.
fn tokens(text: &str) -> Vec<&str> {
    let pieces = text.split_inclusive(|c: char| !c.is_alphanumeric()).flat_map(|piece| {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        [word, piece[word.len()..].trim()]
    });
    pieces
        .filter(|piece| !piece.is_empty())
        .map(|piece| if piece == "’" { "'" } else { piece })
        .collect()
}

/// A text as hashes: of its words in lower case, of those and its marks, and of all that stands
/// between spaces, as written.
struct Views([Vec<u64>; 3]);

impl Views {
    /// What an edit costs in each.
    const COSTS: [f64; 3] = [1.0, 1.0 / 4.0, 1.0 / 16.0];

    /// Of each mark that the original lacks altogether, since a wrong mark is worse than none.
    const FOREIGN_COST: f64 = 1.0 / 8.0;

    fn of(text: &str) -> Self {
        let (hash, lower) = (|token: &str| xxh3_64(token.as_bytes()), text.to_lowercase());
        let with_marks = tokens(&lower);
        let words = with_marks.iter().filter(|token| token.starts_with(char::is_alphanumeric));
        Self([
            words.copied().map(hash).collect(),
            with_marks.into_iter().map(hash).collect(),
            text.split_whitespace().map(hash).collect(),
        ])
    }

    fn distance(&self, other: &Self) -> f64 {
        let views = self.0.iter().zip(&other.0).zip(Self::COSTS);
        let edits: f64 = views.map(|((a, b), cost)| cost * edits(a, b) as f64).sum();
        edits
            + Self::FOREIGN_COST
                * self.marks().filter(|mark| !other.0[1].contains(mark)).count() as f64
    }

    fn marks(&self) -> impl Iterator<Item = &u64> {
        self.0[1].iter().filter(|token| !self.0[0].contains(token))
    }
}

fn edits(a: &[u64], b: &[u64]) -> usize {
    // Most of a candidate is like the original, and equal ends cost nothing.
    let start = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let (a, b) = (&a[start..], &b[start..]);
    let end = a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count();
    strsim::generic_levenshtein(&a[..a.len() - end].to_vec(), &b[..b.len() - end].to_vec())
}

/// How many edits lie between two texts. Words count most, then marks, then case and spacing.
pub(super) fn distance(text: &str, original: &str) -> f64 {
    Views::of(text).distance(&Views::of(original))
}

/// 1 for the original's text, and less with each edit.
fn nearness(item: &Item) -> Vec<f32> {
    let original = Views::of(&item.text);
    let texts = item.candidates.iter().map(|candidate| Views::of(&candidate.surface));
    texts.map(|text| 1.0 / (1.0 + text.distance(&original) as f32)).collect()
}

impl Labelling {
    pub(super) fn grade(
        self,
        grammar: &Grammar,
        equivalences: &Equivalences,
        item: &Item,
    ) -> Labels {
        let outliner = Outliner { grammar, equivalences };
        let original = letters(&item.text);
        let outline = LazyCell::new(|| outliner.of_derivation(&item.derivation.top));
        let entries = || outliner.entries(leaves(&item.derivation.top));
        let matches = item.candidates.iter().map(|candidate| {
            let tree = &candidate.trees[0];
            let names = || tree.words().map(|(entry, _)| grammar.lexicon().name(*entry)).collect();
            match self {
                Self::Derivation => outliner.of_tree(tree, 0) == *outline,
                _ => {
                    letters(&candidate.surface) == original
                        || !equivalences.0.is_empty() && outliner.entries(names()) == entries()
                }
            }
        });
        let matches: Vec<bool> = matches.collect();
        let grades = match self {
            Self::Text => nearness(item),
            _ => matches.iter().map(|&is_match| f32::from(is_match)).collect(),
        };
        Labels { grades, has_match: matches.contains(&true) }
    }
}

pub(super) fn leaves(node: &Node) -> Vec<&str> {
    if node.daughters.is_empty() {
        vec![&node.entity]
    } else {
        node.daughters.iter().flat_map(leaves).collect()
    }
}

/// Writes a derivation without its punctuation, so that a parser's and a generator's compare.
struct Outliner<'a> {
    grammar: &'a Grammar,
    equivalences: &'a Equivalences,
}

impl Outliner<'_> {
    /// `None` for a mark. Entries with one type and the same letters are twins, as those with
    /// straight and curly apostrophes are; all generic entries are too.
    fn entry(&self, name: &str) -> Option<String> {
        let (lexicon, types, name) =
            (self.grammar.lexicon(), self.grammar.types(), self.equivalences.first(name));
        let Some(id) = lexicon.named(name) else { return Some(name.to_owned()) };
        let spelling: String =
            lexicon.spelling(id).iter().map(|&word| letters(types.name(word))).collect();
        match lexicon.entry(id) {
            entry if entry.is_generic() => Some("generic".to_owned()),
            entry if entry.is_empty() && spelling.is_empty() => None,
            entry => Some(format!("{}:{spelling}", types.name(entry.lexical_type))),
        }
    }

    fn entries(&self, names: Vec<&str>) -> Vec<String> {
        names.into_iter().filter_map(|name| self.entry(name)).collect()
    }

    fn rule(&self, name: &str, daughters: Vec<Option<String>>) -> Option<String> {
        let kept: Vec<&str> = daughters.iter().flatten().map(String::as_str).collect();
        let rule = self
            .grammar
            .rules()
            .iter()
            .find(|rule| rule.name == name)
            .filter(|rule| rule.side().is_some());
        let adds_mark = rule
            .and_then(|rule| self.grammar.inflect(rule, "word"))
            .is_some_and(|form| form != "word" && letters(&form) == "word");
        match kept[..] {
            [] => None,
            [only] if adds_mark || daughters.len() > 1 => Some(only.to_owned()),
            _ => Some(format!("({} {})", self.equivalences.first(name), kept.join(" "))),
        }
    }

    fn of_derivation(&self, node: &Node) -> Option<String> {
        match node.daughters.is_empty() {
            true => self.entry(&node.entity),
            false => self.rule(
                &node.entity,
                node.daughters.iter().map(|daughter| self.of_derivation(daughter)).collect(),
            ),
        }
    }

    fn of_tree(&self, tree: &Tree, at: usize) -> Option<String> {
        let name = tree.nodes[at].name(self.grammar);
        match tree.nodes[at].word {
            Some(_) => self.entry(name),
            None => self.rule(
                name,
                tree.daughters(at).map(|daughter| self.of_tree(tree, daughter)).collect(),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::distance;

    #[test]
    fn words_count_more_than_marks_and_marks_more_than_case() {
        let original = "Kim’s dog, too, barks.";
        let distances = [
            "Kim’s dog, too, barks.",
            "Kim's dog, too, barks.",
            "Kim's Dog, too, barks.",
            "Kim's dog too, barks.",
            "Kim's dog) too, barks.",
            "Kim's dog, too, sleeps.",
        ]
        .map(|text| distance(text, original));
        assert!(distances[0] == 0.0 && distances.is_sorted_by(|a, b| a < b), "{distances:?}");
    }
}
