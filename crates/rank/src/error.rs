use std::path::PathBuf;

/// Why data could not be read, or a model not trained.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] locute_files::Error),
    /// A line of a text file is wrong.
    #[error("{}:{line}: {problem}", path.display())]
    Syntax {
        /// The file.
        path: PathBuf,
        /// Counts from 1.
        line: usize,
        /// What was found, and what was expected.
        problem: String,
    },
    /// The data or the settings do not allow what was asked.
    #[error("{0}")]
    Unusable(String),
}

/// The result of reading data or training a model.
pub type Result<T> = std::result::Result<T, Error>;
