//! Builds the MRS that a rule makes of a match.

use std::ops::ControlFlow;

use locute_mrs::{Constraint, Mrs, Name, Relation, Var};

use super::{Match, MrsRule, PredicateMemo, RuleSet, Source, Subject};
use crate::Grammar;

/// A rule whose output it matches again would never stop.
const MAX_APPLICATIONS: usize = 256;

impl Grammar {
    /// Applies each rule of a set in turn, for as long as it matches, optional rules included.
    pub fn rewrite(&self, set: RuleSet, mut mrs: Mrs) -> Mrs {
        let mut memo = PredicateMemo::default();
        let mut rules = self.mrs_rules(set);
        for _ in 0..MAX_APPLICATIONS {
            if rules.is_empty() {
                break;
            }
            let subject = Subject::new(self, &mrs, &mut memo);
            let changed = |(position, rule)| {
                subject.each_match(rule, |found| match subject.apply(rule, found) {
                    result if result.isomorphic(&mrs) => ControlFlow::Continue(()),
                    result => ControlFlow::Break((position, result)),
                })
            };
            let Some((position, result)) = rules.iter().enumerate().find_map(changed) else {
                break;
            };
            (rules, mrs) = (&rules[position..], result);
        }
        mrs
    }
}

impl Subject<'_> {
    /// The MRS with a match's INPUT replaced by the rule's OUTPUT.
    pub fn apply(&self, rule: &MrsRule, found: &Match) -> Mrs {
        let mut writer = Writer {
            subject: self,
            rule,
            found,
            vars: found.variables.to_vec(),
            mrs: self.mrs.clone(),
        };
        let consumed =
            |patterns: &mut dyn Iterator<Item = bool>, positions: &[usize]| -> Vec<usize> {
                positions
                    .iter()
                    .zip(patterns)
                    .filter(|(_, is_consumed)| *is_consumed)
                    .map(|(at, _)| *at)
                    .collect()
            };
        let relations = consumed(
            &mut rule.conditions.relations.iter().map(|r| r.is_consumed),
            &found.relations,
        );
        let hcons =
            consumed(&mut rule.conditions.hcons.iter().map(|c| c.is_consumed), &found.hcons);
        remove(&mut writer.mrs.relations, &relations);
        remove(&mut writer.mrs.hcons, &hcons);
        writer.write();
        writer.mrs
    }
}

fn remove<T>(items: &mut Vec<T>, positions: &[usize]) {
    let mut position = 0..;
    items.retain(|_| !position.next().is_some_and(|position| positions.contains(&position)));
}

struct Writer<'a> {
    subject: &'a Subject<'a>,
    rule: &'a MrsRule,
    found: &'a Match,
    vars: Vec<Option<Var>>,
    mrs: Mrs,
}

impl Writer<'_> {
    fn write(&mut self) {
        let output = &self.rule.output;
        let span =
            self.found.relations.first().and_then(|&first| self.subject.mrs.relations[first].span);
        for pattern in &output.relations {
            let copied = pattern.copies.map(|position| self.matched(position).clone());
            // What a copy does not mention keeps its old value, and is no new variable.
            let is_kept =
                |this: &Self, variable: usize| copied.is_some() && this.vars[variable].is_none();
            let label =
                pattern.label.filter(|&label| !is_kept(self, label)).map(|label| self.var(label));
            let mut relation =
                copied.clone().unwrap_or_else(|| Relation { span, ..Relation::default() });
            relation.label = label.unwrap_or(relation.label);
            relation.predicate =
                self.value(pattern.predicate.as_ref()).unwrap_or(relation.predicate);
            relation.constant = self.value(pattern.constant.as_ref()).or(relation.constant);
            for (role, variable) in &pattern.arguments {
                if !(is_kept(self, *variable) && relation.argument(role).is_some()) {
                    set(&mut relation.arguments, role, self.var(*variable));
                }
            }
            self.mrs.relations.push(relation);
        }
        for pattern in &output.hcons {
            let [left, right] = pattern.ends.map(|end| self.var(end));
            self.mrs.hcons.push(Constraint { left, relation: pattern.relation.clone(), right });
        }
        self.mrs.top = output.top.and_then(|top| self.vars[top]).or(self.mrs.top);
        self.mrs.index = output.index.and_then(|index| self.vars[index]).or(self.mrs.index);
        self.override_variables();
    }

    fn override_variables(&mut self) {
        let types = &self.subject.grammar.types;
        for (pattern, var) in self.rule.variables.iter().zip(self.vars.clone()) {
            let Some(var) = var else { continue };
            let old_sort = types.named(&self.mrs[var].sort);
            if let Some(sort) =
                pattern.new_sort.filter(|&new| old_sort.is_none_or(|old| !types.subsumes(new, old)))
            {
                self.mrs[var].sort = types.name(sort).into();
            }
            for (name, source) in &pattern.new_properties {
                if let Some(value) = self.value(Some(source)) {
                    set(&mut self.mrs[var].properties, name, value);
                }
            }
        }
    }

    fn matched(&self, position: usize) -> &Relation {
        &self.subject.mrs.relations[self.found.relations[position]]
    }

    fn value(&self, source: Option<&Source>) -> Option<Name> {
        match source? {
            Source::Literal(text) => Some(text.clone()),
            Source::Predicate(position) => Some(self.matched(*position).predicate.clone()),
            Source::Constant(position) => self.matched(*position).constant.clone(),
            Source::Property(variable, name) => {
                self.subject.mrs[self.found.variables[*variable]?].property(name).cloned()
            }
        }
    }

    fn var(&mut self, variable: usize) -> Var {
        let sort = self.subject.grammar.types.name(self.rule.variables[variable].sort);
        *self.vars[variable].get_or_insert_with(|| self.mrs.add_variable(sort))
    }
}

fn set<T>(pairs: &mut Vec<(Name, T)>, name: &Name, value: T) {
    match pairs.iter_mut().find(|(own, _)| own == name) {
        Some(pair) => pair.1 = value,
        None => pairs.push((name.clone(), value)),
    }
}
