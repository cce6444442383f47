//! The options that choose a grammar and a model, and that shape a search.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use locute::grammar::Grammar;
use locute::{Generator, Search};

use crate::neural_options::NeuralOptions;

/// More than this many of a grammar's warnings would bury a command's own messages.
const WARNINGS_IN_PASSING: usize = 3;

#[derive(clap::Args)]
pub(crate) struct GrammarOption {
    /// An image, or a config.tdl, which is compiled once and cached [default: the built-in English grammar]
    #[arg(short, long, value_name = "GRAMMAR")]
    grammar: Option<PathBuf>,
}

impl GrammarOption {
    pub(crate) fn open(&self) -> anyhow::Result<Arc<Grammar>> {
        let Some(path) = &self.grammar else { return Ok(Arc::new(locute::english())) };
        open_grammar(path)
    }
}

/// Prints the grammar's warnings if it was compiled just now.
pub(crate) fn open_grammar(path: &Path) -> anyhow::Result<Arc<Grammar>> {
    let (grammar, is_fresh) = locute::open_grammar(path)?;
    match grammar.warnings() {
        _ if !is_fresh => {}
        many if many.len() > WARNINGS_IN_PASSING => {
            eprintln!(
                "warning: the grammar has {} warnings; `locute compile` lists them",
                many.len()
            );
        }
        few => few.iter().for_each(|warning| eprintln!("warning: {warning}")),
    }
    Ok(Arc::new(grammar))
}

#[derive(clap::Args)]
pub(crate) struct GeneratorOptions {
    #[command(flatten)]
    grammar: GrammarOption,
    /// A Locute model, a .mem file, or `none` [default: the one that ships for the grammar]
    #[arg(short, long, value_name = "FILE")]
    pub(crate) model: Option<PathBuf>,
}

impl GeneratorOptions {
    pub(crate) fn open(&self) -> anyhow::Result<Generator> {
        Ok(Generator::open(self.grammar.open()?, self.model.as_deref())?)
    }

    pub(crate) fn open_with(&self, neural: &NeuralOptions) -> anyhow::Result<Generator> {
        let grammar = self.grammar.open()?;
        let model = Generator::find_model(&grammar, self.model.as_deref())?;
        Ok(Generator::with_neural_model(grammar, model, neural.open()?)?)
    }

    pub(crate) fn open_parser(&self) -> anyhow::Result<locute::Parser> {
        Ok(locute::Parser::open(self.grammar.open()?, self.model.as_deref())?)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub(crate) struct SearchOptions {
    /// Prune nothing
    #[arg(long)]
    exact: bool,
    /// No fallback: neither wider roots, a relaxed check nor joined pieces
    #[arg(long)]
    strict: bool,
    /// Root conditions in place of the grammar's, as in "A B"; never widened
    #[arg(long, value_name = "NAMES")]
    roots: Option<String>,
    /// The time limit for one input; fractions allowed
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    timeout: Duration,
    /// The memory limit for one input
    #[arg(long, value_name = "MEGABYTES", default_value_t = Search::default().bytes >> 20)]
    max_memory: usize,
    /// How many steps the default search may take for each relation of an input
    #[arg(long, value_name = "STEPS", default_value_t = Search::default().effort)]
    effort: usize,
    /// Make up no entry for an unknown word
    #[arg(long)]
    no_guess: bool,
    /// Leave a property that the input does not state open, where the VPM would fill it in
    #[arg(long)]
    no_defaults: bool,
    /// Allow no information structure but the input's, so that an active input stays active
    #[arg(long)]
    keep_icons: bool,
    /// A word, entry, lexical type or rule that no result may use; `*` is any text; may be repeated
    #[arg(long, value_name = "NAME")]
    ban: Vec<String>,
    /// A word, entry, lexical type or rule that each result must use; may be repeated
    #[arg(long, value_name = "NAME")]
    require: Vec<String>,
}

pub(crate) fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.filter(|seconds| !seconds.is_zero()).ok_or("expected a number of seconds above 0")
}

impl SearchOptions {
    pub(crate) fn search(&self, results: usize) -> Search {
        Search {
            results,
            exact: self.exact,
            strict: self.strict,
            roots: self
                .roots
                .as_ref()
                .map(|roots| roots.split_whitespace().map(String::from).collect()),
            guesses: !self.no_guess,
            fills_defaults: !self.no_defaults,
            keeps_information_structure: self.keep_icons,
            banned: self.ban.clone(),
            required: self.require.clone(),
            time: Some(self.timeout),
            bytes: self.max_memory.saturating_mul(1 << 20),
            effort: self.effort,
            ..Search::default()
        }
    }
}
