use std::path::PathBuf;
use std::process::ExitCode;

use locute::dependency::{Error, MAX_REALIZATIONS, Realization, Request, Tree, TreeReader};
use locute::{Answer, Status};
use serde_json::json;

use crate::answers::{Printable, Printer, Style};
use crate::options::{self, Threads};
use crate::trees::{Columns, realizer};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Conllu,
}

/// Turn unordered dependency trees into sentences
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locute realize trees.conllu\n  locute realize --model german.model -n 3 trees.conllu"
)]
pub(crate) struct Realize {
    /// Trees in CoNLL-U, or in the shared task's columns
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// A model from `locute train`; by default the built-in English one
    #[arg(short, long)]
    model: Option<PathBuf>,
    /// The N best distinct sentences. In text, each follows its score, and a blank line ends a list
    #[arg(short, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=MAX_REALIZATIONS as i64))]
    n: u16,
    /// Separate all tokens by spaces
    #[arg(long)]
    tokens: bool,
    /// The order of the input's columns; by default it is told from each tree
    #[arg(long, value_enum)]
    columns: Option<Columns>,
    /// Insert no function words into deep trees
    #[arg(long)]
    no_insertion: bool,
    /// How to print the results
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    threads: Threads,
}

impl Realize {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let realizer = realizer(self.model.as_deref())?;
        let request = Request { count: self.n.into(), insert: !self.no_insertion };
        let columns = self.columns.map(Into::into);
        let read = move |files: &[PathBuf]| {
            let open = |path: &PathBuf| Ok(TreeReader::open(path)?.with_columns(columns));
            let readers = files.iter().map(open).collect::<anyhow::Result<Vec<_>>>()?;
            Ok((1..).zip(readers.into_iter().flatten()))
        };
        let work = |(): &mut (), (id, tree): &(i64, Result<Tree, Error>)| {
            let answer = match tree {
                Ok(tree) => Answer::ok(realizer.realize(tree, request)),
                Err(why) => Answer::without_result(Status::Invalid, why),
            };
            self.show(*id, answer)
        };
        let mut printer = Printer::new(self.style());
        let inputs = printer.inputs(&self.files, read)?;
        printer.answer_all(inputs, &self.threads, || (), work)?;
        Ok(printer.finish()?)
    }

    fn style(&self) -> Style {
        let format = match self.format {
            Format::Json => options::Format::Json,
            Format::Text | Format::Conllu => options::Format::Text,
        };
        Style { format, is_aligned: self.n == 1 }
    }

    fn show(&self, id: i64, answer: Answer<Realization>) -> Printable {
        let surface = |result: &Realization| {
            if self.tokens { result.sentence.tokenized() } else { result.sentence.text() }
        };
        // Adding zero turns -0 into 0.
        let score = |result: &Realization| (f64::from(result.score) * 1e4).round() / 1e4 + 0.0;
        if let Format::Conllu = self.format {
            return Printable::verbatim(answer, |result| {
                let comments = [format!("input = {id}"), format!("score = {:.4}", score(result))];
                result.sentence.to_conllu(&comments)
            });
        }
        let text = |result: &Realization| match self.n {
            1 => surface(result),
            _ => format!("{:.4}\t{}", score(result), surface(result)),
        };
        let value =
            |result: &Realization| json!({"surface": surface(result), "score": score(result)});
        self.style().show(id, answer, text, value)
    }
}
