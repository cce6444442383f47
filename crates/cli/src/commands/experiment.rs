use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use locute::rank::experiment::{Plan, Progress, Report, Row};

use crate::options::{Sharding, Threads};
use crate::terminal;

/// Train and compare the rankers of an experiment file, and write a report
#[derive(clap::Args)]
#[command(after_help = "Example:\n  locute experiment grid.toml --data hike-train -o grid")]
pub(crate) struct Experiment {
    /// The experiment, in TOML
    file: PathBuf,
    /// The folder for the results, from which a later run resumes [default: FILE, as .results]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Use this data in place of the file's; may be repeated
    #[arg(long)]
    data: Vec<PathBuf>,
    /// Test on this in place of the file's test data or folds; may be repeated
    #[arg(long, value_name = "DATA")]
    test: Vec<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    sharding: Sharding,
}

impl Experiment {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        self.threads.start()?;
        let mut plan = Plan::open(&self.file)?;
        for (given, planned) in [(self.data, &mut plan.data), (self.test, &mut plan.test)] {
            if !given.is_empty() {
                *planned = given;
            }
        }
        let folder = self.output.unwrap_or_else(|| self.file.with_extension("results"));
        let [json, page] = Report::FILES.map(|name| folder.join(name));
        for output in [&json, &page].into_iter().filter(|output| output.exists()) {
            locute::files::refuse_overwrite(output, plan.data.iter().chain(&plan.test))?;
        }
        let bar = terminal::progress();
        let progress = |Progress { ranker, done, total, reused }: Progress| {
            let source = if reused { " (from an earlier run)" } else { "" };
            terminal::advance(&bar, done, total, format_args!("[{done}/{total}] {ranker}{source}"));
        };
        if let Some(shard) = self.sharding.shard {
            plan.run_some(&folder, |ranker| shard.has(ranker), progress)?;
            shard
                .label(&(locute::files::read_text(&self.file)?, &plan.data, &plan.test))
                .save(&folder)?;
            return Ok(ExitCode::SUCCESS);
        }
        let report = plan.run(&folder, progress)?;
        bar.finish_and_clear();
        eprintln!("wrote {} and {}", page.display(), json.display());

        let mut out = std::io::stdout().lock();
        let random = report.rankers[report.best].figures.total.random;
        writeln!(out, "{} Random: {random:.2}%.\n", report.design)?;
        writeln!(out, "  exact {:>7}  features  ranker", format!("{}-best", report.n))?;
        for Row { name, features, figures, .. } in &report.rankers {
            let total = &figures.total;
            writeln!(out, "{:7.2} {:7.2} {features:9.0}  {name}", total.exact_match, total.n_best)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}
