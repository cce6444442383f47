//! Destructive, well-typed unification in a thread's own scratch space.

use super::{Cell, Tag, View, resolve};
use crate::dictionary::Interner;
use crate::{Feature, Type, Types};

/// 256 kB: most of the pairs that a grammar ever meets, within the second-level cache.
const REMEMBERED_BOUNDS: usize = 1 << 15;
/// Typing a cyclic structure can add constraints for ever. Real signs stay far below this depth.
pub(super) const MAX_DEPTH: u32 = 4096;

/// A node in a [`Heap`]; valid until the heap is cleared or extracted from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node(pub(super) usize);

impl Node {
    /// The node at a [position](View::position) in the structure that was mounted here.
    #[inline]
    pub fn at(self, position: u32) -> Self {
        Self(self.0 + position as usize)
    }
}

/// Why the latest unification failed.
#[derive(Clone, Debug)]
pub struct Clash {
    /// From the nodes that were unified to those that clash.
    pub path: Vec<Feature>,
    /// The types that have no common subtype; `None` if the result would be cyclic.
    pub types: Option<(Type, Type)>,
}

/// A thread's scratch space for unification. After a failure its nodes are in no useful state.
pub struct Heap {
    pub(super) types: Types,
    pub(super) cells: Vec<Cell>,
    /// Each holds a pair of types and, plus one, the leaf of their bound, or zero for none.
    bounds: Box<[u64; REMEMBERED_BOUNDS]>,
    /// Strings that the grammar does not mention.
    strings: Interner,
    /// Innermost feature first.
    pub(super) failed_path: Vec<Feature>,
    pub(super) failed_types: Option<(Type, Type)>,
    /// While a grammar compiles: the constraints so far, and one that was wanted too early.
    pub(crate) drafts: Vec<Vec<Cell>>,
    pub(crate) missing: Option<Type>,
    /// Past this many cells, whatever needs another constraint fails. Only the compiler sets it.
    pub(crate) capacity: usize,
}

impl Heap {
    /// An empty heap for structures of these types.
    pub fn new(types: &Types) -> Self {
        Self {
            types: types.clone(),
            cells: Vec::new(),
            bounds: vec![0; REMEMBERED_BOUNDS].try_into().expect("the length is right"),
            strings: Interner::default(),
            failed_path: Vec::new(),
            failed_types: None,
            drafts: Vec::new(),
            missing: None,
            capacity: usize::MAX,
        }
    }

    /// The type system.
    #[inline]
    pub fn types(&self) -> &Types {
        &self.types
    }

    /// Forgets all nodes.
    #[inline]
    pub fn clear(&mut self) {
        self.cells.clear();
    }

    /// Forgets the strings that the grammar does not mention. Structures that hold one are void.
    pub fn forget_strings(&mut self) {
        self.strings = Interner::default();
    }

    /// The type of any string.
    pub fn string(&mut self, text: &str) -> Type {
        self.types.string(text).unwrap_or_else(|| {
            let number = self.types.leaves.len() as u32 + self.strings.intern(text);
            // Inputs are limited to far fewer strings than the compiler leaves room for.
            assert!(number < Type::FIRST_SKOLEM, "too many strings in one input");
            Type(number)
        })
    }

    /// The name of a type, or the text of a string.
    pub fn name(&self, ty: Type) -> &str {
        match ty.index().checked_sub(self.types.leaves.len()) {
            Some(own) if ty.as_skolem().is_none() => self.strings.text(own as u32),
            _ => self.types.name(ty),
        }
    }

    /// Copies a structure in, and gives its root. The heap's own [`cells`](Self::cells) can be
    /// mounted in an empty heap to go back to that state.
    #[inline]
    pub fn mount(&mut self, structure: &[Cell]) -> Node {
        let root = Node(self.cells.len());
        self.cells.extend_from_slice(structure);
        root
    }

    /// The heap's present state.
    #[inline]
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    /// The most general node of a type.
    pub fn add(&mut self, ty: Type) -> Node {
        self.mount(&[self.types.leaf(ty)])
    }

    /// A node of a type whose features may have any value, in spite of the type's constraint.
    pub(crate) fn add_blank(&mut self, ty: Type) -> Node {
        let slots = self.types.features(ty).len();
        if slots == 0 {
            return self.add(ty);
        }
        let node = self.mount(&[Cell::branch(ty, slots)]);
        self.cells.resize(self.cells.len() + slots, Cell::ANYTHING);
        node
    }

