//! Leads a search to the realization that is most like a known sentence, for training.

use locute_grammar::{EntryId, Grammar};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::chart::{Step, Word, WordId};

/// As much as a wrong word costs.
const INTRUSION: f32 = 3.0;

/// What a treebank says that a meaning should come out as.
#[derive(Clone, Debug, Default)]
pub struct Reference {
    /// The sentence.
    pub text: String,
    /// The names of the entries and rules in its derivation, if that is known.
    pub names: Vec<String>,
}

/// How well some words agree with the reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Likeness {
    #[default]
    Same,
    /// The same but for punctuation.
    SameWords,
    Different,
}

impl Likeness {
    fn penalty(self) -> f32 {
        [0.0, 1.0, 3.0][self as usize]
    }
}

/// A text as lower-case tokens between spaces: with the marks that grammars generate, and without.
struct Tokens([String; 2]);

impl Tokens {
    fn new(text: &str) -> Self {
        Self([",.?;:()", ""].map(|marks| {
            let mut tokens = String::from(" ");
            for character in text.chars().flat_map(char::to_lowercase) {
                let is_mark = marks.contains(character);
                if !character.is_alphanumeric() && !tokens.ends_with(' ') {
                    tokens.push(' ');
                }
                tokens.extend((character.is_alphanumeric() || is_mark).then_some(character));
                tokens.extend(is_mark.then_some(' '));
            }
            tokens.trim_end().to_owned() + " "
        }))
    }

    fn likeness(&self, parts: &[&Self]) -> Likeness {
        let has = |level: usize| {
            self.0[level]
                .contains(&parts.iter().fold(" ".to_owned(), |all, part| all + &part.0[level][1..]))
        };
        match () {
            () if has(0) => Likeness::Same,
            () if has(1) => Likeness::SameWords,
            () => Likeness::Different,
        }
    }
}

pub(crate) struct Oracle<'a> {
    grammar: &'a Grammar,
    reference: Tokens,
    names: FxHashSet<&'a str>,
    words: Vec<KnownWord>,
    boundaries: FxHashMap<(WordId, WordId), Likeness>,
}

struct KnownWord {
    tokens: Tokens,
    likeness: Likeness,
    entry: EntryId,
    /// Whether the reference has its entry or its stem.
    is_promising: bool,
    /// What its lexical rules cost it.
    detours: f32,
}

impl<'a> Oracle<'a> {
    pub(crate) fn new(grammar: &'a Grammar, reference: &'a Reference) -> Self {
        let names = reference.names.iter().map(String::as_str).collect();
        Self {
            grammar,
            reference: Tokens::new(&reference.text),
            names,
            words: Vec::new(),
            boundaries: FxHashMap::default(),
        }
    }

    /// `rule` is the one that made the word, as a position among the grammar's.
    pub(crate) fn add_word(&mut self, word: &Word, rule: Option<u32>) -> Likeness {
        let tokens = Tokens::new(&word.form);
        let likeness = self.reference.likeness(&[&tokens]);
        let earlier = word.from.map(|(_, daughter)| &self.words[daughter as usize]);
        let is_promising = likeness != Likeness::Different
            || self.names.contains(self.grammar.lexicon().name(word.entry))
            || earlier.is_some_and(|earlier| earlier.is_promising);
        let detours = earlier.map_or(0.0, |earlier| earlier.detours)
            + rule.map_or(0.0, |rule| 0.01 + self.intrusion(rule));
        self.words.push(KnownWord { tokens, likeness, entry: word.entry, is_promising, detours });
        likeness
    }

    /// How well one word after another agrees with the reference.
    pub(crate) fn boundary(&mut self, left: WordId, right: WordId) -> Likeness {
        let tokens = [left, right].map(|word| &self.words[word as usize].tokens);
        *self.boundaries.entry((left, right)).or_insert_with(|| self.reference.likeness(&tokens))
    }

    fn has_rule(&self, rule: u32) -> bool {
        self.names.contains(self.grammar.rules()[rule as usize].name.as_str())
    }

    /// The penalty for a rule that the grammar keeps back and the reference does without.
    fn intrusion(&self, rule: u32) -> f32 {
        let is_barred = self.grammar.rules()[rule as usize].is_ignored_in_generation;
        INTRUSION * f32::from(is_barred && !self.has_rule(rule))
    }

    /// The share of its cost that a step pays, given a `word` of what it makes.
    pub(crate) fn discount(
        &self,
        step: Step,
        rule: Option<u32>,
        word: WordId,
        likeness: Likeness,
    ) -> f32 {
        let is_lexical = matches!(step, Step::Enter(_) | Step::Derive { .. });
        let is_expected = rule.is_none_or(|rule| self.has_rule(rule));
        match likeness {
            _ if is_lexical && self.words[word as usize].is_promising => {
                if is_expected {
                    0.1
                } else {
                    0.4
                }
            }
            Likeness::Same if is_expected => 0.1,
            Likeness::SameWords if is_expected => 0.5,
            Likeness::Same => 0.6,
            _ => 1.0,
        }
    }

    /// Of trees with the same words, those with the reference's entries and fewest steps win.
    pub(crate) fn word_bonus(&self, word: WordId) -> f32 {
        let word = &self.words[word as usize];
        let lexicon = self.grammar.lexicon();
        let substitution = match self.names.contains(lexicon.name(word.entry)) {
            true => 0.0,
            false if lexicon.entry(word.entry).is_ignored_in_generation() => INTRUSION,
            false => 0.2,
        };
        -word.likeness.penalty() - substitution - word.detours
    }

    /// `daughters` has the first and the last word of each.
    pub(crate) fn rule_bonus(
        &mut self,
        rule: u32,
        daughters: impl Iterator<Item = [WordId; 2]> + Clone,
    ) -> f32 {
        let boundaries = daughters.clone().zip(daughters.skip(1));
        let penalty: f32 =
            boundaries.map(|(left, right)| self.boundary(left[1], right[0]).penalty()).sum();
        -penalty - 0.2 * f32::from(!self.has_rule(rule)) - self.intrusion(rule) - 0.01
    }
}
