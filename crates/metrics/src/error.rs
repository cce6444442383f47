use std::path::PathBuf;

/// Why texts could not be compared, or judgments read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] locute_files::Error),
    /// A file does not hold what it should.
    #[error("{}: {problem}", path.display())]
    Unfit {
        /// The file.
        path: PathBuf,
        /// What was found, and what was expected.
        problem: String,
    },
    /// The inputs leave nothing to do.
    #[error("{0}")]
    Impossible(String),
}

/// The result of reading texts or judgments.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn unfit(path: &std::path::Path, problem: impl ToString) -> Self {
        Self::Unfit { path: path.to_owned(), problem: problem.to_string() }
    }
}
