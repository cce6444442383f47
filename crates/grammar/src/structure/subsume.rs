//! Whether one finished structure says no more than another.

use super::{Cell, Tag, resolve};
use crate::Types;

const UNSEEN: u32 = u32::MAX;

/// Scratch space for subsumption tests.
#[derive(Default)]
pub struct Subsumption {
    /// For each node of the general structure, the name of its counterpart.
    counterparts: Vec<u32>,
    /// The next free name, for the nodes of constraints that the specific structure implies.
    next_name: usize,
}

/// A structure, and the name of its first cell.
#[derive(Clone, Copy)]
struct Named<'a>(&'a [Cell], usize);

impl Subsumption {
    /// Whether `general` subsumes `specific`. It may miss a coreference that `specific` only
    /// implies through a type, and then says no.
    pub fn holds(&mut self, types: &Types, general: &[Cell], specific: &[Cell]) -> bool {
        self.counterparts.clear();
        self.counterparts.resize(general.len(), UNSEEN);
        self.next_name = specific.len();
        self.compare(types, general, 0, Named(specific, 0), 0)
    }

    #[inline(always)]
    fn compare(
        &mut self,
        types: &Types,
        general: &[Cell],
        g: usize,
        specific: Named,
        s: usize,
    ) -> bool {
        let (g, g_cell) = resolve(general, g);
        let (s, s_cell) = resolve(specific.0, s);
        if g_cell.is(Tag::Atom) {
            return g_cell == s_cell;
        }
        // Equal atoms count as one node, and their names lie above those of any other.
        let name =
            if s_cell.is(Tag::Atom) { 1 << 31 | s_cell.ty().0 } else { (specific.1 + s) as u32 };
        if self.counterparts[g] != UNSEEN {
            return self.counterparts[g] == name;
        }
        self.counterparts[g] = name;
        types.subsumes(g_cell.ty(), s_cell.ty())
            && (!g_cell.is(Tag::Branch) || self.compare_slots(types, general, g, specific, s))
    }

    fn compare_slots(
        &mut self,
        types: &Types,
        general: &[Cell],
        g: usize,
        specific: Named,
        s: usize,
    ) -> bool {
        let (g_cell, s_type) = (general[g], specific.0[s].ty());
        let (specific, s) = if specific.0[s].is(Tag::Branch) {
            (specific, s)
        } else {
            let implied = Named(types.constraints.row(s_type.index()), self.next_name);
            self.next_name += implied.0.len();
            (implied, 0)
        };
        let same_layout = g_cell.slots() == specific.0[s].slots();
        (0..g_cell.slots()).all(|slot| {
            let s_slot = match same_layout {
                true => slot,
                false => (types.slot(s_type, types.features(g_cell.ty())[slot]))
                    .expect("a subtype has its supertype's features"),
            };
            self.compare(types, general, g + 1 + slot, specific, s + 1 + s_slot)
        })
    }
}
