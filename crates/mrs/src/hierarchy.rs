//! Orders names from general to specific.

use locute_files::{Rows, Stored, StoredWriter, Strings, Table};
use xxhash_rust::xxh3::xxh3_64;

use crate::normalize_predicate;

/// A partial order of predicates, sorts or values. Equal names always subsume each other, and a
/// name that the hierarchy lacks is related to no other.
pub trait Hierarchy {
    /// Whether `specific` is `general` or one of its descendants.
    fn subsumes(&self, general: &str, specific: &str) -> bool;
    /// Whether the two subsume some name in common.
    fn compatible(&self, a: &str, b: &str) -> bool;
}

/// The hierarchy in which only equal names are related.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flat;

impl Hierarchy for Flat {
    fn subsumes(&self, general: &str, specific: &str) -> bool {
        general == specific
    }

    fn compatible(&self, a: &str, b: &str) -> bool {
        a == b
    }
}

const VACANT: u32 = u32::MAX;
/// Each name lists all of its own, so a long chain would need the square of its length.
const MAX_ANCESTORS: usize = 1000;

/// A hierarchy in flat tables, which can be mapped from a file. A final `_rel` is ignored.
#[derive(Clone)]
pub struct Taxonomy {
    names: Strings,
    /// An open-addressed hash table of indices into `names`, at most half full.
    slots: Table<u32>,
    /// Proper ancestors, in ascending order.
    ancestors: Rows<u32>,
    /// Proper descendants, in ascending order.
    descendants: Rows<u32>,
}

impl Taxonomy {
    /// Fails with the index of a name that is its own ancestor or has too many, and says which.
    pub(crate) fn new(
        names: &[impl AsRef<str>],
        parents: &[Vec<u32>],
    ) -> Result<Self, (usize, String)> {
        let mut ancestors = Vec::with_capacity(names.len());
        let mut descendants = vec![Vec::new(); names.len()];
        let mut reached_from = vec![VACANT; names.len()];
        for (id, own_parents) in (0..).zip(parents) {
            let (mut found, mut pending) = (Vec::new(), own_parents.clone());
            while let Some(ancestor) = pending.pop() {
                if ancestor == id {
                    return Err((id as usize, "is its own ancestor".into()));
                } else if found.len() > MAX_ANCESTORS {
                    return Err((id as usize, format!("has more than {MAX_ANCESTORS} ancestors")));
                }
                if std::mem::replace(&mut reached_from[ancestor as usize], id) != id {
                    found.push(ancestor);
                    descendants[ancestor as usize].push(id);
                    pending.extend(&parents[ancestor as usize]);
                }
            }
            found.sort_unstable();
            ancestors.push(found);
        }
        let mut slots = vec![VACANT; (2 * names.len()).next_power_of_two()];
        for (id, name) in (0..).zip(names) {
            let vacant = probe(name.as_ref(), slots.len()).find(|&slot| slots[slot] == VACANT);
            slots[vacant.expect("the table is at most half full")] = id;
        }
        Ok(Self {
            names: names.iter().collect(),
            slots: slots.into(),
            ancestors: ancestors.into_iter().collect(),
            descendants: descendants.into_iter().collect(),
        })
    }

    pub(crate) fn save(&self, writer: &mut StoredWriter, section: &str) {
        writer.strings(&format!("{section}.names"), &self.names);
        writer.table(&format!("{section}.slots"), &self.slots);
        writer.rows(&format!("{section}.ancestors"), &self.ancestors);
        writer.rows(&format!("{section}.descendants"), &self.descendants);
    }

    pub(crate) fn load(stored: &Stored, section: &str) -> locute_files::Result<Self> {
        Ok(Self {
            names: stored.strings(&format!("{section}.names"))?,
            slots: stored.table(&format!("{section}.slots"))?,
            ancestors: stored.rows(&format!("{section}.ancestors"))?,
            descendants: stored.rows(&format!("{section}.descendants"))?,
        })
    }

    /// Whether `name` is declared.
    pub fn contains(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// Every declared name.
    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter()
    }

    /// The proper ancestors of `name`, then its proper descendants.
    pub fn related(&self, name: &str) -> Vec<&str> {
        let Some(id) = self.find(name) else { return Vec::new() };
        let related = self.ancestors.row(id).iter().chain(self.descendants.row(id));
        related.map(|&other| self.names.get(other as usize)).collect()
    }

    fn find(&self, name: &str) -> Option<usize> {
        let name = normalize_predicate(name);
        let ids = probe(name, self.slots.len()).map(|slot| self.slots[slot]);
        ids.take_while(|&id| id != VACANT)
            .map(|id| id as usize)
            .find(|&id| self.names.get(id) == name)
    }

    fn is_above(&self, general: usize, specific: usize) -> bool {
        self.ancestors.row(specific).binary_search(&(general as u32)).is_ok()
    }
}

/// The slots in which `name` may be; `slots` is a power of two.
fn probe(name: &str, slots: usize) -> impl Iterator<Item = usize> + use<> {
    let first = xxh3_64(name.as_bytes()) as usize & (slots - 1);
    (first..first + slots).map(move |slot| slot & (slots - 1))
}

impl Hierarchy for Taxonomy {
    fn subsumes(&self, general: &str, specific: &str) -> bool {
        normalize_predicate(general) == normalize_predicate(specific)
            || self
                .find(general)
                .filter(|&general| !self.descendants.row(general).is_empty())
                .is_some_and(|general| {
                    self.find(specific).is_some_and(|s| self.is_above(general, s))
                })
    }

    fn compatible(&self, a: &str, b: &str) -> bool {
        normalize_predicate(a) == normalize_predicate(b)
            || self.find(a).zip(self.find(b)).is_some_and(|(a, b)| {
                let mut below_a = self.descendants.row(a).iter().map(|&id| id as usize);
                self.is_above(b, a) || below_a.any(|below| below == b || self.is_above(b, below))
            })
    }
}
