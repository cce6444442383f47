//! Locute finds the sentences that express a meaning, and picks the one a person would write.

pub use locute_files as files;
pub use locute_lm as lm;
pub use locute_metrics as metrics;
pub use locute_mrs as mrs;
pub use locute_rank as rank;
pub use locute_tsdb as tsdb;
