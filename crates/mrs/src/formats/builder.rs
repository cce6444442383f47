//! Puts an MRS together from named variables, and holds it to the limits.

use rustc_hash::FxHashMap;
use smol_str::StrExt;

use crate::{Constraint, MAX_FEATURES, MAX_RELATIONS, Mrs, Name, Relation, Var, Variable};

/// Marks a variable whose name gives it no number of its own.
const UNNUMBERED: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Builder {
    pub(super) mrs: Mrs,
    named: FxHashMap<Name, Var>,
}

impl Builder {
    /// The variable called `name`, whose letters give its sort.
    pub(super) fn variable(&mut self, name: &str) -> Var {
        *self.named.entry(name.to_lowercase_smolstr()).or_insert_with_key(|name| {
            let sort = name.trim_end_matches(|c: char| c.is_ascii_digit());
            let digits = &name[sort.len()..];
            let is_plain = !sort.is_empty() && (digits == "0" || !digits.starts_with('0'));
            let number = digits.parse().ok().filter(|&number| is_plain && number < 1 << 30);
            self.mrs.variables.push(Variable {
                sort: if sort.is_empty() { "u" } else { sort }.into(),
                number: number.unwrap_or(UNNUMBERED),
                properties: Vec::new(),
            });
            Var(self.mrs.variables.len() as u32 - 1)
        })
    }

    /// Overrides the sort that the variable's name gave it.
    pub(super) fn set_sort(&mut self, var: Var, sort: &str) {
        let sort = sort.to_lowercase_smolstr();
        let variable = &mut self.mrs[var];
        if variable.sort != sort {
            (variable.sort, variable.number) = (sort, UNNUMBERED);
        }
    }

    pub(super) fn set_property(&mut self, var: Var, name: &str, value: &str) -> Result<(), String> {
        set_feature(&mut self.mrs[var].properties, name, value.to_lowercase_smolstr())
    }

    pub(super) fn add_relation(&mut self, relation: Relation) -> Result<(), String> {
        push_limited(&mut self.mrs.relations, relation, "relations")
    }

    pub(super) fn add_hcons(&mut self, constraint: Constraint) -> Result<(), String> {
        push_limited(&mut self.mrs.hcons, constraint, "handle constraints")
    }

    pub(super) fn add_icons(&mut self, constraint: Constraint) -> Result<(), String> {
        push_limited(&mut self.mrs.icons, constraint, "individual constraints")
    }

    pub(super) fn finish(mut self) -> Mrs {
        let numbers = self.mrs.variables.iter().map(|variable| variable.number);
        let next = numbers.filter(|&number| number != UNNUMBERED).max().map_or(0, |last| last + 1);
        let unnumbered = self.mrs.variables.iter_mut().filter(|v| v.number == UNNUMBERED);
        for (number, variable) in (next..).zip(unnumbered) {
            variable.number = number;
        }
        self.mrs
    }
}

/// Adds a role or a property, which may be repeated only with the same value.
pub(crate) fn set_feature<T: PartialEq>(
    features: &mut Vec<(Name, T)>,
    name: &str,
    value: T,
) -> Result<(), String> {
    let name = name.to_uppercase_smolstr();
    match features.iter().find(|(old, _)| *old == name) {
        Some((_, old)) if *old == value => Ok(()),
        Some(_) => Err(format!("{name} is given two different values")),
        None if features.len() == MAX_FEATURES => {
            Err(format!("more than {MAX_FEATURES} roles or properties in one place"))
        }
        None => {
            features.push((name, value));
            Ok(())
        }
    }
}

pub(super) fn push_limited<T>(list: &mut Vec<T>, item: T, what: &str) -> Result<(), String> {
    if list.len() == MAX_RELATIONS {
        return Err(format!("the input has more than {MAX_RELATIONS} {what}"));
    }
    list.push(item);
    Ok(())
}
