//! The compiled type system: names, subsumption, features and constraints.

pub(crate) mod lattice;

use bytemuck::{Pod, Zeroable};
use locute_files::{Rows, Stored, StoredWriter, Table};
use serde::{Deserialize, Serialize};

use crate::dictionary::Dictionary;
use crate::structure::Cell;

/// A type, a string or a Skolem constant. A type's number is lower than its subtypes'; the
/// grammar's strings follow the types, then those that a [`Heap`](crate::Heap) has met.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(transparent)]
pub struct Type(pub(crate) u32);

impl Type {
    /// The most general type.
    pub const TOP: Self = Self(0);
    /// How many Skolem constants there are.
    pub const SKOLEMS: usize = 1 << 12;
    pub(crate) const BITS: u32 = 20;
    pub(crate) const FIRST_SKOLEM: u32 = (1 << Self::BITS) - Self::SKOLEMS as u32;

    /// The string that identifies a variable of the generator's input.
    pub fn skolem(number: usize) -> Self {
        assert!(number < Self::SKOLEMS);
        Self(Self::FIRST_SKOLEM + number as u32)
    }

    /// The inverse of [`skolem`](Self::skolem).
    #[inline]
    pub fn as_skolem(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_SKOLEM).map(|number| number as usize)
    }

    /// A dense number, for tables.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A feature. Those of a supertype have lower numbers than those that its subtypes add.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize,
)]
#[repr(transparent)]
pub struct Feature(pub(crate) u16);

/// Marks a feature that a layout lacks.
pub(crate) const NO_SLOT: u16 = u16::MAX;

/// A grammar's type system. Cloning is cheap.
#[derive(Clone)]
pub struct Types {
    pub(crate) names: Dictionary,
    pub(crate) strings: Dictionary,
    pub(crate) feature_names: Dictionary,
    pub(crate) string_type: Type,
    /// For each type, the bit set of itself and its subtypes, from the word that holds its own bit.
    pub(crate) descendants: Rows<u64>,
    /// The cell that stands for each type and string.
    pub(crate) leaves: Table<Cell>,
    /// Types with the same features share a layout.
    pub(crate) layout_of: Table<u16>,
    pub(crate) layouts: Rows<Feature>,
    /// The position of each feature in each layout.
    pub(crate) slots: Table<u16>,
    pub(crate) introducers: Table<Type>,
    pub(crate) constraints: Rows<Cell>,
}

impl Types {
    /// The number of types, strings aside.
    #[inline]
    pub fn count(&self) -> usize {
        self.layout_of.len()
    }

