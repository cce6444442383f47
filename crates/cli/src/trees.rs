//! What the commands share for dependency trees, and the CoNLL-U side of `train` and `evaluate`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::ensure;
use locute::dependency::{
    self, BaselineOptions, Evaluation, PhraseKinds, Realizer, StatusFeatures, Training, Treebank,
};

use crate::options::Format;

/// The order of a file's columns.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Columns {
    /// ID FORM LEMMA …
    Ud,
    /// ID LEMMA FORM …
    SharedTask,
}

impl From<Columns> for dependency::Columns {
    fn from(columns: Columns) -> Self {
        match columns {
            Columns::Ud => Self::Ud,
            Columns::SharedTask => Self::SharedTask,
        }
    }
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Status {
    /// Asymmetries between the corpus's status labels, mapped to kinds of phrase
    Labels,
    /// Asymmetries between kinds of phrase; needs no labels
    Syntax,
    /// Both
    Combined,
}

#[derive(Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Training on CoNLL-U")]
pub(crate) struct TreeTraining {
    /// Plain text in the same language, a sentence a line, for a language model; may be repeated
    #[arg(long, value_name = "FILE")]
    text: Vec<PathBuf>,
    /// A language model from `locute lm train`, or an ARPA file, in place of --text
    #[arg(long, conflicts_with = "text")]
    lm: Option<PathBuf>,
    /// How many small networks join the linear model [default: 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..=16))]
    networks: Option<u8>,
    /// How often each network reads the treebank [default: 16]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    epochs: Option<u16>,
    /// Add "A precedes B" features from these order asymmetries
    #[arg(long, value_enum, value_name = "SET")]
    information_status: Option<Status>,
    /// Your own kinds of phrase for those features
    #[arg(long, value_name = "FILE", requires = "information_status")]
    phrase_kinds: Option<PathBuf>,
    /// Use what the earlier sentences of a document have mentioned
    #[arg(long)]
    discourse: bool,
    /// Train the minimal system of 2011
    #[arg(long, conflicts_with_all = ["text", "lm", "networks", "epochs", "information_status", "discourse"])]
    baseline: bool,
    /// Leave the lemmas out of the baseline's tree model
    #[arg(long, requires = "baseline")]
    unlexicalized: bool,
    /// Have the baseline keep one order of each head's dependents
    #[arg(long, requires = "baseline")]
    one_best: bool,
}

impl TreeTraining {
    pub(crate) fn run(
        self,
        data: &[PathBuf],
        output: &Path,
        seed: u64,
    ) -> anyhow::Result<ExitCode> {
        locute::files::refuse_overwrite(
            output,
            self.text.iter().chain(&self.lm).chain(&self.phrase_kinds),
        )?;
        // The model is the result, so a few bad trees do not make a failure.
        let (treebank, _) = read_treebank(data)?;
        let language_model = match &self.lm {
            Some(path) => Some(locute::lm::Model::open(path)?),
            None if self.text.is_empty() => None,
            None => Some(dependency::language_model_of(&self.text)?),
        };
        let usual = Training::default();
        let training = Training {
            baseline: self.baseline.then_some(BaselineOptions {
                lexicalized: !self.unlexicalized,
                n_best: !self.one_best,
            }),
            language_model,
            networks: self.networks.map_or(usual.networks, usize::from),
            epochs: self.epochs.map_or(usual.epochs, usize::from),
            status: self.information_status.map(|status| match status {
                Status::Labels => StatusFeatures::Labels,
                Status::Syntax => StatusFeatures::Syntax,
                Status::Combined => StatusFeatures::Combined,
            }),
            phrase_kinds: phrase_kinds(self.phrase_kinds.as_deref())?,
            discourse: self.discourse,
            seed,
        };
        let words: usize = treebank.sentences().map(|sentence| sentence.order.len()).sum();
        eprintln!("training on {} sentences with {words} words", treebank.sentences().len());
        training.run(&treebank)?.save(output)?;
        Ok(ExitCode::SUCCESS)
    }
}

pub(crate) fn evaluate(
    model: Option<&Path>,
    data: &[PathBuf],
    hints: bool,
    format: Format,
) -> anyhow::Result<ExitCode> {
    let realizer = realizer(model)?;
    let (treebank, code) = read_treebank(data)?;
    let figures = Evaluation::of(&realizer, &treebank, hints);
    let mut out = std::io::stdout().lock();
    if format == Format::Json {
        writeln!(out, "{}", serde_json::to_string(&figures)?)?;
        return Ok(code);
    }
    writeln!(out, "{:16}{:8}", "sentences", figures.sentences)?;
    for (name, figure, unit) in [
        ("BLEU", figures.bleu, ""),
        ("NIST", figures.nist, ""),
        ("exact match", figures.exact_match, "%"),
        ("BLEU of text", figures.text_bleu, ""),
        ("inflection", figures.inflection, "%"),
    ] {
        writeln!(out, "{name:16}{figure:8.2}{unit}")?;
    }
    Ok(code)
}

/// Whether `data` is CoNLL-U. It must not be so in part.
pub(crate) fn are_trees(data: &[PathBuf]) -> anyhow::Result<bool> {
    let (trees, others): (Vec<_>, Vec<_>) = data.iter().partition(|path| Treebank::is_at(path));
    if let Some((tree, other)) = trees.first().zip(others.first()) {
        anyhow::bail!("{} is CoNLL-U, but {} is not", tree.display(), other.display());
    }
    Ok(others.is_empty())
}

/// The model at `path`, or the built-in English one.
pub(crate) fn realizer(path: Option<&Path>) -> anyhow::Result<Realizer> {
    Ok(path.map_or_else(dependency::english, Realizer::open)?)
}

pub(crate) fn phrase_kinds(path: Option<&Path>) -> anyhow::Result<PhraseKinds> {
    Ok(path.map(PhraseKinds::open).transpose()?.unwrap_or_default())
}

/// Reports the trees that are left out. The exit status says whether there were any.
pub(crate) fn read_treebank(paths: &[PathBuf]) -> anyhow::Result<(Treebank, ExitCode)> {
    const SHOWN: usize = 20;
    let treebank = Treebank::read(paths)?;
    treebank.rejected.iter().take(SHOWN).for_each(|error| eprintln!("error: {error}"));
    if treebank.rejected.len() > SHOWN {
        eprintln!("error: {} more trees were left out", treebank.rejected.len() - SHOWN);
    }
    ensure!(
        treebank.sentences().len() > 0,
        "found no sentence with word forms; a deep (T2) file goes with its shallow (T1) file"
    );
    let code = ExitCode::from(u8::from(!treebank.rejected.is_empty()));
    Ok((treebank, code))
}
