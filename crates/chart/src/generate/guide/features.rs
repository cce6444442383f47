//! The features of a step. Stored models depend on these hashes.

use smallvec::SmallVec;

use super::graph::Node;
use super::{SearchGuide, Summary};
use crate::chart::Step;

pub(crate) type Features = SmallVec<[u64; 48]>;

pub(super) fn symbol(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

#[inline]
pub(super) fn fold(state: u64, value: u64) -> u64 {
    (state.rotate_left(23) ^ value)
        .wrapping_mul(0x9E37_79B9_7F4A_7C15)
        .wrapping_add(0x2545_F491_4F6C_DD1D)
}

/// Adds features that all start with the same symbols. Each call is a template of its own.
struct Writer {
    features: Features,
    stem: u64,
    template: u64,
}

impl Writer {
    #[inline(always)]
    fn add<const N: usize>(&mut self, symbols: [u64; N]) {
        self.each(symbols, [0]);
    }

    #[inline(always)]
    fn each<const N: usize>(&mut self, symbols: [u64; N], values: impl IntoIterator<Item = u64>) {
        self.template += 1;
        let start = symbols.into_iter().fold(fold(self.stem, self.template), fold);
        self.features.extend(values.into_iter().map(|value| fold(start, value)));
    }
}

impl SearchGuide<'_> {
    pub(super) fn features(&mut self, step: Step, made: &Summary) -> Features {
        let kind = match step {
            Step::Enter(_) | Step::Offer(_) => 1,
            Step::Derive { .. } => 2,
            Step::Start { .. } => 3,
            Step::Extend { .. } => 4,
        };
        let mut out = Writer { features: Features::new(), stem: kind, template: 0 };
        let frontier = self.graph.frontier(made.cover, made.head);
        let (shape, whole, buried) = (frontier.shape, frontier.whole, frontier.buried.min(5));
        // These hold for any rule, so that rare rules learn from common ones.
        out.add([buried, frontier.links.len().min(8) as u64]);
        out.add([shape, made.gaps]);
        out.each([], frontier.links.iter().copied());
        out.stem = fold(kind, made.label);
        out.add([]);
        out.add([shape, made.gaps]);
        out.add([whole]);
        out.add([whole, made.mark]);
        out.each([], frontier.links.iter().copied());

        let nothing = Node::default();
        let node =
            |head: Option<u8>| head.map_or(&nothing, |head| &self.graph.nodes[usize::from(head)]);
        let head = node(made.head);
        out.add([head.class, head.properties]);
        out.add([head.class, head.frame, head.status]);
        out.add([head.predicate]);
        match step {
            Step::Enter(_) | Step::Offer(_) => {
                out.stem = fold(kind, made.entry);
                out.add([]);
                out.add([head.properties]);
                out.add([head.frame]);
                out.each(
                    [],
                    head.neighbours
                        .iter()
                        .map(|link| fold(link.kind, node(Some(link.other)).class)),
                );
                out.each(
                    [],
                    head.neighbours
                        .iter()
                        .map(|link| fold(link.kind, node(Some(link.other)).predicate)),
                );
                out.each([], self.graph.contents.iter().copied().filter(|_| made.cover.is_empty()));
            }
            Step::Derive { word, .. } => {
                let daughter = &self.words[word as usize];
                out.add([daughter.label, daughter.previous]);
                out.add([daughter.label, head.properties, head.status]);
                out.add([daughter.label, shape]);
                out.add([made.lexical_type]);
                out.add([made.lexical_type, head.frame]);
                out.add([made.entry, daughter.label]);
                out.each(
                    [],
                    head.neighbours
                        .iter()
                        .map(|link| fold(link.kind, node(Some(link.other)).predicate)),
                );
                // What is two links away says whether a phrase ends here.
                let far = |link: &super::graph::Neighbour| {
                    let other = node(Some(link.other));
                    other.neighbours.iter().fold(fold(link.kind, other.status), |sum, next| {
                        sum.wrapping_add(next.kind)
                    })
                };
                out.each([], head.neighbours.iter().map(far));
                out.each([], self.graph.contents.iter().copied().filter(|_| made.cover.is_empty()));
            }
            Step::Start { rule, edge } => {
                let daughter = &self.edges[edge as usize];
                let added = self.graph.head_of(self.rules[rule as usize].1);
                let link = self.graph.link(added, daughter.head).map_or(0, |link| link.kind);
                out.add([daughter.label, made.mark]);
                out.add([daughter.label, daughter.previous]);
                out.add([daughter.label, shape]);
                out.add([made.category, made.valence, made.gaps]);
                out.add([made.valence, made.gaps, whole]);
                out.add([made.valence, made.gaps, head.status, head.properties]);
                out.add([made.lexical_type, daughter.label]);
                out.add([made.lexical_type, made.valence, head.frame]);
                out.add([made.entry, made.valence]);
                out.add([made.mark, head.status, shape]);
                out.add([link, node(added).predicate, node(added).frame]);
                let others =
                    node(added).neighbours.iter().filter(|link| Some(link.other) != daughter.head);
                out.each([link], others.map(|link| fold(link.kind, node(Some(link.other)).class)));
                out.each(
                    [made.entry],
                    self.graph.contents.iter().copied().filter(|_| made.cover.is_empty()),
                );
            }
            Step::Extend { active, edge } => {
                let active = &self.actives[active as usize];
                let (key, other) = (&self.edges[active.key as usize], &self.edges[edge as usize]);
                let (key_head, other_head) = (node(key.head), node(other.head));
                let link = self.graph.link(key.head, other.head).map_or(0, |link| link.kind);
                let size = |summary: &Summary| {
                    u64::from(usize::BITS - summary.cover.len().leading_zeros())
                };
                out.add([key.label, other.label]);
                out.add([other.label, other.previous]);
                out.add([link, key_head.class, other_head.class]);
                out.add([link, key.valence, other.valence, key.gaps, other.gaps]);
                out.add([key.category, other.category]);
                out.add([other.category, other.valence, other.gaps]);
                out.add([key.mark, other.mark, other.label]);
                out.add([key.mark, other.mark, head.status, shape]);
                out.add([key.mark, other.mark, size(key), size(other)]);
                out.add([key.lexical_type, other.lexical_type]);
                out.add([key.lexical_type, key.label, other.label]);
                out.add([key.entry, other_head.class, other_head.properties, other_head.status]);
                out.add([other.entry, key_head.class, key_head.properties, key_head.status]);
                out.add([key.entry, other_head.predicate]);
                out.add([other.entry, key_head.predicate]);
                out.add([key.lexical_type, whole]);
                out.add([other.lexical_type, whole]);
                out.add([other.gaps, other.valence, whole]);
                // Modifiers attach in an order, so those still to come matter.
                let waiting =
                    head.neighbours.iter().filter(|link| !made.cover.contains(link.other.into()));
                let dependent = if made.head == key.head { other_head } else { key_head };
                out.each(
                    [dependent.predicate],
                    waiting.map(|link| node(Some(link.other)).predicate),
                );
            }
        }
        out.features
    }
}
