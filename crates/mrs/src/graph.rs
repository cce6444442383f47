//! An MRS seen as a hypergraph, so that one algorithm serves the hook, RELS, HCONS and ICONS.

use crate::{Constraint, Mrs, Relation, Var, normalize_predicate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Hook,
    Relation,
    Hcons,
    Icons,
}

/// Something that has a name and mentions variables.
pub(crate) struct Edge<'a> {
    pub(crate) kind: Kind,
    /// A predicate without `_rel`, a constraint's relation, or a part of the hook.
    pub(crate) name: &'a str,
    pub(crate) constant: Option<&'a str>,
    ends: std::ops::Range<usize>,
}

/// The edges are the relations, HCONS and ICONS in their order, then the hook.
pub(crate) struct Graph<'a> {
    pub(crate) mrs: &'a Mrs,
    pub(crate) edges: Vec<Edge<'a>>,
    ends: Vec<(&'a str, Var)>,
}

impl<'a> Graph<'a> {
    pub(crate) fn new(mrs: &'a Mrs) -> Self {
        let size = mrs.relations.len() + mrs.hcons.len() + mrs.icons.len() + 3;
        let mut graph =
            Self { mrs, edges: Vec::with_capacity(size), ends: Vec::with_capacity(4 * size) };
        for Relation { predicate, label, arguments, constant, .. } in &mrs.relations {
            let arguments = arguments.iter().map(|(role, value)| (role.as_str(), *value));
            let ends = std::iter::once(("LBL", *label)).chain(arguments);
            graph.add(Kind::Relation, normalize_predicate(predicate), constant.as_deref(), ends);
        }
        for (kind, constraints) in [(Kind::Hcons, &mrs.hcons), (Kind::Icons, &mrs.icons)] {
            for Constraint { left, relation, right } in constraints {
                graph.add(kind, relation, None, [("left side", *left), ("right side", *right)]);
            }
        }
        for (name, var) in [("TOP", mrs.top), ("INDEX", mrs.index), ("XARG", mrs.xarg)] {
            if let Some(var) = var {
                graph.add(Kind::Hook, name, None, [("value", var)]);
            }
        }
        graph
    }

    fn add(
        &mut self,
        kind: Kind,
        name: &'a str,
        constant: Option<&'a str>,
        ends: impl IntoIterator<Item = (&'a str, Var)>,
    ) {
        let start = self.ends.len();
        self.ends.extend(ends);
        self.edges.push(Edge { kind, name, constant, ends: start..self.ends.len() });
    }

    /// The variables that `edge` mentions, each with its role.
    pub(crate) fn ends(&self, edge: &Edge) -> &[(&'a str, Var)] {
        &self.ends[edge.ends.clone()]
    }

    /// The variable that `edge` has in `role`.
    pub(crate) fn end(&self, edge: &Edge, role: &str) -> Option<Var> {
        self.ends(edge).iter().find(|(own, _)| *own == role).map(|&(_, var)| var)
    }

    /// Drops the mentions of variables that fail `keep`.
    pub(crate) fn retain_ends(&mut self, keep: impl Fn(&str, Var) -> bool) {
        let all = std::mem::take(&mut self.ends);
        for edge in &mut self.edges {
            let start = self.ends.len();
            self.ends.extend(all[edge.ends.clone()].iter().filter(|&&(role, var)| keep(role, var)));
            edge.ends = start..self.ends.len();
        }
    }

    /// For each variable, the indices of the edges that mention it.
    pub(crate) fn incidence(&self) -> Incidence {
        let mut starts = vec![0; self.mrs.variables.len() + 1];
        let mentions = || {
            let edges = self.edges.iter().enumerate();
            edges.flat_map(|(index, edge)| {
                self.ends(edge).iter().map(move |(_, v)| (index, v.index()))
            })
        };
        mentions().for_each(|(_, var)| starts[var] += 1);
        for var in 1..starts.len() {
            starts[var] += starts[var - 1];
        }
        let mut edges = vec![0; starts[starts.len() - 1]];
        for (edge, var) in mentions().rev() {
            starts[var] -= 1;
            edges[starts[var]] = edge;
        }
        Incidence { starts, edges }
    }

    /// How messages refer to `edge`.
    pub(crate) fn describe(&self, edge: &Edge) -> String {
        let name = edge.name;
        match (edge.kind, self.ends(edge), edge.constant, self.end(edge, "ARG0")) {
            (Kind::Hcons | Kind::Icons, [(_, left), (_, right)], ..) => {
                format!("`{} {name} {}`", self.mrs[*left], self.mrs[*right])
            }
            (.., Some(constant), _) => format!("{name}({constant:?})"),
            (.., Some(var)) => format!("{name}({})", self.mrs[var]),
            _ => name.to_owned(),
        }
    }
}

pub(crate) struct Incidence {
    starts: Vec<usize>,
    edges: Vec<usize>,
}

impl Incidence {
    pub(crate) fn of(&self, var: Var) -> &[usize] {
        &self.edges[self.starts[var.index()]..self.starts[var.index() + 1]]
    }
}
