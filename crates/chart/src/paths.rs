//! Reads many paths of a sign in one walk.

use locute_grammar::{Feature, Type, View};

/// A tree of paths, each node of which has a value of the user's.
pub(crate) struct Paths<T> {
    pub(crate) value: T,
    branches: Vec<(Feature, Self)>,
}

impl<T: Default> Default for Paths<T> {
    fn default() -> Self {
        Self { value: T::default(), branches: Vec::new() }
    }
}

impl<T: Default> Paths<T> {
    /// The value at a path, which is added if it is new.
    pub(crate) fn entry(&mut self, path: &[Feature]) -> &mut T {
        let Some((&feature, rest)) = path.split_first() else { return &mut self.value };
        let known = self
            .branches
            .iter()
            .position(|branch| branch.0 == feature)
            .unwrap_or(self.branches.len());
        if known == self.branches.len() {
            self.branches.push((feature, Self::default()));
        }
        self.branches[known].1.entry(rest)
    }

    /// How much of a path is in the tree, and the value at its end if all of it is.
    pub(crate) fn find(&self, path: &[Feature]) -> (usize, Option<&T>) {
        let Some((feature, rest)) = path.split_first() else { return (0, Some(&self.value)) };
        let below = self
            .branches
            .iter()
            .find(|branch| branch.0 == *feature)
            .map(|branch| branch.1.find(rest));
        below.map_or((0, None), |(known, value)| (known + 1, value))
    }

    /// Visits each path that `node` has, with the type there.
    #[inline(always)]
    pub(crate) fn read(&self, node: View, visit: &mut impl FnMut(&T, Type)) {
        visit(&self.value, node.ty());
        if !self.branches.is_empty() {
            self.read_branches(node, visit);
        }
    }

    fn read_branches(&self, node: View, visit: &mut impl FnMut(&T, Type)) {
        let Some(slots) = node.slots() else { return };
        for (feature, below) in &self.branches {
            if let Some(value) = slots.get(*feature) {
                below.read(value, visit);
            }
        }
    }
}
