//! Each node of a reading with its head words and its surroundings, as one feature for the network.

use locute_chart::{Label, Reading, Tree};
use locute_grammar::{Grammar, View};
use locute_rank::{FeatureSink, NET, Symbol};
use smallvec::SmallVec;

use super::features::{NONE, size};
use crate::ranking::Labels;

/// What the ERG and the Grammar Matrix call a rule's head daughter.
const HEAD_DAUGHTER: [&str; 2] = ["HD-DTR", "HEAD-DTR"];
/// How far a feature looks past either end of the sentence.
const MARGIN: usize = 2;

/// For each rule, which daughter is its head; the last, if it names none.
pub(super) fn head_daughters(grammar: &Grammar) -> Vec<usize> {
    let types = grammar.types();
    let head = |rule| {
        let structure = grammar.rule_structure(rule);
        let mut features = HEAD_DAUGHTER.iter().filter_map(|name| types.feature(name));
        let head = features.find_map(|feature| View::new(types, structure).get(feature));
        let head = head.and_then(|head| head.position(structure));
        let daughters = grammar.daughter_positions(structure);
        daughters.iter().position(|&at| Some(at) == head).unwrap_or(rule.arity.saturating_sub(1))
    };
    grammar.rules().iter().map(head).collect()
}

#[derive(Clone, Copy)]
struct Word<'a> {
    form: Symbol<'a>,
    tag: Symbol<'a>,
    /// The rule above it, which mostly says how it is inflected.
    rule: Symbol<'a>,
}

const EDGE: Word = Word { form: NONE, tag: NONE, rule: NONE };

#[derive(Clone, Copy)]
struct Phrase<'a> {
    label: Symbol<'a>,
    mother: Option<usize>,
    /// Its first word, the one after its last, and its head.
    start: usize,
    end: usize,
    head: usize,
    /// The head of what was joined to that head first, such as a preposition's noun.
    inner: Option<usize>,
}

/// A reading with its head words.
pub(super) struct Headed<'a> {
    tree: &'a Tree,
    root: Symbol<'a>,
    /// With a margin at each end.
    words: Vec<Word<'a>>,
    /// In the order of the tree's nodes.
    phrases: Vec<Phrase<'a>>,
}

/// What a node sees above it.
struct Context<'a> {
    mother: Symbol<'a>,
    grandmother: Symbol<'a>,
    /// The word that its head depends on, and the rule that joins them.
    governor: Word<'a>,
    relation: Symbol<'a>,
    /// The sentence's last word, which is mostly the mark that tells its kind.
    last: Symbol<'a>,
}

/// Adds a part of some kind.
macro_rules! emit {
    ($sink:expr, $kind:literal, $($symbol:expr),+) => {
        $sink.add(&[NET, const { Symbol::new($kind) }, $($symbol),+], 1.0)
    };
}

impl<'a> Headed<'a> {
    /// `forms` are the reading's words, in lower case.
    pub(super) fn new(
        labels: &'a Labels,
        head_daughters: &[usize],
        reading: &'a Reading,
        forms: &'a [String],
    ) -> Self {
        let tree = &reading.tree;
        let (mut words, mut phrases) = (vec![EDGE; MARGIN], Vec::<Phrase>::new());
        for node in &tree.nodes {
            let (label, start) = (labels.symbol(node.label), words.len());
            if node.word.is_some() {
                let rule =
                    phrases.last().filter(|it| it.start == start).map_or(NONE, |it| it.label);
                words.push(Word { form: Symbol::new(&forms[start - MARGIN]), tag: label, rule });
            }
            let (end, head) = (start + 1, start);
            phrases.push(Phrase { label, mother: None, start, end, head, inner: None });
        }
        words.extend([EDGE; MARGIN]);
        for (at, node) in tree.nodes.iter().enumerate().rev() {
            let Label::Rule(rule) = node.label else { continue };
            let mut other = None;
            for (number, daughter) in tree.daughters(at).enumerate() {
                phrases[daughter].mother = Some(at);
                let Phrase { end, head, inner, .. } = phrases[daughter];
                phrases[at].end = end;
                match number == head_daughters[rule as usize] {
                    true => (phrases[at].head, phrases[at].inner) = (head, inner),
                    false => other = Some(head),
                }
            }
            phrases[at].inner = phrases[at].inner.or(other);
        }
        Self { tree, root: Symbol::new(&reading.root), words, phrases }
    }

