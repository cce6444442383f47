//! Words, their spelling, and the punctuation between phrases.

use locute_mrs::Mrs;
use locute_rank::{FeatureSink, Symbol};

use super::layout::{Layout, Phrase};
use super::templates::{Features, Template};
use super::words::shape;
use super::{NOTHING, bin, emit, symbols};

/// The kind of text that an input seems to be from, and how likely that is.
pub(super) type Register<'a> = Option<(Symbol<'a>, f32)>;

pub(super) fn neighbours(layout: &Layout, sink: &mut dyn FeatureSink) {
    for [a, b] in layout.tokens.array_windows() {
        emit!(sink, Neighbours "(words)", a.text, b.text);
        emit!(sink, Neighbours "(word-tag)", a.text, b.tag);
        emit!(sink, Neighbours "(tag-word)", a.tag, b.text);
        emit!(sink, Neighbours "(tags)", a.tag, b.tag);
    }
    for [a, b, c] in layout.tokens.array_windows() {
        emit!(sink, Neighbours "(three-tags)", a.tag, b.tag, c.tag);
        emit!(sink, Neighbours "(three-words)", a.text, b.text, c.text);
        emit!(sink, Neighbours "(skip)", a.text, c.text);
    }
}

/// How the sentence starts and ends, given the properties of the input's index, such as its force.
pub(super) fn sentence(layout: &Layout, input: &Mrs, sink: &mut dyn FeatureSink) {
    let (tokens, root) = (&layout.tokens, &layout.phrases[0]);
    let (first, last) = (tokens[1], layout.mark_at(tokens.len() - 1));
    emit!(sink, Sentence "(words)"; root.words as f32);
    emit!(sink, Sentence "(end)", root.label, last);
    emit!(sink, Sentence "(last-mark)", layout.head_of(root).0, last, bin(root.words));
    for (name, value) in input.index.iter().flat_map(|at| &input.variables[at.index()].properties) {
        let (name, value) = (Symbol::new(name), Symbol::new(value));
        emit!(sink, Sentence "(index-start)", name, value, first.tag);
        emit!(sink, Sentence "(index-end)", name, value, last);
    }
}

/// Each rule with its head, and each place where two phrases meet.
pub(super) fn phrases(
    layout: &Layout,
    features: &Features,
    register: Register,
    sink: &mut dyn FeatureSink,
) {
    for (at, phrase) in layout.phrases.iter().enumerate() {
        let mut daughters = layout.tree.daughters(at).map(|daughter| &layout.phrases[daughter]);
        let Some(mut left) = daughters.next() else { continue };
        if features.has(Template::Head) {
            emit!(sink, Head, phrase.label, layout.head_of(phrase).0);
        }
        if let Some((register, share)) = register {
            emit!(sink, Register "(rule)", register, phrase.label; share);
        }
        for right in daughters.filter(|_| features.has(Template::Join)) {
            if left.words > 0 && right.words > 0 {
                join(layout, phrase.label, [left, right], register, sink);
            }
            left = right;
        }
    }
}

