use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use locute::shard::{merge_answers, merge_folders};

/// Join what --shard I/N made; a missing, repeated or unfinished shard is refused
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locute merge sentences.*.shard > sentences.txt\n  locute merge treebank.* -o treebank"
)]
pub(crate) struct Merge {
    /// Files of answers, or folders of a treebank or an experiment, in any order
    #[arg(required = true, value_name = "SHARD")]
    shards: Vec<PathBuf>,
    /// The new folder, if the shards are folders
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
}

impl Merge {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        ensure!(
            self.shards[0].is_dir() == self.output.is_some(),
            "folders are merged into -o DIR, and files to standard output"
        );
        if let Some(output) = &self.output {
            merge_folders(&self.shards, output)?;
            return Ok(ExitCode::SUCCESS);
        }
        let mut out = BufWriter::new(std::io::stdout().lock());
        let tally = merge_answers::<anyhow::Error>(&self.shards, &mut out)?;
        out.flush()?;
        Ok(ExitCode::from(u8::from(tally.without_result > 0)))
    }
}
