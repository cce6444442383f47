//! Builds the MRS that a rule makes of a match.

use std::ops::ControlFlow;

use locute_mrs::{Constraint, Mrs, Name, Relation, Var};

use super::{Match, MrsRule, OutputRelation, PredicateMemo, RuleSet, Source, Subject};
use crate::{Grammar, Type, View};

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
        output.relations.iter().for_each(|pattern| self.bind_copy(pattern));
        for pattern in &output.relations {
            let relation = self.relation(pattern);
            self.mrs.relations.push(relation);
        }
        for pattern in &output.hcons {
            let [left, right] = pattern.ends.map(|end| self.var(end));
            self.mrs.hcons.push(Constraint { left, relation: pattern.relation.clone(), right });
        }
        let mut hook = |variable: Option<usize>| {
            variable.filter(|&variable| self.vars[variable].is_some()).map(|bound| self.var(bound))
        };
        let (top, index) = (hook(output.top), hook(output.index));
        (self.mrs.top, self.mrs.index) = (top.or(self.mrs.top), index.or(self.mrs.index));
    }

    /// What a copy says of a role that the conditions do not mention is about the old value.
    fn bind_copy(&mut self, pattern: &OutputRelation) {
        let Some(old) = pattern.copies.map(|position| self.matched(position).clone()) else {
            return;
        };
        let roles =
            pattern.arguments.iter().map(|(role, variable)| (*variable, old.argument(role)));
        for (variable, var) in roles.chain(pattern.label.map(|label| (label, Some(old.label)))) {
            self.vars[variable] = self.vars[variable].or(var);
        }
    }

    fn relation(&mut self, pattern: &OutputRelation) -> Relation {
        let span = self.found.relations.first().and_then(|_| self.matched(0).span);
        let copied = pattern.copies.map(|position| self.matched(position).clone());
        let mut relation = copied.unwrap_or_else(|| Relation { span, ..Relation::default() });
        let value = |source: &Option<Source>| self.subject.value(source.as_ref()?, self.found);
        relation.predicate = value(&pattern.predicate).unwrap_or(relation.predicate);
        relation.constant = value(&pattern.constant).or(relation.constant);
        relation.label = pattern.label.map_or(relation.label, |label| self.var(label));
        for (role, variable) in &pattern.arguments {
            // A role that the input lacks is not made up, unless OUTPUT says something of it.
            let own = &self.rule.variables[*variable];
            let is_stated = own.new_sort.is_some() || !own.new_properties.is_empty();
            if self.vars[*variable].is_some() || !own.is_matched || is_stated {
                set(&mut relation.arguments, role, self.var(*variable));
            }
        }
        relation
    }

    fn matched(&self, position: usize) -> &Relation {
        &self.subject.mrs.relations[self.found.relations[position]]
    }

    /// The variable of the output, which has what the conditions say of it and then what OUTPUT does.
    fn var(&mut self, number: usize) -> Var {
        let (grammar, pattern) = (self.subject.grammar, &self.rule.variables[number]);
        let types = &grammar.types;
        let var = *self.vars[number]
            .get_or_insert_with(|| self.mrs.add_variable(types.name(pattern.sort)));
        let variable = &mut self.mrs[var];
        let old = types.named(&variable.sort).unwrap_or(Type::TOP);
        let sort = pattern.new_sort.or(types.glb(old, pattern.sort)).unwrap_or(old);
        // As in ACE, a sort that OUTPUT states replaces all properties by its own.
        let is_reset = pattern.new_sort.is_some();
        variable.properties.retain(|_| !is_reset);
        let mut narrow = |name: &Name, wanted: Type| {
            let own = variable.property(name).and_then(|own| types.named(own));
            let value = own.and_then(|own| types.glb(own, wanted)).unwrap_or(wanted);
            set(&mut variable.properties, name, types.name(value).into());
        };
        if sort != old || is_reset || !pattern.is_matched {
            grammar.each_property(
                View::new(types, &[types.leaf(sort)]),
                &mut Vec::new(),
                &mut |path, value| {
                    narrow(&grammar.property_name(path), value.ty());
                },
            );
        }
        for (name, wanted) in pattern.properties.iter().filter(|_| !is_reset) {
            if pattern.new_properties.iter().all(|(new, _)| new != name) {
                narrow(name, *wanted);
            }
        }
        variable.sort = types.name(sort).into();
        for (name, source) in &pattern.new_properties {
            if let Some(value) = self.subject.value(source, self.found) {
                set(&mut variable.properties, name, value);
            }
        }
        var
    }
}

fn set<T>(pairs: &mut Vec<(Name, T)>, name: &Name, value: T) {
    match pairs.iter_mut().find(|(own, _)| own == name) {
        Some(pair) => pair.1 = value,
        None => pairs.push((name.clone(), value)),
    }
}
