//! What the guide's features see of the input.

use locute_mrs::{Mrs, Relation, Var, normalize_predicate};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::features::{fold, symbol};
use crate::generate::links;
use crate::generate::meaning::Meaning;
use crate::set::Set;

/// The symbols of one relation.
#[derive(Default)]
pub(super) struct Node {
    pub(super) predicate: u64,
    /// Its part of speech, or the whole of an abstract predicate.
    pub(super) class: u64,
    /// Its roles, and the kind of thing in each.
    pub(super) frame: u64,
    /// Those of its own variable.
    pub(super) properties: u64,
    /// Whether it is the index, and how ICONS mentions its arguments.
    pub(super) status: u64,
    pub(super) neighbours: SmallVec<[Neighbour; 4]>,
    is_scopal: bool,
}

pub(super) struct Neighbour {
    pub(super) other: u8,
    /// The link's role, scope and direction.
    pub(super) kind: u64,
    /// Whether the other relation is the head of the two.
    is_above: bool,
}

/// The links that lead out of a cover.
#[derive(Default)]
pub(super) struct Frontier {
    /// Each with the class of its far end, and whether its near end is the head.
    pub(super) links: SmallVec<[u64; 6]>,
    /// All of them, as one symbol, without the classes and with them.
    pub(super) shape: u64,
    pub(super) whole: u64,
    /// How many start elsewhere than at the head.
    pub(super) buried: u64,
    /// How many phrases have this cover and head so far.
    pub(super) edges: u32,
}

pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    /// Symbols for what the input has anywhere.
    pub(super) contents: Vec<u64>,
    owners: Vec<Option<u8>>,
    frontiers: FxHashMap<(Set, Option<u8>), Frontier>,
}

fn class(relation: &Relation) -> u64 {
    let predicate = normalize_predicate(&relation.predicate);
    match predicate.strip_prefix('_').and_then(|surface| surface.split('_').nth(1)) {
        Some("u") => symbol(predicate.rsplit('/').next().unwrap_or_default()),
        Some(category) => symbol(category),
        None => symbol(predicate),
    }
}

fn node(mrs: &Mrs, relation: &Relation, is_linked: impl Fn(&str) -> bool) -> Node {
    let own = relation.argument("ARG0");
    let properties = own.iter().flat_map(|&own| &mrs[own].properties);
    let role = |(role, var): &(locute_mrs::Name, Var)| {
        fold(fold(symbol(role), symbol(&mrs[*var].sort)), is_linked(role).into())
    };
    let role_of = |var| {
        relation
            .arguments
            .iter()
            .find(|argument| argument.1 == var)
            .map_or(0, |argument| symbol(&argument.0))
    };
    let icons = mrs
        .icons
        .iter()
        .map(|icons| (symbol(&icons.relation), role_of(icons.left), role_of(icons.right)));
    let icons = icons
        .filter(|&(_, left, right)| left != 0 || right != 0)
        .map(|(name, left, right)| fold(fold(name, left), right));
    Node {
        predicate: symbol(normalize_predicate(&relation.predicate)),
        class: class(relation),
        frame: relation.arguments.iter().map(role).fold(0, u64::wrapping_add),
        properties: properties
            .map(|(name, value)| fold(symbol(name), symbol(value)))
            .fold(0, u64::wrapping_add),
        status: icons.fold(u64::from(own == mrs.index), u64::wrapping_add),
        ..Node::default()
    }
}

