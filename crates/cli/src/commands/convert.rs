//! `locute convert`: meanings from any format into one.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use locute::files::open_text;
use locute::mrs::{Format, Mrs, ReadError, Reader};
use locute::tsdb::Profile;

/// Rewrite MRS, DMRS or EDS in another format, one a line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locute convert --to simpledmrs meanings.mrs")]
pub(crate) struct Convert {
    /// The format to write
    #[arg(long, value_name = "FORMAT", default_value = "simplemrs")]
    #[arg(value_parser = PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(|name| name.parse::<Format>()))]
    to: Format,
    /// Hide the word order: strip spans, shuffle relations and rename variables
    #[arg(long, value_name = "SEED")]
    scramble: Option<u64>,
    /// Files in any of the formats, or profiles, which give their gold MRSs
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
}

impl Convert {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let mut output = BufWriter::new(io::stdout().lock());
        let mut code = ExitCode::SUCCESS;
        if self.to == Format::Mrx {
            writeln!(output, "<mrs-list>")?;
        }
        for path in &self.files {
            let mut write = |item: i64, mrs| {
                let line = self.line(mrs).unwrap_or_else(|error| {
                    eprintln!("{}: item {item}: {error}", path.display());
                    code = ExitCode::FAILURE;
                    String::new()
                });
                writeln!(output, "{line}")
            };
            if path.is_dir() {
                let items = Profile::open(path)?.gold_items()?;
                items.iter().try_for_each(|item| write(item.id, item.mrs.parse()))?;
            } else {
                (1..)
                    .zip(Reader::new(open_text(path)?))
                    .try_for_each(|(item, mrs)| write(item, mrs))?;
            }
        }
        if self.to == Format::Mrx {
            writeln!(output, "</mrs-list>")?;
        }
        output.flush()?;
        Ok(code)
    }

    fn line(&self, mrs: Result<Mrs, ReadError>) -> anyhow::Result<String> {
        Ok(match self.scramble {
            Some(seed) => self.to.write(&mrs?.scrambled(seed))?,
            None => self.to.write(&mrs?)?,
        })
    }
}
