use std::path::{Path, PathBuf};

/// Why a language model could not be made, read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] locute_files::Error),
    /// A text or ARPA file is malformed.
    #[error("{}:{line}: {problem}", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// Counts from 1.
        line: usize,
        /// What was found, and what was expected.
        problem: String,
    },
    /// No model can be made from these data with these options.
    #[error("{0}")]
    Impossible(String),
}

/// The result of making, reading or writing a language model.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn malformed(path: &Path, line: usize, problem: impl Into<String>) -> Self {
        Self::Malformed { path: path.to_owned(), line, problem: problem.into() }
    }
}

pub(crate) fn require(condition: bool, problem: &str) -> Result<()> {
    condition.then_some(()).ok_or_else(|| Error::Impossible(problem.to_owned()))
}
