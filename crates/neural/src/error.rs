use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Why a model could not be fetched or read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] locute_files::Error),
    /// A file is damaged, or is of a model that cannot be run.
    #[error("{}: {problem}", path.display())]
    Unusable {
        /// The file.
        path: PathBuf,
        /// What was found, and what was expected.
        problem: String,
    },
    /// The name is not one that a hub could have.
    #[error("`{0}` is neither a folder nor a model's name, such as openai-community/gpt2")]
    Name(String),
    /// The hub could not be reached, or refused.
    #[error("cannot download {url}: {problem}")]
    Download {
        /// The file's address.
        url: String,
        /// The reason.
        problem: String,
    },
}

/// The result of fetching or reading a model.
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Attaches `path` to a problem, for `map_err`.
    pub(crate) fn at<P: Display>(path: &Path) -> impl Fn(P) -> Self + '_ {
        |problem| Self::Unusable { path: path.to_owned(), problem: problem.to_string() }
    }
}