    pub(super) fn add(&self, sink: &mut impl FeatureSink) {
        for (at, phrase) in self.phrases.iter().enumerate() {
            let (context, mut daughters) = (self.context(phrase), self.tree.daughters(at));
            match (daughters.next(), daughters.last()) {
                (None, _) => self.word(phrase.head, &context, sink),
                (Some(only), None) => self.unary(phrase, only, &context, sink),
                (Some(left), Some(right)) => self.join(phrase, [left, right], &context, sink),
            }
        }
    }

    fn context(&self, phrase: &Phrase) -> Context<'a> {
        let mother = |phrase: &Phrase| phrase.mother.map(|node| &self.phrases[node]);
        let ancestors = || std::iter::successors(mother(phrase), |phrase| mother(phrase));
        let outer = ancestors().find(|it| it.head != phrase.head);
        Context {
            mother: mother(phrase).map_or(self.root, |it| it.label),
            grandmother: ancestors().nth(1).map_or(NONE, |it| it.label),
            governor: outer.map_or(EDGE, |it| self.words[it.head]),
            relation: outer.map_or(NONE, |it| it.label),
            last: self.words[self.words.len() - MARGIN - 1].form,
        }
    }
}

#[rustfmt::skip]
impl Headed<'_> {
    fn word(&self, at: usize, context: &Context, sink: &mut impl FeatureSink) {
        let Context { mother, grandmother, governor, relation, last } = *context;
        let [earlier, before, own, after, later] = std::array::from_fn(|place| self.words[at + place - MARGIN]);
        // A second comma, say, is often of another type than the first.
        let twin = self.words[..at].iter().rfind(|it| it.form == own.form).map_or(NONE, |it| it.tag);
        let twins_ahead = size(self.words[at + 1..].iter().filter(|it| it.form == own.form).count());
        emit!(
            sink, "(word)", own.form, own.tag, mother, grandmother, twin, twins_ahead,
            earlier.form, earlier.tag, before.form, before.tag, after.form, after.tag, later.form, later.tag,
            governor.form, governor.tag, relation, last
        );
    }

    fn unary(&self, phrase: &Phrase, daughter: usize, context: &Context, sink: &mut impl FeatureSink) {
        let (Context { mother, grandmother, governor, relation, last }, rule) = (context, phrase.label);
        let [before, first, end, after, head] =
            [phrase.start - 1, phrase.start, phrase.end - 1, phrase.end, phrase.head].map(|at| self.words[at]);
        emit!(
            sink, "(unary)", rule, *mother, *grandmother, self.phrases[daughter].label,
            head.form, head.tag, size(phrase.end - phrase.start), before.form, before.tag,
            first.form, end.tag, after.form, after.tag, governor.form, *relation, *last
        );
    }

    fn join(&self, phrase: &Phrase, daughters: [usize; 2], context: &Context, sink: &mut impl FeatureSink) {
        let (rule, [before, after]) = (phrase.label, [phrase.start - 1, phrase.end].map(|at| self.words[at]));
        let [left, right] = daughters.map(|node| &self.phrases[node]);
        let inner = |phrase: &Phrase| phrase.inner.map_or(EDGE, |at| self.words[at]);
        let distance = size(right.head - left.head);
        let mut symbols = SmallVec::<[Symbol; 40]>::from_slice(&[
            NET, const { Symbol::new("(join)") }, rule, context.mother, context.grandmother, distance,
            before.form, before.tag, after.form, after.tag, context.governor.form, context.last,
        ]);
        for node in daughters {
            let (own, mut below) = (&self.phrases[node], self.tree.daughters(node));
            let below = [below.next(), below.last()].map(|node| node.map_or(NONE, |node| self.phrases[node].label));
            let [head, first, last] = [own.head, own.start, own.end - 1].map(|at| self.words[at]);
            symbols.extend([
                own.label, below[0], below[1], size(own.end - own.start), head.form, head.tag, head.rule,
                inner(own).form, inner(own).tag, first.form, first.tag, last.form, last.tag,
            ]);
        }
        sink.add(&symbols, 1.0);
    }
}
