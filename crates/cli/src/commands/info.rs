use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::{Map, Value};

use crate::options::Format;

/// Describe a grammar, a model, or any other file that Locute wrote
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locute info erg.image\n  locute info hike.model --format json"
)]
pub(crate) struct Info {
    /// Such a file, a config.tdl or a .mem file [default: the built-in English grammar]
    file: Option<PathBuf>,
    /// How to print the facts
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Info {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let (facts, mut out) = (locute::describe(self.file.as_deref())?, std::io::stdout().lock());
        if self.format == Format::Json {
            writeln!(out, "{}", Value::Object(Map::from_iter(facts)))?;
            return Ok(ExitCode::SUCCESS);
        }
        for (name, value) in facts {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            writeln!(out, "{name:18} {text}")?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
