//! Lexical entries, and the indexes that find them.

use bytemuck::{Pod, Zeroable};
use locute_files::{Rows, Stored, StoredWriter, Table};
use rustc_hash::FxHashMap;

use crate::dictionary::{Dictionary, Interner};
use crate::structure::Instruction;
use crate::{Heap, Node, Type};

/// The number of a lexical entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryId(pub u32);

/// What is known of an entry without building its sign.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    /// The type of its sign.
    pub lexical_type: Type,
    pub(crate) relations: u16,
    pub(crate) generic: u8,
    pub(crate) ignored: u8,
}

impl Entry {
    /// Whether it stands for any word of a kind.
    pub fn is_generic(&self) -> bool {
        self.generic != 0
    }

    /// Whether it adds no relation to the meaning.
    pub fn is_empty(&self) -> bool {
        self.relations == 0
    }

    /// Whether the configuration keeps it out of generation.
    pub fn is_ignored_in_generation(&self) -> bool {
        self.ignored != 0
    }
}

/// Maps strings to lists of numbers.
#[derive(Clone)]
pub(crate) struct Index {
    keys: Dictionary,
    values: Rows<u32>,
}

impl Index {
    pub(crate) fn new<S: AsRef<str>>(pairs: impl IntoIterator<Item = (S, u32)>) -> Self {
        let (mut keys, mut values) = (Interner::default(), FxHashMap::<u32, Vec<u32>>::default());
        for (key, value) in pairs {
            values.entry(keys.intern(key.as_ref())).or_default().push(value);
        }
        let rows = (0..values.len() as u32).map(|key| &values[&key]).collect();
        Self { keys: Dictionary::new(keys.iter()), values: rows }
    }

    pub(crate) fn get(&self, key: &str) -> &[u32] {
        self.keys.find(key).map_or(&[], |key| self.values.row(key as usize))
    }

    pub(crate) fn save(&self, name: &str, image: &mut StoredWriter) {
        self.keys.save(name, image);
        image.rows(&format!("{name}.values"), &self.values);
    }

    pub(crate) fn load(name: &str, image: &Stored) -> locute_files::Result<Self> {
        Ok(Self {
            keys: Dictionary::load(name, image)?,
            values: image.rows(&format!("{name}.values"))?,
        })
    }
}

/// A grammar's lexical entries.
pub struct Lexicon {
    pub(crate) names: Dictionary,
    pub(crate) entries: Table<Entry>,
    pub(crate) descriptions: Rows<Instruction>,
    pub(crate) spellings: Rows<Type>,
    /// An entry is under its constant if it has one, and else under its rarest predicate.
    pub(crate) by_constant: Index,
    pub(crate) by_predicate: Index,
    pub(crate) by_last_word: Index,
    /// Every predicate that an entry or a rule has.
    pub(crate) predicates: Dictionary,
}

impl Lexicon {
    /// Every entry.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = EntryId> + use<> {
        (0..self.entries.len() as u32).map(EntryId)
    }

    /// The entry with this lower-case identifier.
    pub fn named(&self, name: &str) -> Option<EntryId> {
        self.names.find(name).map(EntryId)
    }

    /// An entry's identifier.
    pub fn name(&self, entry: EntryId) -> &str {
        self.names.text(entry.0)
    }

    /// An entry's summary.
    pub fn entry(&self, entry: EntryId) -> &Entry {
        &self.entries[entry.0 as usize]
    }

    /// The strings of an entry's uninflected spelling.
    pub fn spelling(&self, entry: EntryId) -> &[Type] {
        self.spellings.row(entry.0 as usize)
    }

    /// How much an entry's definition says beyond naming its type.
    pub fn complexity(&self, entry: EntryId) -> usize {
        self.descriptions.row(entry.0 as usize).len()
    }

    /// Builds an entry's sign.
    pub fn build(&self, entry: EntryId, heap: &mut Heap) -> Node {
        let sign = heap.add(Type::TOP);
        let built = heap.apply(sign, self.descriptions.row(entry.0 as usize));
        built.expect("the compiler built every entry");
        sign
    }

    /// The entries that are filed under this constant.
    pub fn with_constant(&self, constant: &str) -> impl Iterator<Item = EntryId> {
        self.by_constant.get(constant).iter().map(|&entry| EntryId(entry))
    }

    /// The entries that are filed under this normalized predicate. An entry
    /// with several relations is filed under only one.
    pub fn with_predicate(&self, predicate: &str) -> impl Iterator<Item = EntryId> {
        self.by_predicate.get(predicate).iter().map(|&entry| EntryId(entry))
    }

    /// The entries whose spelling ends in this lower-case word.
    pub fn ending_in(&self, word: &str) -> impl Iterator<Item = EntryId> {
        self.by_last_word.get(word).iter().map(|&entry| EntryId(entry))
    }

    /// Every normalized predicate that an entry or a rule has.
    pub fn predicates(&self) -> impl Iterator<Item = &str> {
        self.predicates.iter()
    }

    /// Whether an entry or a rule has this normalized predicate.
    pub fn has_predicate(&self, predicate: &str) -> bool {
        self.predicates.find(predicate).is_some()
    }

    pub(crate) fn save(&self, image: &mut StoredWriter) {
        self.names.save("entry names", image);
        image.table("entries", &self.entries);
        image.rows("descriptions", &self.descriptions);
        image.rows("spellings", &self.spellings);
        self.by_constant.save("by constant", image);
        self.by_predicate.save("by predicate", image);
        self.by_last_word.save("by last word", image);
        self.predicates.save("lexical predicates", image);
    }

    pub(crate) fn load(image: &Stored) -> locute_files::Result<Self> {
        Ok(Self {
            names: Dictionary::load("entry names", image)?,
            entries: image.table("entries")?,
            descriptions: image.rows("descriptions")?,
            spellings: image.rows("spellings")?,
            by_constant: Index::load("by constant", image)?,
            by_predicate: Index::load("by predicate", image)?,
            by_last_word: Index::load("by last word", image)?,
            predicates: Dictionary::load("lexical predicates", image)?,
        })
    }
}
