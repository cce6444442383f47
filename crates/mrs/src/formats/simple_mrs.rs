//! SimpleMRS, the bracketed format of ACE, the LKB and the treebanks.

use std::fmt;
use std::str::FromStr;

use smol_str::StrExt;

use super::builder::{Builder, set_feature};
use super::cursor::{Cursor, Quoted, Span, Word};
use crate::error::{Fault, Place};
use crate::{Constraint, Mrs, ReadError, Relation, Var};

impl FromStr for Mrs {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        read(text).map_err(|fault| fault.located(text.as_bytes(), Place::START))
    }
}

pub(crate) fn read(text: &str) -> Result<Mrs, Fault> {
    let mut parser = Parser { cursor: Cursor::new(text), builder: Builder::default() };
    parser.mrs()?;
    parser.cursor.expect_end()?;
    Ok(parser.builder.finish())
}

const MARKS: &str = "[]<>\":";

fn is_mark(character: char) -> bool {
    !character.is_alphanumeric() && MARKS.contains(character)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    builder: Builder,
}

impl<'a> Parser<'a> {
    fn mrs(&mut self) -> Result<(), Fault> {
        const PARTS: &str = "TOP:, INDEX:, RELS:, HCONS:, ICONS: or `]`";
        self.cursor.expect('[')?;
        self.cursor.span();
        self.cursor.string()?;
        while !self.cursor.accept(']') {
            let start = self.cursor.offset();
            let key = self.key().ok_or_else(|| self.cursor.expected(PARTS))?;
            match key.to_ascii_uppercase_smolstr().as_str() {
                "TOP" | "LTOP" => self.builder.mrs.top = Some(self.variable()?),
                "INDEX" => self.builder.mrs.index = Some(self.variable()?),
                "XARG" => self.builder.mrs.xarg = Some(self.variable()?),
                "RELS" => self.list(Self::relation, Builder::add_relation)?,
                "HCONS" => self.list(Self::constraint, Builder::add_hcons)?,
                "ICONS" => self.list(Self::constraint, Builder::add_icons)?,
                _ => return Err(Fault::at(start, format!("expected {PARTS}, found `{key}:`"))),
            }
        }
        Ok(())
    }

    fn key(&mut self) -> Option<&'a str> {
        self.cursor.key(':', is_mark)
    }

    fn list<T>(
        &mut self,
        item: fn(&mut Self) -> Result<T, Fault>,
        add: fn(&mut Builder, T) -> Result<(), String>,
    ) -> Result<(), Fault> {
        self.cursor.expect('<')?;
        while !self.cursor.accept('>') {
            let start = self.cursor.offset();
            let item = item(self)?;
            add(&mut self.builder, item).map_err(Fault::of(start))?;
        }
        Ok(())
    }

    fn relation(&mut self) -> Result<Relation, Fault> {
        let start = self.cursor.offset();
        if !self.cursor.accept('[') {
            return Err(self.cursor.expected("a relation in `[ ]`, or `>`"));
        }
        let predicate = self.cursor.predicate(|_| false)?;
        let mut relation = Relation { predicate, span: self.cursor.span(), ..Relation::default() };
        self.cursor.string()?;
        let mut label = None;
        while !self.cursor.accept(']') {
            let start = self.cursor.offset();
            let role =
                self.key().ok_or_else(|| self.cursor.expected("a role such as ARG0:, or `]`"))?;
            if role.eq_ignore_ascii_case("LBL") {
                label = Some(self.variable()?);
            } else if let Some(constant) = self.cursor.string()? {
                if relation.constant.replace(constant).is_some() {
                    return Err(Fault::at(start, "a relation can have only one constant"));
                }
            } else if role.eq_ignore_ascii_case("CARG") && !self.sees_variable() {
                return Err(self.cursor.expected("a constant in straight quotes"));
            } else {
                set_feature(&mut relation.arguments, role, self.variable()?)
                    .map_err(Fault::of(start))?;
            }
        }
        relation.label =
            label.ok_or_else(|| Fault::at(start, format!("{} has no LBL", relation.predicate)))?;
        Ok(relation)
    }

    /// A constant that is left open is written as a variable, or by the LKB as `*TOP*`.
    fn sees_variable(&mut self) -> bool {
        let word = self.cursor.rest().split(|c: char| c.is_whitespace() || is_mark(c)).next();
        let word = word.unwrap_or_default();
        word.starts_with('*')
            || word.starts_with(char::is_alphabetic) && word.ends_with(|c: char| c.is_ascii_digit())
    }

    fn constraint(&mut self) -> Result<Constraint, Fault> {
        let left = self.variable()?;
        let relation = self.cursor.word("a relation such as qeq", is_mark)?.to_lowercase_smolstr();
        Ok(Constraint { left, relation, right: self.variable()? })
    }

    fn variable(&mut self) -> Result<Var, Fault> {
        let var = self.builder.variable(self.cursor.word("a variable", is_mark)?);
        if !self.cursor.accept('[') {
            return Ok(var);
        }
        let mut is_first = true;
        while !self.cursor.accept(']') {
            const PROPERTY: &str = "a property such as NUM:, or `]`";
            let start = self.cursor.offset();
            match self.key() {
                Some(name) => {
                    let value = self.cursor.value(is_mark)?;
                    self.builder.set_property(var, name, &value).map_err(Fault::of(start))?;
                }
                None if is_first => {
                    self.builder.set_sort(var, self.cursor.word(PROPERTY, is_mark)?)
                }
                None => return Err(self.cursor.expected(PROPERTY)),
            }
            is_first = false;
        }
        Ok(var)
    }
}

