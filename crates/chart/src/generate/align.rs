//! Aligns the relations of an entry or a rule with the input's, and unifies the two.

use locute_grammar::{Feature, Grammar, Heap, Node, Type};
use locute_mrs::{Name, Relation, Var, normalize_predicate};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::meaning::Meaning;
use crate::set::Set;

/// A predicate as the indexes have it.
pub(super) fn key(predicate: &str) -> Name {
    normalize_predicate(&predicate.to_lowercase()).into()
}

/// A relation of an entry or a rule, as far as alignment needs it.
pub(super) struct Slot {
    pub(super) node: Node,
    candidates: Set,
    constant: Option<Name>,
    label: Option<Node>,
    arguments: SmallVec<[(Name, Node); 4]>,
}

impl Slot {
    /// `None` if the input has no relation for it.
    pub(super) fn read(
        grammar: &Grammar,
        heap: &mut Heap,
        node: Node,
        relations_for: &FxHashMap<Name, Set>,
    ) -> Option<Self> {
        let (types, shape) = (grammar.types(), grammar.shape());
        let value = |feature: Option<Feature>| Some(heap.view(node).get(feature?)?.ty());
        let candidates = *relations_for.get(&key(heap.name(value(shape.predicate)?)))?;
        let constant =
            value(shape.constant).filter(|&ty| types.is_string(ty)).map(|ty| heap.name(ty).into());
        let roles = grammar.roles(heap.type_of(node)).filter(|&role| Some(role) != shape.constant);
        let mut variable = |role| heap.get(node, role).map(|value| heap.identity(value));
        let arguments = roles
            .filter_map(|role| Some((types.feature_name(role).into(), variable(role)?)))
            .collect();
        Some(Self { node, candidates, constant, label: shape.label.and_then(variable), arguments })
    }

    /// Its variables, each with the one that a relation has in the same role.
    fn pairs(&self, relation: &Relation) -> impl Iterator<Item = (Node, Var)> {
        let arguments = self
            .arguments
            .iter()
            .filter_map(|(role, node)| Some((*node, relation.argument(role)?)));
        arguments.chain(self.label.map(|label| (label, relation.label)))
    }
}

/// Lists the ways to give each slot a relation of its own, in which one node is one variable.
pub(super) fn align(
    meaning: &Meaning,
    slots: &[Slot],
    chosen: &mut Vec<usize>,
    bound: &mut Vec<(Node, Var)>,
    found: &mut Vec<Vec<usize>>,
) {
    // Only an input made to hurt repeats its predicates this often.
    const MAX_ALIGNMENTS: usize = 1 << 10;
    let Some(slot) = slots.get(chosen.len()) else { return found.push(chosen.clone()) };
    for position in slot.candidates.iter() {
        let (relation, before) = (&meaning.internal.relations[position], bound.len());
        let is_consistent = |pair: (Node, Var)| {
            bound.push(pair);
            bound.iter().all(|&(node, var)| node != pair.0 || var == pair.1)
        };
        if found.len() < MAX_ALIGNMENTS
            && !chosen.contains(&position)
            && (slot.constant.is_none() || slot.constant == relation.constant)
            && slot.pairs(relation).all(is_consistent)
        {
            chosen.push(position);
            align(meaning, slots, chosen, bound, found);
            chosen.pop();
        }
        bound.truncate(before);
    }
}

/// Gives a slot's variables the Skolem constants of a relation's.
pub(super) fn mark(
    grammar: &Grammar,
    heap: &mut Heap,
    meaning: &Meaning,
    slot: &Slot,
    relation: usize,
) -> Option<()> {
    let relation = &meaning.internal.relations[relation];
    for (node, var) in slot.pairs(relation) {
        if let Some(constant) = heap.get(node, grammar.shape().skolem?) {
            heap.constrain(constant, Type::skolem(meaning.constants[var.index()])).then_some(())?;
        }
    }
    Some(())
}

/// Unifies one of the input's relations into a node. Each variable is mounted once.
pub(super) fn fill(
    grammar: &Grammar,
    heap: &mut Heap,
    meaning: &Meaning,
    node: Node,
    relation: usize,
    variables: &mut SmallVec<[(Var, Node); 16]>,
) -> Option<()> {
    let (shape, relation) = (grammar.shape(), &meaning.internal.relations[relation]);
    let roles = relation.arguments.iter().map(|(role, var)| (grammar.types().feature(role), *var));
    for (role, var) in roles.chain([(shape.label, relation.label)]) {
        let known = variables.iter().find(|(known, _)| *known == var).map(|&(_, node)| node);
        let variable = known.unwrap_or_else(|| meaning.mount(heap, var));
        variables.push((var, variable));
        let value = heap.make_path(node, &[role?])?;
        heap.unify(value, variable).then_some(())?;
    }
    let constrain = |heap: &mut Heap, feature: Option<Feature>, ty: Type| {
        let value = heap.make_path(node, &[feature?])?;
        heap.constrain(value, ty).then_some(())
    };
    if let Some(constant) = &relation.constant {
        let string = heap.string(constant);
        constrain(heap, shape.constant, string)?;
    }
    // A SEM-I orders predicates in its own way, which the grammar's types need not follow.
    let own = heap.view(node).get(shape.predicate?)?.ty();
    if grammar.semi().is_none() && key(heap.name(own)) != normalize_predicate(&relation.predicate) {
        let ty = grammar
            .predicate_type(&relation.predicate)
            .unwrap_or_else(|| heap.string(&relation.predicate));
        constrain(heap, shape.predicate, ty)?;
    }
    Some(())
}
