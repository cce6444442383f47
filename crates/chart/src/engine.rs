//! What a thread keeps from one input to the next.

use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use locute_grammar::{
    Cell, Feature, Grammar, Heap, Node, PredicateMemo, Restrictor, RuleSet, Subject, Subsumption,
    Type, View,
};
use locute_mrs::Mrs;

use crate::Notebook;
use crate::quick_check::{Probe, QuickCheck, Role, SignClasses};
use crate::set::Set;
use crate::store::{Sign, Store};

/// A rule's structure, and where its daughters are.
pub(crate) struct RuleStructure {
    pub(crate) cells: Vec<Cell>,
    pub(crate) daughters: Vec<u32>,
}

impl RuleStructure {
    pub(crate) fn new(grammar: &Grammar, cells: Vec<Cell>) -> Self {
        Self { daughters: grammar.daughter_positions(&cells), cells }
    }
}

/// A rule, aligned with the part of the input that it covers.
pub(crate) struct RuleUse {
    pub(crate) rule: u32,
    pub(crate) cover: Set,
    /// What trees are built with.
    pub(crate) whole: RuleStructure,
    /// What the chart is built with: it has all that the input says unified in and, unless it is
    /// a lexical rule, lacks what the chart leaves open.
    pub(crate) searched: RuleStructure,
    /// What its key daughter wants, and the version of the quick check that said so.
    probe: std::cell::Cell<Option<(u32, Probe)>>,
}

pub(crate) struct Engine<'g> {
    pub(crate) grammar: &'g Grammar,
    pub(crate) heap: Heap,
    pub(crate) store: Store,
    pub(crate) quick_check: QuickCheck,
    notebook: Arc<Notebook>,
    pub(crate) subsumption: Subsumption,
    pub(crate) classes: SignClasses,
    /// Drops a sign's daughters.
    pub(crate) finished: Restrictor,
    /// Also drops what would keep edges from packing.
    pub(crate) packed: Restrictor,
    packed_rule: Restrictor,
    /// As `packed`, for signs that lie below the root.
    pub(crate) packed_below: Restrictor,
    /// The type that all edges get, if the grammar allows that.
    pub(crate) edge_type: Option<Type>,
}

impl<'g> Engine<'g> {
    /// The chart leaves some features open, and the unpacker fills them in.
    pub(crate) fn new(
        grammar: &'g Grammar,
        left_open: &[Feature],
        notebook: Arc<Notebook>,
    ) -> Self {
        let (types, daughters) = (grammar.types(), &grammar.shape().deleted_daughters);
        let daughter_types =
            grammar.rules().iter().filter(|rule| !rule.is_lexical).flat_map(|rule| {
                let list = grammar
                    .shape()
                    .args
                    .and_then(|args| View::new(types, grammar.rule_structure(rule)).get(args));
                grammar.shape().items(list).map(View::ty)
            });
        Self {
            grammar,
            heap: Heap::new(types),
            store: Store::default(),
            quick_check: notebook.teach(types),
            notebook,
            subsumption: Subsumption::default(),
            classes: SignClasses::new(daughter_types.collect()),
            finished: Restrictor::new(types, daughters, &[]),
            packed: Restrictor::new(types, daughters, left_open),
            packed_below: Restrictor::new(types, &[], &[daughters, left_open].concat()),
            packed_rule: Restrictor::new(types, &[], left_open),
            edge_type: types
                .named("sign")
                .filter(|_| grammar.is_enabled("generalize-edge-top-types")),
        }
    }

    /// Frees the input's room at once, since the thread may now wait for long.
    pub(crate) fn finish_input(&mut self) {
        self.store.clear();
        self.notebook.note(&self.quick_check.experience);
    }

    pub(crate) fn forget_input(&mut self) {
        self.store.clear();
        self.heap.forget_strings();
    }

    /// Makes a rule's use from its `whole` structure and the one in the heap at `searched`.
    pub(crate) fn rule_use(
        &mut self,
        rule: usize,
        cover: Set,
        whole: Vec<Cell>,
        searched: Node,
    ) -> Option<Rc<RuleUse>> {
        let restrictor = if self.grammar.rules()[rule].is_lexical {
            &Restrictor::default()
        } else {
            &self.packed_rule
        };
        let searched = RuleStructure::new(self.grammar, self.heap.extract(searched, restrictor)?);
        Some(Rc::new(RuleUse {
            rule: rule as u32,
            cover,
            whole: RuleStructure::new(self.grammar, whole),
            searched,
            probe: None.into(),
        }))
    }

    /// The use of a rule that covers nothing itself.
    pub(crate) fn plain_rule_use(&mut self, rule: usize) -> Rc<RuleUse> {
        let whole = self.grammar.rule_structure(&self.grammar.rules()[rule]);
        self.heap.clear();
        let root = self.heap.mount(whole);
        self.rule_use(rule, Set::default(), whole.to_vec(), root)
            .expect("a part of a structure has no cycle")
    }

    /// Whether a sign unifies with a structure, such as a root condition.
    pub(crate) fn fits(&mut self, sign: Sign, condition: &[Cell]) -> bool {
        self.heap.clear();
        let (condition, sign) = (self.heap.mount(condition), self.heap.mount(&self.store[sign]));
        self.heap.unify(condition, sign)
    }

    /// What a rule's key daughter wants.
    pub(crate) fn key_probe(&mut self, used: &RuleUse) -> Probe {
        let (types, version) = (self.grammar.types(), self.quick_check.version);
        let known = used.probe.get().filter(|known| known.0 == version).map(|known| known.1);
        let probe = known.unwrap_or_else(|| {
            let position = used.searched.daughters[self.grammar.rules()[used.rule as usize].key];
            self.quick_check.probe(
                types,
                View::at(types, &used.searched.cells, position as usize),
                used.cover,
                Role::Want,
            )
        });
        used.probe.set(Some((version, probe)));
        probe
    }

    /// A sign that holds a part of an idiom must match an idiom rule.
    pub(crate) fn has_only_licensed_idioms(
        &mut self,
        sign: Sign,
        mrs: &Mrs,
        memo: &mut PredicateMemo,
    ) -> bool {
        let grammar = self.grammar;
        let plain =
            grammar.setting("non-idiom-root").first().and_then(|name| grammar.instance_named(name));
        if plain.is_none_or(|plain| self.fits(sign, plain)) {
            return true;
        }
        let subject = Subject::new(grammar, mrs, memo);
        let is_matched = |rule| subject.each_match(rule, |_| ControlFlow::Break(())).is_some();
        grammar.mrs_rules(RuleSet::Idiom).iter().any(is_matched)
    }
}
