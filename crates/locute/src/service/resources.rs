//! The grammars and models of a service.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use locute_dependency::Realizer;
use locute_grammar::Grammar;
use serde::Deserialize;

use super::Task;
use crate::{Error, Generator, Result, Search, Transferer, english, open_grammar};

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
    /// What realizes dependency trees
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub tree_model: Option<PathBuf>,
    /// A transfer grammar
    #[cfg_attr(feature = "clap", arg(long, value_name = "GRAMMAR"))]
    pub transfer: Option<PathBuf>,
    /// A language model over the target's dependency triples
    #[cfg_attr(feature = "clap", arg(long, value_name = "LM"))]
    pub triples: Option<PathBuf>,
}

#[derive(Default)]
pub(super) struct Loaded {
    resources: Resources,
    grammar: OnceLock<Arc<Grammar>>,
    generator: OnceLock<Generator>,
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
        named.model.as_ref().map(|_| self.generator()).transpose()?;
        named.tree_model.as_ref().map(|_| self.realizer()).transpose()?;
        named.transfer.as_ref().map(|_| self.transferer()).transpose()?;
        Ok(())
    }

    pub(super) fn prepare(&self, task: Task, search: &Search) -> Result<()> {
        match task {
            Task::Generate => self.generator()?.check(search),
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
            Generator::open(self.grammar()?.clone(), self.resources.model.as_deref())
        })
    }

    pub(super) fn realizer(&self) -> Result<&Realizer> {
        once(&self.realizer, || {
            let missing = || Error::Unusable("no model for trees was named".to_owned());
            Ok(Realizer::open(self.resources.tree_model.as_deref().ok_or_else(missing)?)?)
        })
    }

    pub(super) fn transferer(&self) -> Result<&Transferer> {
        once(&self.transferer, || {
            let missing = || Error::Unusable("no transfer grammar was named".to_owned());
            let grammar = open_grammar(self.resources.transfer.as_deref().ok_or_else(missing)?)?.0;
            let triples = self.resources.triples.as_deref().map(locute_lm::Model::open);
            Transferer::new(Arc::new(grammar), triples.transpose()?)
        })
    }
}
