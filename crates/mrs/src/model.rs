//! The data structure.

use std::fmt;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// A short string that is cheap to clone.
pub type Name = smol_str::SmolStr;

/// An index into [`Mrs::variables`].
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Var(pub u32);

impl Var {
    /// The position in [`Mrs::variables`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A handle, an event or an individual. It displays as its name, such as `x3`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variable {
    /// In lower case, such as `x`.
    pub sort: Name,
    /// Serves only to name the variable.
    pub number: u32,
    /// Upper-case names with lower-case values.
    pub properties: Vec<(Name, Name)>,
}

impl Variable {
    /// The value of the property called `name`.
    pub fn property(&self, name: &str) -> Option<&Name> {
        self.properties.iter().find(|(own, _)| own == name).map(|(_, value)| value)
    }

    pub(crate) fn is_handle(&self) -> bool {
        self.sort == "h"
    }
}

impl fmt::Display for Variable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.sort, self.number)
    }
}

/// An elementary predication.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relation {
    /// In lower case and without quotes; a final `_rel` stays as written.
    pub predicate: Name,
    /// The handle under `LBL`.
    pub label: Var,
    /// Upper-case roles with their values.
    pub arguments: Vec<(Name, Var)>,
    /// The string under `CARG`.
    pub constant: Option<Name>,
    /// The characters of the sentence that it came from.
    pub span: Option<(i32, i32)>,
}

impl Relation {
    /// The value of `role`.
    pub fn argument(&self, role: &str) -> Option<Var> {
        self.arguments.iter().find(|(own, _)| own == role).map(|&(_, value)| value)
    }

    /// Whether it binds its `ARG0`, where other relations describe theirs.
    pub fn is_quantifier(&self) -> bool {
        self.argument("RSTR").is_some()
    }
}

/// An element of HCONS or ICONS, such as `h0 qeq h1`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Constraint {
    /// In HCONS, the high handle.
    pub left: Var,
    /// In lower case, such as `qeq` or `focus`.
    pub relation: Name,
    /// In HCONS, the low handle.
    pub right: Var,
}

/// A meaning. It parses from SimpleMRS, and displays as one line of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mrs {
    /// The handle that outscopes all others.
    pub top: Option<Var>,
    /// The main event or individual.
    pub index: Option<Var>,
    /// The external argument. It is read but never written, since PyDelphin refuses it.
    pub xarg: Option<Var>,
    /// The bag of predications.
    pub relations: Vec<Relation>,
    /// Constraints on scope.
    pub hcons: Vec<Constraint>,
    /// Constraints on individuals, which carry information structure.
    pub icons: Vec<Constraint>,
    /// What each [`Var`] stands for.
    pub variables: Vec<Variable>,
}

impl Mrs {
    /// Adds a variable without properties, under a number that no other has.
    pub fn add_variable(&mut self, sort: impl Into<Name>) -> Var {
        let number = self.variables.iter().map(|old| old.number.saturating_add(1)).max();
        let (sort, number) = (sort.into(), number.unwrap_or(0));
        self.variables.push(Variable { sort, number, properties: Vec::new() });
        Var(self.variables.len() as u32 - 1)
    }

    /// The same MRS with each variable numbered by its index.
    pub fn renumbered(&self) -> Mrs {
        let mut mrs = self.clone();
        for (number, variable) in (0..).zip(&mut mrs.variables) {
            variable.number = number;
        }
        mrs
    }

    /// Every mention of a variable, in the order in which SimpleMRS writes them.
    pub(crate) fn mentions_mut(&mut self) -> impl Iterator<Item = &mut Var> {
        let hook = [&mut self.top, &mut self.index, &mut self.xarg].into_iter().flatten();
        let relations = self.relations.iter_mut().flat_map(|relation| {
            let arguments = relation.arguments.iter_mut().map(|(_, value)| value);
            std::iter::once(&mut relation.label).chain(arguments)
        });
        let constraints = self.hcons.iter_mut().chain(&mut self.icons);
        hook.chain(relations).chain(constraints.flat_map(|c| [&mut c.left, &mut c.right]))
    }

    /// Indexes the variables by first mention, and drops those that have none.
    pub(crate) fn reindex(&mut self) {
        let mut old = std::mem::take(&mut self.variables);
        let mut moved = vec![None; old.len()];
        let mut variables = Vec::with_capacity(old.len());
        for var in self.mentions_mut() {
            *var = *moved[var.index()].get_or_insert_with(|| {
                variables.push(std::mem::take(&mut old[var.index()]));
                Var(variables.len() as u32 - 1)
            });
        }
        self.variables = variables;
    }
}

impl Index<Var> for Mrs {
    type Output = Variable;

    fn index(&self, var: Var) -> &Variable {
        &self.variables[var.index()]
    }
}

impl IndexMut<Var> for Mrs {
    fn index_mut(&mut self, var: Var) -> &mut Variable {
        &mut self.variables[var.index()]
    }
}

/// The predicate without its final `_rel`, which no comparison heeds.
pub fn normalize_predicate(predicate: &str) -> &str {
    predicate.strip_suffix("_rel").unwrap_or(predicate)
}
