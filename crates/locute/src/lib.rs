//! Locute finds the sentences that express a meaning, and picks the one a person would write.
//!
//! ```
//! use locute::{Generator, Search};
//!
//! let mrs = "[ TOP: h0 INDEX: e2 [ e TENSE: past ]
//!     RELS: < [ _the_q LBL: h4 ARG0: x3 [ x NUM: pl ] RSTR: h5 BODY: h6 ]
//!             [ _dog_n_1 LBL: h7 ARG0: x3 ] [ _bark_v_1 LBL: h1 ARG0: e2 ARG1: x3 ] >
//!     HCONS: < h0 qeq h1 h5 qeq h7 > ]";
//! let generator = Generator::english();
//! let answer = generator.session().generate(&mrs.parse()?, &Search::default());
//! assert_eq!(answer.results[0].surface, "The dogs barked.");
//! # Ok::<(), locute::mrs::ReadError>(())
//! ```
//!
//! # The main types
//!
//! All threads share one of these, and each asks it for a `session` of its own. A session gets
//! faster as it goes, so keep it. A [`Search`] says how many results to find, and within what limits.
//!
//! | From | To | With |
//! |---|---|---|
//! | a [meaning](mrs::Mrs) | sentences | [`Generator`] |
//! | a sentence | readings | [`Parser`] |
//! | a meaning | meanings | [`Transferer`] |
//! | a sentence | paraphrases or translations | [`paraphrase::Paraphraser`] |
//! | an unordered tree | sentences | [`dependency::Realizer`], which needs no session |
//!
//! Setting up can fail with an [`Error`]. Serving an input cannot: its [`Answer`] has a [`Status`], and
//! messages that say what fell short.
//!
//! # Your own grammar, on many threads
//!
//! ```
//! use std::{path::Path, sync::Arc};
//!
//! use locute::{Parser, Search, Status, compile_grammar, map_in_order};
//!
//! let grammar = compile_grammar(Path::new("../../examples/translation/norwegian/config.tdl"))?;
//! let parser = Parser::with_default_model(Arc::new(grammar))?;
//! let mut statuses = Vec::new();
//! map_in_order(
//!     ["Hunden bjeffer.", "Bjeffer en."].into_iter(),
//!     2,
//!     || parser.session(),
//!     |session, sentence| session.parse(sentence, &Search::default()).status,
//!     |_, status| Ok::<_, locute::Error>(statuses.extend(status)),
//! )?;
//! assert_eq!(statuses, [Status::Ok, Status::Failed]);
//! # Ok::<(), locute::Error>(())
//! ```
//!
//! # Further
//!
//! [`treebank`] and [`rank`] train and evaluate rankers, [`lm`] language models, and [`metrics`] compares
//! texts. [`service`] takes text and gives JSON, for a binding to another language.

mod answer;
mod batch;
pub mod dependency;
mod describe;
pub mod draw;
mod error;
mod generate;
mod grammars;
mod json;
mod models;
pub mod paraphrase;
pub mod parse;
mod ranking;
mod replay;
pub mod service;
pub mod shard;
mod transfer;
pub mod treebank;

pub use answer::{Answer, Status, probabilities};
pub use batch::map_in_order;
pub use describe::describe;
pub use error::{Error, Result};
pub use generate::{Generator, Session};
pub use grammars::{compile_grammar, english, open_grammar};
pub use json::{reading_json, realization_json};
pub use locute_chart as chart;
pub use locute_chart::plain_text;
pub use locute_chart::{Realization, Search};
pub use locute_files as files;
pub use locute_grammar as grammar;
pub use locute_lm as lm;
pub use locute_metrics as metrics;
pub use locute_mrs as mrs;
pub use locute_rank as rank;
pub use locute_tsdb as tsdb;
pub use parse::{ParseSession, Parser, Reading};
pub use ranking::{Features, NeuralModel, RealizationRanker};
pub use replay::replay;
pub use transfer::{Transfer, TransferSession, Transferer, triples};
