use std::path::PathBuf;

/// Why trees could not be read, or a model could not be trained or loaded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] locute_files::Error),
    /// The language model could not be trained or read.
    #[error(transparent)]
    LanguageModel(#[from] locute_lm::Error),
    /// One tree, or one line of a data file, is malformed. The trees after it can still be read.
    #[error("{}:{line}: {problem}", path.display())]
    Invalid {
        /// The file.
        path: PathBuf,
        /// The line, counting from 1.
        line: usize,
        /// What was found, and what was expected.
        problem: String,
    },
    /// The data do not allow the training that was asked for.
    #[error("{0}")]
    Training(String),
}

/// The result of this crate's fallible calls.
pub type Result<T> = std::result::Result<T, Error>;
