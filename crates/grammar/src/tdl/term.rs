//! The right-hand side of a definition.

use super::scanner::{Scan, Scanner};
use super::{Definition, ListType, REGEX_MARK, Step, Tdl};
use crate::spelling::{Affix, Letter, Side};

/// The ERG's deepest definition has under 30 levels.
const MAX_NESTING: usize = 200;
/// Each item of a list makes the path one feature longer.
const MAX_PATH_LENGTH: usize = 1000;

pub(super) struct TermReader<'r, 'a> {
    pub(super) scanner: &'r mut Scanner<'a>,
    pub(super) tdl: &'r mut Tdl,
    pub(super) definition: &'r mut Definition,
    pub(super) tags: Vec<(&'a str, u32)>,
    pub(super) nesting: usize,
    /// The length of the path to the current node.
    pub(super) depth: usize,
}

impl TermReader<'_, '_> {
    pub(super) fn conjunction(&mut self) -> Scan<()> {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.scanner.error(format!("nested more than {MAX_NESTING} levels deep")));
        } else if self.depth > MAX_PATH_LENGTH {
            let message = format!("this path or list is longer than {MAX_PATH_LENGTH}");
            return Err(self.scanner.error(message));
        }
        self.term()?;
        while self.scanner.eat("&") {
            self.term()?;
        }
        self.nesting -= 1;
        Ok(())
    }

    fn term(&mut self) -> Scan<()> {
        let place = self.scanner.place();
        let step = match self.scanner.peek() {
            Some('[') => return self.features(),
            Some('<') if self.scanner.sees("<!") => return self.difference_list(),
            Some('<') => return self.list(),
            Some('"') => Step::String(self.tdl.strings.intern(&self.scanner.string()?)),
            Some('^') => {
                let pattern = self.scanner.delimited("$", "regular expression")?;
                Step::String(self.tdl.strings.intern(&format!("{REGEX_MARK}^(?:{pattern})$")))
            }
            Some('\'') => {
                self.scanner.take(1);
                Step::String(self.tdl.strings.intern(self.scanner.name("a symbol")?))
            }
            Some('#') if !self.scanner.sees("#|") => {
                self.scanner.take(1);
                Step::Tag(self.named_tag()?)
            }
            _ => {
                let name = self.scanner.name("a type, a string, `#`, `[` or `<`")?;
                Step::Type(self.tdl.names.intern(&name.to_lowercase()))
            }
        };
        self.definition.steps.push((step, place));
        Ok(())
    }

    fn named_tag(&mut self) -> Scan<u32> {
        let name = self.scanner.name("the name of a coreference")?;
        if let Some(&(_, tag)) =
            self.tags.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
        {
            return Ok(tag);
        }
        let tag = self.fresh_tag();
        self.tags.push((name, tag));
        Ok(tag)
    }

    fn fresh_tag(&mut self) -> u32 {
        self.definition.tags += 1;
        self.definition.tags - 1
    }

    fn push(&mut self, step: Step) {
        self.definition.steps.push((step, self.scanner.place()));
    }

    fn enter(&mut self, feature: &str) {
        let feature = self.tdl.features.intern(feature);
        self.push(Step::Enter(feature));
        self.depth += 1;
    }

    fn leave(&mut self, levels: usize) {
        (0..levels).for_each(|_| self.push(Step::Leave));
        self.depth -= levels;
    }

    fn features(&mut self) -> Scan<()> {
        self.scanner.expect("[")?;
        while !self.scanner.eat("]") {
            let mut levels = 0;
            while levels == 0 || self.scanner.eat(".") {
                let place = self.scanner.place();
                let feature = self.scanner.name("a feature")?.to_uppercase();
                self.definition
                    .steps
                    .push((Step::Enter(self.tdl.features.intern(&feature)), place));
                levels += 1;
            }
            self.depth += levels;
            self.conjunction()?;
            self.leave(levels);
            if !self.scanner.eat(",") && !self.scanner.sees("]") {
                return Err(self.scanner.expected("`,` or `]`"));
            }
        }
        Ok(())
    }

    /// Reads comma-separated items, and stays at the tail; gives their number.
    fn items(&mut self, close: &str) -> Scan<usize> {
        let mut items = 0;
        while !self.scanner.sees(close) && !self.scanner.sees("...") {
            self.push(Step::List(ListType::Cons));
            self.enter("FIRST");
            self.conjunction()?;
            self.leave(1);
            self.enter("REST");
            items += 1;
            if !self.scanner.eat(",") {
                break;
            }
        }
        Ok(items)
    }

    fn list(&mut self) -> Scan<()> {
        self.scanner.expect("<")?;
        let items = self.items(">")?;
        if self.scanner.eat("...") {
            self.push(Step::List(ListType::Any));
        } else if self.scanner.eat(".") {
            self.conjunction()?;
        } else {
            self.push(Step::List(ListType::Null));
        }
        self.leave(items);
        self.scanner.expect(">")
    }

    fn difference_list(&mut self) -> Scan<()> {
        self.push(Step::List(ListType::Difference));
        self.scanner.expect("<!")?;
        let tail = Step::Tag(self.fresh_tag());
        self.enter("LIST");
        let items = self.items("!>")?;
        self.push(tail);
        self.leave(items + 1);
        self.enter("LAST");
        self.push(tail);
        self.leave(1);
        self.scanner.expect("!>")
    }
}

