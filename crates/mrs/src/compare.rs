//! Whether one MRS says all that another does, and if not, why.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::align::{DeadEnd, Fit, align};
use crate::graph::{Edge, Graph, Kind};
use crate::{Hierarchy, Mrs, Name, Var};

/// How closely a result must match its input. Each level also relaxes all that those before it do.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub enum Strictness {
    /// The input subsumes the result.
    #[default]
    Full,
    /// ICONS is not compared.
    IgnoreIcons,
    /// A property or a sort may be missing or more general in the result, but may not clash.
    CompatibleProperties,
    /// Properties and sorts are not compared.
    IgnoreProperties,
    /// The hook, labels, handle arguments and HCONS are not compared.
    IgnoreScope,
    /// A predicate may be more general in the result.
    CompatiblePredicates,
    /// Only predicates and constants are compared.
    IgnoreArguments,
}

impl Strictness {
    /// Every level, strictest first.
    pub const ALL: [Self; 7] = [
        Self::Full,
        Self::IgnoreIcons,
        Self::CompatibleProperties,
        Self::IgnoreProperties,
        Self::IgnoreScope,
        Self::CompatiblePredicates,
        Self::IgnoreArguments,
    ];
}

/// Names what is relaxed.
impl fmt::Display for Strictness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full => "nothing",
            Self::IgnoreIcons => "information structure",
            Self::CompatibleProperties => "information structure and unexpressed properties",
            Self::IgnoreProperties => "information structure and variable properties",
            Self::IgnoreScope => "information structure, variable properties and scope",
            Self::CompatiblePredicates => {
                "information structure, variable properties, scope and how specific predicates are"
            }
            Self::IgnoreArguments => "everything but predicates and constants",
        })
    }
}

/// The part of an input that has no counterpart in a result, in the input's variable names.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say what the fields are")]
pub enum Mismatch {
    #[error("the result has nothing for {relation}")]
    Predicate { relation: String },
    #[error("the result lacks the handle constraint {constraint}")]
    HandleConstraint { constraint: String },
    #[error("the result lacks {constraint} in ICONS")]
    Icons { constraint: String },
    #[error("{relation} has no {role} in the result")]
    Role { relation: String, role: Name },
    #[error("the {role} of {owner} is not {variable} in the result")]
    Argument { owner: String, role: Name, variable: String },
    #[error("{variable} and {other} are one variable in the result")]
    Merged { variable: String, other: String },
    #[error("{variable} has the sort {found} in the result")]
    Sort { variable: String, found: Name },
    #[error("{variable} has {property}: {wanted} in the input, but {} in the result", .found.as_deref().unwrap_or("none"))]
    Property { variable: String, property: Name, wanted: Name, found: Option<Name> },
}

/// Whether `output` says all that `input` does: each relation, role, property and constraint of the
/// input needs its own counterpart, equal or more specific, under a one-to-one map of variables. An
/// ICONS relation need only be compatible. The output may say more, and a part of the hook is
/// compared only if both have it.
pub fn subsumes(
    input: &Mrs,
    output: &Mrs,
    predicates: &dyn Hierarchy,
    values: &dyn Hierarchy,
    icons: &dyn Hierarchy,
    strictness: Strictness,
) -> Result<(), Mismatch> {
    let test = Subsumption { input, output, predicates, values, icons, strictness };
    let (mut wanted, found) = (Graph::new(input), Graph::new(output));
    wanted.edges.retain(|edge| match edge.kind {
        Kind::Relation => true,
        Kind::Icons => strictness < Strictness::IgnoreIcons,
        Kind::Hcons => strictness < Strictness::IgnoreScope,
        Kind::Hook => strictness < Strictness::IgnoreScope && has_hook(&found, edge.name),
    });
    if strictness >= Strictness::IgnoreScope {
        let keeps_arguments = strictness < Strictness::IgnoreArguments;
        wanted.retain_ends(|role, var| keeps_arguments && role != "LBL" && !input[var].is_handle());
    }
    align(&wanted, &found, &test).map_err(|dead_end| test.explain(&wanted, &found, &dead_end))
}

fn has_hook(graph: &Graph, name: &str) -> bool {
    graph.edges.iter().rev().any(|edge| edge.kind == Kind::Hook && edge.name == name)
}

struct Subsumption<'a> {
    input: &'a Mrs,
    output: &'a Mrs,
    predicates: &'a dyn Hierarchy,
    values: &'a dyn Hierarchy,
    icons: &'a dyn Hierarchy,
    strictness: Strictness,
}

impl Fit for Subsumption<'_> {
    fn edges(&self, input: &Edge, output: &Edge) -> bool {
        let (wanted, found) = (input.name, output.name);
        let is_related = || match input.kind {
            Kind::Relation if self.strictness >= Strictness::CompatiblePredicates => {
                self.predicates.compatible(wanted, found)
            }
            Kind::Relation => self.predicates.subsumes(wanted, found),
            Kind::Icons => self.icons.compatible(wanted, found),
            Kind::Hcons | Kind::Hook => false,
        };
        (input.constant.is_none() || input.constant == output.constant)
            && (wanted == found || is_related())
    }

    fn variables(&self, input: Var, output: Var) -> bool {
        self.admits(&self.input[input].sort, Some(&self.output[output].sort))
            && self.unmet_property(input, output).is_none()
    }
}

