use std::io::Write;
use std::process::ExitCode;

use clap::CommandFactory;

/// Print a script that completes Locute's commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(locute completions bash)")]
pub(crate) struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "locute", &mut script);
        std::io::stdout().write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}
