//! Between MRS and Dependency MRS (Copestake 2009).

use smol_str::ToSmolStr;

use super::{BARE_ROLE, Link, Network, Node, Partition, Post};
use crate::{Constraint, Mrs, Relation, Var, Variable};

/// The customary number of the first node.
const FIRST_ID: usize = 10000;

impl Network {
    /// Loses ICONS, and the arguments that no relation describes.
    pub(crate) fn dmrs(mrs: &Mrs) -> Self {
        let nodes = (FIRST_ID..).zip(&mrs.relations).map(|(id, relation)| {
            let variable = intrinsic(relation).map(|var| &mrs[var]);
            Node {
                id: id.to_smolstr(),
                predicate: relation.predicate.clone(),
                sort: variable.map(|variable| variable.sort.clone()),
                properties: variable
                    .map(|variable| variable.properties.clone())
                    .unwrap_or_default(),
                constant: relation.constant.clone(),
                span: relation.span,
            }
        });
        let nodes: Vec<_> = nodes.collect();
        let scopes = Scopes::new(mrs, &nodes);
        let mut links = Vec::new();
        for (from, relation) in mrs.relations.iter().enumerate() {
            for (role, var) in relation.arguments.iter().filter(|(role, _)| role != "ARG0") {
                let target = match scopes.owners[var.index()] {
                    Some(to) if mrs.relations[to].label == relation.label => Some((to, Post::Eq)),
                    Some(to) => Some((to, Post::Neq)),
                    None if role == "RSTR" => scopes.restriction(*var, relation.argument("ARG0")),
                    None => scopes.head(*var),
                };
                links.extend(target.map(|(to, post)| Link { from, to, role: role.clone(), post }));
            }
        }
        let mut labels =
            Partition::new(nodes.len(), links.iter().filter(|link| link.post == Post::Eq));
        for (&to, others) in scopes.members.iter().filter_map(|members| members.split_first()) {
            for &from in others {
                if labels.join(from, to) || scopes.can_head[from] {
                    links.push(Link { from, to, role: BARE_ROLE.into(), post: Post::Eq });
                }
            }
        }
        let top = mrs.top.and_then(|top| Some(scopes.head(top)?.0));
        Self { top, index: mrs.index.and_then(|index| scopes.owners[index.index()]), nodes, links }
    }

    /// Fails if a node has two links with one role.
    pub(crate) fn dmrs_to_mrs(&self) -> Result<Mrs, String> {
        let size = self.nodes.len();
        let mut mrs = Mrs::default();
        let handle = || Variable { sort: "h".into(), ..Variable::default() };
        // Node `n` has variable `n` and the label `size + n`; those left unused are dropped below.
        mrs.variables.extend(self.nodes.iter().map(|node| Variable {
            sort: node.sort.clone().unwrap_or("u".into()),
            number: 0,
            properties: node.properties.clone(),
        }));
        mrs.variables.resize_with(2 * size, handle);
        let mut labels =
            Partition::new(size, self.links.iter().filter(|link| link.post == Post::Eq));
        let labels: Vec<_> =
            (0..size).map(|node| Var((size + labels.leader(node)) as u32)).collect();
        let hole = |mrs: &mut Mrs, over: Option<usize>| {
            let left = Var(mrs.variables.len() as u32);
            mrs.variables.push(handle());
            mrs.hcons.extend(over.map(|node| Constraint {
                left,
                relation: "qeq".into(),
                right: labels[node],
            }));
            left
        };

        let mut variables: Vec<_> = (0..size as u32).map(Var).collect();
        for link in self.links.iter().filter(|link| link.role == "RSTR") {
            variables[link.from] = Var(link.to as u32);
        }
        mrs.top = self.top.map(|top| hole(&mut mrs, Some(top)));
        mrs.index = self.index.or_else(|| self.likely_index()).map(|index| variables[index]);
        for (from, node) in self.nodes.iter().enumerate() {
            let mut relation = Relation {
                predicate: node.predicate.clone(),
                label: labels[from],
                arguments: vec![("ARG0".into(), variables[from])],
                constant: node.constant.clone(),
                span: node.span,
            };
            for link in self.links.iter().filter(|link| link.from == from && link.role != BARE_ROLE)
            {
                let value = match link.post {
                    Post::Eq | Post::Neq => variables[link.to],
                    Post::H => hole(&mut mrs, Some(link.to)),
                    Post::Heq => labels[link.to],
                };
                crate::formats::set_feature(&mut relation.arguments, &link.role, value)
                    .map_err(|cause| format!("node {}: {cause}", node.id))?;
            }
            if relation.is_quantifier() && relation.argument("BODY").is_none() {
                relation.arguments.push(("BODY".into(), hole(&mut mrs, None)));
            }
            mrs.relations.push(relation);
        }
        mrs.reindex();
        Ok(mrs.renumbered())
    }

