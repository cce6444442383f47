use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use locute::rank::experiment::{Plan, Progress, Report, Row};

use crate::options::Threads;

/// Train and compare the rankers of an experiment file, and write a report
#[derive(clap::Args)]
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
        for output in [&json, &page] {
            locute::files::refuse_overwrite(output, plan.data.iter().chain(&plan.test))?;
        }
        let report = plan.run(&folder, |Progress { ranker, done, total, reused }| {
            eprintln!(
                "[{done}/{total}] {ranker}{}",
                if reused { " (from an earlier run)" } else { "" }
            );
        })?;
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
