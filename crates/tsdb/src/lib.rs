//! What is in this profile? The tables of an \[incr tsdb()\] profile, its gold analyses, and the
//! derivation trees that they hold.

mod derivation;
mod error;
mod gold;
mod profile;
mod row;
mod schema;
mod writer;

pub use derivation::{Derivation, DerivationError, MAX_DEPTH, Node, Terminal, Token};
pub use error::{Error, Result};
pub use gold::GoldItem;
pub use profile::Profile;
pub use row::Row;
pub use schema::{Field, Schema, Table};
pub use writer::ProfileWriter;