impl fmt::Display for Mrs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut described = vec![false; self.variables.len()];
        let mut mention = |var: Var| Mention {
            variable: &self[var],
            is_first: !std::mem::replace(&mut described[var.index()], true),
        };
        // `{:#}` gives each relation and each list a line.
        let (gap, indent) = if f.alternate() { ("\n  ", "\n    ") } else { (" ", " ") };
        f.write_str("[")?;
        for (key, var) in [("LTOP", self.top), ("INDEX", self.index)] {
            if let Some(var) = var {
                write!(f, " {key}: {}", mention(var))?;
            }
        }
        write!(f, "{gap}RELS: <")?;
        for Relation { predicate, label, arguments, constant, span } in &self.relations {
            // By convention `_dog_n_rel` is a string, and `pron_rel` a type.
            let is_string = predicate.starts_with('_') && predicate.ends_with("_rel");
            if is_string {
                write!(f, "{indent}[ {}", Quoted(predicate))?;
            } else {
                write!(f, "{indent}[ {}", Word(predicate, MARKS))?;
            }
            write!(f, "{} LBL: {}", Span(*span), mention(*label))?;
            if let Some(constant) = constant {
                write!(f, " CARG: {}", Quoted(constant))?;
            }
            for (role, value) in arguments {
                write!(f, " {role}: {}", mention(*value))?;
            }
            f.write_str(" ]")?;
        }
        write!(f, " >{gap}HCONS: <")?;
        for (position, constraint) in self.hcons.iter().chain(&self.icons).enumerate() {
            if position == self.hcons.len() {
                write!(f, " >{gap}ICONS: <")?;
            }
            let Constraint { left, relation, right } = constraint;
            write!(f, " {} {relation} {}", mention(*left), mention(*right))?;
        }
        f.write_str(" > ]")
    }
}

/// A variable, with its properties if this is the first mention of it.
struct Mention<'a> {
    variable: &'a crate::Variable,
    is_first: bool,
}

impl fmt::Display for Mention<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.variable.fmt(f)?;
        if !self.is_first || self.variable.properties.is_empty() {
            return Ok(());
        }
        write!(f, " [ {}", self.variable.sort)?;
        for (name, value) in &self.variable.properties {
            write!(f, " {name}: {}", Word(value, MARKS))?;
        }
        f.write_str(" ]")
    }
}