    /// The main event: the top, or the clause under it if it is an operator such as negation.
    fn likely_index(&self) -> Option<usize> {
        let operand = |&node: &usize| {
            let mut links = self.links.iter().filter(|_| !self.nodes[node].is_tensed());
            Some(links.find(|l| l.from == node && l.role == "ARG1" && l.post.is_scopal())?.to)
        };
        std::iter::successors(self.top, operand).take(self.nodes.len()).last()
    }
}

fn intrinsic(relation: &Relation) -> Option<Var> {
    relation.argument("ARG0").filter(|_| !relation.is_quantifier())
}

/// Which relation stands for each variable and each label. All are indexed by variable or relation.
struct Scopes<'a> {
    mrs: &'a Mrs,
    /// The relation whose intrinsic variable it is.
    owners: Vec<Option<usize>>,
    /// The label that a hole is qeq.
    lows: Vec<Option<Var>>,
    /// The relations that have a label, the fittest to head them first.
    members: Vec<Vec<usize>>,
    /// Whether a relation modifies nothing in or under its own scope.
    can_head: Vec<bool>,
}

impl<'a> Scopes<'a> {
    fn new(mrs: &'a Mrs, nodes: &[Node]) -> Self {
        let size = mrs.variables.len();
        let (mut owners, mut lows, mut members) =
            (vec![None; size], vec![None; size], vec![Vec::new(); size]);
        for (node, relation) in mrs.relations.iter().enumerate() {
            members[relation.label.index()].push(node);
            if let Some(var) = intrinsic(relation) {
                owners[var.index()] = Some(node);
            }
        }
        for constraint in &mrs.hcons {
            lows[constraint.left.index()] = Some(constraint.right);
        }
        let mut scopes = Self { mrs, owners, lows, members, can_head: Vec::new() };
        scopes.can_head = (0..nodes.len()).map(|node| !scopes.modifies(node)).collect();
        for members in &mut scopes.members {
            members.sort_by_key(|&member| {
                let node = &nodes[member];
                let is_nominal = node.has_sort("x") || mrs.relations[member].is_quantifier();
                (!scopes.can_head[member], !is_nominal, !node.has_sort("e"), !node.is_tensed())
            });
        }
        scopes
    }

    /// Whether an argument of `node` is another member of its scope, or lies under one.
    fn modifies(&self, node: usize) -> bool {
        let relation = &self.mrs.relations[node];
        let mut is_seen = vec![false; self.mrs.relations.len()];
        is_seen[node] = true;
        let mut pending = self.members[relation.label.index()].clone();
        while let Some(other) = pending.pop() {
            if std::mem::replace(&mut is_seen[other], true) {
                continue;
            }
            let mut arguments = relation.arguments.iter().filter(|(role, _)| role != "ARG0");
            if arguments.any(|(_, var)| self.owners[var.index()] == Some(other)) {
                return true;
            }
            for (_, var) in &self.mrs.relations[other].arguments {
                pending.extend(self.under(*var).0.iter().filter(|&&member| !is_seen[member]));
            }
        }
        false
    }

    /// The members of the scope that `handle` is, or is qeq.
    fn under(&self, handle: Var) -> (&[usize], Post) {
        match self.lows[handle.index()] {
            Some(low) => (&self.members[low.index()], Post::H),
            None => (&self.members[handle.index()], Post::Heq),
        }
    }

    fn head(&self, handle: Var) -> Option<(usize, Post)> {
        let (members, post) = self.under(handle);
        Some((*members.first()?, post))
    }

    /// A quantifier's link is all that tells its variable, so it leads to that variable's node.
    fn restriction(&self, handle: Var, bound: Option<Var>) -> Option<(usize, Post)> {
        let (members, post) = self.under(handle);
        let owner =
            bound.and_then(|var| self.owners[var.index()]).filter(|owner| members.contains(owner));
        Some((owner.or(members.first().copied())?, post))
    }
}
