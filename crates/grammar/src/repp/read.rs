//! Reads `.rpp` files.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Operation, Piece, SEPARATORS, Tokenizer};
use crate::Pattern;
use crate::source::{Place, Result, Sources};
use crate::tdl::Config;

const MAIN: &str = "preprocessor";
const MODULES: &str = "preprocessor-modules";
/// Without rules, punctuation separates words and is dropped.
const PLAIN_SEPARATORS: &str = r#"[\s,.?!;:"]+"#;
/// Files that include each other would never end.
const MAX_DEPTH: usize = 32;

impl Tokenizer {
    pub(crate) fn read(config: &Config, sources: &mut Sources) -> Result<Self> {
        let main = config.value(MAIN);
        let separators = main.map_or(PLAIN_SEPARATORS, |_| SEPARATORS);
        let tokenizer =
            Self { groups: vec![Vec::new()], separators: Pattern::checked_before(separators) };
        let mut reader = Reader { config, sources, tokenizer, depth: 0 };
        if let Some(main) = main {
            reader.file(main, config.place(MAIN), &mut Scope::within(0))?;
        }
        Ok(reader.tokenizer)
    }
}

/// The groups of one module.
struct Scope {
    /// Those being defined, innermost last, with their names.
    open: Vec<(usize, String)>,
    closed: FxHashMap<String, usize>,
}

impl Scope {
    fn within(group: usize) -> Self {
        Self { open: vec![(group, String::new())], closed: FxHashMap::default() }
    }

    fn current(&self) -> usize {
        self.open.last().expect("the module itself stays open").0
    }
}

struct Reader<'a> {
    config: &'a Config,
    sources: &'a mut Sources,
    tokenizer: Tokenizer,
    depth: usize,
}

impl Reader<'_> {
    fn file(&mut self, name: &str, named_at: Place, scope: &mut Scope) -> Result<()> {
        if self.depth == MAX_DEPTH {
            return Err(self.sources.mistake(named_at, format!("`{name}` leads back to itself")));
        }
        self.depth += 1;
        let mut place = self.sources.add_named(name, named_at)?;
        let outer_groups = scope.open.len();
        for line in self.sources.text(place).split_inclusive('\n') {
            self.line(line.trim_end_matches(['\n', '\r']), place, scope)?;
            place.offset += line.len() as u32;
        }
        if let Some((_, name)) = scope.open.get(outer_groups) {
            return Err(self
                .sources
                .mistake(place, format!("the group `#{name}` is never closed")));
        }
        self.depth -= 1;
        Ok(())
    }

    fn line(&mut self, line: &str, place: Place, scope: &mut Scope) -> Result<()> {
        let mut characters = line.chars();
        let Some(operator) = characters.next().filter(|_| !line.trim().is_empty()) else {
            return Ok(());
        };
        let (operand, name) = (characters.as_str(), characters.as_str().trim());
        let mistake = |message: String| self.sources.mistake(place, message);
        let operation = match operator {
            ';' | '@' => return Ok(()),
            '!' => rewrite(operand).map_err(mistake)?,
            '=' => Operation::Mask(Pattern::check(operand).map_err(mistake)?),
            ':' => {
                let separators = Pattern::check(operand).map_err(mistake)?;
                if self.depth == 1 {
                    self.tokenizer.separators = separators;
                }
                return Ok(());
            }
            '<' => return self.file(name, place, scope),
            '#' if name.is_empty() => {
                let closed = (scope.open.len() > 1).then(|| scope.open.pop()).flatten();
                let (group, name) = closed.ok_or_else(|| mistake("no group is open".into()))?;
                scope.closed.insert(name, group);
                return Ok(());
            }
            '#' => {
                scope.open.push((self.tokenizer.groups.len(), name.to_owned()));
                self.tokenizer.groups.push(Vec::new());
                return Ok(());
            }
            '>' if name.starts_with(|first: char| first.is_ascii_digit()) => {
                let missing =
                    || mistake(format!("the group `#{name}` must be defined before this"));
                Operation::Repeat(*scope.closed.get(name).ok_or_else(missing)?)
            }
            '>' => return self.module(name, scope.current()),
            _ => return Err(mistake("expected a line that starts with one of ;@!=:<#>".into())),
        };
        self.tokenizer.groups[scope.current()].push(operation);
        Ok(())
    }

    /// A module that the configuration does not list is switched off.
    fn module(&mut self, name: &str, group: usize) -> Result<()> {
        let is_named =
            |file: &&String| Path::new(file).file_stem().is_some_and(|stem| stem == name);
        let config = self.config;
        config.values(MODULES).iter().find(is_named).map_or(Ok(()), |file| {
            self.file(file, config.place(MODULES), &mut Scope::within(group))
        })
    }
}

fn rewrite(rule: &str) -> std::result::Result<Operation, String> {
    let (pattern, replacement) =
        rule.split_once('\t').ok_or("expected a tab between the pattern and its replacement")?;
    let pattern = Pattern::check(pattern)?;
    let mut pieces = Vec::new();
    let mut characters = replacement.trim_start_matches('\t').chars().peekable();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|&next| character == '\\' && next.is_ascii_digit());
        match (escaped.and_then(|digit| digit.to_digit(10)), pieces.last_mut()) {
            (Some(group), _) => pieces.push(Piece::Group(group as usize)),
            (None, Some(Piece::Literal(literal))) => literal.push(character),
            (None, _) => pieces.push(Piece::Literal(character.into())),
        }
    }
    Ok(Operation::Rewrite(pattern, pieces))
}
