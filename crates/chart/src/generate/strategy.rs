//! When to stop searching.

use locute_mrs::Strictness;
use rustc_hash::FxHashSet;

use super::guide::tune;
use super::harvest::{Grade, Harvester, SemanticChart};
use super::{Realization, Search};
use crate::chart::EdgeId;
use crate::limits::Limit;
use crate::unpack::Indifferent;

/// How many sentences a pruned search gives in place of an exhaustive one that reached a limit.
pub(super) const RESCUED_RESULTS: usize = 100;
/// With no model, costs say little, so a small input is searched in full.
const UNTRAINED_EFFORT: usize = 5_000;
/// How many of the trees that agree best with a reference are compared with it.
const ORACLE_RESULTS: usize = 12;

pub(super) type Found = Option<(Grade, Vec<Realization>)>;

/// Fills the chart, and gives its best sentences and the limit that ended the search, if one did.
pub(super) fn search(
    chart: &mut SemanticChart,
    harvester: &mut Harvester,
    is_covered: bool,
) -> (Found, Option<Limit>) {
    let loosest =
        if harvester.search.strict { Strictness::Full } else { Strictness::IgnoreArguments };
    if chart.space.guide.is_some() {
        return prune(chart, harvester, loosest, is_covered);
    }
    while chart.next_cost().is_some() {
        chart.step();
    }
    let found = harvester.best(chart, loosest);
    (found, chart.budget.reached.or(harvester.reached.filter(|&limit| limit != Limit::Effort)))
}

/// Takes the cheapest steps until a sentence is complete, and then those that are likely enough to
/// give the ranker a choice. A sentence that needs a wider root or a relaxed check only buys time
/// for a better one.
fn prune(
    chart: &mut SemanticChart,
    harvester: &mut Harvester,
    loosest: Strictness,
    is_covered: bool,
) -> (Found, Option<Limit>) {
    let everything = chart.space.meaning.everything();
    let has_model = chart.space.guide.as_ref().is_some_and(|guide| guide.has_model());
    // More results call for more choice.
    let breadth =
        1.0 + (harvester.search.results.min(1 << 16).ilog2().saturating_sub(6) as f32) / 4.0;
    let likely = if has_model { tune("LIKELY", 4.0) * breadth } else { f32::INFINITY };
    let most = if is_covered {
        harvester.search.effort
    } else {
        harvester.search.effort.min(200 * everything.len())
    };
    let (slack, patience) = (tune("SLACK", 3.0) * breadth, tune("PATIENCE", 3.0));
    let after = |effort: usize, factor: f32| {
        (effort as f32 * factor) as usize + if has_model { 500 } else { UNTRAINED_EFFORT }
    };
    let (mut examined, mut is_rooted) = (0, false);
    // The efforts at which to look for sentences at the latest, and at the earliest.
    let (mut due, mut earliest) = (most, 0);
    let mut first_complete = None;
    loop {
        let (cost, effort) = (chart.next_cost(), chart.counts.effort());
        let is_over = cost.is_none() || effort >= most;
        if is_over || effort >= earliest && (effort >= due || is_rooted && cost > Some(likely)) {
            let is_last = is_over
                || first_complete.is_some_and(|first| effort >= after(first, 2.0 * patience));
            let found = harvester.best(chart, if is_last { loosest } else { Strictness::Full });
            let is_enough = |(grade, _): &(Grade, _)| grade.tier == 0 || effort >= due;
            if is_over || found.as_ref().is_some_and(is_enough) {
                let is_short =
                    found.as_ref().is_none_or(|(grade, _)| grade.strictness > Strictness::Full);
                let ran_out = (is_short && is_covered && effort >= most).then_some(Limit::Effort);
                let cut = harvester.reached.filter(|&limit| limit != Limit::Effort);
                return (found, chart.budget.reached.or(cut).or(ran_out));
            }
            earliest = effort + effort / 2;
        }
        let edges = chart.edges.len();
        chart.step();
        while let Some(&edge) =
            chart.covering(everything).get(examined).filter(|_| chart.edges.len() > edges)
        {
            let tiers = harvester.tiers(chart.engine, chart.edges[edge as usize].sign);
            if tiers != 0 {
                is_rooted |= tiers & 1 == 1;
                let effort = *first_complete.get_or_insert(chart.counts.effort());
                due = due.min(after(effort, slack.max(patience)));
            }
            examined += 1;
        }
    }
}

/// What a search for a known sentence teaches.
pub struct Lesson {
    /// The realization that is most like the reference.
    pub closest: Realization,
    /// The features of each step that was taken, and whether it is part of that realization.
    pub steps: Vec<(Vec<u64>, bool)>,
}

pub(super) fn learn(
    chart: &mut SemanticChart,
    harvester: &mut Harvester,
    distance: &dyn Fn(&str) -> f64,
) -> Option<Lesson> {
    let guide = chart.space.guide.as_mut()?;
    let (bonuses, taken) = (std::mem::take(&mut guide.bonuses), std::mem::take(&mut guide.taken));
    let complete = chart.covering(chart.space.meaning.everything()).to_vec();
    let search = Search { results: ORACLE_RESULTS, ..harvester.search.clone() };
    let mut oracle = Harvester {
        search: &search,
        roots: harvester.roots.clone(),
        scorer: &Indifferent,
        finisher: harvester.finisher.fresh(),
        memo: harvester.memo,
        budget: harvester.budget,
        reached: None,
        rejections: Vec::new(),
    };
    let tiers: Vec<u64> = complete
        .iter()
        .map(|&edge| oracle.tiers(chart.engine, chart.edges[edge as usize].sign))
        .collect();
    let mut origins = Vec::new();
    let realizations = (0..=oracle.roots.last()?.tier.min(63)).find_map(|tier| {
        let edges: Vec<EdgeId> = complete
            .iter()
            .zip(&tiers)
            .filter(|(_, tiers)| *tiers >> tier & 1 == 1)
            .map(|(&edge, _)| edge)
            .collect();
        let realizations = oracle.unpack(
            chart,
            &edges,
            Grade { tier, ..Grade::default() },
            Some(&bonuses),
            |unpacker, unpacked| {
                let used = origins.push_mut(Vec::new());
                unpacker.each_origin(unpacked, |_, origin| used.push(origin.clone()));
            },
        );
        (!realizations.is_empty()).then_some(realizations)
    })?;
    let scored =
        realizations.into_iter().zip(origins).map(|found| (distance(&found.0.surface), found));
    let (_, (closest, origins)) = scored.min_by(|a, b| a.0.total_cmp(&b.0))?;
    let guide = chart.space.guide.as_ref()?;
    let good: FxHashSet<_> =
        origins.iter().flat_map(|origin| guide.steps_of(origin, &chart.words)).collect();
    Some(Lesson {
        closest,
        steps: taken
            .into_iter()
            .map(|taken| (taken.features.into_vec(), good.contains(&taken.step)))
            .collect(),
    })
}
