use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use locute::{Answer, Realization, Session, Status, realization_json};

use crate::answers::{Printer, Reporting, Style};
use crate::grammar_options::{GeneratorOptions, SearchOptions};
use crate::meanings::{self, Request};
use crate::neural_options::NeuralOptions;
use crate::options::{Quantity, Sharding, Threads};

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
    #[command(flatten)]
    quantity: Quantity,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    sharding: Sharding,
    #[command(flatten)]
    search: SearchOptions,
}

impl Generate {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let (search, format) = (self.quantity.of(self.search.search(1)), self.reporting.format);
        let generator = self.generator.open_with(&self.neural)?;
        generator.check(&search)?;
        let (grammar, style) =
            (generator.grammar(), Style { format, is_aligned: search.results == 1 });
        let value = |result: &Realization| realization_json(grammar, result);
        let work = |session: &mut Session, (id, request): &Request| {
            let start = Instant::now();
            let generated = request.clone().and_then(|(mrs, directives)| {
                Ok(session.search(&mrs, &search.with_directives(&directives)?))
            });
            let time = start.elapsed();
            let counts = generated.as_ref().map(|found| found.counts).unwrap_or_default();
            let answer = generated
                .map_or_else(|why| Answer::without_result(Status::Invalid, why), Answer::from);
            let shown = style.show(*id, answer, |result| result.surface.clone(), value);
            self.reporting.add_cost(shown, time, counts)
        };
        let models = (&self.generator.model, &self.neural.neural_lm, self.neural.neural_weight);
        let job = (grammar.fingerprint(), models, &search, format, &self.files);
        let mut printer = Printer::new(style).sharded(self.sharding.shard, &job)?;
        let inputs = printer.inputs(&self.files, meanings::read_requests)?;
        printer.answer_all(inputs, &self.threads, || generator.session(), work)?;
        Ok(printer.finish()?)
    }
}