impl Graph {
    pub(super) fn new(meaning: &Meaning) -> Self {
        let (mrs, links) = (&meaning.internal, links::of(&meaning.internal));
        let is_linked =
            |from, role: &str| links.iter().any(|link| link.from == from && link.role == role);
        let mut nodes: Vec<Node> = mrs
            .relations
            .iter()
            .enumerate()
            .map(|(at, relation)| node(mrs, relation, |role| is_linked(at, role)))
            .collect();
        for link in &links {
            let kind = fold(symbol(&link.role), symbol(link.scope));
            let is_modifier = link.scope == "eq" || link.role == "RSTR";
            nodes[link.from].is_scopal |= link.scope == "h" && !is_modifier;
            nodes[link.from].neighbours.push(Neighbour {
                other: link.to as u8,
                kind,
                is_above: is_modifier,
            });
            nodes[link.to].neighbours.push(Neighbour {
                other: link.from as u8,
                kind: !kind,
                is_above: !is_modifier,
            });
        }
        let mut owners = vec![None; mrs.variables.len()];
        for (position, relation) in
            mrs.relations.iter().enumerate().rev().filter(|(_, relation)| !relation.is_quantifier())
        {
            relation
                .argument("ARG0")
                .inspect(|own| owners[meaning.constants[own.index()]] = Some(position as u8));
        }
        let senses = mrs
            .relations
            .iter()
            .map(|relation| symbol(relation.predicate.splitn(3, '_').nth(2).unwrap_or_default()));
        let kinds = nodes
            .iter()
            .flat_map(|node| [fold(node.class, node.properties), fold(node.class, node.status)]);
        let attachments = nodes.iter().flat_map(|node| {
            node.neighbours
                .iter()
                .filter(|n| n.is_above)
                .map(|n| fold(fold(node.class, n.kind), node.properties))
        });
        let properties = mrs.index.iter().flat_map(|&index| &mrs[index].properties);
        let values = properties.map(|(name, value)| fold(symbol(name), symbol(value)));
        let mut contents: Vec<u64> = senses.chain(kinds).chain(attachments).chain(values).collect();
        contents.sort_unstable();
        contents.dedup();
        Self { nodes, contents, owners, frontiers: FxHashMap::default() }
    }

    /// The relation whose own variable has this Skolem constant.
    pub(super) fn owner(&self, constant: usize) -> Option<u8> {
        *self.owners.get(constant)?
    }

    pub(super) fn is_scopal(&self, relation: u8) -> bool {
        self.nodes[usize::from(relation)].is_scopal
    }

    /// Of a few relations, one that is below none of the others.
    pub(super) fn head_of(&self, cover: Set) -> Option<u8> {
        let is_top = |&at: &usize| {
            !self.nodes[at].neighbours.iter().any(|n| n.is_above && cover.contains(n.other.into()))
        };
        cover.iter().find(is_top).or(cover.iter().next()).map(|head| head as u8)
    }

    /// The link from one relation to another.
    pub(super) fn link(&self, from: Option<u8>, to: Option<u8>) -> Option<&Neighbour> {
        self.nodes[usize::from(from?)]
            .neighbours
            .iter()
            .find(|neighbour| Some(neighbour.other) == to)
    }

    pub(super) fn join_heads(&self, key: Option<u8>, other: Option<u8>) -> Option<u8> {
        if self.link(key, other).is_some_and(|link| link.is_above) { other } else { key.or(other) }
    }

    pub(super) fn frontier(&mut self, cover: Set, head: Option<u8>) -> &mut Frontier {
        self.frontiers.entry((cover, head)).or_insert_with(|| {
            let mut frontier = Frontier::default();
            for near in cover.iter() {
                let is_head = head == Some(near as u8);
                for link in self.nodes[near]
                    .neighbours
                    .iter()
                    .filter(|link| !cover.contains(link.other.into()))
                {
                    let kind = fold(link.kind, if is_head { 1 } else { self.nodes[near].class });
                    let whole = fold(kind, self.nodes[usize::from(link.other)].class);
                    frontier.shape = frontier.shape.wrapping_add(fold(link.kind, is_head.into()));
                    frontier.whole = frontier.whole.wrapping_add(whole);
                    frontier.buried += u64::from(!is_head);
                    frontier.links.push(whole);
                }
            }
            frontier
        })
    }
}
