//! Reads a structure without changing it.

use std::fmt;

use super::{Cell, Tag, resolve};
use crate::types::NO_SLOT;
use crate::{Feature, Type, Types};

/// A node of a structure. Below a node that is not spelled out, it reads the type's constraint.
#[derive(Clone, Copy)]
pub struct View<'a> {
    types: &'a Types,
    cells: &'a [Cell],
    at: usize,
    cell: Cell,
}

impl<'a> View<'a> {
    /// The root of a structure.
    #[inline]
    pub fn new(types: &'a Types, structure: &'a [Cell]) -> Self {
        Self::at(types, structure, 0)
    }

    /// The node at a [position](Self::position) in a structure.
    #[inline(always)]
    pub fn at(types: &'a Types, cells: &'a [Cell], position: usize) -> Self {
        let (at, cell) = resolve(cells, position);
        Self { types, cells, at, cell }
    }

    /// The node's type.
    #[inline]
    pub fn ty(self) -> Type {
        self.cell.ty()
    }

    /// Where the node is in `structure`; `None` if it is only implied by a type there.
    #[inline]
    pub fn position(self, structure: &[Cell]) -> Option<u32> {
        std::ptr::eq(self.cells, structure).then_some(self.at as u32)
    }

    /// Whether the node says more than its type's constraint might.
    #[inline]
    pub fn is_spelled_out(self) -> bool {
        self.cell.is(Tag::Branch)
    }

    /// The node's values, for reading several; `None` if it has no features.
    #[inline(always)]
    pub fn slots(self) -> Option<Slots<'a>> {
        let positions = self.types.slot_positions(self.ty())?;
        let (cells, at) = match self.is_spelled_out() {
            true => (self.cells, self.at),
            false => (self.types.constraints.row(self.ty().index()), 0),
        };
        Some(Slots { types: self.types, cells, first: at + 1, positions })
    }

    /// The value of a feature, if the node has it.
    #[inline(always)]
    pub fn get(self, feature: Feature) -> Option<Self> {
        self.slots()?.get(feature)
    }

    /// The value at a path, if there is one.
    #[inline]
    pub fn get_path(self, path: &[Feature]) -> Option<Self> {
        path.iter().try_fold(self, |node, &feature| node.get(feature))
    }

    /// The node's features and their values.
    pub fn arcs(self) -> impl Iterator<Item = (Feature, Self)> {
        let slots = self.slots();
        let features = self.types.features(self.ty()).iter().enumerate();
        features.filter_map(move |(slot, &feature)| Some((feature, slots?.at(slot))))
    }

    /// Visits each node that is spelled out, and its values, once for each path to it.
    pub fn walk(self, path: &mut Vec<Feature>, visit: &mut impl FnMut(&[Feature], Self)) {
        visit(path, self);
        for (feature, value) in self.arcs().take_while(|_| self.is_spelled_out()) {
            path.push(feature);
            value.walk(path, visit);
            path.pop();
        }
    }
}

/// The values of a node that has features.
#[derive(Clone, Copy)]
pub struct Slots<'a> {
    types: &'a Types,
    cells: &'a [Cell],
    first: usize,
    /// By feature.
    positions: &'a [u16],
}

impl<'a> Slots<'a> {
    #[inline(always)]
    fn at(self, slot: usize) -> View<'a> {
        View::at(self.types, self.cells, self.first + slot)
    }

    /// The value of a feature, if the node has it.
    #[inline(always)]
    pub fn get(self, feature: Feature) -> Option<View<'a>> {
        let slot = self.positions[usize::from(feature.0)];
        (slot != NO_SLOT).then(|| self.at(slot.into()))
    }
}

/// TDL-like text, without coreferences.
impl fmt::Display for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.ty().as_skolem() {
            Some(number) => write!(f, "%{number}")?,
            None if self.types.is_string(self.ty()) => {
                write!(f, "{:?}", self.types.name(self.ty()))?
            }
            None => f.write_str(self.types.name(self.ty()))?,
        }
        if self.is_spelled_out() {
            f.write_str(" [")?;
            for (feature, value) in self.arcs() {
                write!(f, " {} {value}", self.types.feature_name(feature))?;
            }
            f.write_str(" ]")?;
        }
        Ok(())
    }
}