/// Reads `%suffix (from to) …` or `%prefix (from to) …`, if that comes next.
pub(super) fn affix(scanner: &mut Scanner) -> Scan<Option<Affix>> {
    let side = match () {
        () if scanner.eat("%suffix") => Side::Suffix,
        () if scanner.eat("%prefix") => Side::Prefix,
        () => return Ok(None),
    };
    let mut patterns = Vec::new();
    while scanner.eat("(") {
        patterns.push((letters(scanner, false), letters(scanner, true)));
        scanner.expect(")")?;
    }
    Ok(Some(Affix { side, patterns }))
}

/// Reads the rest of `%(letter-set (!c bdf))` or `%(wild-card (?v aei))`.
pub(super) fn letter_set(scanner: &mut Scanner) -> Scan<(Letter, String)> {
    if !scanner.eat("letter-set") && !scanner.eat("wild-card") {
        return Err(scanner.expected("`letter-set` or `wild-card`"));
    }
    scanner.expect("(")?;
    let [variable @ (Letter::Set(_) | Letter::Wild(_))] = letters(scanner, false)[..] else {
        return Err(scanner.error("expected a name such as `!c` or `?v`"));
    };
    let members = characters(scanner, true).into_iter().map(|(member, _)| member).collect();
    scanner.expect(")")?;
    scanner.expect(")")?;
    Ok((variable, members))
}

fn letters(scanner: &mut Scanner, last: bool) -> Vec<Letter> {
    let characters = characters(scanner, last);
    let (mut letters, mut rest) = (Vec::new(), &characters[..]);
    loop {
        let (letter, length) = match *rest {
            [] => return letters,
            [('*', false)] if letters.is_empty() => return letters,
            [('!', false), (name, _), ..] => (Letter::Set(name), 2),
            [('?', false), (name, _), ..] => (Letter::Wild(name), 2),
            [(plain, _), ..] => (Letter::Plain(plain), 1),
        };
        letters.push(letter);
        rest = &rest[length..];
    }
}

/// Characters, each with whether it was escaped, up to `)` or, unless it is the `last` field, a blank.
fn characters(scanner: &mut Scanner, last: bool) -> Vec<(char, bool)> {
    // `;` and `"` are ordinary letters here, so comments must not be skipped.
    scanner.take(scanner.rest().len() - scanner.rest().trim_start().len());
    let mut rest = scanner.rest().chars();
    let mut characters = Vec::new();
    loop {
        let before = rest.as_str();
        match rest.next() {
            Some('\\') => characters.extend(rest.next().map(|escaped| (escaped, true))),
            Some(next) if next != ')' && next != '\n' && (last || !next.is_whitespace()) => {
                characters.push((next, false));
            }
            _ => {
                scanner.take(scanner.rest().len() - before.len());
                while characters.pop_if(|&mut (c, escaped)| c.is_whitespace() && !escaped).is_some()
                {
                }
                return characters;
            }
        }
    }
}
