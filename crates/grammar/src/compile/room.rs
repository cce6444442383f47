//! Bounds the memory that a grammar's structures take. A few lines of TDL can describe more than any
//! machine holds, since a type may have two copies of the one before.

use crate::{Cell, Heap, Types};

/// For one definition, with all that is unified into it.
const MAX_CELLS_OF_ONE: usize = 1 << 22;
/// Over ten times the ERG's.
const MAX_CELLS: usize = 1 << 26;

/// How many cells the finished structures have.
#[derive(Default)]
pub(super) struct Room(usize);

impl Room {
    /// Counts a finished structure, and says so if it is one too many.
    pub(super) fn admit(&mut self, structure: &[Cell]) -> Result<(), String> {
        self.0 += structure.len();
        match self.0 {
            ..=MAX_CELLS => Ok(()),
            _ => {
                Err(format!("the grammar's structures take more than {} MiB", mebibytes(MAX_CELLS)))
            }
        }
    }
}

/// A heap in which unification fails once a definition is too large.
pub(super) fn bounded_heap(types: &Types) -> Heap {
    let mut heap = Heap::new(types);
    heap.capacity = MAX_CELLS_OF_ONE;
    heap
}

/// Says so if the definition in a heap is too large.
pub(super) fn check(heap: &Heap) -> Result<(), String> {
    match heap.cells().len() {
        ..=MAX_CELLS_OF_ONE => Ok(()),
        _ => Err(format!("the structure takes more than {} MiB", mebibytes(MAX_CELLS_OF_ONE))),
    }
}

fn mebibytes(cells: usize) -> usize {
    (cells * size_of::<Cell>()) >> 20
}
