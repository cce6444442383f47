//! Puts the pieces of a failed search together, each beside the words of its head.

use super::harvest::SemanticChart;
use super::outline::{Function, Outline};
use super::pieces::Piece;
use crate::chart::WordId;
use crate::set::Set;

const CLAUSE_MARKS: [char; 6] = ['.', ',', '?', '!', ';', ':'];

/// Words in order, each with the relations that it expresses.
pub(super) type Wording = Vec<(WordId, Set)>;

pub(super) struct Sentence {
    pub(super) words: Wording,
    /// The punctuation after its last word.
    pub(super) marks: String,
    cover: Set,
}

/// A piece whose head is in no earlier one starts a sentence.
pub(super) fn assemble(
    chart: &SemanticChart,
    outline: &Outline,
    pieces: &[Piece],
) -> Vec<Sentence> {
    let mut sentences: Vec<Sentence> = Vec::new();
    for piece in pieces {
        let top = outline.order.iter().find(|&&at| piece.cover.contains(at));
        let place = top.into_iter().flat_map(|&top| outline.ascent(top)).find_map(|step| {
            let host = sentences.iter().position(|sentence| sentence.cover.contains(step.2))?;
            Some((host, position(outline, &sentences[host].words, step)?))
        });
        let mut words = piece.words.clone();
        let marks = take_final_marks(chart, &mut words);
        let Some((host, at)) = place else {
            sentences.push(Sentence { words, marks, cover: piece.cover });
            continue;
        };
        // An empty word at its start was meant for some other place.
        let is_stray = |(word, cover): &(WordId, Set)| {
            cover.is_empty() && chart.words[*word as usize].form.contains(char::is_alphabetic)
        };
        sentences[host].words.splice(at..at, words.into_iter().skip_while(is_stray));
        sentences[host].cover |= piece.cover;
    }
    sentences
}

/// Removes the marks that end some words, be they words themselves or added by lexical rules.
fn take_final_marks(chart: &SemanticChart, words: &mut Wording) -> String {
    let mut marks = String::new();
    while let Some((last, cover)) = words.last_mut() {
        let word = &chart.words[*last as usize];
        let daughter = word.from.map(|(_, daughter)| daughter);
        let rest = daughter.map_or("", |daughter| chart.words[daughter as usize].form.as_str());
        let Some(mark) = word.form.strip_prefix(rest).filter(|mark| mark.len() == 1) else { break };
        match daughter.filter(|_| mark.contains(CLAUSE_MARKS)) {
            Some(daughter) => *last = daughter,
            None if mark.contains(CLAUSE_MARKS) && cover.is_empty() => drop(words.pop()),
            None => break,
        }
        marks.insert_str(0, mark);
    }
    marks
}

/// Where a dependent goes among the words of its head's phrase, if that has any.
fn position(
    outline: &Outline,
    words: &Wording,
    (dependent, function, head): (usize, Function, usize),
) -> Option<usize> {
    let is_in_phrase = |(_, cover): &(WordId, Set)| !(*cover & outline.subtree(head)).is_empty();
    let own = words.iter().position(|(_, cover)| cover.contains(head));
    match function {
        Function::Quantifier | Function::Subject => words.iter().position(is_in_phrase),
        Function::Adjunct if outline.subtree(dependent).len() == 1 && own.is_some() => own,
        Function::Adjunct | Function::Complement => Some(words.iter().rposition(is_in_phrase)? + 1),
    }
}
