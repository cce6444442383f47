//! Variable property mapping (VPM), between a grammar's own sorts and properties and its users'.

use serde::{Deserialize, Serialize};
use smol_str::StrExt;

use crate::error::{Fault, Place};
use crate::{Hierarchy, Mrs, Name, ReadError, Var, Variable};

/// Each pair below holds the internal side, which a VPM file writes on the left, then the external.
const INTERNAL: usize = 0;
const EXTERNAL: usize = 1;

/// The rules of a `.vpm` file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vpm {
    sorts: Vec<Rule>,
    sections: Vec<Section>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Section {
    properties: [Vec<Name>; 2],
    rules: Vec<Rule>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Rule {
    patterns: [Vec<Pattern>; 2],
    applies_from: [bool; 2],
    needs_equality: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Pattern {
    Value(Name),
    /// `*`
    Present,
    /// `!`
    Absent,
    /// `[e]`
    AbsentOnSort(Name),
}

/// A value that the input did not state, and a rule inserted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FilledDefault {
    /// The variable that received it.
    pub variable: Var,
    /// The property that the input could have stated, under its external name.
    pub property: Name,
    /// The grammar's own name for the value.
    pub value: Name,
}

impl Vpm {
    /// Reads the text of a `.vpm` file.
    pub fn parse(text: &str) -> Result<Self, ReadError> {
        let mut vpm = Self::default();
        let mut offset = 0;
        for line in text.split_inclusive('\n') {
            let words: Vec<_> = line.split(';').take(1).flat_map(str::split_whitespace).collect();
            if !words.is_empty() {
                let start = offset + line.len() - line.trim_start().len();
                vpm.add_line(&words).map_err(|cause| {
                    Fault::at(start, cause).located(text.as_bytes(), Place::START)
                })?;
            }
            offset += line.len();
        }
        Ok(vpm)
    }

    fn add_line(&mut self, words: &[&str]) -> Result<(), String> {
        let operator = (1..words.len() - 1)
            .find(|&at| matches!(words[at], ":" | "<>" | ">>" | "<<" | "==" | "=>" | "<="))
            .ok_or(
                "expected names on both sides of one of `:`, `<>`, `>>`, `<<`, `==`, `=>`, `<=`",
            )?;
        let sides = [&words[..operator], &words[operator + 1..]];
        let operator = words[operator];
        if operator == ":" {
            let properties =
                sides.map(|side| side.iter().map(|n| n.to_uppercase_smolstr()).collect());
            self.sections.push(Section { properties, rules: Vec::new() });
            return Ok(());
        }
        let ([left, right], rules) = match self.sections.last_mut() {
            Some(section) => (section.properties.each_ref().map(Vec::len), &mut section.rules),
            None => ([1, 1], &mut self.sorts),
        };
        if sides.map(<[_]>::len) != [left, right] {
            return Err(format!(
                "this rule needs {left} on the left and {right} on the right, as its section has"
            ));
        }
        rules.push(Rule {
            patterns: sides.map(|side| side.iter().map(|word| Pattern::new(word)).collect()),
            applies_from: [!matches!(operator, "<<" | "<="), !matches!(operator, ">>" | "=>")],
            needs_equality: operator.contains('='),
        });
        Ok(())
    }

    /// Maps what the grammar built to what users see. `internal` is the grammar's type hierarchy.
    pub fn to_external(&self, mrs: &mut Mrs, internal: &dyn Hierarchy) {
        self.map(mrs, &Pass { from: INTERNAL, hierarchy: internal, fills_defaults: true });
    }

    /// Maps a user's input to the grammar's terms, and lists the values that rules inserted.
    /// `external` is the SEM-I's hierarchy of values, or the grammar's if it has no SEM-I.
    pub fn to_internal(&self, mrs: &mut Mrs, external: &dyn Hierarchy) -> Vec<FilledDefault> {
        self.map(mrs, &Pass { from: EXTERNAL, hierarchy: external, fills_defaults: true })
    }

    /// As [`to_internal`](Self::to_internal), but what the input leaves open stays open.
    pub fn to_internal_without_defaults(&self, mrs: &mut Mrs, external: &dyn Hierarchy) {
        self.map(mrs, &Pass { from: EXTERNAL, hierarchy: external, fills_defaults: false });
    }

    fn map(&self, mrs: &mut Mrs, pass: &Pass) -> Vec<FilledDefault> {
        // Few variables of an MRS differ in more than their number, so each kind is mapped once.
        let mut kinds: Vec<(Variable, Mapped)> = Vec::new();
        let mut filled = Vec::new();
        for (var, variable) in (0..).map(Var).zip(&mut mrs.variables) {
            let known = kinds.iter().position(|(kind, _)| {
                kind.sort == variable.sort && kind.properties == variable.properties
            });
            let kind = known.unwrap_or_else(|| {
                kinds.push((variable.clone(), self.map_variable(variable, pass)));
                kinds.len() - 1
            });
            let mapped = &kinds[kind].1;
            variable.sort.clone_from(&mapped.sort);
            variable.properties.clone_from(&mapped.properties);
            let defaults = mapped.defaults.iter().cloned();
            filled.extend(defaults.map(|(property, value)| FilledDefault {
                variable: var,
                property,
                value,
            }));
        }
        filled
    }

    fn map_variable(&self, variable: &Variable, pass: &Pass) -> Mapped {
        let (from, to) = (pass.from, 1 - pass.from);
        let sort = &variable.sort;
        let mut values = vec![Some(sort)];
        let new_sort =
            pass.first_match(&self.sorts, &values, sort).and_then(|r| r.result(to, 0, &values));
        let mut mapped = Mapped { sort: new_sort.unwrap_or(sort).clone(), ..Mapped::default() };
        for Section { properties, rules } in &self.sections {
            values.clear();
            values.extend(properties[from].iter().map(|name| variable.property(name)));
            let is_default = from == EXTERNAL && values.iter().all(Option::is_none);
            if is_default && !pass.fills_defaults {
                continue;
            }
            let Some(rule) = pass.first_match(rules, &values, sort) else { continue };
            for (slot, name) in properties[to].iter().enumerate() {
                let Some(value) = rule.result(to, slot, &values) else { continue };
                mapped.properties.push((name.clone(), value.clone()));
                if is_default {
                    let unstated = properties[from].get(slot).unwrap_or(&properties[from][0]);
                    mapped.defaults.push((unstated.clone(), value.clone()));
                }
            }
        }
        mapped
    }
}

#[derive(Default)]
struct Mapped {
    sort: Name,
    properties: Vec<(Name, Name)>,
    defaults: Vec<(Name, Name)>,
}

struct Pass<'a> {
    from: usize,
    hierarchy: &'a dyn Hierarchy,
    fills_defaults: bool,
}

