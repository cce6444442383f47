//! Reads a structure without changing it.

use std::fmt;

use super::{Cell, Tag, resolve};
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
    #[inline]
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
    pub fn position(self, structure: &[Cell]) -> Option<u32> {
        std::ptr::eq(self.cells, structure).then_some(self.at as u32)
    }

    /// Whether the node says more than its type's constraint might.
    #[inline]
    pub fn is_spelled_out(self) -> bool {
        self.cell.is(Tag::Branch)
    }

    #[inline]
    fn slot(self, slot: usize) -> Self {
        match self.is_spelled_out() {
            true => Self::at(self.types, self.cells, self.at + 1 + slot),
            false => Self::at(self.types, self.types.constraints.row(self.ty().index()), 1 + slot),
        }
    }

    /// The value of a feature, if the node has it.
    #[inline]
    pub fn get(self, feature: Feature) -> Option<Self> {
        self.types.slot(self.ty(), feature).map(|slot| self.slot(slot))
    }

    /// The value at a path, if there is one.
    pub fn get_path(self, path: &[Feature]) -> Option<Self> {
        path.iter().try_fold(self, |node, &feature| node.get(feature))
    }

    /// The node's features and their values.
    pub fn arcs(self) -> impl Iterator<Item = (Feature, Self)> {
        let features = self.types.features(self.ty()).iter().enumerate();
        features.map(move |(slot, &feature)| (feature, self.slot(slot)))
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
