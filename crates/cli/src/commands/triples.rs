use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use crate::meanings;

/// Print the dependency triples of meanings, to train the model that ranks transfer's outputs
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  locute triples gold/hike | locute lm train --order 3 --pretokenized -o triples.lm"
)]
pub(crate) struct Triples {
    /// Meanings, or profiles; none or `-` is standard input
    files: Vec<PathBuf>,
}

impl Triples {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let (mut out, mut has_failed) = (BufWriter::new(std::io::stdout().lock()), false);
        for (id, mrs) in meanings::read(&self.files)? {
            match mrs {
                Ok(mrs) => locute::triples(&mrs)
                    .iter()
                    .try_for_each(|triple| writeln!(out, "{}", triple.join(" ")))?,
                Err(why) => {
                    eprintln!("{id}: invalid: {why}");
                    has_failed = true;
                }
            }
        }
        out.flush()?;
        Ok(ExitCode::from(u8::from(has_failed)))
    }
}
