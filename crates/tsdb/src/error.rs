use std::path::{Path, PathBuf};

/// A profile that could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused, or a file is not text.
    #[error(transparent)]
    File(#[from] locute_files::Error),
    /// A line of one of its files is wrong.
    #[error("{}: line {line}: {cause}", path.display())]
    Line {
        /// The file.
        path: PathBuf,
        /// Counts from 1.
        line: usize,
        /// What was expected, and what was found.
        cause: String,
    },
    /// The folder as a whole is not what is needed.
    #[error("{}: {cause}", path.display())]
    Profile {
        /// The folder.
        path: PathBuf,
        /// What it lacks.
        cause: String,
    },
}

/// The result of reading or writing a profile.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn profile(path: &Path, cause: impl Into<String>) -> Self {
        Self::Profile { path: path.to_owned(), cause: cause.into() }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self + '_ {
        |cause| locute_files::Error::at(path)(cause).into()
    }
}
