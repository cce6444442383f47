//! The structures of one input, each kept once.

use std::ops::Index;

use locute_grammar::{Cell, Heap, Node, Restrictor};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// A structure in a [`Store`]. Equal structures have the same number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Sign(u32);

impl Sign {
    pub(crate) fn number(self) -> u32 {
        self.0
    }
}

#[derive(Default)]
pub(crate) struct Store {
    cells: Vec<Cell>,
    ends: Vec<usize>,
    by_hash: FxHashMap<u64, Sign>,
}

impl Store {
    /// Enough for a usual input. A server has many threads, and each gets a hard one some time.
    const RETAINED_CELLS: usize = 1 << 20;

    pub(crate) fn clear(&mut self) {
        self.cells.clear();
        self.cells.shrink_to(Self::RETAINED_CELLS);
        self.ends = Vec::new();
        self.by_hash = FxHashMap::default();
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.cells[..]) + 32 * self.ends.len()
    }

    /// Takes the structure below `root` out of the heap, unless it is cyclic.
    pub(crate) fn add(
        &mut self,
        heap: &mut Heap,
        root: Node,
        restrictor: &Restrictor,
    ) -> Option<Sign> {
        self.draft(heap, root, restrictor).then(|| self.keep_draft())
    }

    /// Takes several whole structures out of the heap.
    pub(crate) fn add_each<C: FromIterator<Sign>>(
        &mut self,
        heap: &mut Heap,
        roots: &[Node],
    ) -> Option<C> {
        let state = heap.cells().to_vec();
        let add = |&root| {
            heap.clear();
            heap.mount(&state);
            self.add(heap, root, &Restrictor::default())
        };
        roots.iter().map(add).collect()
    }

    pub(crate) fn add_copy(&mut self, structure: &[Cell]) -> Sign {
        self.cells.truncate(self.draft_start());
        self.cells.extend_from_slice(structure);
        self.keep_draft()
    }

    /// As [`add`](Self::add), but the next draft replaces this one unless it is kept.
    pub(crate) fn draft(&mut self, heap: &mut Heap, root: Node, restrictor: &Restrictor) -> bool {
        self.cells.truncate(self.draft_start());
        heap.extract_into(root, restrictor, &mut self.cells)
    }

    pub(crate) fn drafted(&self) -> &[Cell] {
        &self.cells[self.draft_start()..]
    }

    /// Keeps the draft, unless an equal structure is kept already.
    pub(crate) fn keep_draft(&mut self) -> Sign {
        let hash = xxh3_64(bytemuck::cast_slice(self.drafted()));
        if let Some(&known) = self.by_hash.get(&hash)
            && self[known] == *self.drafted()
        {
            return known;
        }
        let sign = Sign(self.ends.len() as u32);
        self.ends.push(self.cells.len());
        self.by_hash.insert(hash, sign);
        sign
    }

    fn draft_start(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }
}

impl Index<Sign> for Store {
    type Output = [Cell];

    #[inline]
    fn index(&self, Sign(number): Sign) -> &[Cell] {
        let start = number.checked_sub(1).map_or(0, |previous| self.ends[previous as usize]);
        &self.cells[start..self.ends[number as usize]]
    }
}
