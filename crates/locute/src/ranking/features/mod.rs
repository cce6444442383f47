//! The features of a realization. Those of thesis 5.5 have the template numbers of `.mem` files.
//!
//! Nothing here knows a language. Features are made of the names of rules, lexical types and
//! predicates and of words, never of the names of entries, so a model outlives changes to a lexicon.

mod graph;
mod layout;
mod local;
mod marks;
mod order;
mod parts;
mod surface;
mod templates;
mod thesis;
mod words;

use std::sync::Arc;

use locute_chart::Realization;
use locute_mrs::Mrs;
use locute_rank::{FeatureSink, Model, Symbol};

use self::graph::Vertex;
use self::layout::Layout;
use self::local::Local;
pub(crate) use self::local::{FirstPass, LOCAL_TREE, Labels, with_ancestors};
use self::surface::Register;
pub use self::templates::Features;
pub(crate) use self::templates::Template;
pub(crate) use self::words::with_quoted;
use super::experts::Experts;
use crate::Result;

/// Above the root, and beyond the first and the last word.
const OUTSIDE: Symbol = Symbol::new("^");
const NOTHING: Symbol = Symbol::new("_");

/// Adds a feature: its template, perhaps a variant, its symbols, and after `;` a value other than 1.
macro_rules! emit {
    ($sink:expr, $template:ident $($variant:literal)? $(, $symbol:expr)*) => {
        emit!($sink, $template $($variant)? $(, $symbol)*; 1.0)
    };
    ($sink:expr, $template:ident $($variant:literal)? $(, $symbol:expr)*; $value:expr) => {
        $sink.add(
            &[const { Template::$template.symbol() }, $(const { Symbol::new($variant) },)? $($symbol),*],
            $value,
        )
    };
}

/// A constant array of symbols.
macro_rules! symbols {
    ($($text:literal)*) => {
        const { &[$(Symbol::new($text)),*] }
    };
}

use {emit, symbols};

/// A length or a distance, the more roughly the greater it is.
fn bin(count: usize) -> Symbol<'static> {
    let bins = symbols!("0" "1" "2" "3" "4-5" "4-5" "6-8" "6-8" "6-8" "9-14" "15+");
    bins[count.min(9) + usize::from(count >= 15)]
}

/// Draws a choice of features from one grammar's realizations.
pub(crate) struct Extractor {
    labels: Arc<Labels>,
    features: Features,
    local: Local,
    experts: Experts,
}

impl Extractor {
    pub(crate) fn new(labels: Arc<Labels>, features: Features, experts: Experts) -> Self {
        Self { labels, features, local: Local::Own(features), experts }
    }

    /// For the features that a model has.
    pub(crate) fn for_model(labels: Arc<Labels>, model: &Model) -> Result<Self> {
        let features = if model.is_from_mem() { Features::NONE } else { Features::of(model) };
        let experts = Experts::restore(&model.extras)?;
        Ok(Self { labels, features, local: Local::of(model), experts })
    }

    /// Whether a forest can score all the features.
    pub(crate) fn is_local(&self) -> bool {
        self.features.is_local()
    }

    /// Does the work that an input's realizations share.
    pub(crate) fn for_input<'a>(&'a self, input: &'a Mrs) -> Extraction<'a> {
        let registers = self.experts.registers.as_ref();
        let register = registers
            .filter(|_| self.features.has(Template::Register))
            .map(|registers| registers.guess(input));
        Extraction { extractor: self, input, graph: graph::of(input), register }
    }
}

/// Draws the features of one input's realizations.
pub(crate) struct Extraction<'a> {
    extractor: &'a Extractor,
    input: &'a Mrs,
    graph: Vec<Vertex<'a>>,
    register: Register<'a>,
}

impl Extraction<'_> {
    pub(crate) fn extract(&self, realization: &Realization, sink: &mut dyn FeatureSink) {
        let Extractor { labels, features, local, experts } = self.extractor;
        for tree in realization.trees.iter().filter(|tree| !tree.nodes.is_empty()) {
            let layout = Layout::new(labels, &self.graph, tree);
            thesis::local_trees(&layout, local, features, sink);
            order::add(&layout, features, sink);
            surface::phrases(&layout, features, self.register, sink);
            if features.has(Template::TypesAndWord) || features.has(Template::Types) {
                thesis::type_ngrams(&layout, features, sink);
            }
            if features.has(Template::Neighbours) {
                surface::neighbours(&layout, sink);
            }
            if features.has(Template::Net) {
                let register = self.register.map_or(NOTHING, |(name, _)| name);
                parts::add(&layout, self.input, register, sink);
            }
            if features.has(Template::Marks) {
                marks::add(&layout, sink);
            }
            if features.has(Template::Spelling) {
                surface::spelling(&layout, self.register, sink);
            }
            if features.has(Template::Sentence) {
                surface::sentence(&layout, self.input, sink);
            }
            if let Some(model) = experts.tags.as_ref().filter(|_| features.has(Template::TagModel))
            {
                let entries = tree.nodes.iter().filter(|node| node.word.is_some());
                let tags: Vec<_> =
                    entries.map(|node| model.word(node.label.name(&labels.grammar))).collect();
                emit!(sink, TagModel; model.score_words(&tags));
            }
        }
        if let Some(model) =
            experts.outside.as_ref().filter(|_| features.has(Template::LanguageModel))
        {
            emit!(sink, LanguageModel; model.score(&realization.surface));
        }
        if let Some(model) = experts.own.as_ref().filter(|_| features.has(Template::OwnModel)) {
            emit!(sink, OwnModel; model.score(&realization.surface));
        }
    }
}
