//! Which candidate is best, and how is that learned? An input has candidates, candidates have
//! features, and one [`Model`] orders them. Nothing here knows where candidates come from.
//!
//! A feature is a sequence of [`Symbol`]s. An extractor writes features to a [`FeatureSink`], and so
//! serves training ([`ItemBuilder`]), scoring ([`Scorer`]) and explanation ([`Explainer`]) alike.
//!
//! ```
//! use locute_rank::{FeatureSink, ItemBuilder, ListsBuilder, Symbol, Training};
//!
//! fn extract(text: &str, sink: &mut impl FeatureSink) {
//!     const BIGRAM: Symbol = Symbol::new("bigram");
//!     let words: Vec<_> = text.split(' ').map(Symbol::new).collect();
//!     for pair in words.windows(2) {
//!         sink.add(&[BIGRAM, pair[0], pair[1]], 1.0);
//!     }
//! }
//!
//! let mut item = ItemBuilder::default();
//! for (text, grade) in [("big brown dog", 1.0), ("brown big dog", 0.0)] {
//!     item.candidate(text, grade);
//!     extract(text, &mut item);
//! }
//! let mut lists = ListsBuilder::default();
//! lists.push(&item.finish(Default::default()));
//! let lists = lists.finish();
//!
//! let model = Training::default().train(&lists)?.model().finish();
//! let score = |text| {
//!     let mut scorer = model.scorer();
//!     extract(text, &mut scorer);
//!     scorer.score()
//! };
//! assert!(score("big brown cat") > score("brown big cat"));
//! # Ok::<(), locute_rank::Error>(())
//! ```

pub mod asymmetry;
mod error;
mod evaluate;
pub mod experiment;
mod extras;
mod feature;
pub mod formats;
mod learn;
mod lists;
mod model;
mod names;
pub mod online;
mod random;
mod ranker;
pub mod rerank;

pub use error::{Error, Result};
pub use evaluate::{Breakdown, Evaluation, Measures, Outcome, Part};
pub use extras::Extras;
pub use feature::{FeatureKey, FeatureSink, Symbol};
pub use learn::{Kernel, Learner, Penalty, Ranks, Selection, Target, Trained, Training};
pub use lists::{CandidateLists, Item, ItemBuilder, ItemInfo, ListsBuilder, PackedItem};
pub use model::{
    Contribution, Explainer, KernelModel, MemExport, Model, ModelBuilder, NET, Scorer, differences,
};
pub use names::FeatureNames;
pub use ranker::{Ranker, Scoring};
