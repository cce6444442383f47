//! CoNLL-U and the shared task's variant of it, in and out.

mod block;
mod entities;
mod reader;
mod treebank;
mod write;

pub use block::Columns;
pub use reader::TreeReader;
pub use treebank::Treebank;
pub(crate) use treebank::{Example, LinkedTree};
