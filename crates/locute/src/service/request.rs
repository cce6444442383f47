//! What a caller can ask for. No option names a file.

use std::time::Duration;

use serde::Deserialize;

use crate::{Error, Result, Search};

/// What to do with an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// A meaning in any notation gives sentences.
    Generate,
    /// A sentence gives readings.
    Parse,
    /// A sentence gives other sentences, or translations.
    Paraphrase,
    /// An unordered tree in CoNLL-U gives sentences.
    Realize,
    /// A meaning gives meanings.
    Transfer,
}

impl Task {
    /// The task with this command's name.
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "generate" => Self::Generate,
            "parse" => Self::Parse,
            "paraphrase" => Self::Paraphrase,
            "realize" => Self::Realize,
            "transfer" => Self::Transfer,
            _ => return None,
        })
    }
}

/// The commands' options, under the same names. Those that a task has no use for are ignored.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// How many results; by default one.
    pub n: Option<usize>,
    /// Every result; implies `exact` and `strict`.
    pub all: bool,
    /// Prune nothing.
    pub exact: bool,
    /// No fallback.
    pub strict: bool,
    /// Root conditions in place of the grammar's.
    pub roots: Option<Vec<String>>,
    /// Seconds for one input.
    pub timeout: Option<f64>,
    /// Megabytes for one input.
    pub max_memory: Option<usize>,
    /// Allow no information structure but the input's.
    pub keep_icons: bool,
    /// Make up no entry for an unknown word.
    pub no_guess: bool,
    /// Fill in no default properties.
    pub no_defaults: bool,
    /// Words, entries, lexical types or rules that no result may use.
    pub ban: Vec<String>,
    /// Words, entries, lexical types or rules that each result must use.
    pub require: Vec<String>,
    /// Separate all tokens of a realized tree by spaces.
    pub tokens: bool,
    /// Prefer paraphrases that are unlike the input and each other.
    pub varied: bool,
    /// Allow a paraphrase with the input's own words.
    pub allow_same: bool,
    /// Add each result's `probability`, `drawing`, `graph` and `features`, and the input's `graph`.
    pub details: bool,
    /// Add `training`: data for `locute train` in which this sentence is the best result.
    pub prefer: Option<String>,
}

impl Options {
    /// The search that these options ask for.
    pub fn search(&self) -> Result<Search> {
        let usual = Search::default();
        let time =
            |seconds| Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
        let time = self.timeout.map_or(usual.time, time);
        if time.is_none() || self.n == Some(0) {
            return Err(Error::Unusable("`n` and `timeout` must be above 0".to_owned()));
        }
        Ok(Search {
            results: self.n.unwrap_or(if self.all { usize::MAX } else { 1 }),
            exact: self.exact || self.all,
            strict: self.strict || self.all,
            roots: self.roots.clone(),
            guesses: !self.no_guess,
            fills_defaults: !self.no_defaults,
            keeps_information_structure: self.keep_icons,
            banned: self.ban.clone(),
            required: self.require.clone(),
            time,
            bytes: self
                .max_memory
                .map_or(usual.bytes, |megabytes| megabytes.saturating_mul(1 << 20)),
            ..usual
        })
    }
}
