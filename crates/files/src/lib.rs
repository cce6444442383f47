//! How do bytes get in and out? Every text file is read by [`open_text`], every file is written by
//! [`write_whole`], and every binary format is a [`Stored`] container of [`Table`]s.

mod accents;
mod error;
mod stored;
mod table;
mod text;
mod write;

pub use accents::{composed, decomposed};
pub use error::{Error, Result};
pub use stored::{Format, Stored, StoredWriter};
pub use table::{Rows, Strings, Table};
pub use text::{as_text, open_text, read_bytes, read_text};
pub use write::{DraftFolder, is_hidden, refuse_overwrite, write_whole};
