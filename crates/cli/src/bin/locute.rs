//! The `locute` command.

fn main() -> std::process::ExitCode {
    locute_cli::locute(std::env::args_os())
}
