use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use locute::files::{refuse_overwrite, write_whole};
use locute::metrics::{Metric, read_aligned};
use locute::rank::rerank::{self, Comparison};
use locute::rank::{CandidateLists, Ranker, Training, formats};
use serde_json::json;

use crate::options::{Format, Threads};

/// Rerank any system's n-best lists, with a model or by cross-validation against references
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locute rerank dev.100best --reference dev.ref -o rerank.model\n  locute rerank test.100best --model rerank.model"
)]
pub(crate) struct Rerank {
    /// A Moses n-best list, JSON Lines, or other candidate lists with texts
    #[arg(value_name = "NBEST", default_value = "-")]
    lists: PathBuf,
    /// Rerank with this model, and train nothing
    #[arg(short, long, conflicts_with_all = ["output", "folds", "Training"])]
    model: Option<PathBuf>,
    /// The right sentences, one a line; repeat it for several references
    #[arg(short, long = "reference", value_name = "REF")]
    references: Vec<PathBuf>,
    /// What is reported, and trained for unless --grade says otherwise
    #[arg(long, default_value = "bleu")]
    metric: Metric,
    /// Ignore case when comparing with the references
    #[arg(long)]
    lowercase: bool,
    /// The folds of cross-validation
    #[arg(long, default_value_t = 10, value_name = "N")]
    folds: usize,
    /// Also train on all lists, and write that model
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    /// Also write the figures to this file, as JSON
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Print the N best of each list
    #[arg(short, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    n: u32,
    /// How to print the sentences
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    training: Training,
}

impl Rerank {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        self.threads.start()?;
        let inputs = [
            formats::files(&[&self.lists])?,
            self.references.clone(),
            self.model.iter().cloned().collect(),
        ];
        for output in self.output.iter().chain(&self.report) {
            refuse_overwrite(output, inputs.iter().flatten())?;
        }
        let lists = self.read()?;
        let scores = match &self.model {
            Some(model) => {
                let scoring = Ranker::open(model)?.scoring(&lists)?;
                lists.items().map(|item| scoring.scores(&item)).collect()
            }
            None => self.train(&lists)?,
        };
        let all_served = self.print(&lists, &scores)?;
        if lists.has_references() {
            self.compare(&lists, &scores)?;
        }
        Ok(ExitCode::from(u8::from(!all_served)))
    }

    fn read(&self) -> anyhow::Result<CandidateLists> {
        let mut lists = formats::read(&[&self.lists])?;
        if !self.references.is_empty() {
            lists = rerank::with_references(&lists, &read_aligned(&self.references)?)?;
        }
        if self.lowercase {
            lists.ignore_case();
        }
        let has_texts = lists.items().any(|item| (0..item.len()).any(|c| !item.text(c).is_empty()));
        ensure!(
            has_texts,
            "these candidates have no texts; `locute evaluate` measures a model on them"
        );
        ensure!(
            lists.has_references() || self.model.is_some(),
            "give --reference to train, or --model"
        );
        ensure!(lists.has_references() || self.report.is_none(), "a report needs --reference");
        Ok(lists)
    }

    /// Gives the cross-validated scores.
    fn train(&self, lists: &CandidateLists) -> anyhow::Result<Vec<Vec<f64>>> {
        let training =
            Training { grade: self.training.grade.or(Some(self.metric)), ..self.training.clone() };
        let scores = rerank::cross_validate(lists, &training, self.folds)?;
        if let Some(output) = &self.output {
            training.train(lists)?.ranker(true).save(output)?;
        }
        Ok(scores)
    }

    /// Prints a result for each input, also for those without a list; tells whether all had one.
    fn print(&self, lists: &CandidateLists, scores: &[Vec<f64>]) -> anyhow::Result<bool> {
        let mut out = BufWriter::new(std::io::stdout().lock());
        let mut listed = rerank::lines(lists).into_iter().zip(lists.items()).peekable();
        let (mut line, mut all_served) = (0, true);
        while listed.peek().is_some() {
            let mut best = Vec::new();
            if let Some((_, item)) = listed.next_if(|&(next, _)| next == line) {
                let scores = &scores[item.index()];
                let order = rerank::order(scores).into_iter().take(self.n as usize);
                best.extend(
                    order.map(|candidate| (item.text(candidate), scores[candidate], candidate + 1)),
                );
            }
            line += 1;
            all_served &= !best.is_empty();
            if self.format == Format::Json {
                let result = |&(text, score, rank): &(_, f64, usize)| json!({"surface": text, "score": score, "original_rank": rank});
                let results: Vec<_> = best.iter().map(result).collect();
                let (status, messages) = if best.is_empty() {
                    ("failed", &["no candidates"][..])
                } else {
                    ("ok", &[][..])
                };
                writeln!(
                    out,
                    "{}",
                    json!({"id": line, "status": status, "results": results, "messages": messages})
                )?;
            } else {
                best.iter().try_for_each(|(text, ..)| {
                    writeln!(out, "{}", text.replace(['\n', '\r'], " "))
                })?;
                if self.n > 1 || best.is_empty() {
                    writeln!(out)?;
                }
            }
        }
        out.flush()?;
        Ok(all_served)
    }

    fn compare(&self, lists: &CandidateLists, scores: &[Vec<f64>]) -> anyhow::Result<()> {
        let figures = Comparison::new(lists, scores, self.metric, self.training.seed);
        let how =
            if self.model.is_some() { String::new() } else { format!(", in {} folds", self.folds) };
        eprintln!("{} of {} sentences{how}", self.metric, figures.items);
        eprintln!("  random        {:8.4}", figures.random);
        eprintln!("  first choice  {:8.4}", figures.first_choice);
        eprintln!(
            "  reranked      {:8.4}  (against the first choice, p = {:.3})",
            figures.reranked, figures.p_value
        );
        eprintln!("  oracle        {:8.4}", figures.oracle);
        if let Some(report) = &self.report {
            write_whole(report, |file| writeln!(file, "{}", json!(figures)))?;
        }
        Ok(())
    }
}
