//! The `locute-ace` command.

fn main() -> std::process::ExitCode {
    locute_cli::locute_ace(std::env::args_os())
}
