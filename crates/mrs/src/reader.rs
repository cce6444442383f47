//! Cuts a stream into inputs, so that a bad one costs no other.

use std::io::BufRead;

use crate::error::{Fault, excerpt};
use crate::formats::simple_mrs;
use crate::source::Source;
use crate::{MAX_INPUT_BYTES, MAX_NESTING, Mrs, ReadError};

/// What ACE prints around its analyses, and the derivation after each.
const REMARKS: [&str; 6] = ["SENT:", "SKIP:", "NOTE:", "WARNING:", "ERROR:", ";"];

/// Yields each meaning in a stream as soon as it is complete, and one error for each bad input.
pub struct Reader<R> {
    source: Source<R>,
    /// A bad input that has been reported, and whose end has yet to be found.
    abandoned: Option<Frame>,
}

impl<R: BufRead> Reader<R> {
    /// Reads UTF-8 text.
    pub fn new(input: R) -> Self {
        Self { source: Source::new(input), abandoned: None }
    }

    fn input(&mut self) -> Result<Mrs, ReadError> {
        let start = self.source.place;
        let mut frame = Frame::default();
        loop {
            let stop = frame.extend(&mut self.source);
            let bytes = self.source.bytes(frame.length);
            let result = match stop {
                Stop::Limit(cause) => Err(Fault::at(0, cause)),
                _ => str::from_utf8(bytes)
                    .map_err(|error| Fault::at(error.valid_up_to(), "this is not UTF-8 text"))
                    .and_then(simple_mrs::read),
            };
            // A mistake in the first line is reported without waiting for a second.
            if let Err(fault) = &result
                && frame.is_open
                && fault.offset >= bytes.trim_ascii_end().len()
            {
                continue;
            }
            let result = result.map_err(|fault| fault.located(bytes, start));
            self.source.advance(std::mem::take(&mut frame.length));
            self.abandoned = frame.is_open.then_some(frame);
            return result;
        }
    }

    /// Reports and passes over text that is in no known format, up to the next line or MRS.
    fn stray_text(&mut self) -> ReadError {
        let found = excerpt(&String::from_utf8_lossy(self.source.glance(0)));
        let error = self.source.place.error(format!("expected an MRS, found `{found}`"));
        loop {
            self.source.skip_while(|byte| byte != b'\n' && byte != b'[');
            if self.source.peek(0) != Some(b'[') || opens_mrs(&mut self.source, 0) {
                return error;
            }
            self.source.advance(1);
        }
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Mrs, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        while let Some(frame) = self.abandoned.as_mut().filter(|frame| frame.is_open) {
            frame.extend(&mut self.source);
            self.source.advance(std::mem::take(&mut frame.length));
        }
        loop {
            self.source.skip_while(|byte| byte.is_ascii_whitespace());
            let Some(first) = self.source.peek(0) else {
                return self
                    .source
                    .failure
                    .take()
                    .map(|e| Err(self.source.place.error(e.to_string())));
            };
            if first == b'[' {
                return Some(self.input());
            } else if is_remark(&mut self.source, 0) {
                self.source.skip_while(|byte| byte != b'\n');
            } else if self.source.has(0, "\u{feff}") {
                self.source.advance('\u{feff}'.len_utf8());
            } else {
                return Some(Err(self.stray_text()));
            }
        }
    }
}

fn is_remark(source: &mut Source<impl BufRead>, at: usize) -> bool {
    REMARKS.iter().any(|remark| source.has(at, remark))
}

/// Whether a SimpleMRS surely starts at `at`, and not a relation or a list of properties.
fn opens_mrs(source: &mut Source<impl BufRead>, at: usize) -> bool {
    source.peek(at) == Some(b'[') && {
        let key = source.past(at + 1, |byte| byte.is_ascii_whitespace());
        ["LTOP:", "TOP:", "INDEX:", "RELS:"].iter().any(|first| source.has(key, first))
    }
}

/// The extent of one input, found by counting brackets.
#[derive(Default)]
struct Frame {
    length: usize,
    depth: usize,
    is_open: bool,
    has_paused: bool,
    within: Within,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Within {
    #[default]
    Structure,
    /// Just after an opening bracket.
    Opening,
    /// The brackets in `_m]achines/NNS_u_unknown` do not count.
    Predicate,
    String,
    Escape,
}

enum Stop {
    End,
    FirstLine,
    Limit(String),
}

impl Frame {
    /// Grows to the end of the input, or of its first line, or to a limit.
    fn extend(&mut self, source: &mut Source<impl BufRead>) -> Stop {
        self.is_open = true;
        while let Some(byte) = source.peek(self.length) {
            if self.length == MAX_INPUT_BYTES {
                return Stop::Limit(format!("this input is longer than {MAX_INPUT_BYTES} bytes"));
            }
            self.within = match (self.within, byte) {
                (_, b'\n') if !std::mem::replace(&mut self.has_paused, true) => {
                    return Stop::FirstLine;
                }
                (_, b'\n') if !continues(source, self.length + 1) => break,
                (Within::Opening, _) if byte.is_ascii_whitespace() => Within::Opening,
                (_, b'\n') | (Within::String, b'"') | (Within::Predicate, b' ' | b'\t') => {
                    Within::Structure
                }
                (Within::String, b'\\') => Within::Escape,
                (Within::Predicate, _) | (Within::Opening, b'_') => Within::Predicate,
                (Within::String | Within::Escape, _) | (_, b'"') => Within::String,
                (_, b'[') if self.depth > 0 && opens_mrs(source, self.length) => break,
                (_, b'[') => {
                    self.depth += 1;
                    if self.depth == MAX_NESTING + 1 {
                        self.length += 1;
                        return Stop::Limit(format!("brackets nest more than {MAX_NESTING} deep"));
                    }
                    Within::Opening
                }
                (_, b']') => {
                    self.depth -= 1;
                    Within::Structure
                }
                _ => Within::Structure,
            };
            self.length += 1;
            if self.depth == 0 {
                break;
            }
        }
        self.is_open = false;
        Stop::End
    }
}

/// Whether the line at `at` can belong to an input that is still open.
fn continues(source: &mut Source<impl BufRead>, at: usize) -> bool {
    if is_remark(source, at) {
        return false;
    }
    let line = source.glance(at);
    if line.starts_with(b"[") {
        return line.contains(&b':') || !line.contains(&b']');
    }
    // Bare words are stray text, unless a wrapped input goes on after them.
    let next = at + line.len() + 1;
    !is_prose(line) || {
        let line = source.glance(next);
        !is_prose(line) && line.first().is_some_and(|&first| first != b'[')
    }
}

fn is_prose(line: &[u8]) -> bool {
    line.first().is_some_and(u8::is_ascii_alphabetic)
        && !line.iter().any(|byte| b"[]<>:".contains(byte) || byte.is_ascii_digit())
}
