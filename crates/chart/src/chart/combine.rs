//! Applies syntactic rules, one daughter at a time.
//!
//! An unfinished edge keeps no structure, only its probe: most are never completed, and unifying
//! a rule with a daughter again costs less than copying the result would.

use locute_grammar::{Cell, Node, Rule, Type, View};
use smallvec::SmallVec;

use super::recall::{Gist, Outcome};
use super::{Active, Chart, EdgeId, EdgeState, Origin, Shelves, Space, Step};
use crate::engine::{Engine, RuleStructure};
use crate::quick_check::{Probe, Role, Shelf};
use crate::store::Sign;

/// The position among a rule's daughters of the one that is found `nth`.
fn nth_daughter(rule: &Rule, nth: usize) -> usize {
    if rule.key + nth < rule.arity { rule.key + nth } else { rule.arity - 1 - nth }
}

fn shelf(shelves: &mut Vec<Shelf>, number: usize) -> &mut Shelf {
    shelves.resize_with(shelves.len().max(number + 1), Shelf::default);
    &mut shelves[number]
}

impl<'g, S: Space> Chart<'_, 'g, S> {
    pub(super) fn offer(&mut self, id: EdgeId) {
        if self.edges[id as usize].state != EdgeState::Waiting {
            return;
        }
        self.edges[id as usize].state = EdgeState::Offered;
        let probe = self.current_probe(id);
        let sign = View::new(
            self.engine.grammar.types(),
            &self.engine.store[self.edges[id as usize].sign],
        );
        let mut actives = Vec::new();
        for number in self.space.shelves_of(probe.cover, sign) {
            shelf(&mut self.finished_shelves, number).push(probe, id);
            shelf(&mut self.active_shelves, number).select(&probe, &mut actives);
        }
        for active in actives {
            self.propose_extension(active, id);
        }
        for rule in self.rules_for(&probe, false) {
            if self.has_place(rule, 1, probe.cover) {
                self.propose(Step::Start { rule, edge: id });
            }
        }
    }

    fn propose_extension(&mut self, active: u32, edge: EdgeId) {
        let Active { rule, ref found, cover, .. } = self.actives[active as usize];
        if self.has_place(rule, found.len() + 1, cover | self.edges[edge as usize].cover) {
            self.propose(Step::Extend { active, edge });
        }
    }

    /// Whether a rule can be of use with this many daughters, which have this cover.
    fn has_place(&self, rule: u32, found: usize, cover: crate::set::Set) -> bool {
        let Rule { key, arity, .. } = *self.definition(rule);
        self.space.admits_rule(rule, cover, [key > 0 && found < arity, key + found < arity])
    }

    fn definition(&self, rule: u32) -> &'g Rule {
        &self.engine.grammar.rules()[self.rules[rule as usize].rule as usize]
    }

    fn structure(&self, rule: u32) -> &RuleStructure {
        &self.rules[rule as usize].searched
    }

    /// The position in the rule's structure of the daughter that is found `nth`.
    fn position(&self, rule: u32, nth: usize) -> u32 {
        self.structure(rule).daughters[nth_daughter(self.definition(rule), nth)]
    }

    /// Whether an edge could be a daughter, by the type that it had before it was generalized.
    fn has_fitting_type(&mut self, rule: u32, position: u32, edge: EdgeId) -> bool {
        let wanted =
            View::at(self.engine.grammar.types(), &self.structure(rule).cells, position as usize)
                .ty();
        self.engine.heap.compatible(wanted, self.edges[edge as usize].ty)
    }

    fn mount_rule(&mut self, rule: u32) -> Node {
        let structure = &self.rules[rule as usize].searched;
        self.engine.heap.clear();
        self.engine.heap.mount(&structure.cells)
    }

    fn attach(&mut self, daughter: Node, edge: EdgeId) -> bool {
        let sign = self.engine.heap.mount(&self.engine.store[self.edges[edge as usize].sign]);
        self.engine.heap.unify(daughter, sign)
    }

    /// Tries an edge as a rule's key daughter.
    pub(super) fn start(&mut self, rule: u32, edge: EdgeId) {
        let position = self.position(rule, 0);
        if !self.has_fitting_type(rule, position, edge) {
            return;
        }
        let cover = self.rules[rule as usize].cover | self.edges[edge as usize].cover;
        let active = Active { rule, found: SmallVec::from_slice(&[edge]), stem: rule, cover };
        let Some(active) = self.unless_recalled(active) else { return };
        let mother = self.mount_rule(rule);
        if self.attach(mother.at(position), edge) {
            self.advance(mother, active);
        } else {
            self.remember(&active, Outcome::Failure);
            let used = self.rules[rule as usize].clone();
            self.study_failure(&used.searched.cells, position, self.edges[edge as usize].sign);
        }
    }

    /// Tries an edge as an unfinished edge's next daughter.
    pub(super) fn extend(&mut self, id: u32, edge: EdgeId) {
        let Active { rule, ref found, stem, cover } = self.actives[id as usize];
        let (mut found, position) = (SmallVec::from_slice(found), self.position(rule, found.len()));
        if !self.has_fitting_type(rule, position, edge) {
            return;
        }
        found.push(edge);
        let active = Active { rule, found, stem, cover: cover | self.edges[edge as usize].cover };
        if S::IS_TEXT && active.found.len() == self.definition(rule).arity {
            self.complete_by_gist(id, active, edge);
            return;
        }
        let Some(active) = self.unless_recalled(active) else { return };
        let mother = self.restore(id);
        if self.attach(mother.at(position), edge) {
            self.advance(mother, active);
        } else {
            self.remember(&active, Outcome::Failure);
            let snapshot = std::mem::take(&mut self.snapshot.1);
            self.study_failure(&snapshot, position, self.edges[edge as usize].sign);
            self.snapshot.1 = snapshot;
        }
    }

    /// Tries an edge as the last daughter, without the other daughters' signs.
    fn complete_by_gist(&mut self, id: u32, active: Active, edge: EdgeId) -> Option<()> {
        let Gist { pair, stem } = self.gist(id)?;
        let active = self.unless_recalled(Active { stem, ..active })?;
        let (shape, engine) = (self.engine.grammar.shape(), &mut *self.engine);
        engine.heap.clear();
        let root = engine.heap.mount(&engine.store[pair]);
        let mother = engine.heap.get(root, shape.first)?;
        let daughter = engine.heap.get(root, shape.rest)?;
        if self.attach(daughter, edge) {
            self.advance(mother, active);
            return Some(());
        }
        self.remember(&active, Outcome::Failure);
        self.counts.failures += 1;
        let Engine { grammar, store, quick_check, .. } = &mut *self.engine;
        if quick_check.is_curious() {
            let view = |sign| View::new(grammar.types(), &store[sign]);
            let offered = view(self.edges[edge as usize].sign);
            quick_check.learn(grammar.types(), view(pair).get(shape.rest)?, offered);
        }
        None
    }

    fn gist(&mut self, id: u32) -> Option<Gist> {
        let Active { rule, ref found, stem, .. } = self.actives[id as usize];
        if let Some(&known) = self.recall.gists.get(&stem) {
            return known;
        }
        let (position, mother) = (self.position(rule, found.len()), self.restore(id));
        let Engine { grammar, heap, store, packed_below, .. } = &mut *self.engine;
        let (shape, pair) = (grammar.shape(), heap.add(Type::TOP));
        for (feature, value) in [(shape.first, mother), (shape.rest, mother.at(position))] {
            heap.make_path(pair, &[feature])?;
            heap.replace(pair, feature, value);
        }
        self.recall.add_gist(stem, store.add(heap, pair, packed_below))
    }

    /// The sign of the daughter that is being tried, and that the edge's stem does not have yet.
    fn latest_sign(&self, active: &Active) -> Sign {
        self.edges[active.found[active.found.len() - 1] as usize].sign
    }

    fn remember(&mut self, active: &Active, outcome: Outcome) {
        if S::IS_TEXT {
            self.recall.outcomes.insert((active.stem, self.latest_sign(active)), outcome);
        }
    }

    /// Goes on without unifying if these signs have met before, and else hands the edge back.
    #[inline]
    fn unless_recalled(&mut self, active: Active) -> Option<Active> {
        if !S::IS_TEXT {
            return Some(active);
        }
        match self.recall.outcomes.get(&(active.stem, self.latest_sign(&active))).copied() {
            None => return Some(active),
            Some(Outcome::Failure) => {}
            Some(Outcome::Finished(sign, ty)) => {
                self.counts.copies += 1;
                self.finish(active, sign, ty);
            }
            Some(Outcome::Unfinished(stem)) => {
                let Some(wanted) = self.recall.wanted(stem, self.engine.quick_check.version) else {
                    return Some(active);
                };
                let shelves =
                    self.space.shelves_for(active.cover, None, self.is_rightward(&active));
                let probe = wanted.with_cover(active.cover);
                let (id, edges) = self.add_active(Active { stem, ..active }, probe, shelves);
                edges.into_iter().for_each(|edge| self.propose_extension(id, edge));
            }
        }
        None
    }

    /// Puts an unfinished edge in the heap.
    fn restore(&mut self, id: u32) -> Node {
        if self.snapshot.0 == Some(id) {
            self.engine.heap.clear();
            return self.engine.heap.mount(&self.snapshot.1);
        }
        let rule = self.actives[id as usize].rule;
        let mother = self.mount_rule(rule);
        for nth in 0..self.actives[id as usize].found.len() {
            let unified = self
                .attach(mother.at(self.position(rule, nth)), self.actives[id as usize].found[nth]);
            debug_assert!(unified, "it unified before");
        }
        self.take_snapshot(id);
        mother
    }

    fn take_snapshot(&mut self, id: u32) {
        self.snapshot.0 = Some(id);
        self.snapshot.1.clear();
        self.snapshot.1.extend_from_slice(self.engine.heap.cells());
    }

    /// Goes on from a rule that has just taken a daughter in the heap.
    fn advance(&mut self, mother: Node, mut active: Active) {
        if active.found.len() == self.definition(active.rule).arity {
            if let Some(ty) = self.draft_edge(mother)
                && self.space.admits(active.cover, self.engine.store.drafted())
            {
                let sign = self.engine.store.keep_draft();
                self.remember(&active, Outcome::Finished(sign, ty));
                self.finish(active, sign, ty);
            }
            return;
        }
        let position = self.position(active.rule, active.found.len());
        let (is_rightward, sign) = (self.is_rightward(&active), self.latest_sign(&active));
        let engine = &mut *self.engine;
        let daughter = engine.heap.view(mother.at(position));
        let probe =
            engine.quick_check.probe(engine.grammar.types(), daughter, active.cover, Role::Want);
        let shelves = self.space.shelves_for(active.cover, Some(daughter), is_rightward);
        if S::IS_TEXT {
            active.stem = self.recall.grow(active.stem, sign, engine.quick_check.version, probe);
        }
        let (id, edges) = self.add_active(active, probe, shelves);
        if !edges.is_empty() {
            self.take_snapshot(id);
        }
        edges.into_iter().for_each(|edge| self.propose_extension(id, edge));
    }

    /// Whether an unfinished edge's next daughter lies to its right.
    fn is_rightward(&self, active: &Active) -> bool {
        let definition = self.definition(active.rule);
        nth_daughter(definition, active.found.len()) > definition.key
    }

    /// Files an unfinished edge. Gives its number, and the edges that might be its next daughter.
    fn add_active(&mut self, active: Active, probe: Probe, shelves: Shelves) -> (u32, Vec<EdgeId>) {
        let (id, mut edges) = (self.actives.len() as u32, Vec::new());
        for number in shelves {
            shelf(&mut self.active_shelves, number).push(probe, id);
            shelf(&mut self.finished_shelves, number).select(&probe, &mut edges);
        }
        self.actives.push(active);
        self.counts.active_edges += 1;
        self.space.guide().into_iter().for_each(|guide| guide.add_active());
        (id, edges)
    }

    /// Adds the mother of a rule that has all its daughters.
    fn finish(&mut self, Active { rule, found, cover, .. }: Active, sign: Sign, ty: Type) {
        let (definition, mut daughters) = (self.definition(rule), SmallVec::from_slice(&found));
        for (nth, edge) in found.into_iter().enumerate() {
            daughters[nth_daughter(definition, nth)] = edge;
        }
        self.add_edge(Origin::Rule(rule, daughters), cover, sign, ty);
    }

    /// Lets the quick check learn why `sign` did not unify with the node at `position`.
    pub(super) fn study_failure(&mut self, structure: &[Cell], position: u32, sign: Sign) {
        let engine = &mut *self.engine;
        self.counts.failures += 1;
        if engine.quick_check.is_curious() {
            let types = engine.grammar.types();
            let wanted = View::at(types, structure, position as usize);
            engine.quick_check.learn(types, wanted, View::new(types, &engine.store[sign]));
        }
    }
}

