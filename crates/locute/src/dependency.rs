//! Realizes unordered dependency trees, in any language with a treebank.

pub use locute_dependency::*;
