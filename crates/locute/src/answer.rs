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
    /// An answer that is all that was asked for.
    pub fn ok(results: Vec<R>) -> Self {
        Self { status: Status::Ok, results, messages: Vec::new() }
    }

    /// What a search found. `is_complete` says whether any results are all that was asked for.
    pub(crate) fn of_search(results: Vec<R>, is_complete: bool, notes: &[impl ToString]) -> Self {
        let status = match () {
            () if results.is_empty() => Status::Failed,
            () if is_complete => Status::Ok,
            () => Status::Partial,
        };
        Self { status, results, messages: notes.iter().map(ToString::to_string).collect() }
    }

    /// An answer with no result.
    pub fn without_result(status: Status, message: impl ToString) -> Self {
        Self { status, results: Vec::new(), messages: vec![message.to_string()] }
    }

    /// The same answer, with each result converted.
    pub fn map<T>(self, convert: impl FnMut(R) -> T) -> Answer<T> {
        let results = self.results.into_iter().map(convert).collect();
        Answer { status: self.status, results, messages: self.messages }
    }

    /// The answer to an input on which Locute itself went wrong.
    pub fn internal_error() -> Self {
        Self::without_result(Status::Failed, "internal error; please report this input")
    }
}

/// The probability of each of some results among them, from a log-linear model's scores.
pub fn probabilities(scores: impl Iterator<Item = f32> + Clone) -> Vec<f64> {
    let best = scores.clone().fold(f32::MIN, f32::max);
    let odds = scores.map(|score| f64::from(score - best).exp());
    let total: f64 = odds.clone().sum();
    odds.map(|odds| odds / total).collect()
}
