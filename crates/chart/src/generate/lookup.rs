//! Finds the entries and rules that an input can use, with its variables unified in (thesis 4.3.1).

use std::ops::ControlFlow;
use std::rc::Rc;

use locute_grammar::{
    Cell, EntryId, Feature, Grammar, Heap, Node, PredicateMemo, Restrictor, RuleSet, Subject,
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

/// The part of a grammar that a look-up draws on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stock {
    /// What the configuration and the triggers allow.
    Regular,
    /// The rest: a last try for an input that the regular stock cannot express.
    Reserve,
}

/// The rules of one stock.
#[derive(Default)]
struct Rules {
    /// Those that cover no relation, and so are the same for every input.
    plain: Vec<Rc<RuleUse>>,
    /// The others, with their normalized predicates.
    semantic: Vec<(usize, Vec<Name>)>,
}

/// What look-up keeps from one input to the next.
pub(crate) struct Index {
    rules: [Rules; 2],
    /// The sign of each empty word that has been used.
    empty_words: FxHashMap<EntryId, Vec<Cell>>,
    memo: PredicateMemo,
    related: FxHashMap<Name, Rc<[Name]>>,
    pub(super) generics: Vec<EntryId>,
    /// For each generic entry that takes a constant, the predicate that has it.
    pub(super) constant_bearers: FxHashMap<EntryId, Name>,
    pub(super) analogies: super::guess::Analogies,
}

impl Index {
    pub(crate) fn new(engine: &mut Engine) -> Self {
        let (grammar, lexicon) = (engine.grammar, engine.grammar.lexicon());
        let mut rules = [Rules::default(), Rules::default()];
        for (number, rule) in grammar.rules().iter().enumerate() {
            let stock = &mut rules[usize::from(rule.is_ignored_in_generation)];
            if rule.predicates.is_empty() {
                stock.plain.push(engine.plain_rule_use(number));
            } else {
                stock.semantic.push((
                    number,
                    rule.predicates.iter().map(|&ty| key(grammar.types().name(ty))).collect(),
                ));
            }
        }
        let generics: Vec<EntryId> =
            lexicon.ids().filter(|&entry| lexicon.entry(entry).is_generic()).collect();
        let bearer = |&entry: &EntryId| {
            let (shape, heap) = (grammar.shape(), &mut engine.heap);
            heap.clear();
            let sign = lexicon.build(entry, heap);
            let mut relations =
                shape.items(heap.view(sign).get_path(shape.lexical_relations.as_ref()?));
            let predicate = relations.find_map(|relation| {
                relation.get(shape.constant?).and(relation.get(shape.predicate?))
            })?;
            Some((entry, key(heap.name(predicate.ty()))))
        };
        Self {
            rules,
            constant_bearers: generics.iter().filter_map(bearer).collect(),
            empty_words: FxHashMap::default(),
            memo: PredicateMemo::default(),
            related: FxHashMap::default(),
            generics,
            analogies: Default::default(),
        }
    }

    /// The predicates of entries and rules that might stand for this one.
    fn related(&mut self, grammar: &Grammar, predicate: &str) -> Rc<[Name]> {
        let find = || {
            let related = grammar
                .related_predicates(predicate)
                .into_iter()
                .filter(|other| grammar.lexicon().has_predicate(other));
            related.chain([predicate]).map(Name::from).collect()
        };
        // Only known predicates are remembered, so that memory stays flat.
        if grammar.lexicon().has_predicate(predicate) {
            self.related.entry(predicate.into()).or_insert_with(find).clone()
        } else {
            find()
        }
    }

