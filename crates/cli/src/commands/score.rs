use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::RangedU64ValueParser;
use locute::metrics::{Comparison, Metric, Preparation, Scorer, read_aligned};

use crate::options::Format;

/// Score sentences against references, or test whether two systems differ
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locute score --metric bleu --reference ref.txt output.txt")]
pub(crate) struct Score {
    /// One system's sentences, one a line, or two systems' to compare
    #[arg(value_name = "HYP", num_args = 1..=2, default_value = "-")]
    systems: Vec<PathBuf>,
    /// bleu, bleu-sr, nist, nist-sr, chrf, ter, word-accuracy, neva, gtm, meteor or exact-match
    #[arg(short, long, value_name = "NAME", default_value = "bleu")]
    metric: Metric,
    /// The right sentences, one a line; repeat it for several references
    #[arg(short, long = "reference", value_name = "REF", required = true)]
    references: Vec<PathBuf>,
    /// Ignore case
    #[arg(long)]
    lowercase: bool,
    /// Split at white space only
    #[arg(long)]
    pretokenized: bool,
    /// Print each sentence's score, with a column for each system
    #[arg(long, conflicts_with = "format")]
    sentences: bool,
    /// How often the bootstrap resamples the test set
    #[arg(long, default_value_t = 1000, value_parser = RangedU64ValueParser::<usize>::new().range(1..=1_000_000))]
    samples: usize,
    /// Decides the bootstrap's samples
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Score {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let metric = self.metric;
        let files = read_aligned(&[&self.references[..], &self.systems].concat())?;
        let (references, systems) = files.split_at(self.references.len());
        let preparation = Preparation {
            lowercase: metric.preparation().lowercase || self.lowercase,
            split_punctuation: metric.preparation().split_punctuation && !self.pretokenized,
        };
        let items = 0..files[0].len();
        let of_item = |item| references.iter().map(move |file| &file[item]);
        let scorer = Scorer::with_preparation(metric, preparation, items.clone().map(of_item));
        let systems: Vec<_> = systems.iter().map(|system| scorer.all_statistics(system)).collect();

        let mut out = BufWriter::new(std::io::stdout().lock());
        let json = self.format == Format::Json;
        if self.sentences {
            for item in items {
                let scores = systems
                    .iter()
                    .map(|system| format!("{:.6}", metric.sentence_score(&system[item])));
                writeln!(out, "{}", Vec::from_iter(scores).join("\t"))?;
            }
        } else if let [a, b] = &systems[..] {
            let comparison = Comparison::new(metric, a, b, self.samples, self.seed);
            match json {
                true => writeln!(out, "{}", serde_json::to_string(&comparison)?)?,
                false => self.print(&comparison, &mut out)?,
            }
        } else {
            let score = metric.corpus_score(&systems[0].iter().sum());
            match json {
                true => writeln!(out, "{}", serde_json::json!({"metric": metric, "score": score}))?,
                false => writeln!(out, "{score:.4}")?,
            }
        }
        out.flush()?;
        Ok(ExitCode::SUCCESS)
    }

    fn print(&self, comparison: &Comparison, out: &mut impl Write) -> std::io::Result<()> {
        let Comparison { scores, wins, bootstrap, sign_test, wilcoxon } = comparison;
        writeln!(out, "{:>13}  {:>20}  better on  system", self.metric, "95% interval")?;
        for (system, path) in self.systems.iter().enumerate() {
            let (low, high) = bootstrap.intervals[system];
            let interval = format!("{low:.4} to {high:.4}");
            writeln!(
                out,
                "{:13.4}  {interval:>20}  {:9}  {}",
                scores[system],
                wins[system],
                path.display()
            )?;
        }
        writeln!(out, "\npaired bootstrap  p = {:.4}", bootstrap.p_value)?;
        writeln!(out, "sign test         p = {sign_test:.4}")?;
        writeln!(out, "Wilcoxon          p = {wilcoxon:.4}")
    }
}
