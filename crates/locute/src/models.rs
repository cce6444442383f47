//! Which model serves a grammar.

use std::path::Path;

use locute_files::Table;
use locute_grammar::Grammar;
use locute_rank::Model;

use crate::Result;

/// The models that Locute ships for one task, by the version of the grammar that each is for.
pub(crate) struct Shipped(pub(crate) &'static [(&'static str, &'static [u8])]);

impl Shipped {
    pub(crate) fn for_version(&self, version: &str) -> Result<Option<Model>> {
        let Some((_, bytes)) = self.0.iter().find(|(own, _)| *own == version) else {
            return Ok(None);
        };
        Ok(Some(Model::within(&format!("the model for {version}"), Table::of_static(bytes))?))
    }

    /// The model at `path`, or none if that is `none`. With no path it is the shipped one, or else
    /// the one that the grammar's configuration names.
    pub(crate) fn choose(&self, grammar: &Grammar, path: Option<&Path>) -> Result<Option<Model>> {
        let attached = |bytes| Model::from_bytes("the grammar's model", bytes);
        Ok(match path {
            Some(path) if path == Path::new("none") => None,
            Some(path) => Some(Model::open(path)?),
            None => match self.for_version(grammar.version())? {
                None => grammar.attached_model().map(attached).transpose()?,
                shipped => shipped,
            },
        })
    }
}
