//! `locute treebank --parses`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use locute::Search;
use locute::grammar::Grammar;
use locute::parse::{GoldSentence, ParseProgress, ParseTreebank};
use locute::treebank::Split;

#[derive(clap::Args)]
#[command(next_help_heading = "Parse treebanks")]
pub(crate) struct ParseOptions {
    /// Build a parse treebank, with a tagger. With --exact an item has all its readings, or is left out
    #[arg(long)]
    pub(crate) parses: bool,
    /// Parse only this many items; the tagger learns from all
    #[arg(long, value_name = "N", requires = "parses")]
    sample: Option<usize>,
    /// Parse only items of at most this many tokens
    #[arg(long, value_name = "N", requires = "parses")]
    max_tokens: Option<usize>,
    /// Parse in this many parts, each with a tagger that has not seen it [default: as few as leave each three quarters of the items]
    #[arg(long, value_name = "N", requires = "parses", value_parser = clap::value_parser!(u16).range(1..))]
    folds: Option<u16>,
    /// A path in the sign whose values are features, as in SYNSEM.LOCAL.CAT.HEAD.PRD; may be repeated
    #[arg(long, value_name = "PATH", requires = "parses")]
    path: Vec<String>,
    /// Add the scores of generative models and of a perfect tagger, for experiments only
    #[arg(long, requires = "parses")]
    baselines: bool,
}

impl ParseOptions {
    pub(crate) fn build(
        &self,
        grammar: &Arc<Grammar>,
        profiles: &[(&Path, Split)],
        folder: PathBuf,
        search: Search,
        threads: usize,
    ) -> anyhow::Result<()> {
        let mut sentences = Vec::new();
        for &(path, split) in profiles {
            let (usable, others) = GoldSentence::read(grammar, path, split)?;
            if others > 0 {
                eprintln!(
                    "{}: left out {others} items whose derivations do not fit the grammar",
                    path.display()
                );
            }
            sentences.extend(usable);
        }
        let sample = self.sample.unwrap_or(usize::MAX).min(sentences.len());
        let treebank = ParseTreebank {
            folder,
            search,
            sample,
            max_tokens: self.max_tokens.unwrap_or(usize::MAX),
            folds: self.folds.map_or((4 * sample).div_ceil(sentences.len().max(1)), usize::from),
            paths: self.path.clone(),
            has_baselines: self.baselines,
            threads,
        };
        eprintln!("training the tagger on {} items", sentences.len());
        let report = |ParseProgress { items, done, matched, kept, candidates }| {
            eprintln!(
                "{done} of {items} items: {matched} with their gold reading; {kept} offer a choice, among {candidates} candidates"
            );
        };
        Ok(treebank.build(grammar, &sentences, report)?)
    }
}
