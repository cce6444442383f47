//! What a caller asks of the generator.

use std::time::Duration;

use locute_grammar::{EntryId, Grammar};

use crate::tree::{Label, Tree};
use crate::unpack::LocalScorer;

/// How to search.
#[derive(Clone, Debug)]
pub struct Search {
    /// How many different sentences to find at most.
    pub results: usize,
    /// Prune nothing.
    pub exact: bool,
    /// Give only complete, checked realizations under the grammar's own configuration.
    pub strict: bool,
    /// Root conditions in place of the grammar's. These are never widened.
    pub roots: Option<Vec<String>>,
    /// Make up entries for unknown words.
    pub guesses: bool,
    /// Let the VPM fill in properties that the input does not state.
    pub fills_defaults: bool,
    /// Allow no ICONS but the input's, so that an active input stays active.
    pub keeps_information_structure: bool,
    /// Compare each result's MRS with the input. Without this, a result only has to cover it.
    pub checks_meaning: bool,
    /// Give every derivation of a sentence, not just its best.
    pub all_derivations: bool,
    /// Words, entries, lexical types or rules that no result may use; `*` stands for any characters.
    pub banned: Vec<String>,
    /// Words, entries, lexical types or rules that each result must use.
    pub required: Vec<String>,
    /// The time limit.
    pub time: Option<Duration>,
    /// The memory limit.
    pub bytes: usize,
    /// How many steps for each relation a search that prunes may take.
    pub effort: usize,
}

impl Default for Search {
    fn default() -> Self {
        Self {
            results: 1,
            exact: false,
            strict: false,
            roots: None,
            guesses: true,
            fills_defaults: true,
            keeps_information_structure: false,
            checks_meaning: true,
            all_derivations: false,
            banned: Vec::new(),
            required: Vec::new(),
            time: Some(Duration::from_secs(60)),
            bytes: 768 << 20,
            effort: 600,
        }
    }
}

/// Whether a name fits a pattern in which `*` stands for any characters, in either case.
fn fits(pattern: &str, name: &str) -> bool {
    let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
    let Some((first, others)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = others.rsplit_once('*').unwrap_or(("", others));
    let inner = name.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    inner.is_some_and(|inner| {
        middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    })
}

/// Whether a pattern names a rule or a lexical type.
pub(crate) fn names_label(grammar: &Grammar, pattern: &str, label: Label) -> bool {
    fits(pattern, label.name(grammar))
}

/// Whether a pattern names an entry, its type, its stem, or this form of it without punctuation.
pub(crate) fn names_word(grammar: &Grammar, pattern: &str, entry: EntryId, form: &str) -> bool {
    let lexicon = grammar.lexicon();
    let stem = || {
        lexicon
            .spelling(entry)
            .iter()
            .map(|&word| grammar.types().name(word))
            .collect::<Vec<_>>()
            .join(" ")
    };
    fits(pattern, lexicon.name(entry))
        || names_label(grammar, pattern, Label::LexicalType(lexicon.entry(entry).lexical_type))
        || fits(pattern, form)
        || fits(pattern, form.trim_end_matches(['.', ',', '?', '!', ';', ':']))
        // A guessed word borrows the entry of another.
        || form.chars().next() == stem().chars().next() && fits(pattern, &stem())
}

impl Search {
    /// This search as one input asks for it, in words such as `ban=v_pas* require=that keep-icons`.
    pub fn with_directives(&self, directives: &str) -> Result<Self, String> {
        let mut search = self.clone();
        for directive in directives.split_whitespace() {
            match directive.split_once('=') {
                Some(("ban", name)) => search.banned.push(name.to_owned()),
                Some(("require", name)) => search.required.push(name.to_owned()),
                None if directive == "keep-icons" => search.keeps_information_structure = true,
                _ => {
                    return Err(format!(
                        "expected `ban=NAME`, `require=NAME` or `keep-icons` after `#!`, found `{directive}`"
                    ));
                }
            }
        }
        Ok(search)
    }

    /// Whether names and numbers may be written as the input has them, even where the grammar by
    /// itself would inflect them or spell them out.
    pub(crate) fn writes_as_given(&self) -> bool {
        !(self.exact && self.strict)
    }

    pub(crate) fn bans(&self, grammar: &Grammar, label: Label) -> bool {
        self.banned.iter().any(|pattern| names_label(grammar, pattern, label))
    }

    /// The first requirement that a tree does not meet.
    pub(crate) fn unmet_requirement(&self, grammar: &Grammar, tree: &Tree) -> Option<&String> {
        self.required.iter().find(|pattern| {
            !tree.nodes.iter().any(|node| match &node.word {
                Some((entry, form)) => names_word(grammar, pattern, *entry, form),
                None => names_label(grammar, pattern, node.label),
            })
        })
    }
}

/// Puts trees that use what is required before all others.
pub(crate) struct Requiring<'a> {
    pub(crate) grammar: &'a Grammar,
    pub(crate) required: &'a [String],
    pub(crate) scorer: &'a dyn LocalScorer,
}

impl Requiring<'_> {
    /// More than any model gives to one choice.
    const BONUS: f32 = 100.0;
}

impl LocalScorer for Requiring<'_> {
    fn ancestors(&self) -> Option<usize> {
        self.scorer.ancestors().or((!self.required.is_empty()).then_some(0))
    }

    fn rule(&self, ancestors: &[Label], mother: Label, daughters: &[Label]) -> f32 {
        let met = self
            .required
            .iter()
            .filter(|pattern| names_label(self.grammar, pattern, mother))
            .count();
        self.scorer.rule(ancestors, mother, daughters) + Self::BONUS * met as f32
    }

    fn word(&self, ancestors: &[Label], entry: EntryId, form: &str) -> f32 {
        let met = self
            .required
            .iter()
            .filter(|pattern| names_word(self.grammar, pattern, entry, form))
            .count();
        self.scorer.word(ancestors, entry, form) + Self::BONUS * met as f32
    }
}

#[cfg(test)]
mod tests {
    use super::fits;

    #[test]
    fn a_star_stands_for_any_characters() {
        assert!(fits("v_pas*", "v_pas_odlr") && fits("*n't", "Don't") && fits("a*b*c", "a-b-c"));
        assert!(!fits("v_pas", "v_pas_odlr") && !fits("a*b*c", "a-c") && !fits("ab*ba", "aba"));
    }
}
