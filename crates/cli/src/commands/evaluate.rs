use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use locute::metrics::Metric;
use locute::rank::{Breakdown, Item, Measures, Ranker, formats};
use locute::{NeuralModel, RealizationRanker};

use crate::neural_options::NeuralOptions;
use crate::options::{Format, Threads};
use crate::trees;

/// Measure a model on held-out data
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locute evaluate --model ranker.model dev-treebank\n  locute evaluate --model trees.model test.conllu"
)]
pub(crate) struct Evaluate {
    /// CoNLL-U files; or treebank folders, candidate stores, TADM events, SVMlight files or JSON Lines
    #[arg(required = true)]
    data: Vec<PathBuf>,
    /// A Locute model or a .mem file; for CoNLL-U, by default the built-in English model
    #[arg(short, long)]
    model: Option<PathBuf>,
    #[command(flatten)]
    neural: NeuralOptions,
    /// Give the trees of a CoNLL-U file the `lin=` hints of the 2019 shared task
    #[arg(long)]
    hints: bool,
    /// Also count how often a preferred candidate is among the N best
    #[arg(short, long = "n-best", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    n: u32,
    /// Count only items with at least this many candidates
    #[arg(long, default_value_t = 2, value_name = "N")]
    min_candidates: usize,
    /// Prefer the candidates that are closest to the reference by this metric ("best match")
    #[arg(long, value_name = "METRIC")]
    grade: Option<Metric>,
    /// Score the top candidates against the references, if there are any; may be repeated
    #[arg(long = "metric", value_name = "METRIC", default_values_t = Measures::USUAL_METRICS)]
    metrics: Vec<Metric>,
    /// Add tables by ambiguity, length and source; JSON always has them
    #[arg(long)]
    details: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    threads: Threads,
}

impl Evaluate {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        self.threads.start()?;
        if trees::are_trees(&self.data)? {
            ensure!(self.neural.neural_lm.is_none(), "--neural-lm does not apply to CoNLL-U");
            return trees::evaluate(self.model.as_deref(), &self.data, self.hints, self.format);
        }
        self.evaluate_ranker()?;
        Ok(ExitCode::SUCCESS)
    }

    fn evaluate_ranker(&self) -> anyhow::Result<()> {
        let ranker = Ranker::open(self.model.as_ref().context("name the ranker with --model")?)?;
        let mut lists = formats::read(&self.data)?;
        if let Ranker::Linear(model) = &ranker {
            RealizationRanker::check_lists(model, &lists)?;
            ensure!(
                self.neural.neural_lm.is_none() || NeuralModel::needed_by(model).is_none(),
                "this ranker has a neural feature of its own, which --neural-lm would count twice"
            );
        }
        if let Some(metric) = self.grade {
            lists = lists.graded_by(metric)?;
        }
        let measures = Measures::new(&lists, self.n as usize, self.min_candidates, &self.metrics);
        let (scoring, neural) = (ranker.scoring(&lists)?, self.neural.open()?);
        ensure!(
            neural.is_none()
                || lists.items().any(|item| item.len() > 1 && item.text(0) != item.text(1)),
            "--neural-lm needs the candidates' texts, which this data lacks"
        );
        let scores = |item: &Item| {
            let mut scores = scoring.scores(item);
            if let Some(neural) = &neural {
                neural
                    .rescore(&Vec::from_iter((0..item.len()).map(|at| item.text(at))), &mut scores);
            }
            scores
        };
        let outcomes = measures.outcomes_by(scores, 0..lists.len());
        let least = self.min_candidates;
        ensure!(!outcomes.is_empty(), "no item offers a choice among {least} or more candidates");
        let (figures, skipped) = (measures.break_down(&outcomes), lists.len() - outcomes.len());
        let mut out = std::io::stdout().lock();
        match self.format {
            Format::Text => self.print(&figures, skipped, &mut out)?,
            Format::Json => {
                let mut json = serde_json::to_value(&figures)?;
                (json["skipped"], json["n"]) = (skipped.into(), self.n.into());
                writeln!(out, "{json}")?;
            }
        }
        Ok(())
    }

    fn print(
        &self,
        figures: &Breakdown,
        skipped: usize,
        out: &mut impl Write,
    ) -> std::io::Result<()> {
        let total = &figures.total;
        writeln!(out, "{:16}{:8}", "items", total.items)?;
        if skipped > 0 {
            writeln!(
                out,
                "{:16}{skipped:8}  (too few candidates, or none better than another)",
                "skipped"
            )?;
        }
        for (name, share) in [
            ("exact match", total.exact_match),
            (&format!("{}-best", self.n), total.n_best),
            ("random", total.random),
            ("error reduction", total.error_reduction),
        ] {
            writeln!(out, "{name:16}{share:8.2}%")?;
        }
        total.metrics.iter().try_for_each(|(name, score)| writeln!(out, "{name:16}{score:8.4}"))?;
        let tables = [
            ("candidates", &figures.by_ambiguity),
            ("words", &figures.by_length),
            ("source", &figures.by_group),
        ];
        for (title, parts) in
            tables.into_iter().filter(|(_, parts)| self.details && !parts.is_empty())
        {
            writeln!(out, "\n   items   exact  random  {title}")?;
            for part in parts {
                let (label, part) = (&part.label, &part.evaluation);
                writeln!(
                    out,
                    "{:8}{:8.2}{:8.2}  {label}",
                    part.items, part.exact_match, part.random
                )?;
            }
        }
        Ok(())
    }
}
