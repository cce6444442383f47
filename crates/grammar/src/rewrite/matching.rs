//! Finds the ways in which a rule's conditions fit an MRS.

use std::ops::ControlFlow;
use std::rc::Rc;

use locute_mrs::{Mrs, Name, Relation, Var, normalize_predicate};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{MrsRule, Part, PredicateTest, Source};
use crate::{Grammar, Heap, Node, Type};

/// Remembers which of the rules' predicate tests each predicate passes.
#[derive(Default)]
pub struct PredicateMemo(FxHashMap<Name, Box<[u64]>>);

impl PredicateMemo {
    /// Keeps memory flat however many unknown words come.
    const CAPACITY: usize = 1 << 15;

    fn passed_tests(&mut self, grammar: &Grammar, predicate: &Name) -> Rc<[u64]> {
        if self.0.len() == Self::CAPACITY {
            self.0.clear();
        }
        let bits = self.0.entry(predicate.clone()).or_insert_with(|| {
            let bare = normalize_predicate(predicate);
            // Expressions are written for predicates as the grammar shows them.
            let shown = grammar
                .predicate_type(bare)
                .map(|ty| grammar.predicate_name(grammar.types.name(ty)));
            let passes = |test: &PredicateTest| match test {
                PredicateTest::Any => true,
                PredicateTest::Is(name) => name == bare,
                PredicateTest::CompatibleWith(name) => {
                    grammar.predicate_hierarchy().compatible(name, bare)
                }
                PredicateTest::Matches(pattern) => {
                    pattern.is_match(shown.as_ref().unwrap_or(predicate))
                }
            };
            let word = |tests: &[PredicateTest]| {
                tests.iter().rev().fold(0, |word, test| word << 1 | u64::from(passes(test)))
            };
            grammar.summary.mrs_rules.tests.chunks(64).map(word).collect()
        });
        bits[..].into()
    }
}

/// An internal MRS, prepared for matching.
pub struct Subject<'a> {
    pub(super) grammar: &'a Grammar,
    pub(super) mrs: &'a Mrs,
    passed_tests: Vec<Rc<[u64]>>,
    passed_by_any: Vec<u64>,
    sorts: Vec<Type>,
    properties: Vec<Vec<(&'a Name, Type)>>,
}

/// One way in which a rule fits an MRS.
#[derive(Clone)]
pub struct Match {
    pub(super) relations: SmallVec<[usize; 8]>,
    pub(super) hcons: SmallVec<[usize; 4]>,
    pub(super) variables: SmallVec<[Option<Var>; 24]>,
}

impl Match {
    /// The positions of the relations that INPUT and then CONTEXT matched.
    pub fn relations(&self) -> &[usize] {
        &self.relations
    }
}

impl<'a> Subject<'a> {
    /// Prepares an MRS that has the grammar's own sorts and properties.
    pub fn new(grammar: &'a Grammar, mrs: &'a Mrs, memo: &mut PredicateMemo) -> Self {
        let ty = |name: &str| grammar.types.named(name).unwrap_or(Type::TOP);
        let passed_tests: Vec<_> =
            mrs.relations.iter().map(|r| memo.passed_tests(grammar, &r.predicate)).collect();
        let words = 0..grammar.summary.mrs_rules.tests.len().div_ceil(64);
        Self {
            grammar,
            mrs,
            passed_by_any: words
                .map(|word| passed_tests.iter().fold(0, |any, bits| any | bits[word]))
                .collect(),
            passed_tests,
            sorts: mrs.variables.iter().map(|variable| ty(&variable.sort)).collect(),
            properties: (mrs.variables.iter())
                .map(|variable| {
                    variable.properties.iter().map(|(name, value)| (name, ty(value))).collect()
                })
                .collect(),
        }
    }

    /// A quick test: whether each relation that the rule needs has a predicate that would do.
    #[inline]
    pub fn might_match(&self, rule: &MrsRule) -> bool {
        rule.conditions.relations.iter().all(|pattern| has(&self.passed_by_any, pattern.test))
    }

