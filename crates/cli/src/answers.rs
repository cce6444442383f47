//! Prints one answer for each input, as text or as JSON.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::ProgressBar;
use locute::shard::{Label, Tally};
use locute::{Answer, Status};
use serde_json::{Value, json};

use crate::options::Format;
use crate::terminal;

/// An answer that is ready to print, so that the worker threads do the formatting.
pub(crate) struct Printable {
    output: String,
    messages: Vec<String>,
    status: Status,
}

impl Printable {
    /// Adds a field to a JSON answer.
    pub(crate) fn with_field(mut self, name: &str, value: &Value) -> Self {
        if let Some(open) = self.output.strip_suffix("}\n") {
            self.output = format!("{open},{}:{value}}}\n", json!(name));
        }
        self
    }
}

/// How answers are shown.
#[derive(Clone, Copy)]
pub(crate) struct Style {
    pub(crate) format: Format,
    /// Whether an input gives exactly one line of text; otherwise an empty line follows its results.
    pub(crate) is_aligned: bool,
}

impl Style {
    pub(crate) fn show<R>(
        self,
        id: i64,
        answer: Answer<R>,
        text: impl Fn(&R) -> String,
        value: impl Fn(&R) -> Value,
    ) -> Printable {
        let Answer { status, results, messages } = answer;
        if self.format == Format::Json {
            let results: Vec<Value> = results.iter().map(value).collect();
            let output = format!(
                "{{\"id\":{id},\"status\":{},\"results\":{},\"messages\":{}}}\n",
                json!(status),
                json!(results),
                json!(messages)
            );
            return Printable { output, messages: Vec::new(), status };
        }
        let mut output: String =
            results.iter().map(|result| text(result).replace(['\n', '\r'], " ") + "\n").collect();
        output.extend((output.is_empty() || !self.is_aligned).then_some('\n'));
        Printable { output, messages, status }
    }
}

/// Writes answers as they come, and keeps the exit status.
pub(crate) struct Printer {
    pub(crate) inputs: usize,
    pub(crate) without_result: usize,
    is_shard: bool,
    progress: ProgressBar,
}

impl Default for Printer {
    fn default() -> Self {
        Self { inputs: 0, without_result: 0, is_shard: false, progress: ProgressBar::hidden() }
    }
}

impl Printer {
    /// With a label, it writes a shard for `locute merge`.
    pub(crate) fn new(label: Option<Label>) -> io::Result<Self> {
        if let Some(label) = &label {
            writeln!(io::stdout(), "{}", json!(label))?;
        }
        Ok(Self { is_shard: label.is_some(), ..Self::default() })
    }

    /// Shows progress, unless the answers do. If the files can be read twice, `count` does so
    /// meanwhile, which gives the time left.
    pub(crate) fn show_progress(
        &mut self,
        files: &[PathBuf],
        count: impl FnOnce(&[PathBuf]) -> Option<usize> + Send + 'static,
    ) {
        if io::stdout().is_terminal() || files.is_empty() && io::stdin().is_terminal() {
            return;
        }
        self.progress = terminal::progress();
        let are_stored =
            !files.is_empty() && files.iter().all(|path| path.is_file() || path.is_dir());
        if are_stored && !self.progress.is_hidden() {
            let (bar, files) = (self.progress.downgrade(), files.to_vec());
            std::thread::spawn(move || {
                count(&files)
                    .zip(bar.upgrade())
                    .map(|(total, bar)| terminal::set_total(&bar, total))
            });
        }
    }

    /// `None` is the answer to an input on which a worker panicked.
    pub(crate) fn print(
        &mut self,
        style: Style,
        id: i64,
        answer: Option<Printable>,
    ) -> io::Result<()> {
        let Printable { output, messages, status } = answer.unwrap_or_else(|| {
            style.show(id, Answer::<()>::internal_error(), |()| String::new(), |()| Value::Null)
        });
        self.inputs += 1;
        self.without_result += usize::from([Status::Failed, Status::Invalid].contains(&status));
        for message in messages {
            let kind = if status == Status::Ok { json!("note") } else { json!(status) };
            self.progress.suspend(|| {
                terminal::say(&format!("{id}: "), kind.as_str().unwrap_or_default(), message)
            })?;
        }
        self.progress.inc(1);
        let output = if self.is_shard { format!("{}\n", json!(output)) } else { output };
        io::stdout().write_all(output.as_bytes())
    }

    /// Ends the output, and gives the exit status.
    pub(crate) fn finish(self) -> io::Result<ExitCode> {
        if self.is_shard {
            let tally = Tally { inputs: self.inputs, without_result: self.without_result };
            writeln!(io::stdout(), "{}", json!(tally))?;
        }
        Ok(self.exit_code())
    }

    pub(crate) fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.without_result > 0))
    }
}
