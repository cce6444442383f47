//! One module for each command.

use std::process::ExitCode;

#[derive(clap::Subcommand)]
pub(crate) enum Command {}

impl Command {
    /// An error means that nothing could run; exit status 1 that some input gave no result.
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {}
    }
}
