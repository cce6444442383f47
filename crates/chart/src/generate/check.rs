//! Rejects a phrase as soon as it is bound to fail the semantic check.
//!
//! Once nothing outside a phrase's relations leads into a variable, no rule can say more about it. If
//! it is wrong then, every sentence with that phrase is, and there can be millions of those.

use std::hash::{Hash, Hasher};

use locute_grammar::{Cell, Feature, Grammar, RuleSet, Type, View};
use locute_mrs::{Hierarchy, Mrs, Relation, Strictness, Var, normalize_predicate, subsumes};
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::meaning::Meaning;
use crate::engine::Engine;
use crate::set::Set;
use crate::store::Sign;

type Roles = SmallVec<[(Feature, Var); 6]>;

pub(crate) struct EarlyCheck<'m> {
    meaning: &'m Meaning,
    /// `None` admits everything.
    strictness: Option<Strictness>,
    /// Whether a result may have no ICONS but the input's.
    keeps_icons: bool,
    /// Rules that rewrite MRSs break the correspondence that this check relies on.
    is_applicable: bool,
    verdicts: FxHashMap<(Sign, Set), bool>,
    /// The constants that each phrase has and that no rule can reach.
    closed: FxHashMap<Sign, Set>,
    /// For each relation, its roles with their variables, and their constants.
    roles: Vec<(Roles, Set)>,
    kept: Vec<bool>,
    /// By a hash of a node's properties.
    expresses: FxHashMap<(Var, u64), bool>,
}

impl<'m> EarlyCheck<'m> {
    pub(crate) fn new(grammar: &Grammar, meaning: &'m Meaning, keeps_icons: bool) -> Self {
        let roles = |relation: &Relation| {
            let arguments =
                relation.arguments.iter().map(|(role, var)| (grammar.types().feature(role), *var));
            let all = [(grammar.shape().label, relation.label)].into_iter().chain(arguments);
            let roles: Roles = all.filter_map(|(role, var)| Some((role?, var))).collect();
            let constants = roles.iter().map(|(_, var)| meaning.constants[var.index()]).collect();
            (roles, constants)
        };
        Self {
            meaning,
            strictness: Some(Strictness::Full),
            keeps_icons,
            is_applicable: [RuleSet::FixUp, RuleSet::CleanUp]
                .iter()
                .all(|&set| grammar.mrs_rules(set).is_empty()),
            verdicts: FxHashMap::default(),
            closed: FxHashMap::default(),
            roles: meaning.internal.relations.iter().map(roles).collect(),
            kept: Vec::new(),
            expresses: FxHashMap::default(),
        }
    }

    pub(crate) fn set_strictness(&mut self, strictness: Option<Strictness>) {
        if std::mem::replace(&mut self.strictness, strictness) != strictness {
            self.verdicts.clear();
            self.expresses.clear();
        }
    }

    pub(crate) fn admits(
        &mut self,
        engine: &mut Engine,
        cover: Set,
        sign: Sign,
        daughters: &[Sign],
    ) -> bool {
        let Some(strictness) = self.strictness.filter(|_| self.is_applicable) else { return true };
        if let Some(&known) = self.verdicts.get(&(sign, cover)) {
            return known;
        }
        // What a phrase below has closed was checked there.
        let settled = daughters
            .iter()
            .filter_map(|daughter| self.closed.get(daughter))
            .fold(Set::default(), |all, own| all | *own);
        let closed = self
            .closed
            .entry(sign)
            .or_insert_with(|| closed_constants(engine, sign, settled, &mut self.kept))
            .without(settled);
        let content = View::new(engine.grammar.types(), &engine.store[sign])
            .get_path(&engine.grammar.shape().semantics);
        let is_sound = content.is_none_or(|content| {
            (strictness >= Strictness::IgnoreIcons
                || self.has_right_icons(engine.grammar, content, closed))
                && (closed.is_empty()
                    || self.has_right_relations(engine, sign, content, cover, closed, strictness))
        });
        self.verdicts.insert((sign, cover), is_sound);
        is_sound
    }

    fn has_right_icons(&self, grammar: &Grammar, content: View, closed: Set) -> bool {
        let (shape, meaning) = (grammar.shape(), self.meaning);
        let Some((path, (left, right))) = shape.icons.as_ref().zip(shape.icons_ends) else {
            return true;
        };
        let found = || {
            shape.items(content.get_path(path)).map(|icons| {
                (icons.ty(), [left, right].map(|end| constant_at(grammar, icons, end)))
            })
        };
        let wanted = || {
            meaning.internal.icons.iter().map(|icons| {
                (
                    &icons.relation,
                    [icons.left, icons.right].map(|var| meaning.constants[var.index()]),
                )
            })
        };
        let is_closed = |ends: &[usize; 2]| ends.iter().any(|&end| closed.contains(end));
        let is_found = |(relation, ends): (&locute_mrs::Name, [usize; 2])| {
            // An end that no relation mentions has no constant.
            let fits = |own: [Option<usize>; 2]| {
                own.iter().zip(ends).all(|(own, end)| own.is_none_or(|own| own == end))
            };
            found().any(|(ty, own)| {
                fits(own) && grammar.types().compatible(relation, grammar.types().name(ty))
            })
        };
        let is_extra = |(_, own): (Type, [Option<usize>; 2])| {
            own.iter().all(Option::is_some) && !wanted().any(|(_, ends)| ends.map(Some) == own)
        };
        wanted().filter(|(_, ends)| is_closed(ends)).all(is_found)
            && !(self.keeps_icons && found().any(is_extra))
    }

