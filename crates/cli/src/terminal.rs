//! Progress and colour on standard error. Neither shows in a file or a pipe, and `NO_COLOR` is heeded.

use std::fmt::Display;
use std::io::{self, Write};

use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const ERROR: Style = AnsiColor::Red.on_default().bold();
const DOUBT: Style = AnsiColor::Yellow.on_default().bold();

/// Prints a message after its place and its kind, such as `error`.
pub(crate) fn say(place: &str, kind: &str, message: impl Display) -> io::Result<()> {
    let style = match kind {
        "error" | "failed" | "invalid" => ERROR,
        "warning" | "partial" => DOUBT,
        _ => Style::new().bold(),
    };
    // A message may quote its input, which must not steer the terminal.
    let message =
        message.to_string().replace(|c: char| c.is_control() && !"\n\t".contains(c), "\u{fffd}");
    anstream::stderr().write_all(format!("{place}{style}{kind}:{style:#} {message}\n").as_bytes())
}

/// A count of what is done, which shows the time left once it has a total.
pub(crate) fn progress() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{human_pos} done in {elapsed}").expect("it is well formed");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}

pub(crate) fn set_total(bar: &ProgressBar, total: usize) {
    let template = "{wide_bar} {human_pos} of {human_len}, {eta} left";
    bar.set_length(total as u64);
    bar.set_style(ProgressStyle::with_template(template).expect("it is well formed"));
}

/// Moves a bar on, and prints a line above it.
pub(crate) fn advance(bar: &ProgressBar, done: usize, total: usize, line: impl Display) {
    set_total(bar, total);
    bar.set_position(done as u64);
    bar.suspend(|| eprintln!("{line}"));
}
