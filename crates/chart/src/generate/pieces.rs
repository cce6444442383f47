//! The last resort: the largest phrases that were realized, one after the other.

use std::cmp::Reverse;

use locute_mrs::Mrs;

use super::harvest::{Harvester, SemanticChart};
use super::{Note, Realization};
use crate::chart::{EdgeId, Origin};
use crate::set::Set;
use crate::tree::Tree;
use crate::unpack::Unpacker;

/// Unpacking one piece may take this many steps.
const STEPS: usize = 4_000;

/// A relation as messages name it.
pub(crate) fn describe(mrs: &Mrs, relation: usize) -> String {
    let relation = &mrs.relations[relation];
    relation.constant.as_ref().map_or(relation.predicate.to_string(), |constant| {
        format!("{}(\"{constant}\")", relation.predicate)
    })
}

impl Harvester<'_, '_> {
    pub(crate) fn join_pieces(&mut self, chart: &mut SemanticChart) -> Option<(Realization, Note)> {
        let meaning = chart.space.meaning;
        let mut edges: Vec<EdgeId> = (0..chart.edges.len() as EdgeId).collect();
        edges.retain(|&id| {
            !chart.edges[id as usize].origins.is_empty()
                && !chart.edges[id as usize].cover.is_empty()
        });
        // A piece that shares few variables with the rest has few gaps.
        edges.sort_by_cached_key(|&id| {
            let cover = chart.edges[id as usize].cover;
            let likelihood = chart.space.guide.as_ref().map_or(0.0, |guide| guide.edge_cost(id));
            let merit =
                2.0 * cover.len() as f32 - meaning.frontier(cover).len() as f32 - likelihood;
            (Reverse((16.0 * merit) as i32), id)
        });
        chart.space.check.set_strictness(None);
        // The ranker has never seen most of what a failed search digs up, but the guide has.
        let cost = |origin: &Origin| {
            Some(chart.space.guide.as_ref()?.word_cost(if let Origin::Word(word) = origin {
                *word
            } else {
                return None;
            }))
        };
        let origins = chart.edges.iter().flat_map(|edge| &edge.origins);
        let bonuses = origins.filter_map(|origin| Some((origin.clone(), -cost(origin)?))).collect();
        let (mut covered, mut pieces): (Set, Vec<(Tree, Vec<_>, f32)>) = Default::default();
        for edge in edges {
            let cover = chart.edges[edge as usize].cover;
            if (cover & covered).is_empty() {
                let mut unpacker =
                    Unpacker::new(chart, self.scorer, self.budget.without_deadline(), true);
                (unpacker.max_steps, unpacker.bonuses) = (STEPS, Some(&bonuses));
                unpacker.add_root(edge);
                if let Some(unpacked) = unpacker.next() {
                    covered |= cover;
                    pieces.push((
                        unpacker.tree(&unpacked),
                        unpacker.words(&unpacked),
                        unpacked.score,
                    ));
                }
            }
        }
        let order = order(
            &meaning.internal,
            &pieces.iter().map(|(tree, ..)| tree.nodes[0].cover).collect::<Vec<_>>(),
        );
        let words: Vec<_> =
            order.iter().flat_map(|&piece| pieces[piece].1.iter().copied()).collect();
        let realization = Realization {
            surface: self.finisher.join(chart, &words, None),
            score: pieces.iter().map(|piece| piece.2).sum(),
            trees: order.iter().map(|&piece| pieces[piece].0.clone()).collect(),
            mrs: None,
        };
        let left_out = meaning
            .everything()
            .without(covered)
            .iter()
            .map(|relation| describe(&meaning.internal, relation))
            .collect();
        (!pieces.is_empty())
            .then_some((realization, Note::Joined { pieces: pieces.len(), left_out }))
    }
}

/// Starts from the piece with the index, and puts next to each piece those that it is linked to:
/// its quantifier and its first argument before it, and the others after it.
fn order(mrs: &Mrs, covers: &[Set]) -> Vec<usize> {
    let links = super::links::of(mrs);
    let piece_of = |relation| covers.iter().position(|cover| cover.contains(relation));
    let top = mrs
        .relations
        .iter()
        .position(|relation| !relation.is_quantifier() && relation.argument("ARG0") == mrs.index);
    let (mut order, mut placed) = (Vec::new(), vec![false; covers.len()]);
    fn place(
        piece: usize,
        neighbours: &[Vec<(bool, usize)>],
        placed: &mut [bool],
        order: &mut Vec<usize>,
    ) {
        let mut claim =
            |&&(_, other): &&(bool, usize)| !std::mem::replace(&mut placed[other], true);
        let (before, after): (Vec<&(bool, usize)>, Vec<_>) =
            neighbours[piece].iter().filter(&mut claim).partition(|(is_before, _)| *is_before);
        before.into_iter().for_each(|&(_, other)| place(other, neighbours, placed, order));
        order.push(piece);
        after.into_iter().for_each(|&(_, other)| place(other, neighbours, placed, order));
    }
    let mut neighbours = vec![Vec::new(); covers.len()];
    for link in &links {
        if let Some((from, to)) = piece_of(link.from).zip(piece_of(link.to)) {
            neighbours[from].push((link.role == "ARG1", to));
            neighbours[to].push((link.role != "ARG1", from));
        }
    }
    for piece in top.and_then(piece_of).into_iter().chain(0..covers.len()) {
        if !std::mem::replace(&mut placed[piece], true) {
            place(piece, &neighbours, &mut placed, &mut order);
        }
    }
    order
}
