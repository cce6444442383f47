use std::path::PathBuf;
use std::process::ExitCode;

use locute::{Answer, Realization, Search, Session, Status, map_in_order};
use serde_json::json;

use crate::answers::{Printer, Style};
use crate::grammar_options::{GeneratorOptions, SearchOptions};
use crate::meanings::{self, Request};
use crate::neural_options::NeuralOptions;
use crate::options::{Format, Sharding, Threads};

/// Print the best sentence for each meaning
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locute generate dog.mrs\n  locute generate -g erg/ace/config.tdl -n 5 --format json profile/"
)]
pub(crate) struct Generate {
    /// MRS, DMRS or EDS in any of their notations, or profiles; none or `-` is standard input
    files: Vec<PathBuf>,
    #[command(flatten)]
    generator: GeneratorOptions,
    #[command(flatten)]
    neural: NeuralOptions,
    /// Print the N best different sentences
    #[arg(short, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    n: u32,
    /// Print every sentence that the grammar licenses, best first; implies --exact and --strict
    #[arg(long)]
    all: bool,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// With --format json, add the time and the steps that each input took
    #[arg(long)]
    statistics: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    sharding: Sharding,
    #[command(flatten)]
    search: SearchOptions,
}

impl Generate {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let mut search = self.search.search(self.n as usize);
        if self.all {
            search = Search { results: usize::MAX, exact: true, strict: true, ..search };
        }
        let generator = self.generator.open_with(&self.neural)?;
        generator.check(&search)?;
        let (grammar, style) =
            (generator.grammar(), Style { format: self.format, is_aligned: search.results == 1 });
        let value = |result: &Realization| locute::realization_json(grammar, result);
        let work = |session: &mut Session, (id, request): &Request| {
            let start = std::time::Instant::now();
            let generated = request.clone().and_then(|(mrs, directives)| {
                Ok(session.search(&mrs, &search.with_directives(&directives)?))
            });
            let (seconds, counts) = (
                start.elapsed().as_secs_f64(),
                generated.as_ref().map(|found| found.counts).unwrap_or_default(),
            );
            let answer = generated
                .map_or_else(|why| Answer::without_result(Status::Invalid, why), Answer::from);
            let shown = style.show(*id, answer, |result| result.surface.clone(), value);
            if self.statistics && self.format == Format::Json {
                shown.with_field("statistics", &json!({"seconds": seconds, "counts": counts}))
            } else {
                shown
            }
        };
        let (inputs, shard) =
            (meanings::read_requests(&self.files)?, self.sharding.shard.unwrap_or_default());
        let models = (&self.generator.model, &self.neural.neural_lm, self.neural.neural_weight);
        let job = (grammar.fingerprint(), models, &search, self.format, &self.files);
        let mut printer = Printer::new(self.sharding.shard.map(|shard| shard.label(&job)))?;
        printer.show_progress(&self.files, move |files| {
            Some(shard.select(meanings::read(files).ok()?).count())
        });
        let deliver = |(id, _): Request, answer| printer.print(style, id, answer);
        map_in_order(
            shard.select(inputs),
            self.threads.count(),
            || generator.session(),
            work,
            deliver,
        )?;
        Ok(printer.finish()?)
    }
}
