//! Finds the entries and rules that an input can use, with its variables unified in (thesis 4.3.1).

use std::ops::ControlFlow;
use std::rc::Rc;

use locute_grammar::{
    Cell, EntryId, Feature, Heap, Node, PredicateMemo, Restrictor, RuleSet, Subject,
};
use locute_mrs::{Name, normalize_predicate};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::align::{Slot, align, fill, key, mark};
use super::meaning::Meaning;
use crate::engine::{Engine, RuleUse};
use crate::set::Set;
use crate::store::Sign;

/// A lexical entry, with the relations that it covers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct EntryUse {
    pub(crate) entry: EntryId,
    /// With the input's variables, properties and all.
    pub(crate) sign: Sign,
    /// With their Skolem constants alone, so that a result has only the properties that it expresses.
    pub(crate) whole: Sign,
    pub(crate) cover: Set,
}

/// What look-up keeps from one input to the next.
pub(crate) struct Index {
    /// The rules that cover no relation, and so are the same for every input.
    plain_rules: Vec<Rc<RuleUse>>,
    /// The others, with their normalized predicates.
    semantic_rules: Vec<(usize, Vec<Name>)>,
    memo: PredicateMemo,
    pub(super) generics: Vec<EntryId>,
    pub(super) analogies: std::cell::OnceCell<super::guess::Analogies>,
}

impl Index {
    pub(crate) fn new(engine: &mut Engine) -> Self {
        let grammar = engine.grammar;
        let (mut plain_rules, mut semantic_rules) = (Vec::new(), Vec::new());
        for (number, rule) in
            grammar.rules().iter().enumerate().filter(|(_, rule)| !rule.is_ignored_in_generation)
        {
            if rule.predicates.is_empty() {
                plain_rules.push(engine.plain_rule_use(number));
            } else {
                semantic_rules.push((
                    number,
                    rule.predicates.iter().map(|&ty| key(grammar.types().name(ty))).collect(),
                ));
            }
        }
        let lexicon = grammar.lexicon();
        let generics = lexicon.ids().filter(|&entry| lexicon.entry(entry).is_generic()).collect();
        Self {
            plain_rules,
            semantic_rules,
            generics,
            memo: PredicateMemo::default(),
            analogies: Default::default(),
        }
    }
}

pub(crate) struct Lookup<'a, 'g> {
    pub(crate) engine: &'a mut Engine<'g>,
    pub(crate) meaning: &'a Meaning,
    /// For each predicate, the input's relations that it might stand for.
    pub(super) relations_for: FxHashMap<Name, Set>,
    pub(crate) entries: Vec<EntryUse>,
    pub(crate) rules: Vec<Rc<RuleUse>>,
    /// Why the last entry or rule for each relation did not fit it.
    pub(crate) misfits: FxHashMap<usize, String>,
}

impl<'a, 'g> Lookup<'a, 'g> {
    pub(crate) fn new(engine: &'a mut Engine<'g>, meaning: &'a Meaning, index: &mut Index) -> Self {
        let grammar = engine.grammar;
        let mut relations_for = FxHashMap::<Name, Set>::default();
        let mut candidates = Vec::new();
        for (position, relation) in meaning.internal.relations.iter().enumerate() {
            let own = normalize_predicate(&relation.predicate);
            for predicate in grammar.related_predicates(own).into_iter().chain([own]) {
                relations_for.entry(predicate.into()).or_default().insert(position);
                candidates.extend(grammar.lexicon().with_predicate(predicate));
            }
            candidates.extend(
                relation
                    .constant
                    .iter()
                    .flat_map(|constant| grammar.lexicon().with_constant(constant)),
            );
        }
        candidates.sort_unstable();
        candidates.dedup();
        let rules = index.plain_rules.clone();
        let mut lookup = Self {
            engine,
            meaning,
            relations_for,
            entries: Vec::new(),
            rules,
            misfits: FxHashMap::default(),
        };
        candidates.into_iter().for_each(|entry| lookup.add_entry(entry));
        for (rule, predicates) in &index.semantic_rules {
            if predicates.iter().all(|predicate| lookup.relations_for.contains_key(predicate)) {
                lookup.add_rule(*rule);
            }
        }
        lookup.add_triggered(&mut index.memo);
        lookup
    }

    /// The relations that no entry and no rule covers.
    pub(crate) fn uncovered(&self) -> Set {
        let covers = self
            .entries
            .iter()
            .map(|used| used.cover)
            .chain(self.rules.iter().map(|used| used.cover));
        covers.fold(self.meaning.everything(), Set::without)
    }

    fn add_entry(&mut self, entry: EntryId) {
        self.engine.heap.clear();
        let sign = self.engine.grammar.lexicon().build(entry, &mut self.engine.heap);
        self.add_built_entry(entry, sign, None);
    }

    /// Adds each use of an entry that is in the heap, or those that cover the relation `key`.
    /// Says whether there is any.
    pub(crate) fn add_built_entry(
        &mut self,
        entry: EntryId,
        sign: Node,
        key: Option<usize>,
    ) -> bool {
        let grammar = self.engine.grammar;
        let mut uses = Vec::new();
        let (path, name) =
            (grammar.shape().lexical_relations.as_deref(), grammar.lexicon().name(entry));
        self.instantiate(sign, path, name, key, |engine, cover, whole| {
            let sign = engine.store.add(&mut engine.heap, sign, &Restrictor::default());
            uses.extend(sign.map(|sign| EntryUse {
                entry,
                sign,
                whole: engine.store.add_copy(&whole),
                cover,
            }));
        });
        for used in &uses {
            self.entries.extend((!self.entries.contains(used)).then_some(used));
        }
        !uses.is_empty()
    }

