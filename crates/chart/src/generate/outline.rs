//! An input as a tree of heads and dependents, for cutting it apart and putting it together.

use locute_mrs::Mrs;

use super::links;
use crate::set::Set;

/// How a relation depends on its head.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Function {
    Quantifier,
    /// The head's `ARG1`.
    Subject,
    /// Another of the head's arguments.
    Complement,
    /// It takes the head as an argument, so the head can do without it.
    Adjunct,
}

pub(super) struct Outline {
    /// All relations, each after its head.
    pub(super) order: Vec<usize>,
    heads: Vec<Option<(usize, Function)>>,
    subtrees: Vec<Set>,
}

impl Outline {
    /// Starts from the relation of the index, and reaches each other one by a shortest path.
    pub(super) fn new(mrs: &Mrs) -> Self {
        let (links, size) = (links::of(mrs), mrs.relations.len());
        let top = mrs.relations.iter().position(|relation| {
            !relation.is_quantifier() && relation.argument("ARG0") == mrs.index
        });
        let (mut order, mut heads, mut seen) = (Vec::new(), vec![None; size], Set::default());
        let mut next = 0;
        for root in top.into_iter().chain(0..size) {
            if !seen.contains(root) {
                seen.insert(root);
                order.push(root);
            }
            while let Some(&head) = order.get(next) {
                for link in links.iter().filter(|link| link.from == head || link.to == head) {
                    let (dependent, function) = match (link.from == head, link.role.as_str()) {
                        (true, "ARG1") => (link.to, Function::Subject),
                        (true, _) => (link.to, Function::Complement),
                        (false, "RSTR") => (link.from, Function::Quantifier),
                        (false, _) => (link.from, Function::Adjunct),
                    };
                    if !seen.contains(dependent) {
                        seen.insert(dependent);
                        order.push(dependent);
                        heads[dependent] = Some((head, function));
                    }
                }
                next += 1;
            }
        }
        let mut subtrees: Vec<Set> = (0..size).map(|at| Set::from_iter([at])).collect();
        for &relation in order.iter().rev() {
            if let Some((head, _)) = heads[relation] {
                subtrees[head] = subtrees[head] | subtrees[relation];
            }
        }
        Self { order, heads, subtrees }
    }

    /// A relation with all that depends on it.
    pub(super) fn subtree(&self, relation: usize) -> Set {
        self.subtrees[relation]
    }

    pub(super) fn dependents(&self, head: usize) -> impl Iterator<Item = (usize, Function)> {
        self.heads.iter().enumerate().filter_map(move |(dependent, own)| {
            own.filter(|own| own.0 == head).map(|(_, function)| (dependent, function))
        })
    }

    /// The way to the root: each relation from this one on, its function, and its head.
    pub(super) fn ascent(&self, relation: usize) -> impl Iterator<Item = (usize, Function, usize)> {
        let step = |at: usize| self.heads[at].map(|(head, function)| (at, function, head));
        std::iter::successors(step(relation), move |&(.., head)| step(head))
    }
}
