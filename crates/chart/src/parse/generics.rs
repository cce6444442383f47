//! Entries that stand for any word of a kind.
//!
//! A grammar with token mapping says in each one's sign which tokens it is for. In any other they
//! serve only for words that the lexicon lacks, and get their predicate or constant here.

use locute_grammar::{Cell, EntryId, Feature, Grammar, Heap, Node, Restrictor};

use super::lattice::{Placed, TokenMapping};

pub(super) struct Generic {
    pub(super) entry: EntryId,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    /// For a token that unifies with this.
    Guarded(Vec<Cell>),
    /// For an open-class word with this part of speech.
    Open(String),
    Name,
    Number,
    Other,
}

impl Generic {
    pub(super) fn all(grammar: &Grammar, mapping: Option<&TokenMapping>) -> Vec<Self> {
        let (lexicon, mut heap) = (grammar.lexicon(), Heap::new(grammar.types()));
        let generic = |entry| {
            heap.clear();
            let sign = lexicon.build(entry, &mut heap);
            let kind = match mapping {
                Some(mapping) => {
                    let list = heap.make_path(sign, &mapping.in_entry)?;
                    let token = heap.make_path(list, &[grammar.shape().first])?;
                    Kind::Guarded(heap.extract(token, &Restrictor::default())?)
                }
                None => Kind::unguarded(grammar, &heap, entry, sign),
            };
            Some(Self { entry, kind })
        };
        lexicon
            .ids()
            .filter(|&entry| lexicon.entry(entry).is_generic())
            .filter_map(generic)
            .collect()
    }
}

impl Kind {
    fn unguarded(grammar: &Grammar, heap: &Heap, entry: EntryId, sign: Node) -> Self {
        let listed = grammar.setting("generic-les-by-part-of-speech").iter();
        let mut listed = listed.filter_map(|pair| pair.split_once(' '));
        let value = |key| heap.view(sign).get_path(&grammar.path_setting(key)?);
        let predicate = value("lex-pred-path").map_or("", |node| heap.name(node.ty()));
        match listed.find(|(name, _)| *name == grammar.lexicon().name(entry)) {
            Some((_, category)) => Self::Open(category.to_owned()),
            None if value("lex-carg-path").is_none() => Self::Other,
            None if predicate.contains("card") => Self::Number,
            None => Self::Name,
        }
    }

    /// Whether the look of an unknown word suits this kind.
    pub(super) fn suits(&self, token: &Placed) -> bool {
        let starts = |test: fn(char) -> bool| token.form.starts_with(test);
        match self {
            Self::Open(category) => {
                let may_be_capitalized = token.from == 0 && category == "n";
                starts(char::is_alphabetic) && (may_be_capitalized || !starts(char::is_uppercase))
            }
            Self::Name => starts(char::is_alphabetic) && !starts(char::is_lowercase),
            Self::Number => starts(char::is_numeric),
            Self::Guarded(_) | Self::Other => true,
        }
    }

    /// Where the entry's meaning is to be filled in, and with what.
    pub(super) fn meaning(
        &self,
        grammar: &Grammar,
        token: &Placed,
        stem: &str,
    ) -> Option<(Vec<Feature>, String)> {
        let (key, text) = match self {
            Self::Open(category) => ("lex-pred-path", format!("_{stem}_{category}_unknown")),
            Self::Name | Self::Number => ("lex-carg-path", token.form.to_string()),
            Self::Guarded(_) | Self::Other => return None,
        };
        Some((grammar.path_setting(key)?, text))
    }
}
