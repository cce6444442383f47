use std::path::{Path, PathBuf};
use std::process::ExitCode;

use locute::files::refuse_overwrite;
use locute::paraphrase::{
    Evidence, Paraphrase as Output, ParaphraseSession, Paraphraser, TranslationTable, Wish,
    candidate_lists,
};
use locute::service::Resources;
use locute::{Answer, Status, map_in_order};

use crate::answers::{Printer, Style};
use crate::grammar_options::SearchOptions;
use crate::options::{Format, Sharding, Threads};
use crate::sentences::{self, Sentence};

/// Say each sentence in another way; with --transfer and --target, translate it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echo 'Kim gave the dog a ball.' | locute paraphrase -n 3 --varied\n  locute paraphrase -g norwegian/config.tdl --transfer transfer/config.tdl --target english norwegian.txt",
    mut_arg("keep_icons", |option| option.help("Keep the information structure, so that a passive stays passive and an active active")),
    mut_arg("tree_model", |option| option.hide(true))
)]
pub(crate) struct Paraphrase {
    /// One sentence a line, or profiles; none or `-` is standard input
    files: Vec<PathBuf>,
    /// Print the N best different sentences
    #[arg(short, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    n: u32,
    /// Prefer results that are unlike the input and each other
    #[arg(long)]
    varied: bool,
    /// Allow a result with the input's own words
    #[arg(long)]
    allow_same: bool,
    /// How many readings go on, how many transfers of each, and how many realizations of each
    #[arg(long, value_name = "RxTxG", default_value = "5x5x50", value_parser = fan_out)]
    fan_out: [usize; 3],
    /// Also write all candidates and their features, for `locute rerank` to train a reranker on
    #[arg(long, value_name = "FILE", conflicts_with_all = ["reranker", "shard", "varied"])]
    lists: Option<PathBuf>,
    /// A language model of the target language, for a feature of --lists
    #[arg(long, requires = "lists")]
    lm: Option<PathBuf>,
    /// Sentences and their translations, for the lexical features of --lists
    #[arg(long, num_args = 2, value_names = ["SOURCE", "TARGET"], action = clap::ArgAction::Set, requires = "lists")]
    parallel: Vec<PathBuf>,
    /// How to print the results
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    sharding: Sharding,
    #[command(flatten)]
    resources: Resources,
    #[command(flatten)]
    search: SearchOptions,
}

fn fan_out(text: &str) -> Result<[usize; 3], &'static str> {
    let numbers: Option<Vec<usize>> =
        text.split('x').map(|part| part.parse().ok().filter(|&number| number > 0)).collect();
    numbers
        .and_then(|numbers| numbers.try_into().ok())
        .ok_or("expected three numbers above 0, as in 5x5x50")
}

impl Paraphrase {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let search = self.search.search(self.n as usize);
        let wish =
            Wish { fan_out: self.fan_out, allows_same: self.allow_same, is_varied: self.varied };
        let mut paraphraser = self.resources.paraphraser()?;
        paraphraser.check(&search)?;
        if let Some(lists) = &self.lists {
            paraphraser = self.with_evidence(paraphraser, lists)?;
        }
        let (style, mut all) = (Style { format: self.format, is_aligned: self.n == 1 }, Vec::new());
        let job = (&self.resources, &search, wish, self.format, &self.files);
        let mut printer = Printer::new(style).sharded(self.sharding.shard, &job)?;
        let inputs = printer.inputs(&self.files, sentences::read)?;
        let work = |session: &mut ParaphraseSession, (_, text): &Sentence| match text {
            Ok(text) if self.lists.is_some() => session.candidates(text, &search, wish),
            Ok(text) => session.paraphrase(text, &search, wish),
            Err(why) => Answer::without_result(Status::Invalid, why),
        };
        let deliver = |(id, _): Sentence, answer: Option<Answer<Output>>| {
            let mut answer = answer.unwrap_or_else(Answer::internal_error);
            all.extend(self.lists.as_ref().map(|_| answer.results.clone()));
            answer.results.truncate(search.results);
            let shown = style.show(id, answer, |result| result.surface.clone(), Output::to_json);
            printer.print(id, Some(shown))
        };
        map_in_order(inputs, self.threads.count(), || paraphraser.session(), work, deliver)?;
        if let Some(path) = &self.lists {
            candidate_lists(&all, paraphraser.evidence()).save(path)?;
        }
        Ok(printer.finish()?)
    }

    fn with_evidence(&self, paraphraser: Paraphraser, lists: &Path) -> anyhow::Result<Paraphraser> {
        let inputs = self.files.iter().chain(&self.parallel).chain(&self.lm);
        refuse_overwrite(lists, inputs.chain(self.resources.paths()))?;
        let table = match &*locute::metrics::read_aligned(&self.parallel)? {
            [source, target] => {
                Some(TranslationTable::train(source.iter().zip(target).map(|(a, b)| (&**a, &**b))))
            }
            _ => None,
        };
        let lm = self.lm.as_deref().map(locute::lm::Model::open).transpose()?;
        let evidence = Evidence { lm, table, ..paraphraser.evidence().clone() };
        Ok(paraphraser.with_evidence(evidence))
    }
}
