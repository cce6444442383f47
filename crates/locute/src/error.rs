/// Why a job could not start, or could not go on. What is wrong with one input is in its answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] locute_files::Error),
    /// A grammar could not be compiled or opened.
    #[error(transparent)]
    Grammar(#[from] locute_grammar::Error),
    /// A model could not be read or trained.
    #[error(transparent)]
    Model(#[from] locute_rank::Error),
    /// A language model could not be read or trained.
    #[error(transparent)]
    LanguageModel(#[from] locute_lm::Error),
    /// A pretrained language model could not be fetched or read.
    #[error(transparent)]
    NeuralModel(#[from] locute_neural::Error),
    /// A model for dependency trees could not be read.
    #[error(transparent)]
    TreeModel(#[from] locute_dependency::Error),
    /// A profile could not be read or written.
    #[error(transparent)]
    Profile(#[from] locute_tsdb::Error),
    /// The settings do not fit the grammar or the data.
    #[error("{0}")]
    Unusable(String),
}

/// The result of setting up or running a job.
pub type Result<T> = std::result::Result<T, Error>;
