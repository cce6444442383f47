//! Takes the sentences out of a chart, and checks their meanings (thesis 4.3.5 and 9.4.1).

use std::sync::Arc;

use locute_grammar::PredicateMemo;
use locute_mrs::{Mrs, Relation, Strictness, normalize_predicate, subsumes};
use rustc_hash::{FxHashMap, FxHashSet};

use super::meaning::Meaning;
use super::reserve::Reserve;
use super::roots::Root;
use super::space::SemanticSpace;
use super::surface::Finisher;
use super::{Failure, Realization, Search};
use crate::chart::{Chart, EdgeId, Origin};
use crate::engine::Engine;
use crate::limits::{Budget, Limit};
use crate::store::Sign;
use crate::unpack::{LocalScorer, Unpacked, Unpacker};

/// A pruned search tries this many signs for its first sentence, and then a few times what that took.
const UNPACKING_STEPS: usize = 6_000;
const STEPS_PER_RESULT: usize = 16;
const MAX_UNMET: usize = 1_000;
/// Enough to show the kinds of rejection.
const REPORTED_REJECTIONS: usize = 3;

pub(crate) type SemanticChart<'e, 'g, 'm> = Chart<'e, 'g, SemanticSpace<'m>>;

/// How far a result falls short. Less is better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Grade {
    pub(crate) strictness: Strictness,
    pub(crate) tier: usize,
}

/// The edges that cover the whole input, each with its [tiers](Harvester::tiers).
pub(super) struct CompleteEdges(pub(super) Vec<(EdgeId, u64)>);

impl CompleteEdges {
    pub(super) fn in_tier(&self, tier: usize) -> Vec<EdgeId> {
        self.0.iter().filter(|(_, tiers)| tiers >> tier & 1 == 1).map(|&(edge, _)| edge).collect()
    }
}

pub(crate) struct Harvester<'a, 'g> {
    pub(crate) search: &'a Search,
    pub(crate) roots: Vec<Root<'g>>,
    pub(crate) scorer: &'a dyn LocalScorer,
    pub(crate) finisher: Finisher<'a>,
    pub(crate) memo: &'a mut PredicateMemo,
    pub(crate) budget: Budget,
    /// The limit that ended the latest unpacking.
    pub(crate) reached: Option<Limit>,
    pub(crate) rejections: Vec<Failure>,
    /// Training has no use for a sentence that falls short.
    pub(crate) is_studying: bool,
    /// Where the reserve starts in the chart, once it is there.
    pub(crate) reserve: Option<Reserve>,
}

impl Harvester<'_, '_> {
    pub(crate) fn loosest(&self) -> Strictness {
        if self.search.strict || self.is_studying {
            Strictness::Full
        } else {
            Strictness::IgnoreArguments
        }
    }

    /// The tiers of the roots that a sign meets, as bits.
    pub(crate) fn tiers(&self, engine: &mut Engine, sign: Sign) -> u64 {
        self.roots
            .iter()
            .filter(|root| engine.fits(sign, root.structure))
            .fold(0, |tiers, root| tiers | 1 << root.tier.min(63))
    }

    pub(super) fn complete_edges(&self, chart: &mut SemanticChart) -> CompleteEdges {
        let edges = chart.covering(chart.space.meaning.everything()).to_vec();
        let with_tiers =
            |edge: EdgeId| (edge, self.tiers(chart.engine, chart.edges[edge as usize].sign));
        CompleteEdges(edges.into_iter().map(with_tiers).collect())
    }

    /// The sentences of the best grade that the chart has, no looser than `loosest`.
    pub(crate) fn best(
        &mut self,
        chart: &mut SemanticChart,
        loosest: Strictness,
    ) -> Option<(Grade, Vec<Realization>)> {
        let complete = self.complete_edges(chart);
        let penalties = self.reserve.as_ref().map(|reserve| reserve.penalties(chart));
        let levels = Strictness::ALL.into_iter().filter(|&strictness| strictness <= loosest);
        for grade in
            levels.flat_map(|strictness| (0..64).map(move |tier| Grade { strictness, tier }))
        {
            let edges = complete.in_tier(grade.tier);
            if !edges.is_empty() {
                let mut realizations =
                    self.unpack(chart, &edges, grade, penalties.as_ref(), |_, _| ());
                self.reserve.as_ref().inspect(|reserve| {
                    reserve.keep_plainest(chart.engine.grammar, &mut realizations)
                });
                if !realizations.is_empty() {
                    return Some((grade, realizations));
                }
            }
        }
        None
    }

