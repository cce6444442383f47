//! The crate as a user sees it, on a toy treebank.

mod baseline;
mod deep;
mod input;
mod realize;
mod status;
mod toy;
