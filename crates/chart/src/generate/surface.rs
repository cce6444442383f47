//! From a tree's words to the finished sentence.

use locute_grammar::{Grammar, Node, View};

use crate::chart::{Chart, Origin, Space, WordId};
use crate::engine::Engine;
use crate::mapping::{Item, Mapper, MappingRule};
use crate::store::Sign;
use crate::unpack::{Unpacked, Unpacker};

/// A grammar's post-generation mapping rules.
pub(crate) struct Finishing {
    rules: Vec<MappingRule>,
    /// Whether they look at more than spelling, and so need what the whole tree says of each word.
    needs_context: bool,
}

impl Finishing {
    pub(crate) fn rules(grammar: &Grammar) -> Result<Vec<MappingRule>, String> {
        MappingRule::all(grammar, "post-generation-mapping-rule")
    }

    pub(crate) fn new(engine: &Engine) -> Result<Self, String> {
        let rules = Self::rules(engine.grammar)?;
        let spelling = engine.grammar.shape().orth.first();
        let needs_context =
            !rules.iter().all(|rule| spelling.is_some_and(|&orth| rule.looks_only_at(orth)));
        Ok(Self { rules, needs_context })
    }

    pub(crate) fn for_input(&self) -> Finisher<'_> {
        Finisher { finishing: self, mapper: Mapper::new(&self.rules) }
    }
}

pub(crate) struct Finisher<'f> {
    finishing: &'f Finishing,
    mapper: Mapper<'f>,
}

impl Finisher<'_> {
    pub(crate) fn fresh(&self) -> Self {
        self.finishing.for_input()
    }

    pub(crate) fn surface<S: Space>(
        &mut self,
        unpacker: &mut Unpacker<S>,
        tree: &Unpacked,
    ) -> String {
        let signs =
            self.finishing.needs_context.then(|| words_in_context(unpacker, tree)).flatten();
        let words = unpacker.words(tree);
        self.join(unpacker.chart, &words, signs)
    }

    /// The text of some words, whose own signs serve unless others are given.
    pub(crate) fn join<S>(
        &mut self,
        chart: &mut Chart<S>,
        words: &[WordId],
        signs: Option<Vec<Sign>>,
    ) -> String {
        let words = words.iter().map(|&word| &chart.words[word as usize]);
        if self.finishing.rules.is_empty() {
            return finish_plainly(words.map(|word| word.form.as_str()));
        }
        let signs = signs.unwrap_or_else(|| words.map(|word| word.sign).collect());
        let item =
            |(sign, from): (Sign, u32)| Item { from: from.into(), to: (from + 1).into(), sign };
        let mut lattice: Vec<Item> = signs.into_iter().zip(0..).map(item).collect();
        let engine = &mut *chart.engine;
        self.mapper.apply(&mut engine.heap, &mut engine.store, &mut lattice);
        let (types, shape) = (engine.grammar.types(), engine.grammar.shape());
        let strings = lattice
            .iter()
            .flat_map(|item| shape.spelling(View::new(types, &engine.store[item.sign])));
        join_words(strings.filter(|&ty| types.is_string(ty)).map(|string| engine.heap.name(string)))
    }
}

/// Joins words with spaces, but sets a mark that is a word of its own against its neighbour.
fn join_words<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut sentence = String::new();
    let (mut is_open, mut in_quotes) = (true, false);
    let is_wordlike = |first: char| first.is_alphabetic() || "'’".contains(first);
    for word in words {
        let opens = matches!(word, "(" | "[" | "{" | "“" | "‘" | "$" | "£" | "€" | "#")
            || word == "\"" && !in_quotes;
        let closes = word.chars().all(|mark| ".,;:!?)]}”".contains(mark))
            || word.starts_with(['’', '%'])
            || word.strip_prefix(['-', '.']).is_some_and(|rest| rest.starts_with(is_wordlike))
            || word == "\"" && in_quotes;
        in_quotes ^= word == "\"";
        sentence.extend((!is_open && !closes).then_some(' '));
        sentence.push_str(word);
        is_open = opens;
    }
    sentence
}

/// What ACE does for a grammar that has no mapping rules.
fn finish_plainly<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let mut sentence = String::new();
    for word in words.flat_map(|word| word.split([' ', '_'])).filter(|word| !word.is_empty()) {
        if !(sentence.is_empty() || sentence.ends_with('-') || word.starts_with('\'')) {
            sentence.push(' ');
        }
        sentence.push_str(word);
    }
    if let Some((at, first)) = sentence.char_indices().find(|(_, c)| c.is_alphanumeric()) {
        sentence.replace_range(at..at + first.len_utf8(), &first.to_uppercase().to_string());
    }
    sentence
}

/// Unifies a whole tree in one heap, and gives the sign that each word has there.
fn words_in_context<S: Space>(unpacker: &mut Unpacker<S>, tree: &Unpacked) -> Option<Vec<Sign>> {
    let mut words: Vec<Node> = Vec::new();
    unpacker.mount_tree(tree, |_, _, origin, sign| {
        words.extend(matches!(origin, Origin::Word(_)).then_some(sign));
    })?;
    let Engine { heap, store, .. } = &mut *unpacker.chart.engine;
    store.add_each(heap, &words)
}
