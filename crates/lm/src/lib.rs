//! How likely is this string? Back-off n-gram models of any order, over words or tags.
//!
//! A [`Corpus`] or an ARPA file gives [`Ngrams`], plain sorted tables. These are packed into a
//! [`Model`], which answers queries and is mapped from its file. Scores are base-10 logarithms.
//!
//! ```
//! use locute_lm::{Model, Training};
//!
//! let model = Model::train([["the", "dog", "barks"], ["the", "cat", "sleeps"]], &Training::default())?;
//! assert!(model.score("the dog sleeps") > model.score("dog the sleeps"));
//!
//! let (the, state) = model.advance(model.start(), model.word("the"));
//! assert!((the + model.finish(state) - model.score("the")).abs() < 1e-5);
//! # Ok::<(), locute_lm::Error>(())
//! ```

mod arpa;
mod error;
mod interpolate;
mod lines;
mod listing;
mod model;
mod ngrams;
mod spelling;
mod tokenization;
mod train;
mod vocabulary;

pub use error::{Error, Result};
pub use interpolate::{interpolate, tune_weights};
pub use lines::for_each_block;
pub use model::{Model, Precision, State, Tally};
pub use ngrams::Ngrams;
pub use tokenization::Tokenization;
pub use train::{Corpus, Smoothing, Training};
pub use vocabulary::WordId;
