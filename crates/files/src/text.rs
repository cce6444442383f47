use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use crate::{Error, Result};

/// The longest line of any text. One line may hold a whole JSON array, or all parses of a sentence.
const MAX_LINE_BYTES: usize = 256 << 20;
/// The longest text that is read whole rather than streamed.
const MAX_TEXT_BYTES: u64 = 1 << 30;
const BUFFER_BYTES: usize = 1 << 16;

/// Opens a text file as UTF-8. `-` is standard input, a name ending in `.gz` is decompressed, and a
/// byte-order mark is obeyed and dropped.
pub fn open_text(path: &Path) -> Result<impl BufRead + Send + use<>> {
    let bytes: Box<dyn Read + Send> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        let file = File::open(path).map_err(Error::at(path))?;
        if is_compressed(path) { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) }
    };
    let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let lines = Lines { text, length: 0, has_line_feed: false, first_return: None };
    Ok(BufReader::with_capacity(BUFFER_BYTES, lines))
}

/// Reads the whole of what [`open_text`] opens.
pub fn read_text(path: &Path) -> Result<String> {
    Ok(as_text(&read_bytes(path)?, path, 1)?.to_owned())
}

/// As [`read_text`], for a reader that can do with bytes that are not UTF-8.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open_text(path)?.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes).map_err(Error::at(path))?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        let problem = format!("this file is longer than {} MiB", MAX_TEXT_BYTES >> 20);
        return Err(Error::Refused { path: path.to_owned(), problem });
    }
    Ok(bytes)
}

/// Checks some lines of the file at `path`, and names the first that is not text.
pub fn as_text<'a>(lines: &'a [u8], path: &Path, first_line: usize) -> Result<&'a str> {
    // UTF-16 without its mark is often valid UTF-8, but never free of zero bytes.
    let offset = match (memchr::memchr(0, lines), str::from_utf8(lines)) {
        (None, Ok(text)) => return Ok(text),
        (Some(zero), Ok(_)) => zero,
        (_, Err(error)) => error.valid_up_to(),
    };
    let line = first_line + memchr::memchr_iter(b'\n', &lines[..offset]).count();
    let problem = format!("line {line} is not UTF-8 text");
    Err(Error::Refused { path: path.to_owned(), problem })
}

pub(crate) fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Passes text on, and fails where a reader of lines would fill the memory or take many for one.
struct Lines<R> {
    text: R,
    /// Of the current line, so far.
    length: usize,
    has_line_feed: bool,
    /// The offset of the first carriage return, if it precedes any line feed.
    first_return: Option<usize>,
}

impl<R: Read> Read for Lines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let refuse = |problem: String| Err(io::Error::new(io::ErrorKind::InvalidData, problem));
        let most = buffer.len().min(BUFFER_BYTES);
        let count = self.text.read(&mut buffer[..most])?;
        let bytes = &buffer[..count];
        if self.length + memchr::memchr(b'\n', bytes).unwrap_or(count) > MAX_LINE_BYTES {
            return refuse(format!("a line is longer than {} MiB", MAX_LINE_BYTES >> 20));
        }
        if !self.has_line_feed && self.first_return.is_none() {
            self.first_return = memchr::memchr(b'\r', bytes).map(|at| self.length + at);
        }
        match memchr::memrchr(b'\n', bytes) {
            Some(at) => (self.length, self.has_line_feed) = (count - at - 1, true),
            None => self.length += count,
        }
        let is_inside = |at| at + 1 < self.length;
        if count == 0 && !self.has_line_feed && self.first_return.is_some_and(is_inside) {
            return refuse("the lines end in a carriage return alone; save them with LF".into());
        }
        Ok(count)
    }
}
