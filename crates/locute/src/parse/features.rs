//! The features of a reading: those of Toutanova et al. (2003), and some more.

use std::sync::Arc;

use locute_chart::{Reading, Search, Tree};
use locute_grammar::{Feature, Grammar};
use locute_mrs::{Mrs, Relation};
use locute_rank::{FeatureSink, Model, NET, Symbol};
use smallvec::SmallVec;

use super::local::{self, ancestors_of};
use super::parts::{Headed, head_daughters};
use crate::ranking::{Labels, with_quoted};

/// What the tagger foresaw.
pub(super) const FORECAST: Symbol = Symbol::new("forecast");
pub(super) const FORECAST_PARTS: [Symbol; 3] =
    [Symbol::new("supertags"), Symbol::new("spans"), Symbol::new("rules")];
/// Trigrams of lexical types, and each type with its word.
const TAGS: Symbol = Symbol::new("tags");
/// A local tree with each node's value at a path.
const PATH: Symbol = Symbol::new("path");
/// A predicate with its roles, and with each of its arguments.
const DEPENDENCY: Symbol = Symbol::new("dependency");
/// The same with word classes, distances, and pairs of arguments.
const LINK: Symbol = Symbol::new("link");
/// A rule with the lengths of its daughters, and with the words where they meet.
const SHAPE: Symbol = Symbol::new("shape");
const ROOT: Symbol = Symbol::new("root");
const NOT_LOCAL: [Symbol; 7] = [TAGS, PATH, DEPENDENCY, LINK, SHAPE, ROOT, NET];

/// The metadata that lists a model's paths.
pub(super) const PATHS: &str = "paths";
/// With the node itself, the three nodes of context of the paper's best model.
const ANCESTORS: usize = 2;
pub(super) const NONE: Symbol = Symbol::new("^");
const SIZES: [Symbol; 7] = {
    const fn size(text: &str) -> Symbol<'_> {
        Symbol::new(text)
    }
    [size("0"), size("1"), size("2"), size("4"), size("8"), size("16"), size("32")]
};

pub(super) fn size(length: usize) -> Symbol<'static> {
    SIZES[length.checked_ilog2().map_or(0, |log| log as usize + 1).min(SIZES.len() - 1)]
}

pub(super) struct ParseFeatures {
    pub(super) labels: Labels,
    pub(super) ancestors: usize,
    pub(super) paths: Vec<Vec<Feature>>,
    path_names: Vec<String>,
    head_daughters: Vec<usize>,
    /// Those that are drawn, of the templates that the forest cannot score.
    templates: Vec<Symbol<'static>>,
}

impl ParseFeatures {
    /// All features, for training; of the `paths`, those that the grammar has.
    pub(super) fn new<'a>(grammar: Arc<Grammar>, paths: impl Iterator<Item = &'a str>) -> Self {
        let paths: Vec<_> = paths.filter_map(|path| grammar.types().path(path)).collect();
        Self {
            path_names: paths.iter().map(|path| grammar.types().path_name(path)).collect(),
            head_daughters: head_daughters(&grammar),
            labels: Labels::new(grammar),
            ancestors: ANCESTORS,
            templates: NOT_LOCAL.to_vec(),
            paths,
        }
    }

    /// The network gains on lists of all readings, but not on the few that the tagger likes best.
    pub(super) fn for_search(mut self, search: &Search) -> Self {
        self.templates.retain(|&template| template != NET || search.exact);
        self
    }

    /// The features that a model has.
    pub(super) fn for_model(grammar: Arc<Grammar>, model: &Model) -> Self {
        let paths = model.metadata(PATHS).filter(|_| model.uses(&[PATH])).unwrap_or_default();
        Self {
            ancestors: ancestors_of(model),
            templates: NOT_LOCAL.into_iter().filter(|&template| model.uses(&[template])).collect(),
            ..Self::new(grammar, paths.split_whitespace())
        }
    }

    /// Whether the forest's scores are final.
    pub(super) fn is_local(&self) -> bool {
        self.templates.is_empty()
    }

    pub(super) fn extract(&self, reading: &Reading, sink: &mut impl FeatureSink) {
        local::tree(&self.labels, (&mut Vec::new(), self.ancestors), &reading.tree, 0, sink);
        for (part, value) in FORECAST_PARTS.into_iter().zip(reading.forecast) {
            sink.add(&[FORECAST, part], value);
        }
        let wants = |template| self.templates.contains(&template);
        if wants(ROOT) {
            sink.add(&[ROOT, Symbol::new(&reading.root)], 1.0);
        }
        if wants(TAGS) {
            self.tags(&reading.tree, sink);
        }
        if wants(SHAPE) {
            self.shapes(&reading.tree, sink);
        }
        if wants(NET) {
            let forms = Vec::from_iter(reading.tree.words().map(|(_, form)| form.to_lowercase()));
            Headed::new(&self.labels, &self.head_daughters, reading, &forms).add(sink);
        }
        self.path_values(reading, sink);
        if wants(DEPENDENCY) || wants(LINK) {
            dependencies(&reading.mrs, wants(NET), sink);
        }
    }

    fn tags(&self, tree: &Tree, sink: &mut impl FeatureSink) {
        let mut types = [NONE; 3];
        for node in &tree.nodes {
            let Some((_, form)) = &node.word else { continue };
            types = [types[1], types[2], self.labels.symbol(node.label)];
            sink.add(&[TAGS, types[0], types[1], types[2]], 1.0);
            sink.add(&[TAGS, types[1], types[2]], 1.0);
            with_quoted(form, |word| sink.add(&[TAGS, types[2], word], 1.0));
        }
    }

    fn shapes(&self, tree: &Tree, sink: &mut impl FeatureSink) {
        let end = tree.nodes[0].cover.hull().end;
        for (at, node) in tree.nodes.iter().enumerate().filter(|(_, node)| node.arity == 2) {
            let (left, right) = (at + 1, at + 1 + tree.nodes[at + 1].size as usize);
            let [left_size, right_size] = [left, right].map(|at| size(tree.nodes[at].cover.len()));
            let rule = self.labels.symbol(node.label);
            sink.add(&[SHAPE, rule, left_size, right_size], 1.0);
            sink.add(&[SHAPE, rule, right_size, NONE, size(end - node.cover.hull().end)], 1.0);
            let first_word = |at: usize| tree.nodes[at..].iter().find(|node| node.word.is_some());
            let [first, before, after] =
                [first_word(left), tree.nodes.get(right - 1), first_word(right)]
                    .map(|word| word.map_or(NONE, |word| self.labels.symbol(word.label)));
            sink.add(&[SHAPE, rule, before, after], 1.0);
            sink.add(&[SHAPE, rule, NONE, first, after], 1.0);
            sink.add(&[SHAPE, rule, self.labels.symbol(tree.nodes[left].label), NONE], 1.0);
            sink.add(&[SHAPE, rule, NONE, self.labels.symbol(tree.nodes[right].label)], 1.0);
        }
    }

    fn path_values(&self, reading: &Reading, sink: &mut impl FeatureSink) {
        let (tree, types) = (&reading.tree, self.labels.grammar.types());
        for (path, name) in self.path_names.iter().enumerate() {
            for mother in (0..tree.nodes.len()).filter(|&at| tree.nodes[at].arity > 0) {
                let mut symbols = SmallVec::<[Symbol; 8]>::from_slice(&[PATH, Symbol::new(name)]);
                for at in [mother].into_iter().chain(tree.daughters(mother)) {
                    let value = reading.values[at * self.paths.len() + path];
                    symbols.push(self.labels.symbol(tree.nodes[at].label));
                    symbols.push(value.map_or(NONE, |value| Symbol::new(types.name(value))));
                }
                sink.add(&symbols, 1.0);
            }
        }
    }
}

