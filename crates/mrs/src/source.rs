//! A byte stream with look-ahead that knows its line and column.

use std::io::{self, BufRead};

use crate::error::Place;

/// How much of a line is enough to tell what it is.
const GLANCE: usize = 256;

/// Reads only when asked for a byte that it lacks, so a complete input never waits for the next.
pub(crate) struct Source<R> {
    input: R,
    buffer: Vec<u8>,
    /// How much of `buffer` has been consumed.
    start: usize,
    has_ended: bool,
    pub(crate) place: Place,
    /// What ended the stream early.
    pub(crate) failure: Option<io::Error>,
}

impl<R: BufRead> Source<R> {
    pub(crate) fn new(input: R) -> Self {
        Self {
            input,
            buffer: Vec::new(),
            start: 0,
            has_ended: false,
            place: Place::START,
            failure: None,
        }
    }

    #[inline]
    pub(crate) fn peek(&mut self, ahead: usize) -> Option<u8> {
        match self.buffer.get(self.start + ahead) {
            Some(&byte) => Some(byte),
            None => self.fill(ahead),
        }
    }

    #[cold]
    fn fill(&mut self, ahead: usize) -> Option<u8> {
        self.buffer.drain(..std::mem::take(&mut self.start));
        while ahead >= self.buffer.len() && !self.has_ended {
            match self.input.fill_buf() {
                Ok(bytes) => {
                    // Text in memory arrives all at once, and need not be copied all at once.
                    let length = bytes.len().min(1 << 16);
                    self.buffer.extend_from_slice(&bytes[..length]);
                    self.input.consume(length);
                    self.has_ended = length == 0;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => (self.failure, self.has_ended) = (Some(error), true),
            }
        }
        self.buffer.get(ahead).copied()
    }

    /// The next `length` bytes, which must have been peeked at.
    pub(crate) fn bytes(&self, length: usize) -> &[u8] {
        &self.buffer[self.start..self.start + length]
    }

    /// Consumes bytes that have been peeked at.
    pub(crate) fn advance(&mut self, length: usize) {
        self.place = self.place.after(self.bytes(length));
        self.start += length;
    }

    pub(crate) fn skip_while(&mut self, skips: impl Fn(u8) -> bool) {
        while self.peek(0).is_some_and(&skips) {
            let run = self.buffer[self.start..].iter().take_while(|&&byte| skips(byte)).count();
            self.advance(run);
        }
    }

    /// Whether `text` comes at `ahead`, in either letter case.
    pub(crate) fn has(&mut self, ahead: usize, text: &str) -> bool {
        let mut bytes = (ahead..).zip(text.bytes());
        bytes.all(|(at, wanted)| {
            self.peek(at).is_some_and(|byte| byte.eq_ignore_ascii_case(&wanted))
        })
    }

    /// Whether one of `texts` comes after any white space at `ahead`.
    pub(crate) fn has_next(&mut self, ahead: usize, texts: &[&str]) -> bool {
        let next = self.past(ahead, |byte| byte.is_ascii_whitespace());
        texts.iter().any(|text| self.has(next, text))
    }

    /// The offset of the first byte from `ahead` on that `skips` refuses, within a glance.
    fn past(&mut self, ahead: usize, skips: impl Fn(u8) -> bool) -> usize {
        let mut glance = ahead..ahead + GLANCE;
        glance.find(|&at| !self.peek(at).is_some_and(&skips)).unwrap_or(ahead + GLANCE)
    }

    /// The start of what is left of the line at `ahead`.
    pub(crate) fn glance(&mut self, ahead: usize) -> &[u8] {
        let end = self.past(ahead, |byte| byte != b'\n');
        self.buffer.get(self.start + ahead..self.start + end).unwrap_or_default()
    }
}
