//! Punctuation as a sequence: which marks go together, and how much text lies between them. A
//! bracket or a quotation mark needs its partner, and so, often, does a comma.

use locute_rank::{FeatureSink, Symbol};
use smallvec::SmallVec;

use super::layout::Layout;
use super::templates::Template;
use super::{bin, emit, symbols};

/// Each mark is paired with the next so many kinds of mark.
const KINDS: usize = 4;

pub(super) fn add(layout: &Layout, sink: &mut dyn FeatureSink) {
    let tokens = &layout.tokens;
    let is_break = |&at: &usize| tokens[at].is_mark || at == 0 || at + 1 == tokens.len();
    let breaks: SmallVec<[usize; 16]> = (0..tokens.len()).filter(is_break).collect();
    for &[from, to] in breaks.array_windows() {
        let (opener, closer, length) = (tokens[from].text, tokens[to].text, to - from - 1);
        emit!(sink, Marks "(stretch)", opener, closer, bin(length));
        emit!(sink, Marks "(stretch-start)", opener, closer, tokens[from + 1].text);
        emit!(sink, Marks "(stretch-tag)", opener, closer, tokens[from + 1].tag, bin(length / 3));
        emit!(sink, Marks "(breath)"; (length as f32 / 16.0).powi(2));
    }
    for &[first, second, third] in breaks.array_windows() {
        let [before, mark, after] = [first, second, third].map(|at| tokens[at].text);
        emit!(sink, Marks "(three)", before, mark, after);
        emit!(sink, Marks "(between)", mark, bin(second - first - 1), bin(third - second - 1));
        let [last, next] = [second - 1, second + 1].map(|at| tokens[at]);
        emit!(sink, Marks "(words)", last.tag, mark, next.text);
    }
    let marks = || breaks.iter().map(|&at| tokens[at].text);
    for (number, mark) in marks().enumerate().skip(1) {
        let mut later = SmallVec::<[_; KINDS]>::new();
        for other in marks().skip(number + 1) {
            if later.len() < KINDS && !later.contains(&other) {
                later.push(other);
                emit!(sink, Marks "(later)", mark, other);
            }
        }
        if !later.contains(&mark) {
            let count = marks().filter(|&other| other == mark).count();
            emit!(sink, Marks "(count)", mark, symbols!("even" "odd")[count % 2]);
        }
    }
}
