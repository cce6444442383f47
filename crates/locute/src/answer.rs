//! What every command says about one input.

use serde::Serialize;

/// How an input fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The results are what was asked for.
    Ok,
    /// A limit was reached or the input was relaxed; the results are the best that were found.
    Partial,
    /// There is no result.
    Failed,
    /// The input could not be read.
    Invalid,
}

/// The results for one input, best first.
#[derive(Clone, Debug, Serialize)]
pub struct Answer<R> {
    /// How the input fared.
    pub status: Status,
    /// Empty if the status is `Failed` or `Invalid`.
    pub results: Vec<R>,
    /// Never empty unless the status is `Ok`.
    pub messages: Vec<String>,
}

impl<R> Answer<R> {
    /// An answer with no result.
    pub fn without_result(status: Status, message: impl ToString) -> Self {
        Self { status, results: Vec::new(), messages: vec![message.to_string()] }
    }

    /// The answer to an input on which Locute itself went wrong.
    pub fn internal_error() -> Self {
        Self::without_result(Status::Failed, "internal error; please report this input")
    }
}
