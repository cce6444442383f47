//! The grammars and models of a service.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use locute_dependency::Realizer;
use locute_grammar::Grammar;
use serde::Deserialize;

use super::Task;
use crate::paraphrase::{Evidence, Paraphraser, Reranker};
use crate::{Error, Generator, Parser, Result, Search, Transferer, english, open_grammar};

/// Where the grammars and models are. What is left out is the built-in English one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Grammars and models", about = None, long_about = None))]
pub struct Resources {
    /// An image, or a config.tdl, which is compiled once and cached
    #[cfg_attr(feature = "clap", arg(short, long))]
    pub grammar: Option<PathBuf>,
    /// What ranks realizations: a Locute model, a .mem file, or `none`
    #[cfg_attr(feature = "clap", arg(short, long, value_name = "FILE"))]
    pub model: Option<PathBuf>,
    /// What ranks readings
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub parse_model: Option<PathBuf>,
    /// What realizes dependency trees
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub tree_model: Option<PathBuf>,
    /// A transfer grammar
    #[cfg_attr(feature = "clap", arg(long, value_name = "GRAMMAR"))]
    pub transfer: Option<PathBuf>,
    /// A language model over the target's dependency triples
    #[cfg_attr(feature = "clap", arg(long, value_name = "LM"))]
    pub triples: Option<PathBuf>,
    /// The grammar that generates, if it is not the one that parses; `english` is the built-in one
    #[cfg_attr(feature = "clap", arg(long, value_name = "GRAMMAR"))]
    pub target: Option<PathBuf>,
    /// What reranks paraphrases and translations
    #[cfg_attr(feature = "clap", arg(long, value_name = "MODEL"))]
    pub reranker: Option<PathBuf>,
}

impl Resources {
    /// The files that are named.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let Self { grammar, model, parse_model, tree_model, transfer, triples, target, reranker } =
            self;
        [grammar, model, parse_model, tree_model, transfer, triples, target, reranker]
            .into_iter()
            .flatten()
    }

    /// Opens the pipeline that these make.
    pub fn paraphraser(&self) -> Result<Paraphraser> {
        Loaded::new(self.clone()).new_paraphraser()
    }
}

#[derive(Default)]
pub(super) struct Loaded {
    resources: Resources,
    grammar: OnceLock<Arc<Grammar>>,
    generator: OnceLock<Generator>,
    parser: OnceLock<Parser>,
    paraphraser: OnceLock<Paraphraser>,
    realizer: OnceLock<Realizer>,
    transferer: OnceLock<Transferer>,
}

fn once<T>(cell: &OnceLock<T>, open: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => open().map(|opened| cell.get_or_init(|| opened)),
    }
}

impl Loaded {
    pub(super) fn new(resources: Resources) -> Self {
        Self { resources, ..Self::default() }
    }

    pub(super) fn open_named(&self) -> Result<()> {
        let named = &self.resources;
        self.grammar()?;
        named.model.as_ref().or(named.target.as_ref()).map(|_| self.generator()).transpose()?;
        named.parse_model.as_ref().map(|_| self.parser()).transpose()?;
        named
            .reranker
            .as_ref()
            .or(named.triples.as_ref())
            .map(|_| self.paraphraser())
            .transpose()?;
        named.tree_model.as_ref().map(|_| self.realizer()).transpose()?;
        named.transfer.as_ref().map(|_| self.transferer()).transpose()?;
        Ok(())
    }

    pub(super) fn prepare(&self, task: Task, search: &Search) -> Result<()> {
        match task {
            Task::Generate => self.generator()?.check(search),
            Task::Parse => self.parser()?.check(search),
            Task::Paraphrase => self.paraphraser()?.check(search),
            Task::Realize => self.realizer().map(drop),
            Task::Transfer => self.transferer().map(drop),
        }
    }

    pub(super) fn grammar(&self) -> Result<&Arc<Grammar>> {
        once(&self.grammar, || match &self.resources.grammar {
            Some(path) => Ok(Arc::new(open_grammar(path)?.0)),
            None => Ok(Arc::new(english())),
        })
    }

    pub(super) fn generator(&self) -> Result<&Generator> {
        once(&self.generator, || {
            let grammar = match &self.resources.target {
                None => self.grammar()?.clone(),
                Some(path) if path == Path::new("english") => Arc::new(english()),
                Some(path) => Arc::new(open_grammar(path)?.0),
            };
            Generator::open(grammar, self.resources.model.as_deref())
        })
    }

    pub(super) fn parser(&self) -> Result<&Parser> {
        once(&self.parser, || {
            Parser::open(self.grammar()?.clone(), self.resources.parse_model.as_deref())
        })
    }

    pub(super) fn paraphraser(&self) -> Result<&Paraphraser> {
        once(&self.paraphraser, || self.new_paraphraser())
    }

    fn new_paraphraser(&self) -> Result<Paraphraser> {
        let transferer =
            self.resources.transfer.as_ref().map(|_| self.transferer().cloned()).transpose()?;
        let stages =
            Paraphraser::new(self.parser()?.clone(), transferer, self.generator()?.clone());
        Ok(match &self.resources.reranker {
            Some(path) => stages.with_reranker(Reranker::open(path)?),
            None => {
                stages.with_evidence(Evidence { triples: self.triples()?, ..Evidence::default() })
            }
        })
    }

    fn triples(&self) -> Result<Option<locute_lm::Model>> {
        Ok(self.resources.triples.as_deref().map(locute_lm::Model::open).transpose()?)
    }

    pub(super) fn realizer(&self) -> Result<&Realizer> {
        let named = self.resources.tree_model.as_deref();
        once(&self.realizer, || Ok(named.map_or_else(crate::dependency::english, Realizer::open)?))
    }

    pub(super) fn transferer(&self) -> Result<&Transferer> {
        once(&self.transferer, || {
            let missing = || Error::Unusable("no transfer grammar was named".to_owned());
            let grammar = open_grammar(self.resources.transfer.as_deref().ok_or_else(missing)?)?.0;
            Transferer::new(Arc::new(grammar), self.triples()?)
        })
    }
}
