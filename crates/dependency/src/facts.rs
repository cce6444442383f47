//! What the models know of each word before any order is chosen, as keys ready to be conjoined.

use locute_rank::online::{key, text_key};
use smallvec::SmallVec;

use crate::{Tree, Word};

/// Bounds the features drawn from a word's dependents, and so the time that a huge head takes.
const MAX_DEPENDENTS: usize = 10;

/// The keys of one word. The default stands for the edge of a sentence or phrase.
#[derive(Clone, Default)]
pub(crate) struct Facts {
    /// In lower case.
    pub(crate) lemma: u64,
    pub(crate) upos: u64,
    /// Both parts of speech.
    pub(crate) xpos: u64,
    /// Both parts of speech and all features.
    pub(crate) tag: u64,
    pub(crate) features: SmallVec<[u64; 6]>,
    pub(crate) relation: u64,
    /// The lemma of a function word; the part of speech of any other.
    pub(crate) class: u64,
    pub(crate) shape: u64,
    /// The lemma's last three letters.
    pub(crate) ending: u64,
    /// The adpositions, subordinators and conjunctions among its dependents.
    pub(crate) marker: u64,
    /// The punctuation among its dependents.
    pub(crate) punctuation: u64,
    /// The relations of its dependents.
    pub(crate) frame: u64,
    /// How far down the nearest interrogative or relative word is, from 1; 0 if none is near.
    pub(crate) wh_depth: u64,
}

/// The facts of each word of `tree`.
pub(crate) fn facts(tree: &Tree) -> Vec<Facts> {
    let mut facts: Vec<_> = tree.words().iter().map(Facts::of).collect();
    for node in (1..tree.len()).rev() {
        let (word, Facts { lemma, relation, wh_depth, .. }) = (&tree.words()[node], &facts[node]);
        let (lemma, relation, wh_depth) = (*lemma, *relation, *wh_depth);
        let head = &mut facts[tree.heads()[node]];
        // Sums do not depend on the order of the dependents.
        match word.base_relation() {
            "case" | "mark" | "cc" => head.marker = head.marker.wrapping_add(lemma),
            "punct" => head.punctuation = head.punctuation.wrapping_add(lemma),
            _ => {}
        }
        head.frame = head.frame.wrapping_add(relation);
        let is_clause = matches!(
            word.base_relation(),
            "acl" | "advcl" | "ccomp" | "csubj" | "parataxis" | "conj"
        );
        if (1..3).contains(&wh_depth) && !is_clause && !(1..=wh_depth).contains(&head.wh_depth) {
            head.wh_depth = wh_depth + 1;
        }
    }
    facts
}

/// The dependents of `node` that features may be drawn from.
pub(crate) fn some_dependents(tree: &Tree, node: usize) -> impl Iterator<Item = usize> {
    tree.dependents(node).take(MAX_DEPENDENTS)
}

impl Facts {
    pub(crate) fn of(word: &Word) -> Self {
        let lowered = word.lemma.to_lowercase();
        let (lemma, upos) = (text_key(&lowered), text_key(&word.upos));
        let xpos = key([upos, text_key(&word.xpos)]);
        let is_function_word = matches!(
            word.upos.as_str(),
            "ADP" | "AUX" | "CCONJ" | "DET" | "PART" | "PRON" | "PUNCT" | "SCONJ" | "SYM"
        );
        Self {
            lemma,
            upos,
            xpos,
            tag: key([xpos, text_key(&word.features)]),
            features: word.features().map(text_key).collect(),
            relation: text_key(&word.relation),
            class: if is_function_word { lemma } else { upos },
            shape: shape(&word.lemma),
            ending: text_key(last_letters(&lowered, 3)),
            wh_depth: u64::from(word.has("PronType", "Int") || word.has("PronType", "Rel")),
            ..Self::default()
        }
    }
}

/// The runs of capitals, small letters, digits and marks in `text`. Digits count up to four.
pub(crate) fn shape(text: &str) -> u64 {
    let (mut shape, mut last, mut run) = (0, ' ', 0);
    for letter in text.chars().take(24) {
        let class = match letter {
            _ if letter.is_lowercase() => 'a',
            _ if letter.is_uppercase() => 'A',
            _ if letter.is_numeric() => '0',
            _ if letter.is_alphabetic() => 'x',
            _ => letter,
        };
        run = if class == last { run + 1 } else { 0 };
        if run == 0 || class == '0' && run < 4 || class == 'A' && run < 2 {
            shape = key([shape, class as u64]);
        }
        last = class;
    }
    shape
}

pub(crate) fn last_letters(text: &str, count: usize) -> &str {
    &text[text.char_indices().rev().take(count).last().map_or(text.len(), |(at, _)| at)..]
}

pub(crate) fn first_letters(text: &str, count: usize) -> &str {
    &text[..text.char_indices().nth(count).map_or(text.len(), |(at, _)| at)]
}

/// Small numbers as they are, and larger ones in ever wider bins.
pub(crate) fn bin(number: usize) -> u64 {
    [1, 2, 3, 4, 5, 7, 10, 15, 24].partition_point(|&least| least <= number) as u64
}