    /// The best sentences of some complete edges. Each tree that becomes one is shown to `seen`.
    pub(crate) fn unpack(
        &mut self,
        chart: &mut SemanticChart,
        edges: &[EdgeId],
        grade: Grade,
        bonuses: Option<&FxHashMap<Origin, f32>>,
        mut seen: impl FnMut(&Unpacker<SemanticSpace>, &Unpacked),
    ) -> Vec<Realization> {
        let (search, meaning, grammar) = (self.search, chart.space.meaning, chart.engine.grammar);
        chart.space.check.set_strictness(search.checks_meaning.then_some(grade.strictness));
        let is_pruned = chart.space.guide.is_some();
        let mut unpacker = Unpacker::new(chart, self.scorer, self.budget, !search.all_derivations);
        unpacker.bonuses = bonuses;
        let is_bounded = is_pruned || grade.strictness > Strictness::Full;
        if is_bounded {
            unpacker.max_steps = if grade.strictness == Strictness::Full {
                UNPACKING_STEPS
            } else {
                UNPACKING_STEPS / 4
            };
        }
        edges.iter().for_each(|&edge| unpacker.add_root(edge));
        if search.results == usize::MAX {
            unpacker.refine_all();
        }
        let mut meanings = FxHashMap::default();
        let (mut yields, mut surfaces) = (FxHashSet::default(), FxHashSet::default());
        let (mut realizations, mut unmet) = (Vec::new(), 0);
        while realizations.len() < search.results
            && let Some(unpacked) = unpacker.next()
        {
            let checked = meanings.entry(unpacked.sign).or_insert_with(|| {
                let engine = &mut *unpacker.chart.engine;
                (self.tiers(engine, unpacked.sign) >> grade.tier & 1 == 1).then_some(())?;
                let checked = self.check(engine, meaning, unpacked.sign, grade.strictness);
                checked.map_err(|reason| self.reject(&mut unpacker, &unpacked, reason)).ok()
            });
            let Some(mrs) = checked.clone() else {
                unpacker.reject(unpacked.sign);
                continue;
            };
            if !search.all_derivations && yields.contains(&unpacked.words) {
                continue;
            }
            let tree = unpacker.tree(&unpacked);
            if let Some(pattern) = search.unmet_requirement(grammar, &tree) {
                self.rejections = vec![Failure::Unmet(pattern.clone())];
                // Those that meet the requirements score so high that they come first.
                unmet += 1;
                if unmet == MAX_UNMET {
                    break;
                }
                continue;
            }
            if yields.is_empty() && is_bounded {
                unpacker.max_steps = STEPS_PER_RESULT
                    .saturating_mul(search.results)
                    .saturating_add(3 * unpacker.steps);
            }
            yields.insert(unpacked.words);
            let surface = self.finisher.surface(&mut unpacker, &unpacked);
            if search.all_derivations || surfaces.insert(surface.clone()) {
                seen(&unpacker, &unpacked);
                realizations.push(Realization {
                    surface,
                    score: unpacked.score,
                    trees: vec![tree],
                    mrs: Some(mrs),
                });
            }
        }
        self.reached = unpacker.reached();
        realizations
    }

    pub(crate) fn reject(
        &mut self,
        unpacker: &mut Unpacker<SemanticSpace>,
        unpacked: &Unpacked,
        reason: String,
    ) {
        let is_same = |old: &Failure| matches!(old, Failure::Rejected { reason: known, .. } if *known == reason);
        if self.rejections.len() < REPORTED_REJECTIONS && !self.rejections.iter().any(is_same) {
            self.rejections.push(Failure::Rejected {
                words: self.finisher.surface(unpacker, unpacked),
                reason,
            });
        }
    }

    /// A sign's MRS if it says what the input does, or else why not.
    pub(crate) fn check(
        &mut self,
        engine: &mut Engine,
        meaning: &Meaning,
        sign: Sign,
        strictness: Strictness,
    ) -> Result<Arc<Mrs>, String> {
        let grammar = engine.grammar;
        engine.heap.clear();
        let node = engine.heap.mount(&engine.store[sign]);
        let internal = grammar.internal_mrs(&mut engine.heap, node);
        // An input that names the words of an idiom wants them, whether or not a rule licenses it.
        let is_named = |relation: &Relation| {
            let predicate = normalize_predicate(&relation.predicate);
            let mut given = meaning.internal.relations.iter();
            given.any(|given| normalize_predicate(&given.predicate) == predicate)
        };
        if strictness == Strictness::Full
            && !engine.has_only_licensed_idioms(sign, &internal, self.memo)
            && !internal.relations.iter().all(is_named)
        {
            return Err("it has a part of an idiom, but no idiom rule matches".to_owned());
        }
        let mrs = grammar.externalize(internal);
        if !self.search.checks_meaning {
            return Ok(Arc::new(mrs));
        }
        subsumes(
            &meaning.external,
            &mrs,
            grammar.predicate_hierarchy(),
            grammar.value_hierarchy(),
            grammar.types(),
            strictness,
        )
        .map_err(|mismatch| mismatch.to_string())?;
        if self.search.keeps_information_structure
            && strictness == Strictness::Full
            && mrs.icons.len() > meaning.external.icons.len()
        {
            return Err("the result has more in ICONS than the input".to_owned());
        }
        Ok(Arc::new(mrs))
    }
}
