//! Each token and each phrase with all that surrounds it, as one feature for the network.

use locute_mrs::Mrs;
use locute_rank::{FeatureSink, NET, Symbol};
use smallvec::SmallVec;

use super::layout::{Layout, Phrase, Token};
use super::templates::Template;
use super::words::shape;
use super::{NOTHING, OUTSIDE, bin, emit};

/// `register` is the kind of text.
pub(super) fn add(layout: &Layout, input: &Mrs, register: Symbol, sink: &mut dyn FeatureSink) {
    let parts = Parts { layout, register };
    parts.sentence(input, sink);
    for (at, node) in layout.tree.nodes.iter().enumerate() {
        let mut daughters = layout.tree.daughters(at).map(|daughter| &layout.phrases[daughter]);
        let Some(mut left) = daughters.next() else {
            parts.tokens(at, sink);
            continue;
        };
        // The rule just above an entry is part of its token.
        if node.arity == 1 && layout.tree.nodes[at + 1].word.is_none() {
            parts.unary(&layout.phrases[at], left, sink);
        }
        for right in daughters {
            parts.join(&layout.phrases[at], [left, right], sink);
            left = right;
        }
    }
}

struct Parts<'a> {
    layout: &'a Layout<'a>,
    register: Symbol<'a>,
}

#[rustfmt::skip]
impl<'a> Parts<'a> {
    fn token(&self, at: usize) -> &'a Token<'a> {
        self.layout.tokens.get(at).unwrap_or(&self.layout.tokens[0])
    }

    fn predicate(&self, relation: Option<usize>) -> Symbol<'a> {
        relation.map_or(NOTHING, |at| self.layout.graph[at].predicate)
    }

    fn ancestors(&self, phrase: &Phrase) -> impl Iterator<Item = &'a Phrase<'a>> + use<'a> {
        let phrases = &self.layout.phrases;
        let mother = |phrase: &Phrase| phrase.mother.map(|node| &phrases[node]);
        std::iter::successors(mother(phrase), move |phrase| mother(phrase))
    }

    /// The labels of its mother and its grandmother.
    fn above(&self, phrase: &Phrase) -> [Symbol<'a>; 2] {
        let mut ancestors = self.ancestors(phrase);
        std::array::from_fn(|_| ancestors.next().map_or(OUTSIDE, |it| it.label))
    }

    fn sentence(&self, input: &Mrs, sink: &mut dyn FeatureSink) {
        let (root, first) = (&self.layout.phrases[0], self.token(1));
        let (head, class) = self.layout.head_of(root);
        let mut symbols = SmallVec::<[Symbol; 20]>::from_slice(&[
            NET, const { Symbol::new("(sentence)") }, self.register, root.label, head, class,
            bin(root.words), first.text, first.tag, self.token(2).tag,
            self.layout.mark_at(self.layout.tokens.len() - 1),
        ]);
        let properties = input.index.iter().flat_map(|at| &input.variables[at.index()].properties);
        symbols.extend(properties.map(|(_, value)| Symbol::new(value)));
        sink.add(&symbols, 1.0);
    }

    /// An entry's word, and the marks that are attached to it.
    fn tokens(&self, node: usize, sink: &mut dyn FeatureSink) {
        let Layout { tree, graph, phrases, .. } = self.layout;
        let (phrase, relation) = (&phrases[node], tree.nodes[node].cover.iter().find(|&at| at < graph.len()));
        let head = relation.and_then(|at| graph[at].heads.iter().next());
        let plain = relation.and_then(|at| graph[at].spelling).map_or(NOTHING, shape);
        let wider = self.ancestors(phrase).find(|it| it.end - it.start > phrase.end - phrase.start);
        let [mother, grandmother] = self.above(phrase);
        for at in phrase.start..phrase.end {
            let [a, b, own, c, d] = std::array::from_fn(|place| self.token((at + place).wrapping_sub(2)));
            emit!(
                sink, Net "(token)", self.register, own.text, own.tag, shape(own.text.text()), plain,
                a.text, a.tag, b.text, b.tag, c.text, c.tag, d.text, d.tag,
                mother, grandmother, wider.map_or(OUTSIDE, |it| it.label),
                self.predicate(wider.and_then(|it| it.head)), self.predicate(relation), self.predicate(head)
            );
        }
    }

    fn unary(&self, phrase: &Phrase, daughter: &Phrase, sink: &mut dyn FeatureSink) {
        let ([mother, grandmother], (head, class)) = (self.above(phrase), self.layout.head_of(phrase));
        let [before, first, after] = [phrase.start - 1, phrase.start, phrase.end].map(|at| self.token(at).text);
        emit!(
            sink, Net "(unary)", self.register, phrase.label, mother, grandmother, daughter.label,
            head, class, bin(phrase.words), before, first, after
        );
    }

    fn join(&self, phrase: &Phrase, [left, right]: [&Phrase<'a>; 2], sink: &mut dyn FeatureSink) {
        let (layout, [mother, grandmother]) = (self.layout, self.above(phrase));
        let [(left_head, left_class), (right_head, right_class)] = [left, right].map(|it| layout.head_of(it));
        let [before, first, last, next, end, after] =
            [left.start - 1, left.start, right.start - 1, right.start, right.end - 1, right.end].map(|at| self.token(at));
        emit!(
            sink, Net "(join)", self.register, phrase.label, mother, grandmother, self.predicate(phrase.outer_head),
            left.label, left_head, left_class, layout.kind_of(left), bin(left.words),
            right.label, right_head, right_class, layout.kind_of(right), bin(right.words),
            before.text, before.tag, first.text, first.tag, last.text, last.tag,
            layout.mark_at(right.start), next.text, next.tag, end.tag, after.text
        );
    }
}