    fn has_right_relations(
        &mut self,
        engine: &Engine,
        sign: Sign,
        content: View,
        cover: Set,
        closed: Set,
        strictness: Strictness,
    ) -> bool {
        let (grammar, meaning) = (engine.grammar, self.meaning);
        let shape = grammar.shape();
        let found = shape.items(shape.relations.as_ref().and_then(|path| content.get_path(path)));
        let found: SmallVec<[_; 32]> = found
            .map(|found| (shape.label.and_then(|label| constant_at(grammar, found, label)), found))
            .collect();
        let mut nodes: SmallVec<[(Var, Option<u32>); 16]> = SmallVec::new();
        for position in cover.iter() {
            if (self.roles[position].1 & closed).is_empty() {
                continue;
            }
            let (relation, roles) =
                (&meaning.internal.relations[position], self.roles[position].0.clone());
            let is_closed = |var: Var| closed.contains(meaning.constants[var.index()]);
            // While its own variable is open, a rule may still make a relation more specific.
            let is_final = relation.argument("ARG0").is_some_and(is_closed);
            let is_counterpart = |found: &&View| {
                let has_role = |&(role, var): &(Feature, Var)| match found.get(role) {
                    Some(_) => constant_at(grammar, **found, role)
                        .is_none_or(|own| own == meaning.constants[var.index()]),
                    None => !is_final || strictness >= Strictness::IgnoreArguments,
                };
                let has_predicate = || {
                    let name = shape
                        .predicate
                        .and_then(|feature| found.get(feature))
                        .map_or("", |value| engine.heap.name(value.ty()));
                    let (wanted, own) =
                        (normalize_predicate(&relation.predicate), normalize_predicate(name));
                    wanted.eq_ignore_ascii_case(own)
                        || grammar.predicate_hierarchy().subsumes(wanted, &own.to_lowercase())
                        || (!is_final || strictness >= Strictness::CompatiblePredicates)
                            && grammar.predicate_hierarchy().compatible(wanted, own)
                };
                roles.iter().all(has_role) && has_predicate()
            };
            let label = meaning.constants[relation.label.index()];
            let labelled = found
                .iter()
                .filter(|found| found.0.is_none_or(|own| own == label))
                .map(|found| &found.1);
            let mut counterparts = labelled.filter(is_counterpart);
            let counterpart = match (counterparts.next(), counterparts.next()) {
                (Some(only), None) => only,
                (None, _) if is_final => return false,
                _ => continue,
            };
            for (node, var) in roles
                .iter()
                .filter(|(_, var)| is_closed(*var))
                .filter_map(|&(role, var)| Some((counterpart.get(role)?, var)))
            {
                let position = node.position(&engine.store[sign]);
                let is_split =
                    |&(other, at): &(Var, Option<u32>)| (other == var) != (at == position);
                if strictness < Strictness::IgnoreScope
                    && position.is_some()
                    && nodes.iter().any(is_split)
                    || !self.expresses(grammar, node, var, strictness)
                {
                    return false;
                }
                nodes.extend(position.map(|_| (var, position)));
            }
        }
        true
    }

    /// Whether a node has the sort and the properties that the input gives a variable.
    fn expresses(
        &mut self,
        grammar: &Grammar,
        node: View,
        var: Var,
        strictness: Strictness,
    ) -> bool {
        let mut hasher = FxHasher::default();
        node.ty().hash(&mut hasher);
        grammar.each_property(node, &mut Vec::new(), &mut |_, value| value.ty().hash(&mut hasher));
        *self.expresses.entry((var, hasher.finish())).or_insert_with(|| {
            let alone =
                |variable| Mrs { index: Some(Var(0)), variables: vec![variable], ..Mrs::default() };
            let (wanted, found) = (
                alone(self.meaning.external[var].clone()),
                grammar.externalize(alone(grammar.read_variable(node))),
            );
            subsumes(
                &wanted,
                &found,
                grammar.predicate_hierarchy(),
                grammar.value_hierarchy(),
                grammar.types(),
                strictness,
            )
            .is_ok()
        })
    }
}

/// The constants of the variables that no rule can reach, nor reach a property of.
fn closed_constants(engine: &Engine, sign: Sign, settled: Set, kept: &mut Vec<bool>) -> Set {
    let (grammar, cells) = (engine.grammar, &engine.store[sign]);
    let (types, shape) = (grammar.types(), grammar.shape());
    engine.packed.kept_cells(types, cells, kept);
    let (mut all, mut open) = (Set::default(), Set::default());
    Cell::each_skolem(cells, |constant, at| {
        if kept[at] { &mut open } else { &mut all }.insert(constant)
    });
    let unsure = all.without(open).without(settled);
    let content = View::new(types, cells).get_path(&shape.semantics).filter(|_| !unsure.is_empty());
    for relation in
        shape.items(content.and_then(|content| content.get_path(shape.relations.as_ref()?)))
    {
        for (_, variable) in relation.arcs().filter(|(_, value)| value.is_spelled_out()) {
            let constant = shape.skolem.and_then(|skolem| variable.get(skolem)?.ty().as_skolem());
            let constant = constant.filter(|&constant| {
                unsure.contains(constant) && has_kept_part(variable, cells, kept)
            });
            constant.inspect(|&constant| open.insert(constant));
        }
    }
    all.without(open)
}

fn has_kept_part(node: View, cells: &[Cell], kept: &[bool]) -> bool {
    node.position(cells).is_some_and(|position| kept[position as usize])
        || node.is_spelled_out() && node.arcs().any(|(_, value)| has_kept_part(value, cells, kept))
}

fn constant_at(grammar: &Grammar, node: View, feature: Feature) -> Option<usize> {
    node.get(feature)?.get(grammar.shape().skolem?)?.ty().as_skolem()
}
