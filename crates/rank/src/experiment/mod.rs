//! Experiments: many rankers, trained and tested on the same items, from one TOML file.

mod chart;
mod html;
mod plan;
mod report;
mod run;
mod splits;
mod variants;

pub use plan::Plan;
pub use report::{Difference, Differences, Report, Row};
pub use run::Progress;
pub use splits::Folding;
pub(crate) use splits::folds;
