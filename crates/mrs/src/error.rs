//! Errors in text, with their place.

/// Text that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {cause}")]
pub struct ReadError {
    /// Counts from 1.
    pub line: usize,
    /// Counts characters from 1.
    pub column: usize,
    /// What was expected, and what was found.
    pub cause: String,
}

/// A place in a text, in the terms of [`ReadError`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    line: usize,
    column: usize,
}

impl Place {
    pub(crate) const START: Self = Self { line: 1, column: 1 };

    /// Where `text` ends if it begins here.
    pub(crate) fn after(self, text: &[u8]) -> Self {
        let characters = |text: &[u8]| text.iter().filter(|&&byte| byte & 0xc0 != 0x80).count();
        match text.iter().filter(|&&byte| byte == b'\n').count() {
            0 => Self { line: self.line, column: self.column + characters(text) },
            lines => {
                let last = text.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
                Self { line: self.line + lines, column: 1 + characters(last) }
            }
        }
    }

    pub(crate) fn error(self, cause: impl Into<String>) -> ReadError {
        ReadError { line: self.line, column: self.column, cause: cause.into() }
    }
}

/// An error whose place is still a byte offset.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) offset: usize,
    pub(crate) cause: String,
}

impl Fault {
    pub(crate) fn at(offset: usize, cause: impl Into<String>) -> Self {
        Self { offset, cause: cause.into() }
    }

    /// Attaches `offset` to a cause, for `map_err`.
    pub(crate) fn of(offset: usize) -> impl Fn(String) -> Self {
        move |cause| Self { offset, cause }
    }

    /// The offset of a line that a library counted from 1.
    pub(crate) fn start_of_line(text: &str, line: usize) -> usize {
        text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum()
    }

    /// Places the fault in `text`, which begins at `start`.
    pub(crate) fn located(self, text: &[u8], start: Place) -> ReadError {
        start.after(&text[..self.offset.min(text.len())]).error(self.cause)
    }
}

pub(crate) fn too_deep() -> String {
    format!("brackets nest more than {} deep", crate::MAX_NESTING)
}

/// The first word of `text`, cut short and made safe to show in a message.
pub(crate) fn excerpt(text: &str) -> String {
    let word = text.chars().take_while(|c| !c.is_whitespace()).take(40);
    word.map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect()
}
