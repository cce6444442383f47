//! What the guide reads from a sign: its category, valence, gaps and head.

use locute_grammar::{Grammar, View};

use super::features::{fold, symbol};
use super::{SearchGuide, Summary};
use crate::generate::space::IndexPath;
use crate::paths::Paths;

/// Where most DELPH-IN grammars keep what sets a sign's category apart. Those that a grammar lacks
/// are passed over.
const CATEGORY_PATHS: [&str; 8] = [
    "SYNSEM LOCAL CAT HEAD",
    "SYNSEM LOCAL CAT HEAD VFORM",
    "SYNSEM LOCAL CAT HEAD INV",
    "SYNSEM LOCAL CAT HEAD PRD",
    "SYNSEM LOCAL CAT MC",
    "SYNSEM LOCAL CONJ",
    "SYNSEM LOCAL COORD",
    "INFLECTD",
];
/// Lists of which only the emptiness counts: valence, and then gaps.
const VALENCE_PATHS: [&str; 4] = [
    "SYNSEM LOCAL CAT VAL SUBJ",
    "SYNSEM LOCAL CAT VAL SPR",
    "SYNSEM LOCAL CAT VAL COMPS",
    "SYNSEM LOCAL CAT VAL COMPS REST",
];
const GAP_PATHS: [&str; 6] = [
    "SYNSEM NONLOC SLASH LIST",
    "SYNSEM NONLOC REL LIST",
    "SYNSEM NONLOC QUE LIST",
    "SYNSEM NON-LOCAL SLASH LIST",
    "SYNSEM NON-LOCAL REL LIST",
    "SYNSEM NON-LOCAL QUE LIST",
];

/// What the guide takes from a path.
#[derive(Clone, Copy)]
enum Reading {
    Category(u64),
    /// Bits to set if the path exists.
    Valence(u64),
    Gap(u64),
}

/// What the guide keeps from one input to the next.
pub(crate) struct Symbols {
    pub(super) rules: Vec<u64>,
    pub(super) types: Vec<u64>,
    paths: Paths<Option<Reading>>,
    index: IndexPath,
}

impl Symbols {
    pub(crate) fn new(grammar: &Grammar) -> Self {
        let types = grammar.types();
        let mut paths = Paths::default();
        let mut add = |names: &[&str], ending: &str, reading: fn(u64) -> Reading| {
            for (name, number) in names.iter().zip(0..) {
                types
                    .path(&format!("{name} {ending}"))
                    .inspect(|path| *paths.entry(path) = Some(reading(1 << number)));
            }
        };
        add(&CATEGORY_PATHS, "", Reading::Category);
        add(&VALENCE_PATHS, "FIRST", Reading::Valence);
        add(&GAP_PATHS, "FIRST", Reading::Gap);
        Self {
            rules: grammar.rules().iter().map(|rule| symbol(&rule.name)).collect(),
            types: types.iter().map(|ty| symbol(types.name(ty))).collect(),
            paths,
            index: IndexPath::new(grammar),
        }
    }
}

impl SearchGuide<'_> {
    pub(super) fn read_sign(&self, summary: &mut Summary, sign: View) {
        let symbols = self.symbols;
        (summary.category, summary.valence, summary.gaps) = (0, 0, 0);
        symbols.paths.read(sign, &mut |reading, ty| match *reading {
            Some(Reading::Category(path)) => {
                summary.category ^= fold(path, symbols.types.get(ty.index()).copied().unwrap_or(0))
            }
            Some(Reading::Valence(bit)) => summary.valence |= bit,
            Some(Reading::Gap(bit)) => summary.gaps |= bit,
            None => {}
        });
        let owner = symbols.index.of(sign).and_then(|constant| self.graph.owner(constant));
        // A scopal operator passes its argument's index up, and stays the head.
        let is_scopal = summary.head.is_some_and(|head| self.graph.is_scopal(head));
        summary.head = owner
            .filter(|&owner| summary.cover.contains(owner.into()) && !is_scopal)
            .or(summary.head);
    }
}
