use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use locute::files::refuse_overwrite;
use locute::rank::{Model, NET, formats};

/// Write candidate lists or a model for another tool
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locute export ranker.model -o ranker.mem\n  locute export treebank -o lists.jsonl"
)]
pub(crate) struct Export {
    /// Candidate lists in any form that `train` reads; or, for `mem` and `weights`, one model
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// Where to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// By default the output's extension: .events, .svm, .jsonl, .lists, .mem or .tsv
    #[arg(long, value_enum)]
    format: Option<Target>,
    /// Where tadm and svmlight keep the numbers of named features; use one file for all exports
    #[arg(long, value_name = "FILE")]
    numbers: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Target {
    /// TADM events with numbered features
    Tadm,
    /// TADM events with named features
    TadmNamed,
    /// SVMlight ranking data
    Svmlight,
    /// JSON Lines, an item on each line
    Jsonl,
    /// Locute's candidate store, the fastest to read
    Lists,
    /// A model's local trees, for ACE
    Mem,
    /// A model's weights and features, separated by a tab
    Weights,
}

impl Target {
    fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()? {
            "events" => Self::Tadm,
            "svm" => Self::Svmlight,
            "jsonl" => Self::Jsonl,
            "lists" => Self::Lists,
            "mem" => Self::Mem,
            "tsv" => Self::Weights,
            _ => return None,
        })
    }
}

impl Export {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let target = self.format.or(Target::of(&self.output));
        let target = target.context("the output's name does not tell the format; give --format")?;
        let inputs = formats::files(&self.inputs)?;
        refuse_overwrite(&self.output, inputs.iter().chain(&self.numbers))?;
        match target {
            Target::Tadm => self.lists(formats::Format::Tadm)?,
            Target::TadmNamed => self.lists(formats::Format::TadmNamed)?,
            Target::Svmlight => self.lists(formats::Format::Svmlight)?,
            Target::Jsonl => self.lists(formats::Format::JsonLines)?,
            Target::Lists => self.lists(formats::Format::Store)?,
            Target::Mem => self.mem()?,
            Target::Weights => self.model()?.save_weights(&self.output)?,
        }
        Ok(ExitCode::SUCCESS)
    }

    fn lists(&self, format: formats::Format) -> anyhow::Result<()> {
        let lists = formats::read(&self.inputs)?;
        Ok(formats::write(&lists, format, &self.output, self.numbers.as_deref())?)
    }

    fn model(&self) -> anyhow::Result<Model> {
        let [path] = &self.inputs[..] else { bail!("this format takes one model") };
        Ok(Model::open(path)?)
    }

    fn mem(&self) -> anyhow::Result<()> {
        let model = self.model()?;
        let export = model.save_mem(&self.output)?;
        eprintln!("wrote {} local trees", export.written);
        for (template, count) in export.left_out {
            eprintln!("left out {count} features of template {template}, which ACE cannot use");
        }
        if model.uses(&[NET]) {
            eprintln!("left out the network");
        }
        for name in model.extras.attachments.keys() {
            eprintln!("left out the attached {name}");
        }
        Ok(())
    }
}
