//! The last resort: the largest phrases that were realized, joined into one text.

use std::cmp::Reverse;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::assemble::{Wording, assemble};
use super::detach::Detached;
use super::harvest::{Harvester, SemanticChart};
use super::meaning::describe;
use super::outline::Outline;
use super::{Note, Realization};
use crate::chart::{EdgeId, Origin, WordId};
use crate::set::Set;
use crate::tree::Tree;
use crate::unpack::Unpacker;

/// Unpacking one piece may take this many steps.
const STEPS: usize = 4_000;
/// What the pieces get even if the search has left no time. Most inputs need less.
const GRACE: Duration = Duration::from_millis(50);
/// Only so many of the edges with one cover are tried against the roots.
const EDGES_PER_COVER: usize = 48;

pub(super) struct Piece {
    tree: Tree,
    score: f32,
    pub(super) words: Wording,
    pub(super) cover: Set,
}

impl Harvester<'_, '_> {
    pub(crate) fn join_pieces(&mut self, chart: &mut SemanticChart) -> Option<(Realization, Note)> {
        let meaning = chart.space.meaning;
        let outline = Outline::new(&meaning.internal);
        let detached = self.detach(chart, &outline);
        let mut pieces = self.largest_pieces(chart, &detached);
        pieces.sort_by_key(|piece| outline.order.iter().position(|&at| piece.cover.contains(at)));
        let sentences = assemble(chart, &outline, &pieces).into_iter().map(|sentence| {
            let words: Vec<WordId> = sentence.words.into_iter().map(|(word, _)| word).collect();
            self.finisher.join(chart, &words, None) + &sentence.marks
        });
        let surface = Vec::from_iter(sentences).join(" ");
        let left_out = pieces.iter().fold(meaning.everything(), |left, p| left.without(p.cover));
        let note = Note::Joined {
            pieces: pieces.len(),
            left_out: left_out.iter().map(|at| describe(&meaning.internal, at)).collect(),
        };
        let realization = Realization {
            surface,
            score: pieces.iter().map(|piece| piece.score).sum(),
            trees: pieces.into_iter().map(|piece| piece.tree).collect(),
            mrs: None,
        };
        (!realization.trees.is_empty()).then_some((realization, note))
    }

    fn largest_pieces(&mut self, chart: &mut SemanticChart, detached: &Detached) -> Vec<Piece> {
        let meaning = chart.space.meaning;
        let budget = self.budget.of_time_alone().with_at_least(GRACE);
        let omitted = detached.omitted_by_edges(chart);
        let mut edges: Vec<(EdgeId, Set)> = (0..)
            .zip(&chart.edges)
            .filter(|(_, edge)| !edge.origins.is_empty() && !edge.cover.is_empty())
            .map(|(id, edge)| (id, edge.cover.without(omitted[id as usize])))
            .collect();
        // A piece that shares few variables with the rest has few gaps. The guide expects other
        // relations to come, so its cost has only a small say.
        edges.sort_by_cached_key(|&(id, expressed)| {
            let cover = chart.edges[id as usize].cover;
            let loose_ends = meaning.frontier(cover, Set::default()).without(meaning.hook).len();
            let cost = chart.space.guide.as_ref().map_or(0.0, |guide| guide.edge_cost(id));
            // What is omitted will be put in, but less well than the grammar would have.
            let size = 1.75 * cover.len() as f32 + 0.25 * expressed.len() as f32;
            let merit = size - 2.0 * loose_ends as f32 - 4.0 * cost / (cost + 4.0);
            (Reverse((16.0 * merit) as i32), id)
        });
        chart.space.check.set_strictness(None);
        let bonuses = word_bonuses(chart);
        let (mut covered, mut pieces) = (Set::default(), Vec::new());
        for &(edge, expressed) in &edges {
            if !(expressed & covered).is_empty() {
                continue;
            }
            // Once time is up, single words stand for what is left: they need no unpacking.
            let is_late = budget.is_late();
            if is_late && !matches!(chart.edges[edge as usize].origins[..], [Origin::Word(_), ..]) {
                continue;
            }
            let has_index = !is_late && meaning.has_index(expressed);
            let edge = has_index.then(|| self.sentence_like(chart, edge)).flatten().unwrap_or(edge);
            let mut unpacker = Unpacker::new(chart, self.scorer, budget, true);
            (unpacker.max_steps, unpacker.bonuses) = (STEPS, Some(&bonuses));
            unpacker.add_root(edge);
            let Some(unpacked) = unpacker.next() else { continue };
            let (tree, words) = (unpacker.tree(&unpacked), unpacker.words(&unpacked));
            let mut cover = chart.edges[edge as usize].cover;
            let expressing = |word: WordId| {
                let omitted = detached.omitted_by(chart, word);
                cover = cover.without(omitted);
                (word, chart.words[word as usize].cover.without(omitted))
            };
            let words = words.into_iter().map(expressing).collect();
            if (cover & covered).is_empty() {
                covered |= cover;
                pieces.push(Piece { tree, score: unpacked.score, words, cover });
            }
        }
        pieces
    }

    /// Of the edges with the same cover, one that meets the narrowest root.
    fn sentence_like(&self, chart: &mut SemanticChart, edge: EdgeId) -> Option<EdgeId> {
        let peers = chart.covering(chart.edges[edge as usize].cover).to_vec();
        let rooted = peers.into_iter().take(EDGES_PER_COVER).filter_map(|peer| {
            let tiers = self.tiers(chart.engine, chart.edges[peer as usize].sign);
            (tiers != 0).then_some((tiers.trailing_zeros(), peer))
        });
        Some(rooted.min()?.1)
    }
}

/// The ranker has never seen most of what a failed search digs up, but the guide has.
fn word_bonuses(chart: &SemanticChart) -> FxHashMap<Origin, f32> {
    let cost = |word| chart.space.guide.as_ref().map_or(0.0, |guide| guide.word_cost(word));
    (0..chart.words.len() as WordId).map(|word| (Origin::Word(word), -cost(word))).collect()
}