    fn add_rule(&mut self, rule: usize) {
        let (grammar, mut uses) = (self.engine.grammar, Vec::new());
        self.engine.heap.clear();
        let root = self.engine.heap.mount(grammar.rule_structure(&grammar.rules()[rule]));
        let (path, name) = (grammar.shape().rule_relations.as_deref(), &grammar.rules()[rule].name);
        self.instantiate(root, path, name, None, |engine, cover, whole| {
            uses.extend(engine.rule_use(rule, cover, whole, root))
        });
        self.rules.append(&mut uses);
    }

    /// Aligns the relations at `path` with the input's in each possible way, and gives `found` the
    /// cover and the whole structure, while the heap has the input's relations unified into `root`.
    fn instantiate(
        &mut self,
        root: Node,
        path: Option<&[Feature]>,
        name: &str,
        key: Option<usize>,
        mut found: impl FnMut(&mut Engine, Set, Vec<Cell>),
    ) {
        let (grammar, meaning, heap) = (self.engine.grammar, self.meaning, &mut self.engine.heap);
        let nodes = grammar.shape().nodes(heap, root, path);
        let slots: Option<Vec<Slot>> = nodes
            .into_iter()
            .map(|node| Slot::read(grammar, heap, node, &self.relations_for))
            .collect();
        let Some(slots) = slots else { return };
        let mut alignments = Vec::new();
        align(meaning, &slots, &mut Vec::new(), &mut Vec::new(), &mut alignments);
        alignments.retain(|alignment| key.is_none_or(|key| alignment.contains(&key)));
        let state = if alignments.is_empty() { Vec::new() } else { heap.cells().to_vec() };
        for alignment in alignments {
            let heap = &mut self.engine.heap;
            let mut unify_each =
                |heap: &mut Heap, unify: &mut dyn FnMut(&mut Heap, &Slot, usize) -> Option<()>| {
                    heap.clear();
                    heap.mount(&state);
                    let misfit = slots
                        .iter()
                        .zip(&alignment)
                        .find(|&(slot, &relation)| unify(heap, slot, relation).is_none());
                    if let Some((_, &relation)) = misfit {
                        self.misfits.entry(relation).or_insert_with(|| {
                            format!("in `{name}`, {}", heap.describe(&heap.clash()))
                        });
                    }
                    misfit.is_none()
                };
            let mut variables = SmallVec::new();
            if unify_each(heap, &mut |heap, slot, relation| {
                mark(grammar, heap, meaning, slot, relation)
            }) && let Some(whole) = heap.extract(root, &Restrictor::default())
                && unify_each(heap, &mut |heap, slot, relation| {
                    fill(grammar, heap, meaning, slot.node, relation, &mut variables)
                })
            {
                found(self.engine, alignment.into_iter().collect(), whole);
            }
        }
    }

    /// Adds the semantically empty words that the trigger rules call for.
    fn add_triggered(&mut self, memo: &mut PredicateMemo) {
        let (grammar, meaning, engine) = (self.engine.grammar, self.meaning, &mut *self.engine);
        let subject = Subject::new(grammar, &meaning.internal, memo);
        let mut unconstrained = FxHashSet::default();
        let mut triggered: Vec<EntryUse> = Vec::new();
        for rule in grammar.mrs_rules(RuleSet::Trigger) {
            subject.each_match(rule, |found| {
                let entry = rule.trigger().and_then(|name| grammar.lexicon().named(name));
                let is_wanted = |entry: &EntryId| {
                    !grammar.lexicon().entry(*entry).is_ignored_in_generation()
                        && !unconstrained.contains(entry)
                };
                let Some(entry) = entry.filter(is_wanted) else { return ControlFlow::Break(()) };
                let heap = &mut engine.heap;
                heap.clear();
                let sign = grammar.lexicon().build(entry, heap);
                if rule.constrains_trigger() {
                    let constraint = grammar.trigger_constraint(heap, rule, found, |heap, var| {
                        meaning.mount(heap, var)
                    });
                    if !constraint.is_some_and(|constraint| heap.unify(sign, constraint)) {
                        return ControlFlow::Continue(());
                    }
                } else {
                    unconstrained.insert(entry);
                }
                if let Some(sign) = engine.store.add(heap, sign, &Restrictor::default()) {
                    let mut subsumes = |a: Sign, b: Sign| {
                        a == b
                            || engine.subsumption.holds(
                                grammar.types(),
                                &engine.store[a],
                                &engine.store[b],
                            )
                    };
                    if !triggered.iter().any(|old| old.entry == entry && subsumes(old.sign, sign)) {
                        triggered.retain(|old| old.entry != entry || !subsumes(sign, old.sign));
                        engine.heap.clear();
                        let plain = grammar.lexicon().build(entry, &mut engine.heap);
                        let whole =
                            engine.store.add(&mut engine.heap, plain, &Restrictor::default());
                        triggered.extend(whole.map(|whole| EntryUse {
                            entry,
                            sign,
                            whole,
                            cover: Set::default(),
                        }));
                    }
                }
                ControlFlow::Continue(())
            });
        }
        self.entries.append(&mut triggered);
    }
}
