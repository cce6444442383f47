//! Statements: definitions, addenda, blocks and includes.

use std::path::Path;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::scanner::{Scan, Scanner, SyntaxError};
use super::term::{self, TermReader};
use super::{Definition, Step};
use crate::dictionary::Interner;
use crate::source::{Place, Result, Sources};
use crate::spelling::Letter;

/// Real grammars nest three or four; only a file that includes itself goes further.
const MAX_INCLUDE_DEPTH: usize = 64;

type Status = Option<Rc<str>>;

/// Everything that a grammar's TDL files define.
#[derive(Default)]
pub(crate) struct Tdl {
    pub(crate) names: Interner,
    pub(crate) strings: Interner,
    pub(crate) features: Interner,
    pub(crate) definitions: Vec<Definition>,
    pub(crate) letter_sets: Vec<(Letter, String)>,
    positions: FxHashMap<(Status, u32), usize>,
    addenda: Vec<Definition>,
    include_depth: usize,
}

enum Statement {
    Begin(Status),
    End,
    Include(String),
    LetterSet(Letter, String),
    Define(Definition),
    Add(Definition),
}

impl Tdl {
    /// Reads the file called `name` at `place`. What it defines outside any block has `status`.
    pub(crate) fn include(
        &mut self,
        sources: &mut Sources,
        name: &str,
        place: Place,
        status: Status,
    ) -> Result<()> {
        if self.include_depth == MAX_INCLUDE_DEPTH {
            let message =
                format!("includes are {MAX_INCLUDE_DEPTH} deep; does a file include itself?");
            return Err(sources.mistake(place, message));
        }
        let is_whole = Path::new(name).extension().is_some() && sources.finds(name, place);
        let name =
            if is_whole || name.ends_with(".tdl") { name.into() } else { format!("{name}.tdl") };
        let start = sources.add_named(&name, place)?;
        let text = sources.text(start);
        let mut scanner = Scanner::new(&text, start);
        self.include_depth += 1;
        while scanner.peek().is_some() {
            self.read_statement(sources, &mut scanner, status.clone())?;
        }
        self.include_depth -= 1;
        Ok(())
    }

    /// Reads one statement, or one whole block.
    pub(super) fn read_statement(
        &mut self,
        sources: &mut Sources,
        scanner: &mut Scanner,
        status: Status,
    ) -> Result<()> {
        let mut blocks: Vec<(Status, Place)> = Vec::new();
        loop {
            let place = scanner.place();
            let status = blocks.last().map_or(&status, |(status, _)| status).clone();
            let statement = self
                .statement(scanner, &status)
                .map_err(|SyntaxError { place, message }| sources.mistake(place, message))?;
            match statement {
                Statement::Begin(status) => blocks.push((status, place)),
                Statement::End if blocks.pop().is_some() => {}
                Statement::End => return Err(sources.mistake(place, "`:end` without `:begin`")),
                Statement::Include(name) => self.include(sources, &name, place, status)?,
                Statement::LetterSet(name, members) => self.letter_sets.push((name, members)),
                Statement::Define(definition) => self.define(sources, definition),
                Statement::Add(addendum) => self.addenda.push(addendum),
            }
            match blocks.last() {
                None => return Ok(()),
                Some(&(_, begin)) if scanner.peek().is_none() => {
                    return Err(sources.mistake(begin, "this `:begin` has no `:end`"));
                }
                Some(_) => {}
            }
        }
    }

    fn statement(&mut self, scanner: &mut Scanner, status: &Status) -> Scan<Statement> {
        if scanner.eat("%") {
            scanner.expect("(")?;
            return term::letter_set(scanner)
                .map(|(name, members)| Statement::LetterSet(name, members));
        }
        let statement = if scanner.eat(":begin") {
            Statement::Begin(block_status(scanner)?)
        } else if scanner.eat(":end") {
            block_status(scanner)?;
            Statement::End
        } else if scanner.eat(":include") {
            Statement::Include(scanner.string()?)
        } else {
            self.definition(scanner, status.clone())?
        };
        scanner.expect(".").map(|()| statement)
    }

    fn definition(&mut self, scanner: &mut Scanner, status: Status) -> Scan<Statement> {
        let place = scanner.place();
        let name = self.names.intern(&scanner.name("a definition")?.to_lowercase());
        let is_addendum = scanner.eat(":+");
        if !is_addendum && !scanner.eat(":<") {
            scanner.expect(":=")?;
        }
        let affix = term::affix(scanner)?;
        let mut definition = Definition { name, place, status, steps: Vec::new(), tags: 0, affix };
        // An addendum may hold nothing but a docstring.
        if !(is_addendum && scanner.sees(".")) {
            TermReader {
                scanner,
                tdl: self,
                definition: &mut definition,
                tags: Vec::new(),
                nesting: 0,
                depth: 0,
            }
            .conjunction()?;
        }
        Ok(if is_addendum { Statement::Add(definition) } else { Statement::Define(definition) })
    }

    fn define(&mut self, sources: &mut Sources, definition: Definition) {
        let key = (definition.status.clone(), definition.name);
        // Nothing refers to a matching rule by name, and grammars do reuse their names.
        let may_repeat = key
            .0
            .as_ref()
            .is_some_and(|status| status.ends_with("-rules") || status.ends_with("mapping-rule"));
        if let Some(&earlier) = self.positions.get(&key).filter(|_| !may_repeat) {
            let name = self.names.text(definition.name);
            sources.warn(definition.place, format!("`{name}` is defined again; this one counts"));
            self.definitions[earlier] = definition;
        } else {
            self.positions.insert(key, self.definitions.len());
            self.definitions.push(definition);
        }
    }

    /// The strings, and the letters that spelling rules read or write.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = String> {
        let affixes = self.definitions.iter().filter_map(|definition| definition.affix.as_ref());
        let sides = affixes.flat_map(|affix| &affix.patterns).flat_map(|(from, to)| [from, to]);
        let plain = |letter: &Letter| if let Letter::Plain(plain) = *letter { plain } else { ' ' };
        let strings = self.strings.iter().filter(|string| !string.is_ascii()).map(str::to_owned);
        strings.chain(sides.map(move |letters| letters.iter().map(plain).collect()))
    }

    /// Joins each addendum to its definition, once all files are read.
    pub(crate) fn apply_addenda(&mut self, sources: &Sources) -> Result<()> {
        for addendum in std::mem::take(&mut self.addenda) {
            let Some(&position) = self.positions.get(&(addendum.status, addendum.name)) else {
                let name = self.names.text(addendum.name);
                return Err(sources.mistake(addendum.place, format!("`{name}` is never defined")));
            };
            let definition = &mut self.definitions[position];
            let first_tag = definition.tags;
            definition.tags += addendum.tags;
            definition.steps.extend(addendum.steps.into_iter().map(|(step, place)| match step {
                Step::Tag(tag) => (Step::Tag(first_tag + tag), place),
                other => (other, place),
            }));
        }
        Ok(())
    }
}

fn block_status(scanner: &mut Scanner) -> Scan<Status> {
    if scanner.eat(":type") {
        Ok(None)
    } else if !scanner.eat(":instance") {
        Err(scanner.expected("`:type` or `:instance`"))
    } else if scanner.eat(":status") {
        Ok(Some(scanner.name("a status")?.to_lowercase().into()))
    } else {
        Ok(Some("".into()))
    }
}
