//! When to stop searching.

use locute_mrs::Strictness;

use super::Realization;
use super::harvest::{Grade, Harvester, SemanticChart};
use crate::limits::Limit;

/// How many sentences a pruned search gives in place of an exhaustive one that reached a limit.
pub(super) const RESCUED_RESULTS: usize = 100;

pub(super) type Found = Option<(Grade, Vec<Realization>)>;

/// Fills the chart, and gives its best sentences and the limit that ended the search, if one did.
pub(super) fn exhaust(
    chart: &mut SemanticChart,
    harvester: &mut Harvester,
) -> (Found, Option<Limit>) {
    while chart.next_cost().is_some() {
        chart.step();
    }
    let found = harvester.best(chart, harvester.loosest());
    (found, chart.budget.reached.or(harvester.reached.filter(|&limit| limit != Limit::Effort)))
}

/// The efforts and costs at which a pruned search changes course.
struct Plan {
    /// With a sentence in hand, steps that cost more than this are not worth taking.
    likely: f32,
    /// Added to each allowance, so that short inputs are not cut short.
    least: usize,
    /// Added as well when nothing else is left to try.
    margin: usize,
    /// How many times its effort so far a search goes on, by what it has just found.
    patience: [f32; 3],
    /// With no sentence by then, the reserve comes in.
    reserve: usize,
    most: usize,
}

/// How near a complete edge is to what was asked for.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Root,
    WiderRoot,
    NoRoot,
}

impl Plan {
    fn new(chart: &SemanticChart, harvester: &Harvester, is_covered: bool) -> Self {
        let (search, relations) = (harvester.search, chart.space.meaning.everything().len());
        let has_model = chart.space.guide.as_ref().is_some_and(|guide| guide.has_model());
        // More results call for more choice.
        let breadth = 1.0 + (search.results.min(1 << 16).ilog2().saturating_sub(6) as f32) / 4.0;
        let most = search.effort.saturating_mul(relations.max(5));
        let plan = match has_model {
            true => Self {
                likely: 7.0 * breadth,
                least: 800,
                margin: 700,
                patience: [3.0 * breadth, 3.0, 10.0],
                reserve: most / 5,
                most,
            },
            // Costs say little then, so a small input is searched in full.
            false => Self {
                likely: f32::INFINITY,
                least: 5_000,
                margin: 20_000,
                patience: [3.0 * breadth, 5.0, 20.0],
                reserve: most.saturating_mul(5),
                most: most.saturating_mul(10),
            },
        };
        if is_covered { plan } else { Self { reserve: 0, most: plan.most / 2, ..plan } }
    }

    /// How much more to spend after finding something with this much effort.
    fn allowance(&self, effort: usize, fit: Fit) -> usize {
        (effort as f32 * (self.patience[fit as usize] - 1.0)) as usize + self.least
    }
}

/// Takes the cheapest steps until a sentence is complete, and then those that are likely enough to
/// give the ranker a choice. A sentence that falls short only buys time for a better one.
/// `reserve` adds what the grammar normally keeps back; `is_covered` says whether that is needless.
pub(super) fn prune(
    chart: &mut SemanticChart,
    harvester: &mut Harvester,
    mut reserve: Option<impl FnOnce(&mut SemanticChart, &mut Harvester)>,
    is_covered: bool,
) -> (Found, Option<Limit>) {
    let everything = chart.space.meaning.everything();
    let plan = Plan::new(chart, harvester, is_covered);
    let (mut examined, mut is_rooted) = (0, false);
    // The efforts at which to look for sentences at the latest, and at the earliest.
    let mut due = if reserve.is_some() { plan.reserve } else { plan.most };
    let mut earliest = plan.least;
    // What was spent before the reserve came in says nothing of how hard the input is with it.
    let mut wasted = 0;
    loop {
        let (cost, effort) = (chart.next_cost(), chart.counts.effort());
        let is_spent = cost.is_none() || effort >= plan.most;
        let is_due = is_spent || effort >= due;
        if is_due || is_rooted && effort >= earliest && cost > Some(plan.likely) {
            // With nothing to fall back on, a sentence that failed its check is reason to go on.
            let persists = harvester.search.strict && is_rooted && !is_spent;
            let is_last =
                is_due && reserve.is_none() && !persists || chart.budget.reached.is_some();
            let found =
                harvester.best(chart, if is_last { harvester.loosest() } else { Strictness::Full });
            if is_last || found.as_ref().is_some_and(|(grade, _)| is_due || grade.tier == 0) {
                let ran_out =
                    (found.is_none() && is_covered && cost.is_some()).then_some(Limit::Effort);
                let cut = harvester.reached.filter(|&limit| limit != Limit::Effort);
                return (found, chart.budget.reached.or(cut).or(ran_out));
            }
            earliest = effort + effort / 2;
            if is_due {
                let again = effort + plan.allowance(effort, Fit::WiderRoot) + plan.margin;
                due = if examined == 0 { plan.most } else { again };
                if let Some(reserve) = reserve.take() {
                    reserve(chart, harvester);
                    wasted = effort;
                }
            }
        }
        let edges = chart.edges.len();
        chart.step();
        while let Some(&edge) =
            chart.covering(everything).get(examined).filter(|_| chart.edges.len() > edges)
        {
            let fit = match harvester.tiers(chart.engine, chart.edges[edge as usize].sign) {
                0 => Fit::NoRoot,
                tiers if tiers & 1 == 0 => Fit::WiderRoot,
                _ => Fit::Root,
            };
            let effort = chart.counts.effort();
            let is_last_chance = reserve.is_none() && (fit != Fit::Root || wasted > 0);
            let margin = if is_last_chance { plan.margin } else { 0 };
            if !is_rooted {
                due = due.min(effort + plan.allowance(effort - wasted, fit) + margin);
            }
            is_rooted |= fit == Fit::Root;
            examined += 1;
        }
    }
}