/// The part of speech of a word's predicate, or the whole of a grammar's.
fn class(predicate: &str) -> &str {
    match predicate.strip_prefix('_') {
        Some(word) if word.contains("_u_unknown") => word.rsplit('/').next().unwrap_or(word),
        Some(word) => word.split('_').nth(1).unwrap_or(word),
        None => predicate,
    }
}

/// The dependencies of an elementary dependency graph: an argument is the relation that introduces
/// its variable, or the first that has the label which its handle leads to.
fn dependencies(mrs: &Mrs, has_network: bool, sink: &mut impl FeatureSink) {
    let role = |relation: &Relation, name| {
        relation.arguments.iter().find(|(role, _)| role == name).map(|(_, value)| value.index())
    };
    let mut owners = vec![None; mrs.variables.len()];
    for (at, relation) in mrs.relations.iter().enumerate().rev() {
        if role(relation, "RSTR").is_none() {
            owners[relation.label.index()] = Some(at);
            role(relation, "ARG0").into_iter().for_each(|own| owners[own] = Some(at));
        }
    }
    mrs.hcons.iter().for_each(|qeq| owners[qeq.left.index()] = owners[qeq.right.index()]);
    let names: Vec<[Symbol; 2]> = (mrs.relations.iter())
        .map(|relation| [&relation.predicate, class(&relation.predicate)].map(Symbol::new))
        .collect();
    if let Some(top) = mrs.top.and_then(|top| owners[top.index()]) {
        sink.add(&[LINK, NONE, names[top][1]], 1.0);
    }
    for (relation, &[predicate, class]) in mrs.relations.iter().zip(&names) {
        let mut frame = SmallVec::<[Symbol; 8]>::from_slice(&[DEPENDENCY, predicate]);
        let mut previous = None;
        let mut part = SmallVec::<[Symbol; 16]>::from_slice(&[
            NET,
            const { Symbol::new("(frame)") },
            predicate,
            class,
        ]);
        for (role, value) in relation.arguments.iter().filter(|(role, _)| role != "ARG0") {
            let Some(owner) = owners[value.index()] else { continue };
            let (role, [argument, argument_class]) = (Symbol::new(role), names[owner]);
            frame.push(role);
            sink.add(&[DEPENDENCY, predicate, role, argument], 1.0);
            sink.add(&[LINK, predicate, role, argument_class], 1.0);
            sink.add(&[LINK, class, role, argument], 1.0);
            part.extend([role, argument, argument_class]);
            if let Some((own, other)) = relation.span.zip(mrs.relations[owner].span) {
                let side = Symbol::new(if other.0 < own.0 { "left" } else { "right" });
                let gap = (own.0.max(other.0) - own.1.min(other.1)).max(0) as usize;
                sink.add(&[LINK, class, role, argument_class, side, size(gap / 2)], 1.0);
            }
            if let Some([_, previous_class]) = previous.replace(names[owner]) {
                sink.add(&[LINK, predicate, previous_class, role, argument_class], 1.0);
                sink.add(&[LINK, predicate, previous_class, role, argument], 1.0);
            }
        }
        sink.add(&frame, 1.0);
        if has_network {
            sink.add(&part, 1.0);
        }
    }
}
