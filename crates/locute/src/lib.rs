//! Locute finds the sentences that express a meaning, and picks the one a person would write.

mod answer;
mod batch;
pub mod dependency;
mod describe;
pub mod draw;
mod error;
mod generate;
mod grammars;
mod json;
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
pub use json::realization_json;
pub use locute_chart as chart;
pub use locute_chart::{Realization, Search};
pub use locute_files as files;
pub use locute_grammar as grammar;
pub use locute_lm as lm;
pub use locute_metrics as metrics;
pub use locute_mrs as mrs;
pub use locute_rank as rank;
pub use locute_tsdb as tsdb;
pub use locute_chart::plain_text;
pub use ranking::RealizationRanker;
pub use replay::replay;
pub use transfer::{Transfer, TransferSession, Transferer, triples};
