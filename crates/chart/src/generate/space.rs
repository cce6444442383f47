//! What the chart needs to know about generation.

use locute_grammar::{Cell, Feature, Grammar, View};
use rustc_hash::FxHashMap;

use super::Search;
use super::check::EarlyCheck;
use super::guide::SearchGuide;
use super::meaning::Meaning;
use super::request::names_word;
use crate::chart::{Guide, Shelves, Space, Word};
use crate::engine::Engine;
use crate::set::Set;
use crate::store::Sign;

/// The shelf of all finished edges, and that of those with no index.
const ALL: usize = 0;
const UNKNOWN: usize = 1;

/// Reads the Skolem constant of a sign's semantic index.
#[derive(Clone)]
pub(crate) struct IndexPath(Option<Vec<Feature>>);

impl IndexPath {
    pub(crate) fn new(grammar: &Grammar) -> Self {
        let shape = grammar.shape();
        let path = || {
            Some(
                [&shape.semantics[..], shape.hook.as_ref()?, &[shape.index?, shape.skolem?]]
                    .concat(),
            )
        };
        Self(path())
    }

    pub(crate) fn of(&self, sign: View) -> Option<usize> {
        sign.get_path(self.0.as_ref()?)?.ty().as_skolem()
    }
}

/// Files edges under their semantic index, and drops those that hide a variable which the rest of
/// the input needs (Carroll and Oepen 2005).
pub(crate) struct SemanticSpace<'m> {
    grammar: &'m Grammar,
    pub(crate) search: Option<&'m Search>,
    pub(crate) meaning: &'m Meaning,
    pub(crate) index: IndexPath,
    pub(crate) guide: Option<SearchGuide<'m>>,
    pub(crate) check: EarlyCheck<'m>,
    frontiers: FxHashMap<Set, Set>,
}

impl<'m> SemanticSpace<'m> {
    pub(crate) fn new(
        grammar: &'m Grammar,
        meaning: &'m Meaning,
        guide: Option<SearchGuide<'m>>,
        check: EarlyCheck<'m>,
    ) -> Self {
        Self {
            grammar,
            search: None,
            meaning,
            index: IndexPath::new(grammar),
            guide,
            check,
            frontiers: FxHashMap::default(),
        }
    }
}

/// The Skolem constants in a structure.
pub(crate) fn constants(sign: &[Cell]) -> Set {
    let mut constants = Set::default();
    Cell::each_skolem(sign, |constant, _| constants.insert(constant));
    constants
}

impl Space for SemanticSpace<'_> {
    fn shelves_of(&self, _: Set, sign: View) -> Shelves {
        Shelves::from_buf([ALL, self.index.of(sign).map_or(UNKNOWN, |index| UNKNOWN + 1 + index)])
    }

    fn shelves_for(&self, _: Set, daughter: View, _: bool) -> Shelves {
        self.index.of(daughter).map_or(Shelves::from_slice(&[ALL]), |index| {
            Shelves::from_buf([UNKNOWN, UNKNOWN + 1 + index])
        })
    }

    fn admits(&mut self, cover: Set, sign: &[Cell]) -> bool {
        let needed = *self.frontiers.entry(cover).or_insert_with(|| self.meaning.frontier(cover));
        needed.without(constants(sign)).is_empty()
    }

    fn admits_word(&self, word: &Word) -> bool {
        let Some(search) = self.search else { return true };
        let is_respelled_name = || {
            let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
            let mut constants = word
                .cover
                .iter()
                .filter_map(|relation| self.meaning.internal.relations[relation].constant.as_ref());
            constants.next().is_some_and(|constant| {
                word.form.starts_with(constant.as_str()) && letters(&word.form) > letters(constant)
            })
        };
        !(search.writes_as_given()
            && self.grammar.lexicon().entry(word.entry).is_generic()
            && is_respelled_name())
            && !search
                .banned
                .iter()
                .any(|pattern| names_word(self.grammar, pattern, word.entry, &word.form))
    }

    fn admits_whole(
        &mut self,
        engine: &mut Engine,
        cover: Set,
        sign: Sign,
        daughters: &[Sign],
    ) -> bool {
        self.check.admits(engine, cover, sign, daughters)
    }

    fn guide(&mut self) -> Option<&mut dyn Guide> {
        self.guide.as_mut().map(|guide| guide as _)
    }
}