    /// Every type, each before its subtypes.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Type> + use<> {
        (0..self.count() as u32).map(Type)
    }

    /// The type with this lower-case name.
    pub fn named(&self, name: &str) -> Option<Type> {
        self.names.find(name).map(Type)
    }

    /// This string, if the grammar mentions it.
    pub fn string(&self, text: &str) -> Option<Type> {
        self.strings.find(text).map(|number| Type(self.count() as u32 + number))
    }

    /// The supertype of all strings.
    pub fn string_type(&self) -> Type {
        self.string_type
    }

    /// Whether this is a string or a Skolem constant.
    #[inline]
    pub fn is_string(&self, ty: Type) -> bool {
        ty.index() >= self.count()
    }

    /// The name of a type, or the text of one of the grammar's strings.
    pub fn name(&self, ty: Type) -> &str {
        match ty.index().checked_sub(self.count()) {
            None => self.names.text(ty.0),
            Some(string) if string < self.strings.len() => self.strings.text(string as u32),
            Some(_) => self.name(self.string_type),
        }
    }

    /// The feature with this upper-case name.
    pub fn feature(&self, name: &str) -> Option<Feature> {
        self.feature_names.find(name).map(|number| Feature(number as u16))
    }

    /// Whether a feature, which may come from elsewhere, has a number that is in use here.
    pub fn has_feature(&self, feature: Feature) -> bool {
        usize::from(feature.0) < self.introducers.len()
    }

    /// The name of a feature.
    pub fn feature_name(&self, feature: Feature) -> &str {
        self.feature_names.text(feature.0.into())
    }

    /// The path with these feature names, separated by dots or blanks.
    pub fn path(&self, names: &str) -> Option<Vec<Feature>> {
        let names = names.split(['.', ' ']).filter(|name| !name.is_empty());
        names.map(|name| self.feature(&name.to_uppercase())).collect()
    }

    /// A path as TDL writes it.
    pub fn path_name(&self, path: &[Feature]) -> String {
        path.iter().map(|&feature| self.feature_name(feature)).collect::<Vec<_>>().join(".")
    }

    /// The features of a type, in the order of its nodes' slots.
    #[inline]
    pub fn features(&self, ty: Type) -> &[Feature] {
        self.layout_of.get(ty.index()).map_or(&[], |&layout| self.layouts.row(layout.into()))
    }

    /// For each feature, its slot in a node of this type; `None` if the type has no features.
    #[inline(always)]
    pub(crate) fn slot_positions(&self, ty: Type) -> Option<&[u16]> {
        // The first layout is the empty one.
        let layout = usize::from(*self.layout_of.get(ty.index()).filter(|&&layout| layout != 0)?);
        Some(&self.slots[layout * self.introducers.len()..])
    }

    #[inline(always)]
    pub(crate) fn slot(&self, ty: Type, feature: Feature) -> Option<usize> {
        let slot = self.slot_positions(ty)?[usize::from(feature.0)];
        (slot != NO_SLOT).then_some(slot.into())
    }

    /// The structure of one cell that stands for a type.
    #[inline]
    pub fn leaf(&self, ty: Type) -> Cell {
        self.leaves.get(ty.index()).copied().unwrap_or(Cell::atom(ty))
    }

    /// Whether `general` is `specific` or one of its supertypes.
    #[inline]
    pub fn subsumes(&self, general: Type, specific: Type) -> bool {
        if general == specific {
            return true;
        }
        let specific = if self.is_string(specific) { self.string_type } else { specific };
        general <= specific
            && (self
                .descendants
                .row(general.index())
                .get(specific.index() / 64 - general.index() / 64))
            .is_some_and(|word| word >> (specific.index() % 64) & 1 == 1)
    }

    /// The most general type below both, if there is one.
    pub fn glb(&self, a: Type, b: Type) -> Option<Type> {
        let (early, late) = (a.min(b), a.max(b));
        if self.subsumes(early, late) {
            return Some(late);
        }
        if self.is_string(late) {
            return None;
        }
        let first_word = late.index() / 64;
        let early = self.descendants.row(early.index()).get(first_word - early.index() / 64..)?;
        let shared = early.iter().zip(self.descendants.row(late.index())).map(|(a, b)| a & b);
        let (word, bits) = shared.enumerate().find(|&(_, bits)| bits != 0)?;
        Some(Type(64 * (first_word + word) as u32 + bits.trailing_zeros()))
    }

    pub(crate) fn save(&self, image: &mut StoredWriter) {
        self.names.save("types", image);
        self.strings.save("strings", image);
        self.feature_names.save("features", image);
        image.value("string type", &self.string_type);
        image.rows("descendants", &self.descendants);
        image.table("leaves", &self.leaves);
        image.table("layout of", &self.layout_of);
        image.rows("layouts", &self.layouts);
        image.table("slots", &self.slots);
        image.table("introducers", &self.introducers);
        image.rows("constraints", &self.constraints);
    }

    pub(crate) fn load(image: &Stored) -> locute_files::Result<Self> {
        Ok(Self {
            names: Dictionary::load("types", image)?,
            strings: Dictionary::load("strings", image)?,
            feature_names: Dictionary::load("features", image)?,
            string_type: image.value("string type")?,
            descendants: image.rows("descendants")?,
            leaves: image.table("leaves")?,
            layout_of: image.table("layout of")?,
            layouts: image.rows("layouts")?,
            slots: image.table("slots")?,
            introducers: image.table("introducers")?,
            constraints: image.rows("constraints")?,
        })
    }
}

impl locute_mrs::Hierarchy for Types {
    fn subsumes(&self, general: &str, specific: &str) -> bool {
        let types = || self.named(general).zip(self.named(specific));
        general == specific || types().is_some_and(|(a, b)| self.subsumes(a, b))
    }

    fn compatible(&self, a: &str, b: &str) -> bool {
        a == b || self.named(a).zip(self.named(b)).is_some_and(|(a, b)| self.glb(a, b).is_some())
    }
}
