//! The ways of writing a meaning down.

mod builder;
mod cursor;
pub(crate) mod simple_mrs;