    /// Gives each match of a rule to `found`, until that breaks.
    pub fn each_match<B>(
        &self,
        rule: &MrsRule,
        mut found: impl FnMut(&Match) -> ControlFlow<B>,
    ) -> Option<B> {
        self.might_match(rule).then_some(())?;
        let variables = smallvec![None; rule.variables.len()];
        let mut state = Match { relations: SmallVec::new(), hcons: SmallVec::new(), variables };
        let hooks =
            [(&rule.conditions.tops, self.mrs.top), (&rule.conditions.indices, self.mrs.index)];
        for (patterns, var) in hooks {
            patterns
                .iter()
                .all(|&pattern| var.is_none_or(|var| self.bind(rule, &mut state, pattern, var)))
                .then_some(())?;
        }
        let has_filter = !rule.filter.relations.is_empty() || !rule.filter.hcons.is_empty();
        let flow = self.extend(rule, &rule.conditions, (0, 0), &mut state, &mut |state| {
            let is_vetoed = || {
                self.extend(rule, &rule.filter, (0, 0), &mut state.clone(), &mut |_| {
                    ControlFlow::Break(())
                })
            };
            let mut flagged = rule.variables.iter().zip(&state.variables);
            if flagged.any(|(pattern, var)| var.is_none() && pattern.is_flagged())
                || has_filter && is_vetoed().is_break()
            {
                return ControlFlow::Continue(());
            }
            if self.values_fit(rule, state) { found(state) } else { ControlFlow::Continue(()) }
        });
        flow.break_value()
    }

    /// Matches the rest of `part`, of which `done` relations and handle constraints are matched.
    fn extend<B>(
        &self,
        rule: &MrsRule,
        part: &Part,
        done: (usize, usize),
        state: &mut Match,
        complete: &mut dyn FnMut(&Match) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let before = state.variables.clone();
        if let Some(pattern) = part.relations.get(done.0) {
            for (position, relation) in self.mrs.relations.iter().enumerate() {
                if !has(&self.passed_tests[position], pattern.test)
                    || state.relations.contains(&position)
                    || pattern.kind.is_some_and(|kind| !self.may_be(kind, relation))
                {
                    continue;
                }
                // A role that the relation lacks blocks a match only if FLAGS names its variable.
                let is_missed = |(role, wanted): &(Name, usize)| {
                    rule.variables[*wanted].is_flagged() && relation.argument(role).is_none()
                };
                let arguments = pattern
                    .arguments
                    .iter()
                    .filter_map(|(role, wanted)| Some((*wanted, relation.argument(role)?)));
                let mut pairs = arguments.chain(pattern.label.map(|label| (label, relation.label)));
                if pattern
                    .constant
                    .as_ref()
                    .zip(relation.constant.as_ref())
                    .is_none_or(|(a, b)| a == b)
                    && !pattern.arguments.iter().any(is_missed)
                    && pairs.all(|(wanted, var)| self.bind(rule, state, wanted, var))
                {
                    state.relations.push(position);
                    self.extend(rule, part, (done.0 + 1, done.1), state, complete)?;
                    state.relations.pop();
                }
                state.variables.copy_from_slice(&before);
            }
        } else if let Some(pattern) = part.hcons.get(done.1) {
            for (position, hcons) in self.mrs.hcons.iter().enumerate() {
                let mut pairs = pattern.ends.into_iter().zip([hcons.left, hcons.right]);
                if !state.hcons.contains(&position)
                    && pairs.all(|(wanted, var)| self.bind(rule, state, wanted, var))
                {
                    state.hcons.push(position);
                    self.extend(rule, part, (done.0, done.1 + 1), state, complete)?;
                    state.hcons.pop();
                }
                state.variables.copy_from_slice(&before);
            }
        } else {
            return complete(state);
        }
        ControlFlow::Continue(())
    }

    /// Whether some type is below `kind` and has the relation's roles.
    fn may_be(&self, kind: Type, relation: &Relation) -> bool {
        let types = &self.grammar.types;
        let roles = relation.arguments.iter().filter_map(|(role, _)| types.feature(role));
        let constant = self.grammar.shape().constant.filter(|_| relation.constant.is_some());
        let mut needed = roles.chain(constant).map(|role| types.introducers[usize::from(role.0)]);
        needed.try_fold(kind, |kind, needed| types.glb(kind, needed)).is_some()
    }

