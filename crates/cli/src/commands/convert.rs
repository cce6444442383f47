//! `locute convert`: meanings from any format into one.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use locute::mrs::{Format, Mrs};

use crate::{meanings, terminal};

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
        let inputs = meanings::read(&self.files)?;
        let mut output = BufWriter::new(io::stdout().lock());
        let mut code = ExitCode::SUCCESS;
        if self.to == Format::Mrx {
            writeln!(output, "<mrs-list>")?;
        }
        for (id, mrs) in inputs {
            let line = mrs.and_then(|mrs| self.line(mrs));
            if let Err(why) = &line {
                terminal::say(&format!("{id}: "), "invalid", why)?;
                code = ExitCode::FAILURE;
            }
            writeln!(output, "{}", line.unwrap_or_default())?;
        }
        if self.to == Format::Mrx {
            writeln!(output, "</mrs-list>")?;
        }
        output.flush()?;
        Ok(code)
    }

    fn line(&self, mrs: Mrs) -> Result<String, String> {
        let scrambled = self.scramble.map(|seed| mrs.scrambled(seed));
        self.to.write(&scrambled.unwrap_or(mrs)).map_err(|why| why.to_string())
    }
}
