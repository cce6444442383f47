//! The `locute` command: a thin shell over the `locute` library.

mod answers;
mod commands;
mod grammar_options;
mod meanings;
mod options;
mod trees;

use std::process::ExitCode;

use clap::Parser;

/// Finds the sentences that express a meaning, and picks the one a person would write.
#[derive(Parser)]
#[command(name = "locute", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    match Cli::parse().command.run() {
        Ok(code) => code,
        Err(error) if reader_left(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Whether standard output was closed early, as by `head`.
fn reader_left(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    causes.any(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe)
}
