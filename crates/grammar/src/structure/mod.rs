//! Typed feature structures.
//!
//! A finished structure is a flat array of [`Cell`]s whose references are relative, so it can be
//! mapped from a file, shared between threads, hashed, and compared byte by byte. To unify
//! structures, a thread copies them into its [`Heap`], which stays in the first-level cache, and
//! changes them there at will. Nothing has to be undone after a failure.
//!
//! Every node of a type has the same slots, one for each feature of the type, so arcs need no
//! labels. A node that says no more than its type does is a single cell, and its type's constraint
//! is brought in only when something looks inside.

mod description;
mod extract;
mod heap;
mod subsume;
mod view;

use bytemuck::{Pod, Zeroable};
pub(crate) use description::Instruction;
pub use extract::Restrictor;
pub use heap::{Clash, Heap, Node};
pub use subsume::Subsumption;
pub use view::{Slots, View};

use crate::Type;

/// One word of a feature structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Cell(u32);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tag {
    /// A value that nothing can make more specific. Whether it is shared does not matter, so it
    /// never is.
    Atom,
    /// A node that stands for its type's whole constraint.
    Leaf,
    /// A node whose slots follow.
    Branch,
    /// The node that is a number of cells away.
    Reference,
    /// A node that is being extracted.
    Busy,
    /// A node that has been extracted, and its position in the result.
    Moved,
}

impl Cell {
    pub(crate) const MAX_SLOTS: usize = (1 << (Self::TYPE_SHIFT - Self::TAG_BITS)) - 1;
    const TAG_BITS: u32 = 3;
    const TYPE_SHIFT: u32 = u32::BITS - Type::BITS;
    const ANYTHING: Self = Self::leaf(Type::TOP);
    const BUSY: Self = Self(Tag::Busy as u32);

    pub(crate) const fn atom(ty: Type) -> Self {
        Self(ty.0 << Self::TYPE_SHIFT | Tag::Atom as u32)
    }

    pub(crate) const fn leaf(ty: Type) -> Self {
        Self(ty.0 << Self::TYPE_SHIFT | Tag::Leaf as u32)
    }

    fn branch(ty: Type, slots: usize) -> Self {
        Self(ty.0 << Self::TYPE_SHIFT | (slots as u32) << Self::TAG_BITS | Tag::Branch as u32)
    }

    #[inline]
    fn reference(from: usize, to: usize) -> Self {
        Self((to.wrapping_sub(from) as u32) << Self::TAG_BITS | Tag::Reference as u32)
    }

    #[inline]
    fn moved(position: usize) -> Self {
        Self((position as u32) << Self::TAG_BITS | Tag::Moved as u32)
    }

    #[inline]
    fn is(self, tag: Tag) -> bool {
        self.0 & ((1 << Self::TAG_BITS) - 1) == tag as u32
    }

    #[inline]
    fn ty(self) -> Type {
        Type(self.0 >> Self::TYPE_SHIFT)
    }

    #[inline]
    fn slots(self) -> usize {
        (self.0 >> Self::TAG_BITS) as usize & Self::MAX_SLOTS
    }

    #[inline]
    fn payload(self) -> isize {
        (self.0 as i32 >> Self::TAG_BITS) as isize
    }

    /// Gives `found` the number of each Skolem constant in a structure, with its position.
    #[inline]
    pub fn each_skolem(structure: &[Self], mut found: impl FnMut(usize, usize)) {
        const FIRST: u32 = Cell::atom(Type(Type::FIRST_SKOLEM)).0;
        const MASK: u32 = FIRST | ((1 << Cell::TAG_BITS) - 1);
        // A mask for each block lets the compiler test many cells at once.
        for (block, cells) in structure.chunks(32).enumerate() {
            let mut hits = cells
                .iter()
                .enumerate()
                .fold(0u32, |hits, (at, cell)| hits | u32::from(cell.0 & MASK == FIRST) << at);
            while hits != 0 {
                let at = hits.trailing_zeros() as usize;
                found((cells[at].ty().0 - Type::FIRST_SKOLEM) as usize, 32 * block + at);
                hits &= hits - 1;
            }
        }
    }
}

/// Follows references from `at`.
#[inline(always)]
fn resolve(cells: &[Cell], mut at: usize) -> (usize, Cell) {
    let mut cell = cells[at];
    while cell.is(Tag::Reference) {
        at = at.wrapping_add_signed(cell.payload());
        cell = cells[at];
    }
    (at, cell)
}
