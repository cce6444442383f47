//! One module for each command.

mod judge;
mod lm;
mod score;

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Score(score::Score),
    #[command(subcommand)]
    Lm(lm::Lm),
    #[command(subcommand)]
    Judge(judge::Judge),
}

impl Command {
    /// An error means that nothing could run; exit status 1 that some input gave no result.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Score(command) => command.run(),
            Self::Lm(command) => command.run(),
            Self::Judge(command) => command.run(),
        }
    }
}
