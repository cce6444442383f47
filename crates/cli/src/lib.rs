//! The `locute` and `locute-ace` commands: thin shells over the `locute` library. They are
//! functions, so that the Python package can carry them too.

mod ace;
mod answers;
mod commands;
mod grammar_options;
mod meanings;
mod neural_options;
mod options;
mod sentences;
mod server;
mod terminal;
mod trees;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

/// Finds the sentences that express a meaning, and picks the one a person would write.
#[derive(Parser)]
#[command(name = "locute", version)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs `locute`; the first argument is the program's name.
pub fn locute(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    finish(Cli::parse_from(arguments).command.run(), 2)
}

/// Runs `locute-ace`; the first argument is the program's name.
pub fn locute_ace(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    finish(ace::Flags::parse_from(arguments).run(), ace::FAILURE)
}

fn finish(outcome: anyhow::Result<ExitCode>, failure: u8) -> ExitCode {
    match outcome {
        Ok(code) => code,
        Err(error) if reader_left(&error) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = terminal::say("", "error", format_args!("{error:#}"));
            ExitCode::from(failure)
        }
    }
}

/// Whether standard output was closed early, as by `head`.
fn reader_left(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>());
    causes.any(|cause| cause.kind() == std::io::ErrorKind::BrokenPipe)
}
