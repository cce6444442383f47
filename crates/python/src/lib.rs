//! `locute._native`: the library's service, measures, drawings and commands, with strings in and out.
//! The classes that users see are in `python/locute`.

#![cfg(feature = "extension")]

use std::ffi::OsString;
use std::process::ExitCode;

use locute::metrics::{Metric, Scorer};
use locute::service::Task;
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(locute.errors, GrammarError);
import_exception!(locute.errors, ModelError);
import_exception!(locute.errors, UsageError);

fn raised(error: locute::Error) -> PyErr {
    use locute::Error::{Grammar, Unusable};
    match error {
        Grammar(_) => GrammarError::new_err(error.to_string()),
        Unusable(_) => usage(error),
        _ => ModelError::new_err(error.to_string()),
    }
}

fn usage(problem: impl ToString) -> PyErr {
    UsageError::new_err(problem.to_string())
}

#[pyclass(frozen)]
struct Service(locute::service::Service);

#[pymethods]
impl Service {
    #[new]
    fn new(python: Python, resources: &str, threads: usize) -> PyResult<Self> {
        let resources = serde_json::from_str(resources).map_err(usage)?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = if threads == 0 { cores } else { threads };
        let service = locute::service::Service::start(resources, threads, threads);
        python.detach(|| service.open_named()).map_err(raised)?;
        Ok(Self(service))
    }

    fn run(
        &self,
        python: Python,
        task: &str,
        options: &str,
        inputs: Vec<String>,
    ) -> PyResult<Vec<String>> {
        let task = Task::named(task).ok_or_else(|| usage("there is no such task"))?;
        let options = serde_json::from_str(options).map_err(usage)?;
        python.detach(|| {
            let batch = self.0.submit(task, options, inputs).map_err(raised)?;
            batch.finish(|| Python::attach(|python| python.check_signals()))
        })
    }
}

#[pyfunction]
fn score(
    python: Python,
    metric: &str,
    hypotheses: Vec<String>,
    references: Vec<Vec<String>>,
) -> PyResult<f64> {
    let metric: Metric = metric.parse().map_err(usage)?;
    if references.len() != hypotheses.len() || references.iter().any(Vec::is_empty) {
        return Err(usage("each hypothesis needs its reference, or its list of references"));
    }
    let statistics = python.detach(|| Scorer::new(metric, &references).all_statistics(&hypotheses));
    Ok(metric.corpus_score(&statistics.iter().sum()))
}

#[pyfunction]
fn draw_derivation(text: &str) -> Option<String> {
    Some(locute::draw::derivation(&text.parse().ok()?))
}

#[pyfunction]
fn draw_meaning(text: &str) -> Option<String> {
    Some(locute::draw::meaning(&text.parse().ok()?))
}

#[pyfunction]
fn run_command(python: Python, arguments: Vec<OsString>) -> u8 {
    let code = python.detach(|| match arguments.first() {
        Some(name) if name == "locute-ace" => locute_cli::locute_ace(arguments),
        _ => locute_cli::locute(arguments),
    });
    // An `ExitCode` can be compared, but not read.
    (0..u8::MAX).find(|&number| ExitCode::from(number) == code).unwrap_or(u8::MAX)
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Service, draw_derivation, draw_meaning, run_command, score};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