    fn values_fit(&self, rule: &MrsRule, found: &Match) -> bool {
        let types = &self.grammar.types;
        let ty = |name: &str| types.named(name).or_else(|| self.grammar.predicate_type(name));
        let agree = |[a, b]: &[Source; 2]| {
            self.value(a, found).zip(self.value(b, found)).is_none_or(|(a, b)| {
                a == b || ty(&a).zip(ty(&b)).is_some_and(|(a, b)| types.glb(a, b).is_some())
            })
        };
        let meets_flag = |(source, wanted, is_equal): &(Source, Type, bool)| {
            let own = self.value(source, found).map(|name| ty(&name).unwrap_or(Type::skolem(0)));
            own.is_some_and(|own| own == *wanted || !is_equal && types.subsumes(*wanted, own))
        };
        rule.agreements.iter().all(agree) && rule.flagged_values.iter().all(meets_flag)
    }

    pub(super) fn value(&self, source: &Source, found: &Match) -> Option<Name> {
        let matched = |position: &usize| &self.mrs.relations[found.relations[*position]];
        match source {
            Source::Literal(text) => Some(text.clone()),
            Source::Predicate(position) => Some(matched(position).predicate.clone()),
            Source::Constant(position) => matched(position).constant.clone(),
            Source::Property(variable, name) => {
                self.mrs[found.variables[*variable]?].property(name).cloned()
            }
            Source::Upper(inner) => Some(self.value(inner, found)?.to_uppercase().into()),
            Source::Lower(inner) => Some(self.value(inner, found)?.to_lowercase().into()),
        }
    }

    fn bind(&self, rule: &MrsRule, state: &mut Match, wanted: usize, var: Var) -> bool {
        if let Some(bound) = state.variables[wanted] {
            let bridged = |hcons: &locute_mrs::Constraint| {
                [(bound, var), (var, bound)].contains(&(hcons.left, hcons.right))
            };
            return bound == var || self.mrs.hcons.iter().any(bridged);
        }
        let (types, pattern, sort) =
            (&self.grammar.types, &rule.variables[wanted], self.sorts[var.index()]);
        let sort_fits = match pattern {
            _ if pattern.must_equal => pattern.sort == sort,
            _ if pattern.must_subsume => types.subsumes(pattern.sort, sort),
            _ => types.glb(pattern.sort, sort).is_some(),
        };
        state.variables[wanted] = Some(var);
        sort_fits
            && pattern.properties.iter().all(|(name, value)| {
                let found = self.properties[var.index()].iter().find(|(own, _)| *own == name);
                found.is_none_or(|&(_, own)| types.glb(own, *value).is_some())
            })
    }
}

fn has(bits: &[u64], bit: usize) -> bool {
    bits[bit / 64] >> (bit % 64) & 1 == 1
}

impl MrsRule {
    /// What a match binds to the variables that the triggered entry depends on.
    pub fn trigger_variables(&self, found: &Match) -> SmallVec<[Option<Var>; 8]> {
        let positions = self.trigger_constraint.iter().flat_map(|constraint| &constraint.variables);
        positions
            .zip(&found.variables)
            .filter(|(position, _)| position.is_some())
            .map(|(_, var)| *var)
            .collect()
    }
}

impl Grammar {
    /// Mounts what a trigger says of its entry under a match, given a way to mount the input's variables.
    pub fn trigger_constraint(
        &self,
        heap: &mut Heap,
        rule: &MrsRule,
        found: &Match,
        mut mount_variable: impl FnMut(&mut Heap, Var) -> Node,
    ) -> Option<Node> {
        let constraint = rule.trigger_constraint.as_ref()?;
        let root = heap.mount(self.structures.row(constraint.structure as usize));
        for (position, var) in constraint.variables.iter().zip(&found.variables) {
            if let (Some(position), Some(var)) = (position, var) {
                let (pattern, variable) = (root.at(*position), mount_variable(heap, *var));
                // The match was made on coarser sorts than the rule's own, and stands in spite of them.
                let sorts_fit = heap.compatible(heap.type_of(pattern), heap.type_of(variable));
                (!sorts_fit || heap.unify(pattern, variable)).then_some(())?;
            }
        }
        Some(root.at(constraint.position))
    }
}
