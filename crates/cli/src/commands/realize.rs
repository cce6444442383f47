use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use locute::dependency::{Error, MAX_REALIZATIONS, Realization, Request, Tree, TreeReader};
use serde_json::json;

use crate::options::Threads;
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
        let open =
            |path: &PathBuf| Ok(TreeReader::open(path)?.with_columns(self.columns.map(Into::into)));
        let readers = self.files.iter().map(open).collect::<anyhow::Result<Vec<_>>>()?;
        let answer = |(): &mut (), (tree, id): &(Result<Tree, Error>, usize)| match tree {
            Ok(tree) => self.render(*id, &realizer.realize(tree, request), None),
            Err(error) => self.render(*id, &[], Some(error)),
        };
        let (mut out, mut code) = (std::io::stdout().lock(), ExitCode::SUCCESS);
        let print = |(tree, id), text: Option<String>| {
            match tree {
                Ok(_) => {}
                Err(error @ Error::Invalid { .. }) => {
                    eprintln!("error: {error}");
                    code = ExitCode::FAILURE;
                }
                Err(unreadable) => return Err(unreadable.into()),
            }
            let text = text.with_context(|| format!("an internal error stopped input {id}"))?;
            anyhow::Ok(out.write_all(text.as_bytes())?)
        };
        let trees = readers.into_iter().flatten().zip(1..);
        locute::map_in_order(trees, self.threads.count(), || (), answer, print)?;
        Ok(code)
    }

    fn render(&self, id: usize, results: &[Realization], error: Option<&Error>) -> String {
        let surface = |result: &Realization| {
            if self.tokens { result.sentence.tokenized() } else { result.sentence.text() }
        };
        let score = |result: &Realization| (f64::from(result.score) * 1e4).round() / 1e4 + 0.0;
        match self.format {
            Format::Text if self.n == 1 => results.first().map(surface).unwrap_or_default() + "\n",
            Format::Text => {
                results
                    .iter()
                    .map(|result| format!("{:.4}\t{}\n", score(result), surface(result)))
                    .collect::<String>()
                    + "\n"
            }
            Format::Json => {
                let results: Vec<_> = results
                    .iter()
                    .map(|result| json!({"surface": surface(result), "score": score(result)}))
                    .collect();
                let (status, messages) =
                    error.map_or(("ok", vec![]), |error| ("invalid", vec![error.to_string()]));
                format!(
                    "{}\n",
                    json!({"id": id, "status": status, "results": results, "messages": messages})
                )
            }
            Format::Conllu => {
                let comments =
                    |result| [format!("input = {id}"), format!("score = {:.4}", score(result))];
                results.iter().map(|result| result.sentence.to_conllu(&comments(result))).collect()
            }
        }
    }
}
