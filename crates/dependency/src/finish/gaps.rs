//! What stands between two words: a space, nothing, or the seam of a multiword token?

use locute_rank::conjoin;
use locute_rank::online::{Weights, best, text_key};

use super::Line;
use crate::Token;
use crate::facts::{first_letters, last_letters};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Gap {
    Space,
    Nothing,
    Fused,
}

const GAPS: [Gap; 3] = [Gap::Space, Gap::Nothing, Gap::Fused];

pub(super) struct Gaps {
    pub(super) weights: Weights<{ GAPS.len() }>,
}

impl Gaps {
    pub(super) fn new(words: usize) -> Self {
        Self { weights: Weights::new(words.min(1 << 16)) }
    }

    /// Where a treebank does not record spacing, convention is the teacher.
    pub(super) fn learn(&mut self, line: &Line, tokens: &[Token], knows_spacing: bool, rate: f32) {
        let mut tokens = tokens.iter().peekable();
        each_gap(line, |position, conventional, keys| {
            let gap = match tokens.next_if(|token| token.words.end == position + 1) {
                None => Gap::Fused,
                Some(_) if !knows_spacing => conventional,
                Some(token) if token.space_after => Gap::Space,
                Some(_) => Gap::Nothing,
            };
            self.weights.learn_class(keys, gap as usize, rate);
        });
    }

    /// The gap after each word.
    pub(super) fn predict(&self, line: &Line) -> Vec<Gap> {
        let mut gaps = Vec::with_capacity(line.forms.len());
        each_gap(line, |_, _, keys| gaps.push(GAPS[best(&self.weights.sum(keys))]));
        gaps.push(Gap::Space);
        gaps
    }
}

/// The part that a mark plays in most Latin-script typography.
#[derive(Clone, Copy, PartialEq)]
enum Part {
    Other,
    Opens,
    Closes,
    /// A quotation mark with no partner.
    Stray,
}

fn parts(line: &Line) -> Vec<Part> {
    let is_quote = |position: usize| {
        matches!(line.forms[position], "\"" | "'")
            && line.tree.words()[line.order[position]].upos == "PUNCT"
    };
    let by_shape = |form: &&str| match *form {
        "(" | "[" | "{" | "¿" | "¡" | "„" | "«" | "``" => Part::Opens,
        ")" | "]" | "}" | "," | "." | ";" | ":" | "!" | "?" | "..." | "…" | "%" | "”" | "»"
        | "''" => Part::Closes,
        _ if form.starts_with(['\'', '’']) => Part::Closes,
        _ if form.ends_with(['\'', '’']) => Part::Opens,
        _ => Part::Other,
    };
    let mut parts: Vec<_> = line.forms.iter().map(by_shape).collect();
    for mark in ["\"", "'"] {
        let quotes: Vec<_> =
            (0..parts.len()).filter(|&at| line.forms[at] == mark && is_quote(at)).collect();
        for pair in quotes.chunks(2) {
            match *pair {
                [open, close] => (parts[open], parts[close]) = (Part::Opens, Part::Closes),
                _ if pair[0] == 0 => parts[0] = Part::Opens,
                _ if pair[0] + 2 >= parts.len() => parts[pair[0]] = Part::Closes,
                _ => parts[pair[0]] = Part::Stray,
            }
        }
    }
    parts
}

/// Visits the gap after each word but the last, with what convention would put there.
fn each_gap(line: &Line, mut visit: impl FnMut(usize, Gap, &[u64])) {
    let (parts, mut keys) = (parts(line), Vec::new());
    for (position, pair) in line.order.windows(2).enumerate() {
        let (left, right) = (&line.facts[pair[0]], &line.facts[pair[1]]);
        let (left_form, right_form) = (line.forms[position], line.forms[position + 1]);
        let (a, b) = (text_key(left_form), text_key(right_form));
        let (end, start) =
            (text_key(last_letters(left_form, 1)), text_key(first_letters(right_form, 1)));
        let heads = [line.tree.heads()[pair[0]], line.tree.heads()[pair[1]]];
        let link = [heads[0] == pair[1], heads[1] == pair[0], heads[0] == heads[1]]
            .iter()
            .position(|&holds| holds)
            .unwrap_or(3) as u64;
        let is_tight = parts[position] == Part::Opens || parts[position + 1] == Part::Closes;
        let (left_part, right_part) = (parts[position] as u64, parts[position + 1] as u64);
        let outer =
            |position| line.order.get(position).map_or(0, |&node: &usize| line.facts[node].upos);
        keys.clear();
        conjoin!(keys, 0;
            [left_part, right_part], [a, left_part], [b, right_part], [a, b], [a, b, right.relation, left.upos, link], [a, right.xpos], [left.xpos, b],
            [left.xpos, right.xpos], [left.shape, right.shape], [end, right.shape], [left.shape, start], [end, start],
            [a, left.xpos, link], [b, right.xpos, link], [left.relation, right.relation, link], [left.tag, right.class],
            [a, outer(position.wrapping_sub(1)), right.upos], [left.upos, b, outer(position + 2)],
            [a, line.facts[heads[0]].relation], [b, line.facts[heads[1]].relation],
        );
        visit(position, if is_tight { Gap::Nothing } else { Gap::Space }, &keys);
    }
}
