//! Mistakes in an MRS that show without a grammar.

use crate::graph::{Graph, Kind};
use crate::{Constraint, Mrs, Name, Var};

/// Something wrong with an MRS, in its own variable names.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Flaw {
    #[error("the input has no relations")]
    Empty,
    #[error("the handle {handle} has the property {property}, and handles can have none")]
    PropertyOnHandle { handle: String, property: Name },
    #[error("{variable} stands for a handle in {place}, but is not one")]
    NotAHandle { variable: String, place: String },
    #[error(
        "{low} labels nothing, so `{high} {relation} {low}` leaves {quantifier} with nothing to quantify over"
    )]
    EmptyRestriction { quantifier: Name, high: String, relation: Name, low: String },
    #[error("{low} labels nothing, so `{high} {relation} {low}` cannot hold")]
    LabelsNothing { high: String, relation: Name, low: String },
    #[error(
        "{high} is neither TOP nor an argument, so `{high} {relation} {low}` constrains nothing"
    )]
    UnusedHole { high: String, relation: Name, low: String },
    #[error("{handle}, the RSTR of {quantifier}, is neither a label nor in HCONS")]
    UnconstrainedRestriction { quantifier: Name, handle: String },
    #[error("no quantifier binds {variable}, the ARG0 of {predicate}")]
    Unbound { variable: String, predicate: Name },
    #[error("more than one quantifier binds {variable}")]
    BoundTwice { variable: String },
    #[error("INDEX is {variable}, which no relation mentions")]
    UnusedIndex { variable: String },
    #[error("{relation} is not connected to {other}")]
    Disconnected { relation: String, other: String },
}

impl Flaw {
    /// Whether the flaw rules out any sentence. Grammars produce each of the other kinds now and
    /// then, so those serve only to explain a failure.
    pub fn is_fatal(&self) -> bool {
        matches!(self, Self::Empty | Self::PropertyOnHandle { .. } | Self::NotAHandle { .. })
    }
}

impl Mrs {
    /// The flaws of an MRS with external variable sorts, fatal ones first.
    pub fn check(&self) -> Vec<Flaw> {
        if self.relations.is_empty() {
            return vec![Flaw::Empty];
        }
        let graph = Graph::new(self);
        let mut flaws = Vec::new();
        self.check_sorts(&graph, &mut flaws);
        self.check_scope(&mut flaws);
        self.check_binding(&mut flaws);
        flaws.extend(disconnection(&graph));
        flaws.sort_by_key(|flaw| !flaw.is_fatal());
        flaws
    }

    fn name(&self, var: Var) -> String {
        self[var].to_string()
    }

    fn is_argument(&self, var: Var) -> bool {
        self.relations
            .iter()
            .any(|relation| relation.arguments.iter().any(|&(_, value)| value == var))
    }

    pub(crate) fn is_label(&self, var: Var) -> bool {
        self.relations.iter().any(|relation| relation.label == var)
    }

    fn check_sorts(&self, graph: &Graph, flaws: &mut Vec<Flaw>) {
        for handle in self.variables.iter().filter(|variable| variable.is_handle()) {
            flaws.extend(handle.properties.iter().map(|(property, _)| Flaw::PropertyOnHandle {
                handle: handle.to_string(),
                property: property.clone(),
            }));
        }
        for edge in &graph.edges {
            for &(role, var) in graph.ends(edge) {
                let needs_handle = role == "LBL" || edge.kind == Kind::Hcons || edge.name == "TOP";
                if needs_handle && matches!(self[var].sort.as_str(), "e" | "x" | "i") {
                    flaws.push(Flaw::NotAHandle {
                        variable: self.name(var),
                        place: graph.describe(edge),
                    });
                }
            }
        }
    }

    fn check_scope(&self, flaws: &mut Vec<Flaw>) {
        for &Constraint { left, ref relation, right } in &self.hcons {
            let parts = || (self.name(left), relation.clone(), self.name(right));
            if !self.is_label(right) {
                let (high, relation, low) = parts();
                let quantifier = self.relations.iter().find(|r| r.argument("RSTR") == Some(left));
                flaws.push(match quantifier.map(|quantifier| quantifier.predicate.clone()) {
                    Some(quantifier) => Flaw::EmptyRestriction { quantifier, high, relation, low },
                    None => Flaw::LabelsNothing { high, relation, low },
                });
            } else if self.top.is_some_and(|top| top != left) && !self.is_argument(left) {
                let (high, relation, low) = parts();
                flaws.push(Flaw::UnusedHole { high, relation, low });
            }
        }
        for relation in &self.relations {
            if let Some(handle) = relation.argument("RSTR")
                && !self.hcons.iter().any(|constraint| constraint.left == handle)
                && !self.is_label(handle)
            {
                let quantifier = relation.predicate.clone();
                flaws
                    .push(Flaw::UnconstrainedRestriction { quantifier, handle: self.name(handle) });
            }
        }
    }

    fn check_binding(&self, flaws: &mut Vec<Flaw>) {
        let mut binders = vec![0; self.variables.len()];
        let quantifiers = self.relations.iter().filter(|relation| relation.is_quantifier());
        for var in quantifiers.filter_map(|quantifier| quantifier.argument("ARG0")) {
            binders[var.index()] += 1;
            if binders[var.index()] == 2 {
                flaws.push(Flaw::BoundTwice { variable: self.name(var) });
            }
        }
        for relation in &self.relations {
            if let Some(var) = relation.argument("ARG0")
                && self[var].sort == "x"
                && std::mem::replace(&mut binders[var.index()], 1) == 0
            {
                flaws.push(Flaw::Unbound {
                    variable: self.name(var),
                    predicate: relation.predicate.clone(),
                });
            }
        }
        let unused = self.index.filter(|&index| !self.is_argument(index));
        flaws.extend(unused.map(|index| Flaw::UnusedIndex { variable: self.name(index) }));
    }
}

/// Names a relation that the first one cannot reach.
fn disconnection(graph: &Graph) -> Option<Flaw> {
    let incidence = graph.incidence();
    let mut is_reached = vec![false; graph.edges.len()];
    is_reached[0] = true;
    let mut pending = vec![0];
    while let Some(edge) = pending.pop() {
        let neighbours =
            graph.ends(&graph.edges[edge]).iter().flat_map(|&(_, var)| incidence.of(var));
        pending
            .extend(neighbours.filter(|&&other| !std::mem::replace(&mut is_reached[other], true)));
    }
    let apart = is_reached[..graph.mrs.relations.len()].iter().position(|reached| !reached)?;
    let [relation, other] = [apart, 0].map(|edge| graph.describe(&graph.edges[edge]));
    Some(Flaw::Disconnected { relation, other })
}
