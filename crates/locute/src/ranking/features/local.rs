//! Features of one node and its ancestors, which a forest can score.

use std::sync::Arc;

use locute_chart::{Label, LocalScorer};
use locute_grammar::{EntryId, Grammar};
use locute_rank::{FeatureSink, Model, Symbol};
use smallvec::SmallVec;

use super::templates::{Features, LEVELS, MAX_LEVEL, Template};
use super::words::{Parts, shape, with_quoted};
use super::{OUTSIDE, emit};

/// ACE uses this many ancestors, and this many daughters.
const ACE_ANCESTORS: usize = 3;
const ACE_DAUGHTERS: usize = 2;

/// The symbols of a grammar's rules and lexical types.
pub(crate) struct Labels {
    pub(crate) grammar: Arc<Grammar>,
    rules: Vec<u64>,
    types: Vec<u64>,
}

impl Labels {
    pub(crate) fn new(grammar: Arc<Grammar>) -> Self {
        let rules = grammar.rules().iter().map(|rule| Symbol::new(&rule.name).hash()).collect();
        let types =
            grammar.types().iter().map(|ty| Symbol::new(grammar.types().name(ty)).hash()).collect();
        Self { grammar, rules, types }
    }

    #[inline]
    pub(crate) fn symbol(&self, label: Label) -> Symbol<'_> {
        let hash = match label {
            Label::Rule(rule) => self.rules[rule as usize],
            Label::LexicalType(ty) => self.types[ty.index()],
        };
        Symbol::with_hash(label.name(&self.grammar), hash)
    }

    pub(crate) fn symbols(&self, labels: &[Label]) -> SmallVec<[Symbol<'_>; MAX_LEVEL]> {
        labels.iter().map(|&label| self.symbol(label)).collect()
    }
}

/// Adds a local tree with each number of its nearest ancestors up to `most`. The `ancestors` come
/// outermost first, and are fewer than `most` only if the first is the root.
pub(crate) fn with_ancestors(
    (template, levels): (Symbol<'static>, &[Symbol<'static>]),
    most: usize,
    ancestors: &[Symbol],
    tree: &[&[Symbol]],
    sink: &mut dyn FeatureSink,
) {
    let mut symbols: SmallVec<[Symbol; 12]> = SmallVec::from_slice(&[template; 2]);
    if ancestors.len() < most {
        symbols.push(OUTSIDE);
    }
    symbols.extend_from_slice(&ancestors[ancestors.len().saturating_sub(most)..]);
    let above = symbols.len() - 2;
    tree.iter().for_each(|part| symbols.extend_from_slice(part));
    for dropped in 0..=above {
        (symbols[dropped], symbols[dropped + 1]) = (template, levels[above - dropped]);
        sink.add(&symbols[dropped..], 1.0);
    }
}

pub(crate) const LOCAL_TREE: (Symbol, &[Symbol]) = (Template::LocalTree.symbol(), &LEVELS);
const ACTIVE_EDGE: (Symbol, &[Symbol]) = (Template::ActiveEdge.symbol(), &LEVELS);

/// Which local features to draw.
#[derive(Clone, Copy)]
pub(crate) enum Local {
    Own(Features),
    /// As ACE reads a `.mem` file when it generates; the file's features have so many ancestors.
    Ace(usize),
}

impl Local {
    pub(crate) fn of(model: &Model) -> Self {
        let local = Self::Own(Features::of(model));
        if model.is_from_mem() { Self::Ace(local.ancestors()) } else { local }
    }

    pub(crate) fn ancestors(&self) -> usize {
        match self {
            Self::Own(features) => {
                features.level(Template::LocalTree).max(features.level(Template::ActiveEdge))
            }
            Self::Ace(ancestors) => Some(*ancestors),
        }
        .unwrap_or(0)
    }

    /// The features of a rule's use; `tree` is the mother and then the daughters.
    pub(super) fn rule(
        &self,
        ancestors: &[Symbol],
        tree: &[Symbol],
        is_above_entry: bool,
        sink: &mut dyn FeatureSink,
    ) {
        match *self {
            Self::Own(ref features) => {
                if let Some(most) = features.level(Template::LocalTree) {
                    with_ancestors(LOCAL_TREE, most, ancestors, &[tree], sink);
                }
                if let Some(most) = features.level(Template::ActiveEdge) {
                    for daughter in tree[1..].chunks(1).filter(|_| tree.len() > 2) {
                        with_ancestors(ACTIVE_EDGE, most, ancestors, &[&tree[..1], daughter], sink);
                    }
                }
                if features.has(Template::Rule) {
                    emit!(sink, Rule, tree[0]);
                }
            }
            Self::Ace(most) => {
                // ACE goes past three only for the mark above the root, and only next to an entry.
                let reaches_root = is_above_entry && ancestors.len() == ACE_ANCESTORS;
                let most = most.min(ACE_ANCESTORS + usize::from(reaches_root));
                let tree = &tree[..tree.len().min(1 + ACE_DAUGHTERS)];
                with_ancestors(LOCAL_TREE, most, ancestors, &[tree], sink);
                // It takes an active edge for a tree with one daughter.
                if tree.len() == 2 {
                    with_ancestors(ACTIVE_EDGE, most, ancestors, &[tree], sink);
                }
            }
        }
    }

    /// The features of an entry's use.
    pub(super) fn word(
        &self,
        ancestors: &[Symbol],
        lexical_type: Symbol,
        form: &str,
        sink: &mut dyn FeatureSink,
    ) {
        let Self::Own(features) = self else { return };
        let Parts { core, .. } = Parts::of(form);
        if let Some(most) = features.level(Template::LocalTree) {
            with_quoted(core, |word| {
                with_ancestors(LOCAL_TREE, most, ancestors, &[&[lexical_type, word]], sink);
            });
        }
        if features.has(Template::Word) {
            emit!(sink, Word "(form)", Symbol::new(core));
            emit!(sink, Word "(shape)", lexical_type, shape(core));
        }
    }
}

/// Scores a forest by a model's local features.
pub(crate) struct FirstPass {
    labels: Arc<Labels>,
    model: Model,
    local: Local,
}

impl FirstPass {
    pub(crate) fn new(labels: Arc<Labels>, model: Model) -> Self {
        Self { labels, local: Local::of(&model), model }
    }
}

impl LocalScorer for FirstPass {
    fn ancestors(&self) -> Option<usize> {
        Some(self.local.ancestors())
    }

    fn rule(&self, ancestors: &[Label], mother: Label, daughters: &[Label]) -> f32 {
        let mut tree = self.labels.symbols(&[mother]);
        tree.extend(daughters.iter().map(|&daughter| self.labels.symbol(daughter)));
        let is_above_entry = daughters.iter().any(|label| matches!(label, Label::LexicalType(_)));
        let mut scorer = self.model.scorer();
        self.local.rule(&self.labels.symbols(ancestors), &tree, is_above_entry, &mut scorer);
        scorer.score() as f32
    }

    fn word(&self, ancestors: &[Label], entry: EntryId, form: &str) -> f32 {
        let label = Label::LexicalType(self.labels.grammar.lexicon().entry(entry).lexical_type);
        let mut scorer = self.model.scorer();
        let ancestors = self.labels.symbols(ancestors);
        self.local.word(&ancestors, self.labels.symbol(label), form, &mut scorer);
        scorer.score() as f32
    }
}