impl Pass<'_> {
    fn first_match<'r>(
        &self,
        rules: &'r [Rule],
        values: &[Option<&Name>],
        sort: &Name,
    ) -> Option<&'r Rule> {
        let subsumes = |a: &Name, b: &Name| a == b || self.hierarchy.subsumes(a, b);
        rules.iter().filter(|rule| rule.applies_from[self.from]).find(|rule| {
            rule.patterns[self.from].iter().zip(values).all(|pair| match pair {
                (Pattern::Present, Some(_)) | (Pattern::Absent, None) => true,
                (Pattern::AbsentOnSort(wanted), None) => subsumes(wanted, sort),
                (Pattern::Value(wanted), Some(value)) if rule.needs_equality => wanted == *value,
                (Pattern::Value(wanted), Some(value)) => subsumes(wanted, value),
                _ => false,
            })
        })
    }
}

impl Rule {
    fn result<'a>(
        &'a self,
        side: usize,
        slot: usize,
        matched: &[Option<&'a Name>],
    ) -> Option<&'a Name> {
        match &self.patterns[side][slot] {
            Pattern::Value(value) => Some(value),
            Pattern::Present => *matched.get(slot)?,
            Pattern::Absent | Pattern::AbsentOnSort(_) => None,
        }
    }
}

impl Pattern {
    fn new(word: &str) -> Self {
        match (word, word.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'))) {
            ("*", _) => Self::Present,
            ("!", _) => Self::Absent,
            (_, Some(sort)) => Self::AbsentOnSort(sort.to_lowercase_smolstr()),
            (value, None) => Self::Value(value.to_lowercase_smolstr()),
        }
    }
}
