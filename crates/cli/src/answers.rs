//! Prints one answer for each input, as text or as JSON.

use std::io::{self, Write};
use std::process::ExitCode;

use locute::{Answer, Status};
use serde_json::{Value, json};

use crate::options::Format;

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
        let label = if status == Status::Ok {
            "note".to_owned()
        } else {
            json!(status).as_str().unwrap_or_default().to_owned()
        };
        Printable {
            output,
            messages: messages
                .into_iter()
                .map(|message| format!("{id}: {label}: {message}"))
                .collect(),
            status,
        }
    }
}

/// Writes answers as they come, and keeps the exit status.
#[derive(Default)]
pub(crate) struct Printer {
    pub(crate) inputs: usize,
    pub(crate) without_result: usize,
}

impl Printer {
    /// `None` is the answer to an input on which a worker panicked.
    pub(crate) fn print(
        &mut self,
        style: Style,
        id: i64,
        answer: Option<Printable>,
    ) -> io::Result<()> {
        let answer = answer.unwrap_or_else(|| {
            style.show(id, Answer::<()>::internal_error(), |()| String::new(), |()| Value::Null)
        });
        self.inputs += 1;
        self.without_result +=
            usize::from([Status::Failed, Status::Invalid].contains(&answer.status));
        answer.messages.iter().try_for_each(|message| writeln!(io::stderr(), "{message}"))?;
        io::stdout().write_all(answer.output.as_bytes())
    }

    pub(crate) fn exit_code(&self) -> ExitCode {
        ExitCode::from(u8::from(self.without_result > 0))
    }
}
