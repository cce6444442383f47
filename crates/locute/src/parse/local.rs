//! Features of one node and its ancestors, which a forest can score. They are those of `.mem` files.

use std::sync::Arc;

use locute_chart::{Label, Tree};
use locute_grammar::Grammar;
use locute_rank::{FeatureSink, Model, Symbol};
use smallvec::SmallVec;

const LOCAL_TREE: Symbol = Symbol::new("1");
const LEVELS: [Symbol; 4] =
    [Symbol::new("(0)"), Symbol::new("(1)"), Symbol::new("(2)"), Symbol::new("(3)")];
const OUTSIDE: Symbol = Symbol::new("^");

/// How many ancestors a model's features have.
pub(super) fn ancestors_of(model: &Model) -> usize {
    LEVELS.iter().rposition(|&level| model.uses(&[LOCAL_TREE, level])).unwrap_or(0)
}

pub(super) struct LocalTrees {
    pub(super) grammar: Arc<Grammar>,
    rules: Vec<u64>,
    types: Vec<u64>,
}

impl LocalTrees {
    pub(super) fn new(grammar: Arc<Grammar>) -> Self {
        let rules = grammar.rules().iter().map(|rule| Symbol::new(&rule.name).hash()).collect();
        let types = grammar.types();
        Self {
            rules,
            types: types.iter().map(|ty| Symbol::new(types.name(ty)).hash()).collect(),
            grammar,
        }
    }

    pub(super) fn symbol(&self, label: Label) -> Symbol<'_> {
        let hash = match label {
            Label::Rule(rule) => self.rules[rule as usize],
            Label::LexicalType(ty) => self.types[ty.index()],
        };
        Symbol::with_hash(label.name(&self.grammar), hash)
    }

    /// A node with its daughters or its word, and with each number of its ancestors up to `most`.
    pub(super) fn node(
        &self,
        (ancestors, most): (&[Label], usize),
        mother: Label,
        daughters: impl Iterator<Item = Label>,
        form: Option<&str>,
        sink: &mut impl FeatureSink,
    ) {
        let word = form.map(|form| format!("\"{}\"", form.to_lowercase()));
        let mut symbols: SmallVec<[Symbol; 12]> = SmallVec::from_slice(&[LOCAL_TREE; 2]);
        symbols.extend((ancestors.len() < most).then_some(OUTSIDE));
        symbols.extend(
            ancestors[ancestors.len().saturating_sub(most)..]
                .iter()
                .map(|&label| self.symbol(label)),
        );
        let above = symbols.len() - 2;
        symbols.extend([mother].into_iter().chain(daughters).map(|label| self.symbol(label)));
        symbols.extend(word.as_deref().map(Symbol::new));
        for dropped in 0..=above {
            (symbols[dropped], symbols[dropped + 1]) = (LOCAL_TREE, LEVELS[above - dropped]);
            sink.add(&symbols[dropped..], 1.0);
        }
    }

    /// Each node from `at` down, below the labels `above`.
    pub(super) fn tree(
        &self,
        tree: &Tree,
        at: usize,
        above: &mut Vec<Label>,
        most: usize,
        sink: &mut impl FeatureSink,
    ) {
        let (node, daughters) =
            (&tree.nodes[at], tree.daughters(at).map(|at| tree.nodes[at].label));
        self.node(
            (above, most),
            node.label,
            daughters,
            node.word.as_ref().map(|word| &*word.1),
            sink,
        );
        above.push(node.label);
        tree.daughters(at).for_each(|daughter| self.tree(tree, daughter, above, most, sink));
        above.pop();
    }
}
