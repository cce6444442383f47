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
    search: &'m Search,
    pub(crate) meaning: &'m Meaning,
    pub(crate) index: IndexPath,
    pub(crate) guide: Option<SearchGuide<'m>>,
    pub(crate) check: EarlyCheck<'m>,
    /// The relations that the search has given up on.
    detached: Set,
    frontiers: FxHashMap<Set, Set>,
}

impl<'m> SemanticSpace<'m> {
    pub(crate) fn new(
        grammar: &'m Grammar,
        search: &'m Search,
        meaning: &'m Meaning,
        guide: Option<SearchGuide<'m>>,
        check: EarlyCheck<'m>,
    ) -> Self {
        Self {
            grammar,
            search,
            meaning,
            index: IndexPath::new(grammar),
            guide,
            check,
            detached: Set::default(),
            frontiers: FxHashMap::default(),
        }
    }

    pub(super) fn detach(&mut self, relations: Set) {
        self.detached = relations;
        self.frontiers.clear();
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

    fn shelves_for(&self, _: Set, daughter: Option<View>, _: bool) -> Shelves {
        daughter
            .and_then(|daughter| self.index.of(daughter))
            .map_or(Shelves::from_slice(&[ALL]), |index| {
                Shelves::from_buf([UNKNOWN, UNKNOWN + 1 + index])
            })
    }

    fn admits(&mut self, cover: Set, sign: &[Cell]) -> bool {
        let frontier = || self.meaning.frontier(cover, self.detached);
        let needed = *self.frontiers.entry(cover).or_insert_with(frontier);
        needed.without(constants(sign)).is_empty()
    }

    fn admits_word(&self, word: &Word) -> bool {
        let mut banned = self.search.banned.iter();
        !banned.any(|pattern| names_word(self.grammar, pattern, word.entry, &word.form))
    }

    fn is_verbatim(&self, word: &Word) -> bool {
        let relations = &self.meaning.internal.relations;
        self.search.writes_as_given()
            && self.grammar.lexicon().entry(word.entry).is_generic()
            && word.cover.iter().any(|relation| relations[relation].constant.is_some())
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
