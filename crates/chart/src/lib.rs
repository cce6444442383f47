//! Which derivations are there? Builds a packed forest of signs from the bottom up, and unpacks its
//! best trees. [`Generator`] does so for an MRS, and [`Parser`] for a sentence.

mod chart;
mod engine;
mod generate;
mod limits;
mod mapping;
mod markup;
mod notebook;
mod parse;
mod paths;
mod quick_check;
mod replay;
mod set;
mod store;
mod tree;
mod unpack;

pub use chart::Counts;
pub use generate::{
    Failure, Generated, Generator, Lesson, Models, Note, Realization, Reference, Search, StepModel,
    links,
};
pub use limits::Limit;
pub use markup::plain_text;
pub use notebook::Notebook;
pub use parse::{Example, ParseModels, ParseNote, Parsed, Parser, Reading, Rivals, Tagger, Token};
pub use replay::Replayer;
pub use set::Set;
pub use tree::{Label, Tree, TreeNode};
pub use unpack::{Indifferent, LocalScorer};
