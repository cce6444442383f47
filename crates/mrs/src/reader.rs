//! Cuts a stream into inputs, so that a bad one costs no other.

use std::io::BufRead;

use crate::error::{Fault, excerpt};
use crate::frame::{Frame, Syntax, is_remark, opens_mrs};
use crate::source::Source;
use crate::{Mrs, ReadError};

/// What may stand around the `<mrs>` elements of an XML file.
const XML_WRAPPERS: [&str; 4] = ["<?", "<!", "<mrs-list", "</mrs-list"];
/// Joined files keep their byte-order marks, and text from a web page has no-break spaces.
const WIDE_BLANKS: [&str; 2] = ["\u{feff}", "\u{a0}"];

/// Yields each meaning in a stream as soon as it is complete, and one error for each bad input.
/// Each input may be in any [`Format`](crate::Format).
pub struct Reader<R> {
    source: Source<R>,
    /// A bad input that has been reported, and whose end has yet to be found.
    abandoned: Option<Frame>,
    is_in_json_array: bool,
    directives: String,
}

impl<R: BufRead> Reader<R> {
    /// Reads UTF-8 text.
    pub fn new(input: R) -> Self {
        Self {
            source: Source::new(input),
            abandoned: None,
            is_in_json_array: false,
            directives: String::new(),
        }
    }

    /// What has followed `#!` on lines between inputs since the last call.
    pub fn take_directives(&mut self) -> String {
        std::mem::take(&mut self.directives)
    }

    fn input(&mut self, syntax: Syntax) -> Result<Mrs, ReadError> {
        let start = self.source.place;
        let mut frame = Frame::new(syntax);
        loop {
            let within_limits = frame.extend(&mut self.source).map_err(Fault::of(0));
            let bytes = self.source.bytes(frame.length);
            let result = within_limits.and_then(|()| match str::from_utf8(bytes) {
                Ok(text) => syntax.read(text),
                Err(error) => Err(Fault::at(error.valid_up_to(), "this is not UTF-8 text")),
            });
            let is_unfinished = |fault: &Fault| fault.offset >= bytes.trim_ascii_end().len();
            if frame.is_open && result.as_ref().is_err_and(is_unfinished) {
                continue;
            }
            let result = result.map_err(|fault| fault.located(bytes, start));
            self.source.advance(std::mem::take(&mut frame.length));
            self.abandoned = Some(frame);
            return result;
        }
    }

    /// Passes over one thing that belongs between inputs, if one comes next.
    fn skip_filler(&mut self, first: u8) -> bool {
        let source = &mut self.source;
        if source.has(0, "#!") {
            source.advance(2);
            // One glance may not reach the end of the line.
            while let piece @ [_, ..] = source.glance(0) {
                let length = piece.len();
                if self.directives.len() < crate::MAX_INPUT_BYTES {
                    self.directives.push_str(&String::from_utf8_lossy(piece));
                }
                source.advance(length);
            }
            self.directives.push(' ');
        } else if first == b'#' {
            // An EDS may follow its name, as in `#12 {e2: …}`.
            source.skip_while(|byte| !byte.is_ascii_whitespace() && byte != b'{');
            source.skip_while(|byte| byte == b' ');
            if !source.has(0, "{") {
                source.skip_while(|byte| byte != b'\n');
            }
        } else if is_remark(source, 0) {
            source.skip_while(|byte| byte != b'\n');
        } else if XML_WRAPPERS.iter().any(|wrapper| source.has(0, wrapper)) {
            source.skip_while(|byte| byte != b'>');
            let length = usize::from(source.has(0, ">"));
            source.advance(length);
        } else if let Some(blank) = WIDE_BLANKS.iter().find(|blank| source.has(0, blank)) {
            source.advance(blank.len());
        } else if self.is_in_json_array && b",]".contains(&first)
            || first == b'[' && source.has_next(1, &["{"])
        {
            self.is_in_json_array = first != b']';
            source.advance(1);
        } else {
            return false;
        }
        true
    }

    /// Reports and passes over text that is in no known format, up to the next line or MRS.
    fn stray_text(&mut self) -> ReadError {
        let found = excerpt(&String::from_utf8_lossy(self.source.glance(0)));
        let error =
            self.source.place.error(format!("expected an MRS, a DMRS or an EDS, found `{found}`"));
        loop {
            self.source.skip_while(|byte| byte != b'\n' && byte != b'[');
            if !self.source.has(0, "[") || opens_mrs(&mut self.source, 0) {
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
            // This input has had its one error, so a limit only ends a piece of it.
            frame.extend(&mut self.source).ok();
            self.source.advance(std::mem::take(&mut frame.length));
        }
        loop {
            self.source.skip_while(|byte| byte.is_ascii_whitespace());
            let Some(first) = self.source.peek(0) else {
                let failure = self.source.failure.take();
                return failure.map(|error| Err(self.source.place.error(error.to_string())));
            };
            if !self.skip_filler(first) {
                return Some(match Syntax::at(&mut self.source, 0) {
                    Some(syntax) => self.input(syntax),
                    None => Err(self.stray_text()),
                });
            }
        }
    }
}