    fn empty_word(&mut self, engine: &mut Engine, entry: EntryId) -> Sign {
        let sign = self.empty_words.entry(entry).or_insert_with(|| {
            engine.heap.clear();
            let sign = engine.grammar.lexicon().build(entry, &mut engine.heap);
            engine.heap.extract(sign, &Restrictor::default()).expect("the compiler found no cycle")
        });
        engine.store.add_copy(sign)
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
    pub(crate) fn new(
        engine: &'a mut Engine<'g>,
        meaning: &'a Meaning,
        index: &mut Index,
        stock: Stock,
    ) -> Self {
        let (grammar, lexicon) = (engine.grammar, engine.grammar.lexicon());
        let mut relations_for = FxHashMap::<Name, Set>::default();
        let mut candidates = Vec::new();
        for (position, relation) in meaning.internal.relations.iter().enumerate() {
            for predicate in index.related(grammar, normalize_predicate(&relation.predicate)).iter()
            {
                relations_for.entry(predicate.clone()).or_default().insert(position);
            }
            candidates.extend(
                relation.constant.iter().flat_map(|constant| lexicon.with_constant(constant)),
            );
        }
        candidates
            .extend(relations_for.keys().flat_map(|predicate| lexicon.with_predicate(predicate)));
        candidates.retain(|&entry| {
            lexicon.entry(entry).is_ignored_in_generation() == (stock == Stock::Reserve)
        });
        candidates.sort_unstable();
        candidates.dedup();
        let rules = &index.rules[stock as usize];
        let mut lookup = Self {
            engine,
            meaning,
            relations_for,
            entries: Vec::new(),
            rules: rules.plain.clone(),
            misfits: FxHashMap::default(),
        };
        candidates.into_iter().for_each(|entry| lookup.add_entry(entry));
        for (rule, predicates) in &rules.semantic {
            if predicates.iter().all(|predicate| lookup.relations_for.contains_key(predicate)) {
                lookup.add_rule(*rule);
            }
        }
        match stock {
            Stock::Regular => lookup.add_triggered(index),
            Stock::Reserve => lookup.add_empty_words(index),
        }
        lookup
    }

    fn add_empty_words(&mut self, index: &mut Index) {
        let lexicon = self.engine.grammar.lexicon();
        for entry in lexicon
            .ids()
            .filter(|&entry| lexicon.entry(entry).is_empty() && !lexicon.entry(entry).is_generic())
        {
            let sign = index.empty_word(self.engine, entry);
            self.entries.push(EntryUse { entry, sign, whole: sign, cover: Set::default() });
        }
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
    fn add_triggered(&mut self, index: &mut Index) {
        let (grammar, meaning, engine) = (self.engine.grammar, self.meaning, &mut *self.engine);
        let subject = Subject::new(grammar, &meaning.internal, &mut index.memo);
        let mut triggered: Vec<EntryUse> = Vec::new();
        for rule in
            grammar.mrs_rules(RuleSet::Trigger).iter().filter(|rule| subject.might_match(rule))
        {
            let Some(entry) = rule.trigger().and_then(|name| grammar.lexicon().named(name)) else {
                continue;
            };
            let is_unconstrained = |old: &EntryUse| old.entry == entry && old.sign == old.whole;
            if grammar.lexicon().entry(entry).is_ignored_in_generation()
                || triggered.iter().any(is_unconstrained)
            {
                continue;
            }
            let mut tried = FxHashSet::default();
            subject.each_match(rule, |found| {
                if !tried.insert(rule.trigger_variables(found)) {
                    return ControlFlow::Continue(());
                }
                let whole = index.empty_word(engine, entry);
                let constrained = || {
                    engine.heap.clear();
                    let sign = engine.heap.mount(&engine.store[whole]);
                    let constraint = grammar.trigger_constraint(
                        &mut engine.heap,
                        rule,
                        found,
                        |heap, var| meaning.mount(heap, var),
                    )?;
                    engine
                        .heap
                        .unify(sign, constraint)
                        .then(|| engine.store.add(&mut engine.heap, sign, &Restrictor::default()))?
                };
                let Some(sign) = rule.constrains_trigger().then(constrained).unwrap_or(Some(whole))
                else {
                    return ControlFlow::Continue(());
                };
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
                    triggered.push(EntryUse { entry, sign, whole, cover: Set::default() });
                }
                if sign == whole { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
        }
        self.entries.append(&mut triggered);
    }
}
