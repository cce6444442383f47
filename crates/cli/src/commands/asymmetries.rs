use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use locute::rank::asymmetry::MIN_TOTAL;

use crate::trees::{phrase_kinds, read_treebank};

/// Count how information statuses and kinds of phrase are ordered in a treebank's clauses
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locute asymmetries train.conllu")]
pub(crate) struct Asymmetries {
    /// Treebanks in CoNLL-U
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// Your own kinds of phrase
    #[arg(long, value_name = "FILE")]
    phrase_kinds: Option<PathBuf>,
}

impl Asymmetries {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let kinds = phrase_kinds(self.phrase_kinds.as_deref())?;
        let (treebank, code) = read_treebank(&self.files)?;
        let (counts, mut out) = (treebank.order_counts(&kinds), std::io::stdout().lock());
        let labels = counts.label_asymmetries();
        for (name, pairs) in [("statuses", &labels), ("kinds", &counts.kind_asymmetries())] {
            for pair in pairs.iter().filter(|pair| pair.total >= MIN_TOTAL) {
                writeln!(
                    out,
                    "{name}\t{}\t{}\t{:.2}\t{}",
                    pair.first, pair.second, pair.ratio, pair.total
                )?;
            }
        }
        let lopsided = labels.iter().filter(|pair| pair.is_lopsided());
        for status in lopsided.flat_map(|pair| [&pair.first, &pair.second]).collect::<BTreeSet<_>>()
        {
            writeln!(out, "typical\t{status}\t{}", counts.typical_kinds(status).join(" "))?;
        }
        for (name, pairs) in [
            ("labels", counts.precedences_from_labels()),
            ("syntax", counts.precedences_from_kinds()),
        ] {
            pairs.iter().try_for_each(|(first, second)| {
                writeln!(out, "{name}-feature\t{first}\t{second}")
            })?;
        }
        Ok(code)
    }
}
