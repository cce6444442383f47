//! Prints one answer for each input, as text or as JSON.

use std::fmt::Debug;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use indicatif::ProgressBar;
use locute::chart::Counts;
use locute::shard::{Shard, Tally};
use locute::{Answer, Status, map_in_order};
use serde_json::{Value, json};

use crate::options::{Format, Threads};
use crate::terminal;

/// An answer that is ready to print, so that the worker threads do the formatting.
pub(crate) struct Printable {
    output: String,
    messages: Vec<String>,
    status: Status,
}

impl Printable {
    /// An answer in a notation of the command's own.
    pub(crate) fn verbatim<R>(answer: Answer<R>, text: impl Fn(&R) -> String) -> Self {
        let Answer { status, results, messages } = answer;
        Self { output: results.iter().map(text).collect(), messages, status }
    }
}

/// The format, for commands that can also say what a search cost.
#[derive(clap::Args)]
pub(crate) struct Reporting {
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: Format,
    /// With --format json, add the time and the steps that each input took
    #[arg(long)]
    statistics: bool,
}

impl Reporting {
    pub(crate) fn add_cost(
        &self,
        mut shown: Printable,
        time: Duration,
        counts: Counts,
    ) -> Printable {
        if self.statistics
            && self.format == Format::Json
            && let Some(open) = shown.output.strip_suffix("}\n")
        {
            let cost = json!({"seconds": time.as_secs_f64(), "counts": counts});
            shown.output = format!("{open},\"statistics\":{cost}}}\n");
        }
        shown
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
    style: Style,
    shard: Option<Shard>,
    progress: ProgressBar,
}

impl Printer {
    pub(crate) fn new(style: Style) -> Self {
        Self { inputs: 0, without_result: 0, style, shard: None, progress: ProgressBar::hidden() }
    }

    /// Writes a shard for `locute merge`, if one is named. `job` is what all shards must agree on.
    pub(crate) fn sharded(self, shard: Option<Shard>, job: &impl Debug) -> io::Result<Self> {
        if let Some(shard) = shard {
            writeln!(io::stdout(), "{}", json!(shard.label(job)))?;
        }
        Ok(Self { shard, ..self })
    }

    /// Opens the files with `read`, and gives the inputs that are this shard's.
    pub(crate) fn inputs<I: Iterator, R>(
        &mut self,
        files: &[PathBuf],
        read: R,
    ) -> anyhow::Result<impl Iterator<Item = I::Item> + use<I, R>>
    where
        R: Fn(&[PathBuf]) -> anyhow::Result<I> + Send + 'static,
    {
        let shard = self.shard.unwrap_or_default();
        let inputs = shard.select(read(files)?);
        self.show_progress(files, move |files| Some(shard.select(read(files).ok()?).count()));
        Ok(inputs)
    }

    /// Shows progress, unless the answers do. If the files can be read twice, `count` does so
    /// meanwhile, which gives the time left.
    fn show_progress(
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

    /// Answers inputs on several threads, each with a `worker` of its own, and prints them in order.
    pub(crate) fn answer_all<T: Send, W>(
        &mut self,
        inputs: impl Iterator<Item = (i64, T)> + Send,
        threads: &Threads,
        worker: impl Fn() -> W + Sync,
        work: impl Fn(&mut W, &(i64, T)) -> Printable + Sync,
    ) -> io::Result<()> {
        map_in_order(inputs, threads.count(), worker, work, |(id, _), shown| self.print(id, shown))
    }

    /// `None` is the answer to an input on which a worker panicked.
    pub(crate) fn print(&mut self, id: i64, answer: Option<Printable>) -> io::Result<()> {
        let Printable { output, messages, status } = answer.unwrap_or_else(|| {
            self.style.show(
                id,
                Answer::<()>::internal_error(),
                |()| String::new(),
                |()| Value::Null,
            )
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
        let output = if self.shard.is_some() { format!("{}\n", json!(output)) } else { output };
        io::stdout().write_all(output.as_bytes())
    }

    /// Ends the output, and gives the exit status.
    pub(crate) fn finish(self) -> io::Result<ExitCode> {
        if self.shard.is_some() {
            let tally = Tally { inputs: self.inputs, without_result: self.without_result };
            writeln!(io::stdout(), "{}", json!(tally))?;
        }
        Ok(ExitCode::from(u8::from(self.without_result > 0)))
    }
}
