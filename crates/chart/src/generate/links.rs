//! An MRS as a graph of relations, much as DMRS sees it.

use locute_mrs::{Mrs, Name, Var};

/// An argument of one relation that is another relation.
#[derive(Clone, Debug)]
pub struct Link {
    /// The position of the relation that has the argument.
    pub from: usize,
    /// The position of the relation that is the argument.
    pub to: usize,
    /// Such as `ARG1`; for a quantifier, `RSTR`.
    pub role: Name,
    /// `eq` if the two share a label, `h` if the argument is a handle, and else `neq`.
    pub scope: &'static str,
}

/// The links of an MRS, in the order of its relations and their arguments.
pub fn of(mrs: &Mrs) -> Vec<Link> {
    let relations = &mrs.relations;
    let owner = |var: Var| {
        relations.iter().position(|r| !r.is_quantifier() && r.argument("ARG0") == Some(var))
    };
    // Of the relations with one label, the head is one that modifies none of the others.
    let head = |label: Var| {
        let group = || (0..relations.len()).filter(move |&member| relations[member].label == label);
        let modifies = |&member: &usize| {
            let mut arguments =
                relations[member].arguments.iter().filter_map(|&(_, var)| owner(var));
            arguments.any(|other| other != member && relations[other].label == label)
        };
        group().find(|member| !modifies(member)).or(group().next())
    };
    let mut links = Vec::new();
    for (from, relation) in relations.iter().enumerate() {
        if relation.is_quantifier() {
            links.extend(relation.argument("ARG0").and_then(owner).map(|to| Link {
                from,
                to,
                role: "RSTR".into(),
                scope: "h",
            }));
            continue;
        }
        for (role, var) in &relation.arguments {
            let label = mrs
                .hcons
                .iter()
                .find(|constraint| constraint.left == *var)
                .map_or(*var, |constraint| constraint.right);
            let individual = owner(*var)
                .map(|to| (to, if relations[to].label == relation.label { "eq" } else { "neq" }));
            let target =
                individual.or_else(|| Some((head(label)?, "h"))).filter(|&(to, _)| to != from);
            links.extend(target.map(|(to, scope)| Link { from, to, role: role.clone(), scope }));
        }
    }
    links
}
