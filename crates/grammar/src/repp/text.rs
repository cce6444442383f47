//! Text that remembers where it came from.

use std::ops::Range;

use fancy_regex::{Captures, Regex};

use super::{Piece, TextToken, gave_up};

#[derive(Clone, Copy)]
struct Source {
    /// The input's characters that a byte stands for; none, if a rule only inserted it.
    span: (u32, u32),
    /// The number of the mask that covers the byte, or zero.
    mask: u32,
}

#[derive(Default)]
pub(super) struct Text {
    pub(super) string: String,
    /// One for each byte.
    sources: Vec<Source>,
}

impl Text {
    pub(super) fn new(input: &str) -> Self {
        let sources = input.chars().zip(0..).flat_map(|(character, at)| {
            std::iter::repeat_n(Source { span: (at, at + 1), mask: 0 }, character.len_utf8())
        });
        Self { string: input.to_owned(), sources: sources.collect() }
    }

    pub(super) fn token(&self, bytes: Range<usize>) -> TextToken {
        TextToken { form: self.string[bytes.clone()].to_owned(), span: self.span(bytes) }
    }

    fn span(&self, bytes: Range<usize>) -> (u32, u32) {
        let spans = self.sources[bytes.clone()].iter().map(|source| source.span);
        let hull = spans.filter(|span| span.0 < span.1).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let before = self.sources[..bytes.start].last().map_or(0, |source| source.span.1);
        hull.unwrap_or((before, before))
    }

    pub(super) fn mask(&mut self, regex: &Regex) -> Result<(), String> {
        let highest = self.sources.iter().map(|source| source.mask).max().unwrap_or(0);
        for (found, mask) in regex.find_iter(&self.string).zip(highest + 1..) {
            self.sources[found.map_err(gave_up)?.range()]
                .iter_mut()
                .for_each(|source| source.mask = mask);
        }
        Ok(())
    }

    /// The text with each match replaced, unless that would change something masked.
    pub(super) fn rewritten(&self, regex: &Regex, pieces: &[Piece]) -> Result<Self, String> {
        let (mut new, mut done) = (Self::default(), 0);
        for captures in regex.captures_iter(&self.string) {
            let captures = captures.map_err(gave_up)?;
            let matched = captures.get(0).expect("there is always a whole match").range();
            new.copy(self, done..matched.start);
            let start = new.string.len();
            new.replace(self, &captures, matched.clone(), pieces);
            let replaced = start..new.string.len();
            if self.masked_runs(matched.clone(), self, &matched)
                != new.masked_runs(replaced, self, &matched)
            {
                new.string.truncate(start);
                new.sources.truncate(start);
                new.copy(self, matched.clone());
            }
            done = matched.end;
        }
        new.copy(self, done..self.string.len());
        Ok(new)
    }

    /// The masks and their lengths, if these bytes stood in the place of the `matched` ones.
    fn masked_runs(
        &self,
        bytes: Range<usize>,
        old: &Self,
        matched: &Range<usize>,
    ) -> Vec<(u32, usize)> {
        let (before, after) = (old.sources[..matched.start].last(), old.sources.get(matched.end));
        let (mut runs, mut previous) = (Vec::<(u32, usize)>::new(), 0);
        for &Source { mask, .. } in before.into_iter().chain(&self.sources[bytes]).chain(after) {
            match runs.last_mut() {
                _ if mask == 0 => {}
                Some(run) if mask == previous => run.1 += 1,
                _ => runs.push((mask, 1)),
            }
            previous = mask;
        }
        runs
    }

    fn copy(&mut self, old: &Self, bytes: Range<usize>) {
        self.string.push_str(&old.string[bytes.clone()]);
        self.sources.extend_from_slice(&old.sources[bytes]);
    }

    /// A group keeps its sources. A literal stands for what lay between the groups around it.
    fn replace(&mut self, old: &Self, found: &Captures, matched: Range<usize>, pieces: &[Piece]) {
        let group = |piece: &Piece| match piece {
            Piece::Group(number) => found.get(*number).map(|group| group.range()),
            Piece::Literal(_) => None,
        };
        let mut done = matched.start;
        for (position, piece) in pieces.iter().enumerate() {
            if let Piece::Literal(literal) = piece {
                let next = pieces[position..].iter().find_map(group);
                let end = next.map_or(matched.end, |next| next.start).max(done);
                self.string.push_str(literal);
                self.sources
                    .resize(self.string.len(), Source { span: old.span(done..end), mask: 0 });
            } else if let Some(bytes) = group(piece) {
                done = bytes.end;
                self.copy(old, bytes);
            }
        }
    }
}
