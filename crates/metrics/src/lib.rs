//! How close are two texts, and is a difference real?
//!
//! Every [`Metric`] turns a sentence into [`Statistics`] that add up over a corpus, so tuning and
//! resampling never look at the text twice.
//!
//! ```
//! use locute_metrics::{Metric, Scorer, Statistics};
//!
//! assert_eq!(Metric::WordAccuracy.sentence("the cat barks .", "the dog barks ."), 0.75);
//!
//! let scorer = Scorer::new(Metric::Bleu, [["The dog barks."], ["It rains."]]);
//! let total: Statistics = scorer.statistics(0, "The dog barks.") + scorer.statistics(1, "It rains.");
//! assert_eq!(Metric::Bleu.corpus_score(&total).round(), 100.0);
//! ```

mod aligned;
mod bleu;
mod chrf;
mod comparison;
mod edit;
mod error;
mod gtm;
pub mod judge;
mod meteor;
mod metric;
mod ngrams;
mod nist;
mod scorer;
mod significance;
mod statistics;
mod ter;
mod tokens;

pub use aligned::read_aligned;
pub use comparison::Comparison;
pub use error::{Error, Result};
pub use metric::{Metric, UnknownMetric};
pub use scorer::Scorer;
pub use significance::{Bootstrap, paired_bootstrap, sign_test, spearman, wilcoxon};
pub use statistics::Statistics;
pub use tokens::Preparation;