    /// A node of `supertype` that shares the values of that type's features with `node`.
    pub fn generalize(&mut self, node: Node, supertype: Type) -> Node {
        let general = self.add_blank(supertype);
        for slot in 0..self.types.features(supertype).len() {
            if let Some(value) = self.get(node, self.types.features(supertype)[slot]) {
                self.link(general.0 + 1 + slot, value.0);
            }
        }
        general
    }

    /// Reads a node.
    #[inline]
    pub fn view(&self, node: Node) -> View<'_> {
        View::at(&self.types, &self.cells, node.0)
    }

    /// The type of a node.
    #[inline]
    pub fn type_of(&self, node: Node) -> Type {
        resolve(&self.cells, node.0).1.ty()
    }

    /// The one name of a node, whichever path led to it, until the next unification.
    pub fn identity(&mut self, node: Node) -> Node {
        Node(self.expand(node.0).unwrap_or(node.0))
    }

    /// The value of a feature, if the node's type has that feature.
    pub fn get(&mut self, node: Node, feature: Feature) -> Option<Node> {
        let slot = self.types.slot(self.type_of(node), feature)?;
        Some(Node(self.expand(node.0)? + 1 + slot))
    }

    /// The value at a path, if the nodes on the way have its features.
    pub fn get_path(&mut self, node: Node, path: &[Feature]) -> Option<Node> {
        path.iter().try_fold(node, |node, &feature| self.get(node, feature))
    }

    /// The value at a path, after giving the nodes on the way the types that its features need.
    pub fn make_path(&mut self, node: Node, path: &[Feature]) -> Option<Node> {
        path.iter().try_fold(node, |node, &feature| {
            let has_feature = self.types.slot(self.type_of(node), feature).is_some()
                || self.constrain(node, self.types.introducers[usize::from(feature.0)]);
            has_feature.then(|| self.get(node, feature))?
        })
    }

    /// Makes `feature` of `node` lead to `value`, whatever it led to before.
    pub fn replace(&mut self, node: Node, feature: Feature, value: Node) {
        // Other paths may lead into the slot itself, so the node moves and leaves its slots behind.
        let Some(old) = self.expand(node.0) else { return };
        let new = self.generalize(Node(old), self.cells[old].ty());
        if let Some(slot) = self.get(new, feature) {
            self.link(slot.0, value.0);
            self.link(old, new.0);
        }
    }

    /// Unifies a node with a type.
    #[must_use]
    pub fn constrain(&mut self, node: Node, ty: Type) -> bool {
        let constraint = self.add(ty);
        self.unify(node, constraint)
    }

    /// Makes two nodes one. If that fails, [`clash`](Self::clash) says why.
    #[must_use]
    #[inline]
    pub fn unify(&mut self, a: Node, b: Node) -> bool {
        self.merge(a.0, b.0, 0)
    }

    /// Why the latest unification or extraction failed.
    pub fn clash(&self) -> Clash {
        Clash { path: self.failed_path.iter().rev().copied().collect(), types: self.failed_types }
    }

    /// A clash in words, as in "`sg` and `pl` clash at AGR.NUM".
    pub fn describe(&self, clash: &Clash) -> String {
        let show = |ty| match self.types.is_string(ty) {
            true if ty.as_skolem().is_some() => "one variable".to_owned(),
            true => format!("\"{}\"", self.name(ty)),
            false => format!("`{}`", self.name(ty)),
        };
        let place = match clash.path.as_slice() {
            [] => "the top".to_owned(),
            path => self.types.path_name(path),
        };
        match clash.types {
            Some((a, b)) if a.as_skolem().and(b.as_skolem()).is_some() => {
                format!("different variables meet at {place}")
            }
            Some((a, b)) => format!("{} and {} clash at {place}", show(a), show(b)),
            None if clash.path.len() >= MAX_DEPTH as usize => {
                format!("the structure would be more than {MAX_DEPTH} deep")
            }
            None => format!("the structure would contain itself at {place}"),
        }
    }

    /// Whether two types have a common subtype.
    #[inline]
    pub fn compatible(&mut self, a: Type, b: Type) -> bool {
        a == b || self.bound(a, b).is_some()
    }

    #[inline(always)]
    fn link(&mut self, from: usize, to: usize) {
        self.cells[from] = Cell::reference(from, to);
    }

    /// The leaf of the greatest lower bound of two different types.
    #[inline(always)]
    fn bound(&mut self, a: Type, b: Type) -> Option<Cell> {
        const RESULT_BITS: u32 = Type::BITS + 2;
        let pair = u64::from(a.0) << Type::BITS | u64::from(b.0);
        let index = (pair.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) as usize % REMEMBERED_BOUNDS;
        if self.bounds[index] >> RESULT_BITS != pair {
            self.bounds[index] = pair << RESULT_BITS | self.packed_bound(a, b);
        }
        let result = self.bounds[index] as u32 & ((1 << RESULT_BITS) - 1);
        (result != 0).then_some(Cell((result >> 2) << Cell::TYPE_SHIFT | (result & 1)))
    }

    #[cold]
    fn packed_bound(&self, a: Type, b: Type) -> u64 {
        let pack = |ty: Type| ty.0 << 2 | 2 | u32::from(self.types.leaf(ty).is(Tag::Leaf));
        self.types.glb(a, b).map_or(0, pack).into()
    }

    fn fail(&mut self, types: Option<(Type, Type)>) -> bool {
        self.failed_path.clear();
        self.failed_types = types;
        false
    }

    /// Copies in the constraint of a type; `None` if the compiler has yet to make it, or has no room.
    #[inline]
    pub(crate) fn mount_constraint(&mut self, ty: Type) -> Option<Node> {
        let root = Node(self.cells.len());
        let constraint = match self.drafts.get(ty.index()) {
            Some(draft) => draft,
            None => self.types.constraints.row(ty.index()),
        };
        if constraint.is_empty() {
            self.missing = Some(ty);
            return None;
        }
        self.cells.extend_from_slice(constraint);
        (self.cells.len() <= self.capacity).then_some(root)
    }

    /// Resolves a node, and spells out its slots if it has features.
    fn expand(&mut self, node: usize) -> Option<usize> {
        let (node, cell) = resolve(&self.cells, node);
        if !cell.is(Tag::Leaf) || self.types.features(cell.ty()).is_empty() {
            return Some(node);
        }
        let expanded = self.mount_constraint(cell.ty())?.0;
        self.link(node, expanded);
        Some(expanded)
    }

    #[inline(always)]
    fn merge(&mut self, a: usize, b: usize, depth: u32) -> bool {
        let (a, a_cell) = resolve(&self.cells, a);
        let (b, b_cell) = resolve(&self.cells, b);
        if a == b {
            return true;
        }
        let bound = match a_cell.ty() == b_cell.ty() {
            true => Some(a_cell),
            false => self.bound(a_cell.ty(), b_cell.ty()),
        };
        let Some(bound) = bound else { return self.fail(Some((a_cell.ty(), b_cell.ty()))) };
        let (kept, gone) = match (a_cell.is(Tag::Branch), b_cell.is(Tag::Branch)) {
            (false, false) => {
                self.cells[a] = bound;
                self.cells[b] = if bound.is(Tag::Atom) { bound } else { Cell::reference(b, a) };
                return true;
            }
            (true, false) => (a, b),
            (false, true) => (b, a),
            (true, true) if bound.ty() == a_cell.ty() => return self.absorb(a, b, depth),
            (true, true) if bound.ty() == b_cell.ty() => return self.absorb(b, a, depth),
            (true, true) => {
                return self.retype(a, bound.ty(), depth) && self.merge_again(a, b, depth);
            }
        };
        self.link(gone, kept);
        self.cells[kept].ty() == bound.ty() || self.retype(kept, bound.ty(), depth)
    }

    #[inline(never)]
    fn merge_again(&mut self, a: usize, b: usize, depth: u32) -> bool {
        self.merge(a, b, depth)
    }

    /// Gives a branch a more specific type, with that type's constraint.
    #[inline(never)]
    fn retype(&mut self, branch: usize, ty: Type, depth: u32) -> bool {
        self.mount_constraint(ty).is_some_and(|constraint| self.absorb(constraint.0, branch, depth))
    }

    /// Merges a branch into one of the same type or a subtype.
    fn absorb(&mut self, kept: usize, gone: usize, depth: u32) -> bool {
        if depth == MAX_DEPTH {
            return self.fail(None);
        }
        let (kept_cell, gone_cell) = (self.cells[kept], self.cells[gone]);
        self.link(gone, kept);
        let same_layout = kept_cell.slots() == gone_cell.slots();
        for slot in 0..gone_cell.slots() {
            let kept_slot = match same_layout {
                true => slot,
                false => {
                    (self.types.slot(kept_cell.ty(), self.types.features(gone_cell.ty())[slot]))
                        .expect("a subtype has its supertype's features")
                }
            };
            if !self.merge(kept + 1 + kept_slot, gone + 1 + slot, depth + 1) {
                self.failed_path.push(self.types.features(gone_cell.ty())[slot]);
                return false;
            }
        }
        true
    }
}
