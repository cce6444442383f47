use std::path::PathBuf;
use std::process::ExitCode;

use locute::{Answer, Search, Status, Transfer as Output, TransferSession, Transferer};

use crate::answers::{Printer, Style};
use crate::grammar_options::{open_grammar, seconds};
use crate::meanings::{self, Meaning};
use crate::options::{Format, Quantity, Threads};

/// Rewrite each meaning by the rules of a transfer grammar
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  locute transfer -g jaen/ace/config.tdl --model triples.lm -n 5 japanese.mrs",
    mut_arg("all", |option| option.help("Print every output, best first"))
)]
pub(crate) struct Transfer {
    /// Meanings, or profiles; none or `-` is standard input
    files: Vec<PathBuf>,
    /// The transfer grammar: an image, or a config.tdl
    #[arg(short, long)]
    grammar: PathBuf,
    /// A language model over the target's triples, to rank the outputs; see `locute triples`
    #[arg(short, long, value_name = "LM")]
    model: Option<PathBuf>,
    #[command(flatten)]
    quantity: Quantity,
    /// The time limit for one input; fractions allowed
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: std::time::Duration,
    /// How to print the results; JSON also names the rules that were used
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    threads: Threads,
}

impl Transfer {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let model = self.model.as_deref().map(locute::lm::Model::open).transpose()?;
        let transferer = Transferer::new(open_grammar(&self.grammar)?, model)?;
        let search = self.quantity.of(Search { time: Some(self.timeout), ..Search::default() });
        let style = Style { format: self.format, is_aligned: search.results == 1 };
        let work = |session: &mut TransferSession, (id, mrs): &Meaning| {
            let answer = match mrs {
                Ok(mrs) => session.transfer(mrs, &search),
                Err(why) => Answer::without_result(Status::Invalid, why),
            };
            style.show(*id, answer, |output| output.mrs.to_string(), Output::to_json)
        };
        let mut printer = Printer::new(style);
        let inputs = printer.inputs(&self.files, meanings::read)?;
        printer.answer_all(inputs, &self.threads, || transferer.session(), work)?;
        Ok(printer.finish()?)
    }
}
