//! What does this TDL define? Compiles a DELPH-IN grammar from its ACE `config.tdl` into a
//! [`Grammar`], stores it as an image, and unifies its feature structures in a [`Heap`].

mod accents;
mod compile;
mod dictionary;
mod grammar;
mod labels;
mod lexicon;
mod pattern;
mod repp;
mod rewrite;
mod semantics;
mod source;
mod spelling;
mod structure;
mod tdl;
mod types;

pub use grammar::{Grammar, IMAGE, Instance, Rule, Shape};
pub use lexicon::{Entry, EntryId, Lexicon};
pub use pattern::Pattern;
pub use repp::{TextToken, Tokenizer};
pub use rewrite::{Match, MrsRule, MrsRules, PredicateMemo, RuleSet, Subject, Transferred};
pub use source::{Diagnostic, Error, did_you_mean, near_spellings};
pub use spelling::Side;
pub use structure::{Cell, Clash, Heap, Node, Restrictor, Slots, Subsumption, View};
pub use types::{Feature, Type, Types};
