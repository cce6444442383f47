use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use locute::files::{read_text, refuse_overwrite};
use locute::lm::{
    self, Corpus, Model, Ngrams, Precision, Smoothing, Tally, Tokenization, Training,
};
use rayon::prelude::*;

use crate::neural_options;

/// Train, query, convert and mix n-gram language models
#[derive(clap::Subcommand)]
#[command(
    after_help = "Examples:\n  locute lm train corpus.txt -o model.lm\n  locute lm score model.lm sentences.txt"
)]
pub(crate) enum Lm {
    /// Train a model on text with one sentence a line
    Train(Train),
    /// Print the log10 probability of each line, its end included
    Score {
        /// A model in Locute's form or ARPA
        #[arg(value_name = "LM")]
        model: PathBuf,
        /// One sentence a line
        #[arg(default_value = "-")]
        file: PathBuf,
        /// Print only the perplexity of the whole text
        #[arg(long)]
        perplexity: bool,
        /// LM is a pretrained language model: a folder, or a name on Hugging Face
        #[arg(long, conflicts_with_all = ["perplexity", "pretokenized"])]
        neural: bool,
        #[command(flatten)]
        splitting: Splitting,
    },
    /// Convert between ARPA and Locute's form, or quantize a model
    Convert {
        /// A model in Locute's form or ARPA
        #[arg(value_name = "LM")]
        model: PathBuf,
        #[command(flatten)]
        output: Output,
        #[command(flatten)]
        splitting: Splitting,
    },
    /// Merge models into their weighted mean
    Interpolate(Interpolate),
}

#[derive(clap::Args)]
pub(crate) struct Train {
    /// One sentence a line
    #[arg(value_name = "TEXT", default_value = "-")]
    texts: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// The length of the longest n-grams
    #[arg(long, value_name = "N", default_value_t = Training::default().order)]
    order: usize,
    /// kneser-ney, witten-bell, good-turing, absolute or linear
    #[arg(long, value_name = "METHOD", default_value = Smoothing::default().name())]
    smoothing: Smoothing,
    /// From unigrams up, the count that an n-gram must exceed, such as 0,0,1
    #[arg(long, value_name = "COUNTS", value_delimiter = ',')]
    cutoffs: Vec<u32>,
    /// Keep only the N most useful n-grams, besides the unigrams
    #[arg(long, value_name = "N")]
    max_ngrams: Option<usize>,
    /// Keep only N words: those of --domain, then the most frequent
    #[arg(long, value_name = "N")]
    max_words: Option<usize>,
    /// A text or word list whose words go before others when the vocabulary is limited
    #[arg(long, value_name = "FILE")]
    domain: Option<PathBuf>,
    #[command(flatten)]
    splitting: Splitting,
}

#[derive(clap::Args)]
pub(crate) struct Interpolate {
    /// Models in Locute's form or ARPA
    #[arg(value_name = "LM", required = true, num_args = 2..)]
    models: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    /// A weight for each model, such as 0.7,0.3 [default: equal]
    #[arg(long, value_delimiter = ',', conflicts_with = "tune")]
    weights: Option<Vec<f64>>,
    /// Choose the weights that make this held-out text likeliest
    #[arg(long, value_name = "TEXT")]
    tune: Option<PathBuf>,
    #[command(flatten)]
    splitting: Splitting,
}

#[derive(clap::Args)]
pub(crate) struct Output {
    /// The model to write; ARPA if the name ends in .arpa or .arpa.gz
    #[arg(short, long, value_name = "LM")]
    output: PathBuf,
    /// Hold each weight in this many bits, from 2 to 16
    #[arg(long, value_name = "BITS", value_parser = precision)]
    quantize: Option<Precision>,
}

#[derive(clap::Args)]
pub(crate) struct Splitting {
    /// Split text at white space and change nothing
    #[arg(long)]
    pretokenized: bool,
}

fn precision(bits: &str) -> anyhow::Result<Precision> {
    Ok(Precision::quantized(bits.parse()?)?)
}

