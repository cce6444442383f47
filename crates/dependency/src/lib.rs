//! How is this tree ordered and inflected? A [`Realizer`], learned from a Universal Dependencies
//! [`Treebank`], turns an unordered [`Tree`] of lemmas into a finished [`Sentence`].
//!
//! ```
//! use locute_dependency::{Training, TreeReader, Treebank};
//!
//! let mut treebank = Treebank::default();
//! treebank.add(TreeReader::new("treebank", "\
//! 1\tDogs\tdog\tNOUN\t_\tNumber=Plur\t2\tnsubj\t_\t_
//! 2\tbark\tbark\tVERB\t_\t_\t0\troot\t_\t_
//! ".as_bytes()))?;
//! let realizer = Training::default().run(&treebank)?;
//!
//! let mut trees = TreeReader::new("input", "\
//! 1\t_\tsleep\tVERB\t_\t_\t0\troot\t_\t_
//! 2\t_\tcat\tNOUN\t_\tNumber=Plur\t1\tnsubj\t_\t_
//! ".as_bytes());
//! assert_eq!(realizer.best(&trees.next().unwrap()?).text(), "Cats sleep");
//! # Ok::<(), locute_dependency::Error>(())
//! ```

mod baseline;
mod combinations;
mod conllu;
mod deep;
mod discourse;
mod error;
mod evaluation;
mod facts;
mod finish;
mod inflect;
mod order;
mod realizer;
mod schedule;
mod sentence;
mod status;
mod training;
mod tree;

pub use baseline::BaselineOptions;
pub use conllu::{Columns, TreeReader, Treebank};
pub use error::{Error, Result};
pub use evaluation::Evaluation;
pub use realizer::{MAX_REALIZATIONS, Realization, Realizer, Request};
pub use sentence::{Sentence, Token};
pub use status::{PhraseKinds, StatusFeatures};
pub use training::{Training, language_model_of};
pub use tree::{Flaw, MAX_WORDS, Tree, Word};
