//! Copies a result out of the heap, in the one layout that equal structures share.

use super::heap::MAX_DEPTH;
use super::{Cell, Heap, Node, Tag, resolve};
use crate::{Feature, Types};

/// Features whose values an extracted structure leaves open.
#[derive(Clone, Default)]
pub struct Restrictor {
    /// For each layout, a bit for each slot to leave open. A slot past the 64th is always kept,
    /// which costs some packing and changes no result.
    at_root: Vec<u64>,
    below_root: Vec<u64>,
}

impl Restrictor {
    /// Leaves some features open at the root alone, and others `everywhere`.
    pub fn new(types: &Types, at_root: &[Feature], everywhere: &[Feature]) -> Self {
        let masks = |features: &[Feature]| -> Vec<u64> {
            let mask = |layout| {
                let slots = types.layouts.row(layout).iter().zip(0..u64::BITS);
                slots
                    .filter(|(feature, _)| features.contains(feature))
                    .map(|(_, slot)| 1 << slot)
                    .sum()
            };
            (0..types.layouts.len()).map(mask).collect()
        };
        Self { at_root: masks(&[at_root, everywhere].concat()), below_root: masks(everywhere) }
    }

    /// Says for each cell of a structure whether extraction would keep what it holds.
    pub fn kept_cells(&self, types: &Types, structure: &[Cell], kept: &mut Vec<bool>) {
        kept.clear();
        kept.resize(structure.len(), false);
        let mut pending = vec![0];
        while let Some(next) = pending.pop() {
            let (at, cell) = resolve(structure, next);
            if !std::mem::replace(&mut kept[at], true) && cell.is(Tag::Branch) {
                let masks = if at == 0 { &self.at_root } else { &self.below_root };
                let left_open = masks
                    .get(usize::from(types.layout_of[cell.ty().index()]))
                    .copied()
                    .unwrap_or(0);
                let is_kept =
                    |slot: &usize| left_open.checked_shr(*slot as u32).unwrap_or(0) & 1 == 0;
                pending.extend((0..cell.slots()).filter(is_kept).map(|slot| at + 1 + slot));
            }
        }
    }
}

impl Heap {
    /// Appends the structure below `root` to `out`, and empties the heap. Fails if it is cyclic, or
    /// deeper than unification could follow.
    #[must_use]
    pub fn extract_into(
        &mut self,
        root: Node,
        restrictor: &Restrictor,
        out: &mut Vec<Cell>,
    ) -> bool {
        let start = out.len();
        let (root, cell) = resolve(&self.cells, root.0);
        let is_acyclic = if cell.is(Tag::Branch) {
            self.copy_branch(root, &restrictor.at_root, &restrictor.below_root, out, 1)
        } else {
            out.push(cell);
            true
        };
        if !is_acyclic {
            out.truncate(start);
        }
        self.clear();
        is_acyclic
    }

    /// The structure below `root`, unless it is cyclic. Empties the heap.
    pub fn extract(&mut self, root: Node, restrictor: &Restrictor) -> Option<Vec<Cell>> {
        let mut structure = Vec::new();
        self.extract_into(root, restrictor, &mut structure).then_some(structure)
    }

    fn copy_branch(
        &mut self,
        from: usize,
        masks: &[u64],
        below: &[u64],
        out: &mut Vec<Cell>,
        depth: u32,
    ) -> bool {
        let (header, start) = (self.cells[from], out.len());
        let layout = usize::from(self.types.layout_of[header.ty().index()]);
        let mut left_open = masks.get(layout).copied().unwrap_or(0);
        out.push(header);
        out.resize(start + 1 + header.slots(), Cell::ANYTHING);
        self.cells[from] = Cell::BUSY;
        for slot in 1..=header.slots() {
            let is_open = left_open & 1 == 1;
            left_open >>= 1;
            if is_open {
                continue;
            }
            let (value, cell) = resolve(&self.cells, from + slot);
            let to = start + slot;
            out[to] = if cell.is(Tag::Atom) {
                cell
            } else if cell.is(Tag::Leaf) {
                self.cells[value] = Cell::moved(to);
                cell
            } else if cell.is(Tag::Moved) {
                Cell::reference(to, cell.payload() as usize)
            } else {
                let reference = Cell::reference(to, out.len());
                let is_endless = cell.is(Tag::Busy) || depth == MAX_DEPTH;
                if is_endless {
                    (self.failed_path, self.failed_types) = (Vec::new(), None);
                }
                if is_endless || !self.copy_branch(value, below, below, out, depth + 1) {
                    self.failed_path.push(self.types.features(header.ty())[slot - 1]);
                    return false;
                }
                reference
            };
        }
        self.cells[from] = Cell::moved(start);
        true
    }
}