fn join(
    layout: &Layout,
    rule: Symbol,
    [left, right]: [&Phrase; 2],
    register: Register,
    sink: &mut dyn FeatureSink,
) {
    let mark = layout.mark_at(right.start);
    let [(left_head, left_class), (right_head, right_class)] =
        [left, right].map(|phrase| layout.head_of(phrase));
    let (first, next) = (layout.tokens[left.start], layout.tokens[right.start]);
    emit!(sink, Join "(lengths)", rule, mark, bin(left.words), bin(right.words));
    emit!(sink, Join "(classes)", rule, mark, left_class, right_class);
    emit!(sink, Join "(left-head)", rule, mark, left_head);
    emit!(sink, Join "(right-head)", rule, mark, right_head);
    emit!(sink, Join "(left-word)", rule, mark, first.text);
    emit!(sink, Join "(right-word)", rule, mark, next.text);
    let (before, after) = (layout.mark_at(left.start), layout.mark_at(right.end));
    emit!(sink, Join "(marks)", rule, before, mark, after);
    emit!(sink, Join "(left-length)", rule, mark, first.text, bin(left.words));
    emit!(sink, Join "(right-length)", mark, next.text, bin(right.words));
    emit!(sink, Join "(left-growth)", rule, mark; (left.words as f32).ln() / 2.0);
    emit!(sink, Join "(right-growth)", rule, mark; (right.words as f32).ln() / 2.0);
    emit!(sink, Join "(heads)", mark, left_head, right_head);
    let last = layout.tokens[left.start..left.end].iter().rfind(|token| !token.is_mark);
    let last = last.unwrap_or(&first);
    emit!(sink, Join "(last-tag)", rule, mark, last.tag);
    emit!(sink, Join "(last-word)", mark, last.text, right_class);
    // A clause on a name is set off, and one on an indefinite seldom is.
    let [left_kind, right_kind] = [left, right].map(|phrase| layout.kind_of(phrase));
    emit!(sink, Join "(kinds)", rule, mark, left_kind, right_kind);
    emit!(sink, Join "(left-kind)", mark, left_kind, next.text);
    let has_marks = |phrase: &Phrase| {
        let inside = layout.tokens[phrase.start..phrase.end - 1].iter().any(|token| token.is_mark);
        symbols!("plain" "marked")[usize::from(inside)]
    };
    emit!(sink, Join "(inner-marks)", rule, mark, has_marks(left), has_marks(right));
    // Such words are optional, or have rivals: `that`, `which`, `to`, an auxiliary.
    if next.is_empty {
        emit!(sink, Join "(empty-after)", left_head, next.text);
        emit!(sink, Join "(empty-lengths)", rule, next.text, bin(left.words), bin(right.words));
    }
    if first.is_empty {
        emit!(sink, Join "(empty-before)", first.text, right_head);
    }
    if let Some((register, share)) = register {
        emit!(sink, Register "(join)", register, rule, mark; share);
        emit!(sink, Register "(next)", register, rule, mark, next.tag; share);
    }
}

/// Each word against the predicate or the constant that it expresses: figures or letters, capitals,
/// abbreviations. These carry over to words that training never saw.
pub(super) fn spelling(layout: &Layout, register: Register, sink: &mut dyn FeatureSink) {
    let mut previous = NOTHING;
    for (node, phrase) in layout.tree.nodes.iter().zip(&layout.phrases) {
        let at = (phrase.start..phrase.end).find(|&at| !layout.tokens[at].is_mark);
        let Some(at) = at.filter(|_| node.word.is_some()) else { continue };
        let word = layout.tokens[at].text;
        if let Some((register, share)) = register {
            emit!(sink, Register "(word)", register, word; share);
        }
        for vertex in node.cover.iter().filter_map(|relation| layout.graph.get(relation)) {
            let Some(plain) = vertex.spelling else { continue };
            let (predicate, form) = (vertex.predicate, shape(word.text()));
            let likeness = likeness(word.text(), plain);
            emit!(sink, Spelling "(likeness)", vertex.class, shape(plain), form, likeness);
            if !vertex.has_constant {
                emit!(sink, Spelling "(word)", predicate, word);
                continue;
            }
            let [before, after] = [at - 1, at + 1].map(|at| layout.tokens[at]);
            let head = vertex.heads.iter().next().map_or(NOTHING, |at| layout.graph[at].predicate);
            emit!(sink, Spelling "(constant)", predicate, form, Symbol::new(plain));
            emit!(sink, Spelling "(size)", predicate, form, bin(plain.len()));
            emit!(sink, Spelling "(head)", predicate, form, head);
            emit!(sink, Spelling "(before)", predicate, form, before.text);
            emit!(sink, Spelling "(after)", predicate, form, after.tag);
            emit!(sink, Spelling "(previous)", predicate, form, previous);
            if let Some((register, share)) = register {
                emit!(sink, Register "(constant)", register, predicate, form, bin(plain.len()); share);
            }
            previous = form;
        }
    }
}

fn likeness(word: &str, plain: &str) -> Symbol<'static> {
    let shared = word.bytes().zip(plain.bytes()).take_while(|(a, b)| a.eq_ignore_ascii_case(b));
    let [same, recased, longer, clipped, inflected, other] =
        *symbols!("same" "recased" "longer" "clipped" "inflected" "other");
    match shared.count() {
        _ if word == plain => same,
        shared if shared == plain.len() && shared == word.len() => recased,
        shared if shared == plain.len() => longer,
        _ if word.len() + 1 < plain.len() => clipped,
        shared if 2 * shared >= plain.len() => inflected,
        _ => other,
    }
}
