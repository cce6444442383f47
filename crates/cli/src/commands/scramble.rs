use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use locute::files::{refuse_overwrite, write_whole};

use crate::trees::{Columns, read_treebank};

/// Make input for `realize` from a treebank: shuffle the rows, and drop the word forms
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locute scramble test.conllu | locute realize")]
pub(crate) struct Scramble {
    /// Treebanks in CoNLL-U
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// Add the `lin=` hints of the 2019 shared task
    #[arg(long)]
    hints: bool,
    /// The order of the output's columns
    #[arg(long, value_enum, default_value = "ud")]
    columns: Columns,
    /// Also write the original sentences here, one a line, as `realize --tokens` would
    #[arg(long, value_name = "FILE")]
    references: Option<PathBuf>,
    /// Decides the order of the rows
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Scramble {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let (treebank, code) = read_treebank(&self.files)?;
        if let Some(path) = &self.references {
            refuse_overwrite(path, &self.files)?;
            write_whole(path, |file| {
                treebank
                    .sentences()
                    .try_for_each(|sentence| writeln!(file, "{}", sentence.tokenized()))
            })?;
        }
        let mut out = BufWriter::new(std::io::stdout().lock());
        for sentence in treebank.sentences() {
            let sentence =
                if self.hints { sentence.with_hints() } else { sentence.without_hints() };
            out.write_all(sentence.tree.scrambled(self.columns.into(), self.seed).as_bytes())?;
        }
        out.flush()?;
        Ok(code)
    }
}
