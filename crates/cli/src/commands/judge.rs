use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use locute::files::{refuse_overwrite, write_whole};
use locute::metrics::judge::{Answers, Design, Report, Study, System};
use locute::metrics::read_aligned;

use crate::options::Format;

/// Have people rank the sentences of several systems
#[derive(clap::Subcommand)]
#[command(
    after_help = "Examples:\n  locute judge form a.txt b.txt --reference ref.txt -o form.html\n  locute judge report form.key.json answers-*.json"
)]
pub(crate) enum Judge {
    /// Write a blind, shuffled form for the items on which the systems differ, and its key
    Form(Form),
    /// Report mean ranks, significance and agreement
    Report {
        /// The key that was written with the form
        key: PathBuf,
        /// The file that each judge downloaded
        #[arg(required = true)]
        answers: Vec<PathBuf>,
        /// How to print the report
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
}

#[derive(clap::Args)]
pub(crate) struct Form {
    /// Each system's sentences, one a line
    #[arg(required = true, num_args = 2..)]
    systems: Vec<PathBuf>,
    /// The page for the judges; the key goes beside it, ending in .key.json
    #[arg(short, long, value_name = "HTML")]
    output: PathBuf,
    /// The original sentences, to be ranked unmarked among the others
    #[arg(short, long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// One more system to rank, whose differences bring in no items
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// A line to show above each item, such as the sentence before it
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,
    /// Ask about a random sample of at most this many items
    #[arg(long, value_name = "N")]
    items: Option<NonZeroUsize>,
    /// Decides the sample and the shuffling
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

impl Judge {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Form(form) => form.write()?,
            Self::Report { key, answers, format } => {
                let study = Study::read_key(&key)?;
                let answers = answers.iter().map(|path| Answers::read(path, &study));
                let report = Report::new(&study, &answers.collect::<Result<Vec<_>, _>>()?)?;
                match format {
                    Format::Json => {
                        writeln!(std::io::stdout(), "{}", serde_json::to_string(&report)?)?
                    }
                    Format::Text => write!(std::io::stdout(), "{report}")?,
                }
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Form {
    fn write(self) -> anyhow::Result<()> {
        let others = [&self.reference, &self.baseline, &self.context].into_iter().flatten();
        let inputs: Vec<&PathBuf> = self.systems.iter().chain(others).collect();
        refuse_overwrite(&self.output, &inputs)?;
        let mut files = read_aligned(&inputs)?;
        let contexts = self.context.as_ref().and_then(|_| files.pop()).unwrap_or_default();
        let names = inputs.iter().map(|path| path.display().to_string());
        let mut compared: Vec<_> =
            names.zip(files).map(|(name, sentences)| System { name, sentences }).collect();
        let yardsticks = compared.split_off(self.systems.len());
        let max_items = self.items.map(NonZeroUsize::get);
        let study =
            Study::new(&Design { compared, yardsticks, contexts, max_items, seed: self.seed })?;

        let key = self.output.with_extension("key.json");
        ensure!(
            !key.exists() || Study::read_key(&key).is_ok_and(|old| old == study),
            "{} is the key of another form, whose answers cannot be read without it; remove it or choose another name",
            key.display()
        );
        write_whole(&key, |file| file.write_all(study.key().as_bytes()))?;
        write_whole(&self.output, |file| file.write_all(study.form().as_bytes()))?;
        let (questions, form, key) = (study.questions(), self.output.display(), key.display());
        eprintln!("{questions} question(s). Send {form} to the judges, and keep {key} from them.");
        Ok(())
    }
}
