//! Meanings without variables: a node for each relation, and links between them. DMRS and EDS are
//! both such networks; only DMRS says how each link bears on scope.

mod dmrs;
mod eds;

use crate::Name;

#[derive(Debug, Default)]
pub(crate) struct Network {
    pub(crate) top: Option<usize>,
    pub(crate) index: Option<usize>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) links: Vec<Link>,
}

#[derive(Debug, Default)]
pub(crate) struct Node {
    pub(crate) id: Name,
    pub(crate) predicate: Name,
    /// That of its intrinsic variable, which a quantifier lacks.
    pub(crate) sort: Option<Name>,
    pub(crate) properties: Vec<(Name, Name)>,
    pub(crate) constant: Option<Name>,
    pub(crate) span: Option<(i32, i32)>,
}

#[derive(Debug)]
pub(crate) struct Link {
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) role: Name,
    pub(crate) post: Post,
}

/// The role of a link that only says that two nodes share a label.
pub(crate) const BARE_ROLE: &str = "MOD";

/// How a link bears on scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Post {
    /// The argument is the target's variable, and the two share a label.
    Eq,
    /// The argument is the target's variable.
    Neq,
    /// The argument is qeq the target's label.
    H,
    /// The argument is the target's label.
    Heq,
}

impl Post {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Eq => "EQ",
            Self::Neq => "NEQ",
            Self::H => "H",
            Self::Heq => "HEQ",
        }
    }

    pub(crate) fn named(name: &str) -> Result<Self, String> {
        let mut posts = [Self::Eq, Self::Neq, Self::H, Self::Heq].into_iter();
        let post = posts.find(|post| post.name().eq_ignore_ascii_case(name));
        post.ok_or_else(|| {
            format!("expected EQ, NEQ, H or HEQ, found `{}`", crate::error::excerpt(name))
        })
    }

    fn is_scopal(self) -> bool {
        matches!(self, Self::H | Self::Heq)
    }
}

impl Node {
    fn has_sort(&self, sort: &str) -> bool {
        self.sort.as_deref() == Some(sort)
    }

    fn is_tensed(&self) -> bool {
        self.properties.iter().any(|(name, value)| name == "TENSE" && value != "untensed")
    }
}

/// Disjoint sets of nodes.
struct Partition(Vec<usize>);

impl Partition {
    fn new<'a>(size: usize, links: impl Iterator<Item = &'a Link>) -> Self {
        let mut partition = Self((0..size).collect());
        for link in links {
            partition.join(link.from, link.to);
        }
        partition
    }

    fn leader(&mut self, mut node: usize) -> usize {
        while self.0[node] != node {
            self.0[node] = self.0[self.0[node]];
            node = self.0[node];
        }
        node
    }

    /// Whether the two were apart.
    fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a] = b;
        a != b
    }
}