/// For saying why a search failed.
impl<'g, S: Space> Chart<'_, 'g, S> {
    pub(crate) fn active_cover(&self, id: u32) -> crate::set::Set {
        self.actives[id as usize].cover
    }

    /// An unfinished edge's rule and key daughter.
    pub(crate) fn active_parts(&self, id: u32) -> (&'g Rule, EdgeId) {
        let active = &self.actives[id as usize];
        (self.definition(active.rule), active.found[0])
    }

    /// Puts an unfinished edge in the heap, and gives its next daughter.
    pub(crate) fn wanted_daughter(&mut self, id: u32) -> Node {
        let position =
            self.position(self.actives[id as usize].rule, self.actives[id as usize].found.len());
        self.restore(id).at(position)
    }

    /// In how many places an edge clashes with an unfinished edge's next daughter, and the first.
    pub(crate) fn clashes(
        &mut self,
        id: u32,
        edge: EdgeId,
    ) -> Option<(usize, locute_grammar::Clash)> {
        let (daughter, types) = (self.wanted_daughter(id), self.engine.grammar.types());
        let offered = View::new(types, &self.engine.store[self.edges[edge as usize].sign]);
        let mut places = 0;
        self.engine.heap.view(daughter).walk(&mut Vec::new(), &mut |path, wanted| {
            places += usize::from(
                offered
                    .get_path(path)
                    .is_some_and(|own| types.glb(own.ty(), wanted.ty()).is_none()),
            );
        });
        (!self.attach(daughter, edge)).then(|| (places, self.engine.heap.clash()))
    }

    /// The words of an edge's first derivation.
    pub(crate) fn some_words(&self, edge: EdgeId) -> String {
        match &self.edges[edge as usize].origins[0] {
            Origin::Word(word) => self.words[*word as usize].form.to_string(),
            Origin::Rule(_, daughters) => {
                daughters.iter().map(|&edge| self.some_words(edge)).collect::<Vec<_>>().join(" ")
            }
        }
    }
}
