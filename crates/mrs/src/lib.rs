//! What does it mean? Minimal Recursion Semantics: its formats, the mapping between a grammar's
//! variables and the user's, the semantic interface, and comparison.
//!
//! ```
//! use locute_mrs::Mrs;
//!
//! let mrs: Mrs = "[ TOP: h0 RELS: < [ _rain_v_1<3:8> LBL: h1 ARG0: e2 ] > HCONS: < h0 qeq h1 > ]"
//!     .parse()?;
//! assert_eq!(mrs.relations[0].predicate, "_rain_v_1");
//! assert!(mrs.isomorphic(&mrs.scrambled(7)));
//! # Ok::<(), locute_mrs::ReadError>(())
//! ```

mod align;
mod canonical;
mod check;
mod compare;
mod error;
mod formats;
mod frame;
mod graph;
mod hierarchy;
mod model;
mod network;
mod reader;
mod semi;
mod source;
mod vpm;

pub use check::Flaw;
pub use compare::{Mismatch, Strictness, subsumes};
pub use error::ReadError;
pub use formats::{Disconnected, Format};
pub use hierarchy::{Flat, Hierarchy, Taxonomy};
pub use model::{Constraint, Mrs, Name, Relation, Var, Variable, normalize_predicate};
pub use reader::Reader;
pub use semi::{Semi, SemiError};
pub use vpm::{FilledDefault, Vpm};

/// The most bytes that one input may have.
pub const MAX_INPUT_BYTES: usize = 1 << 20;
/// The most relations that one input may have; likewise for HCONS and for ICONS.
pub const MAX_RELATIONS: usize = 1000;
/// The most roles that a relation may have, and the most properties that a variable may have.
pub const MAX_FEATURES: usize = 64;
/// How deeply the brackets of one input may nest.
pub const MAX_NESTING: usize = 256;