impl Lm {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Train(train) => train.run()?,
            Self::Score { model, file, neural: true, .. } => score_neural(&model, &file)?,
            Self::Score { model, file, perplexity, splitting, .. } => {
                score(&splitting.open(&model)?, &file, perplexity)?
            }
            Self::Convert { model, output, splitting } => {
                refuse_overwrite(&output.output, [&model])?;
                output.save(splitting.open(&model)?.unpack())?;
            }
            Self::Interpolate(interpolate) => interpolate.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

impl Train {
    fn run(self) -> anyhow::Result<()> {
        refuse_overwrite(&self.output.output, self.texts.iter().chain(&self.domain))?;
        let tokenization = self.splitting.or(Tokenization::Normalized);
        let domain = self.domain.as_deref().map(read_text).transpose()?;
        let domain_words = tokenization.tokens(&domain.unwrap_or_default());
        let Self { order, smoothing, cutoffs, max_ngrams, max_words, .. } = self;
        let training = Training { order, smoothing, cutoffs, max_ngrams, max_words, domain_words };
        let mut corpus = Corpus::new(tokenization);
        self.texts.iter().try_for_each(|path| corpus.add_file(path))?;
        self.output.save(training.run(corpus)?)
    }
}

impl Interpolate {
    fn run(self) -> anyhow::Result<()> {
        refuse_overwrite(&self.output.output, self.models.iter().chain(&self.tune))?;
        let models = self.models.iter().map(|path| self.splitting.open(path));
        let models = models.collect::<lm::Result<Vec<_>>>()?;
        let weights = match self.tune {
            Some(path) => {
                let weights =
                    lm::tune_weights(&models, &Vec::from_iter(read_text(&path)?.lines()))?;
                eprintln!("weights: {weights:.4?}");
                weights
            }
            None => self.weights.unwrap_or(vec![1.0; models.len()]),
        };
        self.output.save(lm::interpolate(&models, &weights)?)
    }
}

fn score(model: &Model, file: &Path, perplexity: bool) -> anyhow::Result<()> {
    let mut out = BufWriter::new(std::io::stdout().lock());
    let mut whole = Tally::default();
    lm::for_each_block(file, |_, lines| {
        for tally in model.tally_all(lines) {
            whole += tally;
            if !perplexity {
                writeln!(out, "{}", tally.score as f32)?;
            }
        }
        anyhow::Ok(out.flush()?)
    })?;
    if perplexity {
        anyhow::ensure!(whole.tokens > 0, "{}: there is no sentence to score", file.display());
        eprintln!("{} tokens, {} unknown", whole.tokens, whole.unknown);
        writeln!(out, "{:.4}", whole.perplexity())?;
    }
    Ok(out.flush()?)
}

fn score_neural(name: &Path, file: &Path) -> anyhow::Result<()> {
    /// Enough lines to repay a pass over the weights.
    const BATCH: usize = 32;
    let model = neural_options::fetch(&name.to_string_lossy())?;
    let mut out = BufWriter::new(std::io::stdout().lock());
    lm::for_each_block(file, |_, lines| {
        let scores: Vec<_> = lines.par_chunks(BATCH).flat_map_iter(|it| model.score(it)).collect();
        scores.iter().try_for_each(|score| writeln!(out, "{}", score / std::f32::consts::LN_10))?;
        anyhow::Ok(out.flush()?)
    })
}

impl Output {
    fn save(&self, ngrams: Ngrams) -> anyhow::Result<()> {
        let sizes = ngrams.sizes();
        ngrams.save(&self.output, self.quantize.unwrap_or(Precision::EXACT))?;
        eprintln!("n-grams of each order: {sizes:?}");
        Ok(())
    }
}

impl Splitting {
    fn or(&self, otherwise: Tokenization) -> Tokenization {
        if self.pretokenized { Tokenization::Pretokenized } else { otherwise }
    }

    fn open(&self, path: &Path) -> lm::Result<Model> {
        let model = Model::open(path)?;
        let tokenization = self.or(model.tokenization());
        Ok(model.with_tokenization(tokenization))
    }
}
