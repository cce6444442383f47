//! The generator's input, in the grammar's own terms (thesis 4.3.2).

use locute_grammar::{Cell, Grammar, Heap, Node, Restrictor, RuleSet, Type};
use locute_mrs::{Constraint, FilledDefault, Mrs, Var};

use super::Failure;
use crate::set::Set;

/// An input whose variables each have a structure with a Skolem constant.
pub(crate) struct Meaning {
    /// As the user gave it, but in an order that depends on nothing but its graph.
    pub(crate) external: Mrs,
    /// After the VPM and the fix-up rules.
    pub(crate) internal: Mrs,
    pub(crate) defaults: Vec<String>,
    pub(crate) flaws: Vec<String>,
    structures: Vec<Vec<Cell>>,
    /// The Skolem constant of each variable. The two ends of a handle constraint share one.
    pub(crate) constants: Vec<usize>,
    /// For each relation, the constants that it shares with another or with the hook.
    pub(crate) links: Vec<Set>,
    pub(crate) hook: Set,
}

impl Meaning {
    pub(crate) fn new(
        grammar: &Grammar,
        heap: &mut Heap,
        input: &Mrs,
        fills_defaults: bool,
    ) -> Result<Self, Failure> {
        if input.relations.len() > Set::CAPACITY || input.variables.len() >= Type::SKOLEMS {
            return Err(Failure::TooLarge { relations: input.relations.len() });
        }
        let flaws = input.check();
        if let Some(flaw) = flaws.iter().find(|flaw| flaw.is_fatal()) {
            return Err(Failure::IllFormed(flaw.to_string()));
        }
        let flaws = flaws.iter().map(ToString::to_string).collect();
        let external = with_top_constraint(grammar, input.clone()).canonical();
        let mut internal = external.clone();
        let mut defaults = Vec::new();
        match grammar.vpm() {
            Some(vpm) if fills_defaults => {
                defaults = vpm.to_internal(&mut internal, grammar.value_hierarchy())
            }
            Some(vpm) => vpm.to_internal_without_defaults(&mut internal, grammar.value_hierarchy()),
            None => {}
        }
        let describe = |FilledDefault { variable, property, value }| {
            format!("{} {property}: {value}", external[variable])
        };
        let defaults = defaults.into_iter().map(describe).collect();
        let internal = grammar.rewrite(RuleSet::FixUp, internal);
        if internal.relations.len() > Set::CAPACITY || internal.variables.len() > Type::SKOLEMS {
            return Err(Failure::TooLarge { relations: internal.relations.len() });
        }
        let (constants, links, hook) = number_constants(&internal);
        let mut structures = Vec::new();
        for (position, variable) in internal.variables.iter().enumerate() {
            let named = external.variables.get(position).unwrap_or(variable);
            let ill_formed = |why| Failure::IllFormed(format!("{named} is wrong: {why}"));
            heap.clear();
            let node = grammar.build_variable(heap, variable).map_err(ill_formed)?;
            let slot = grammar.shape().skolem.and_then(|skolem| heap.make_path(node, &[skolem]));
            let is_marked =
                slot.is_some_and(|slot| heap.constrain(slot, Type::skolem(constants[position])));
            let structure = heap.extract(node, &Restrictor::default()).filter(|_| is_marked);
            structures.push(structure.ok_or_else(|| {
                ill_formed(format!("`{}` is no sort of variable", variable.sort))
            })?);
        }
        Ok(Self { external, internal, defaults, flaws, structures, constants, links, hook })
    }

    pub(crate) fn everything(&self) -> Set {
        (0..self.internal.relations.len()).collect()
    }

    pub(crate) fn mount(&self, heap: &mut Heap, var: Var) -> Node {
        heap.mount(&self.structures[var.index()])
    }

    /// The constants that a cover shares with the rest of the input, if some relations are `ignored`.
    pub(crate) fn frontier(&self, cover: Set, ignored: Set) -> Set {
        let links = |relations: Set| {
            let relations = relations.without(ignored).iter();
            relations.fold(Set::default(), |all, relation| all | self.links[relation])
        };
        links(cover) & (links(self.everything().without(cover)) | self.hook)
    }

    /// Whether a cover has the relation of the input's index.
    pub(crate) fn has_index(&self, cover: Set) -> bool {
        let mrs = &self.internal;
        cover.iter().any(|relation| mrs.relations[relation].argument("ARG0") == mrs.index)
    }
}

/// A relation as messages name it.
pub(crate) fn describe(mrs: &Mrs, relation: usize) -> String {
    let relation = &mrs.relations[relation];
    relation.constant.as_ref().map_or(relation.predicate.to_string(), |constant| {
        format!("{}(\"{constant}\")", relation.predicate)
    })
}

/// Whether an MRS is that of a noun phrase: its index is quantified.
pub(crate) fn is_nominal(mrs: &Mrs) -> bool {
    let quantifies_index = |relation: &locute_mrs::Relation| {
        relation.is_quantifier() && relation.argument("ARG0") == mrs.index
    };
    mrs.index.is_some() && mrs.relations.iter().any(quantifies_index)
}

/// Most grammars put a fresh handle above their top label, so an input must have one too.
fn with_top_constraint(grammar: &Grammar, mut mrs: Mrs) -> Mrs {
    let shape = grammar.shape();
    // A bare noun phrase has no top label: its quantifier is yet to take scope.
    if is_nominal(&mrs) {
        mrs.hcons.retain(|constraint| Some(constraint.left) != mrs.top);
        mrs.top = None;
    }
    if let (Some(label), Some(relation), true) = (mrs.top, &shape.top_hcons, shape.invents_top)
        && mrs.relations.iter().any(|relation| relation.label == label)
    {
        let top = mrs.add_variable(mrs[label].sort.clone());
        mrs.hcons.push(Constraint { left: top, relation: relation.into(), right: label });
        mrs.top = Some(top);
    }
    mrs
}

/// Gives the lowest numbers to the constants that link relations, so that those fit in a [`Set`].
fn number_constants(mrs: &Mrs) -> (Vec<usize>, Vec<Set>, Set) {
    let mut class: Vec<usize> = (0..mrs.variables.len()).collect();
    for constraint in &mrs.hcons {
        let (high, low) = (class[constraint.left.index()], class[constraint.right.index()]);
        class.iter_mut().filter(|class| **class == high).for_each(|class| *class = low);
    }
    let classes_of = |vars: &mut dyn Iterator<Item = Var>| {
        let mut classes: Vec<usize> = vars.map(|var| class[var.index()]).collect();
        classes.sort_unstable();
        classes.dedup();
        classes
    };
    let mut holders: Vec<Vec<usize>> = (mrs.relations.iter())
        .map(|relation| {
            classes_of(&mut relation.arguments.iter().map(|&(_, var)| var).chain([relation.label]))
        })
        .collect();
    holders.push(classes_of(&mut mrs.top.into_iter().chain(mrs.index)));
    let mut uses = vec![0; class.len()];
    holders.iter().flatten().for_each(|&class| uses[class] += 1);
    let mut order: Vec<usize> = (0..class.len()).collect();
    order.sort_by_key(|&class| uses[class] < 2);
    let mut constant = vec![0; class.len()];
    order.into_iter().enumerate().for_each(|(number, class)| constant[class] = number);
    let shared = |classes: &Vec<usize>| {
        classes.iter().filter(|&&class| uses[class] > 1).map(|&class| constant[class]).collect()
    };
    let mut links: Vec<Set> = holders.iter().map(shared).collect();
    let hook = links.pop().unwrap_or_default();
    (class.iter().map(|&class| constant[class]).collect(), links, hook)
}
