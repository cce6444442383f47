//! Realizes unordered dependency trees, in any language with a treebank.

pub use locute_dependency::*;

/// The built-in English realizer, for shallow trees. `models/english-trees.md` credits its data.
pub fn english() -> Result<Realizer> {
    Realizer::from_bytes(
        "the built-in English model",
        include_bytes!("../models/english-trees.model"),
    )
}