impl Subsumption<'_> {
    fn admits(&self, wanted: &Name, found: Option<&Name>) -> bool {
        match self.strictness {
            Strictness::Full | Strictness::IgnoreIcons => {
                found.is_some_and(|found| wanted == found || self.values.subsumes(wanted, found))
            }
            Strictness::CompatibleProperties => {
                found.is_none_or(|found| wanted == found || self.values.compatible(wanted, found))
            }
            _ => true,
        }
    }

    fn unmet_property(&self, input: Var, output: Var) -> Option<&(Name, Name)> {
        let mut properties = self.input[input].properties.iter();
        properties.find(|(name, value)| !self.admits(value, self.output[output].property(name)))
    }

    /// Blames the free counterpart that shares the most variables with the edge that failed.
    fn explain(&self, input: &Graph, output: &Graph, dead_end: &DeadEnd) -> Mismatch {
        let DeadEnd { edge, images, taken } = dead_end;
        let edge = &input.edges[*edge];
        let shared = |other: &&Edge| {
            let images =
                input.ends(edge).iter().filter_map(|&(role, v)| Some((role, images[v.index()]?)));
            images.filter(|&(role, image)| output.end(other, role) == Some(image)).count()
        };
        let free =
            output.edges.iter().zip(taken).filter(|(_, taken)| !**taken).map(|(other, _)| other);
        let closest =
            free.filter(|o| o.kind == edge.kind && self.edges(edge, o)).max_by_key(shared);
        let owner = input.describe(edge);
        let detail = closest.and_then(|other| {
            let mut images = images.clone();
            input.ends(edge).iter().find_map(|&(role, var)| match output.end(other, role) {
                None => Some(Mismatch::Role { relation: owner.clone(), role: role.into() }),
                Some(image) if images[var.index()].is_some_and(|known| known != image) => {
                    let variable = self.input[var].to_string();
                    Some(Mismatch::Argument { owner: owner.clone(), role: role.into(), variable })
                }
                Some(image) => {
                    let clash = self.explain_variable(var, image, &images);
                    images[var.index()] = Some(image);
                    clash
                }
            })
        });
        match (edge.kind, detail) {
            (_, Some(detail @ (Mismatch::Property { .. } | Mismatch::Sort { .. }))) => detail,
            (Kind::Hcons, _) => Mismatch::HandleConstraint { constraint: owner },
            (Kind::Icons, _) => Mismatch::Icons { constraint: owner },
            (_, detail) => detail.unwrap_or(Mismatch::Predicate { relation: owner }),
        }
    }

    fn explain_variable(&self, var: Var, image: Var, images: &[Option<Var>]) -> Option<Mismatch> {
        let (variable, found) = (self.input[var].to_string(), &self.output[image]);
        let rival = images.iter().position(|&known| known == Some(image));
        if let Some(rival) = rival.filter(|&rival| rival != var.index()) {
            return Some(Mismatch::Merged {
                variable,
                other: self.input.variables[rival].to_string(),
            });
        }
        if !self.admits(&self.input[var].sort, Some(&found.sort)) {
            return Some(Mismatch::Sort { variable, found: found.sort.clone() });
        }
        let (property, wanted) = self.unmet_property(var, image)?.clone();
        Some(Mismatch::Property {
            variable,
            found: found.property(&property).cloned(),
            property,
            wanted,
        })
    }
}

impl Mrs {
    /// Whether the two differ only in spans, order, variable names and `_rel`. XARG is compared only
    /// if both have one, since treebanks do not record it.
    pub fn isomorphic(&self, other: &Mrs) -> bool {
        let size = |mrs: &Mrs| {
            let roles: usize = mrs.relations.iter().map(|relation| relation.arguments.len()).sum();
            (
                mrs.relations.len(),
                roles,
                mrs.hcons.len(),
                mrs.icons.len(),
                mrs.top.is_some(),
                mrs.index.is_some(),
            )
        };
        size(self) == size(other) && {
            let (mut own, others) = (Graph::new(self), Graph::new(other));
            own.edges.retain(|edge| edge.kind != Kind::Hook || has_hook(&others, edge.name));
            align(&own, &others, &Equality(self, other)).is_ok()
        }
    }
}

struct Equality<'a>(&'a Mrs, &'a Mrs);

impl Fit for Equality<'_> {
    fn edges(&self, input: &Edge, output: &Edge) -> bool {
        input.name == output.name && input.constant == output.constant
    }

    fn variables(&self, input: Var, output: Var) -> bool {
        let (a, b) = (&self.0[input], &self.1[output]);
        a.sort == b.sort
            && a.properties.len() == b.properties.len()
            && a.properties.iter().all(|(name, value)| b.property(name) == Some(value))
    }
}
