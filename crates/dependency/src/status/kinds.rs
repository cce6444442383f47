//! Kinds of phrase, defined by patterns in a text file.

use std::path::Path;

use crate::{Error, Result, Tree, Word};

/// Named kinds of phrase, such as personal pronoun or simple indefinite. The default has the 29
/// kinds of Cahill and Riester (2009).
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct PhraseKinds {
    names: Vec<String>,
    /// A kind's index, and what must hold for it.
    rules: Vec<(u16, Vec<Condition>)>,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
struct Condition {
    is_negated: bool,
    is_of_dependent: bool,
    /// Keys, each with the values that it may have.
    tests: Vec<(String, Vec<String>)>,
}

impl Default for PhraseKinds {
    fn default() -> Self {
        Self::parse(Path::new("phrase-kinds.txt"), include_str!("../../data/phrase-kinds.txt"))
            .expect("the built-in kinds are well formed")
    }
}

impl PhraseKinds {
    /// Reads definitions in the format of the built-in ones.
    pub fn open(path: &Path) -> Result<Self> {
        Self::parse(path, &locute_files::read_text(path)?)
    }

    fn parse(path: &Path, text: &str) -> Result<Self> {
        let mut kinds = Self { names: Vec::new(), rules: Vec::new() };
        for (text, line) in text.lines().zip(1..) {
            let invalid = |problem| Error::Invalid { path: path.to_owned(), line, problem };
            let mut fields = text.split_whitespace();
            let Some(name) = fields.next().filter(|name| !name.starts_with('#')) else { continue };
            let condition = |field| {
                Condition::parse(field)
                    .ok_or_else(|| invalid(format!("expected `key=value`, found `{field}`")))
            };
            let conditions = fields.map(condition).collect::<Result<_>>()?;
            let index = kinds.names.iter().position(|known| known == name).unwrap_or_else(|| {
                kinds.names.push(name.to_owned());
                kinds.names.len() - 1
            });
            kinds.rules.push((
                u16::try_from(index).map_err(|_| invalid("there are too many kinds".to_owned()))?,
                conditions,
            ));
        }
        Ok(kinds)
    }

    /// The name of the kind of the phrase that `node` heads.
    pub fn name_of(&self, tree: &Tree, node: usize) -> Option<&str> {
        self.kind(tree, node).map(|kind| self.names[kind as usize].as_str())
    }

    pub(super) fn index(&self, name: &str) -> Option<u16> {
        self.names.iter().position(|known| known == name).map(|index| index as u16)
    }

    pub(super) fn kind(&self, tree: &Tree, node: usize) -> Option<u16> {
        let fits = |conditions: &[Condition]| {
            conditions.iter().all(|condition| condition.holds(tree, node))
        };
        self.rules.iter().find(|(_, conditions)| fits(conditions)).map(|(kind, _)| *kind)
    }
}

impl Condition {
    fn parse(text: &str) -> Option<Self> {
        let (is_negated, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
        let (is_of_dependent, text) =
            text.strip_prefix('>').map_or((false, text), |rest| (true, rest));
        let test = |test: &str| {
            test.split_once('=').map(|(key, values)| {
                (key.to_owned(), values.split(',').map(str::to_owned).collect())
            })
        };
        Some(Self {
            is_negated,
            is_of_dependent,
            tests: text.split('&').map(test).collect::<Option<_>>()?,
        })
    }

    fn holds(&self, tree: &Tree, node: usize) -> bool {
        let mut nodes = if self.is_of_dependent { tree.dependents(node) } else { node..node + 1 };
        let fits = |word| {
            self.tests.iter().all(|(key, values)| values.iter().any(|value| has(word, key, value)))
        };
        nodes.any(|node| fits(&tree.words()[node])) != self.is_negated
    }
}

fn has(word: &Word, key: &str, value: &str) -> bool {
    match key {
        "upos" => word.upos == value,
        "rel" => word.relation == value || word.base_relation() == value,
        "lemma" => word.lemma.chars().flat_map(char::to_lowercase).eq(value.chars()),
        feature => word.has(feature, value),
    }
}
