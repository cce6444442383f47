//! What training takes from a search for a known sentence.

use rustc_hash::FxHashSet;

use super::harvest::{Grade, Harvester, SemanticChart};
use super::{Realization, Search};
use crate::unpack::Indifferent;

/// How many of the trees that agree best with a reference are compared with it.
const ORACLE_RESULTS: usize = 12;

/// What a search for a known sentence teaches.
pub struct Lesson {
    /// The realizations that are most like the reference, closest first.
    pub nearest: Vec<Realization>,
    /// The features of each step that was taken, and whether it is part of the closest.
    pub steps: Vec<(Vec<u64>, bool)>,
}

pub(super) fn learn(
    chart: &mut SemanticChart,
    harvester: &mut Harvester,
    distance: &dyn Fn(&str) -> f64,
) -> Option<Lesson> {
    let guide = chart.space.guide.as_mut()?;
    let (bonuses, taken) = (std::mem::take(&mut guide.bonuses), std::mem::take(&mut guide.taken));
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
        is_studying: true,
        reserve: None,
    };
    let complete = oracle.complete_edges(chart);
    let mut origins = Vec::new();
    let realizations = (0..=oracle.roots.last()?.tier.min(63)).find_map(|tier| {
        let realizations = oracle.unpack(
            chart,
            &complete.in_tier(tier),
            Grade { tier, ..Grade::default() },
            Some(&bonuses),
            |unpacker, unpacked| {
                let used = origins.push_mut(Vec::new());
                unpacker.each_origin(unpacked, |_, origin| used.push(origin.clone()));
            },
        );
        (!realizations.is_empty()).then_some(realizations)
    })?;
    let mut scored: Vec<_> = realizations
        .into_iter()
        .zip(origins)
        .map(|found| (distance(&found.0.surface), found))
        .collect();
    scored.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (nearest, origins): (Vec<_>, Vec<_>) = scored.into_iter().map(|(_, found)| found).unzip();
    let guide = chart.space.guide.as_ref()?;
    let good: FxHashSet<_> =
        origins[0].iter().flat_map(|origin| guide.steps_of(origin, &chart.words)).collect();
    Some(Lesson {
        nearest,
        steps: taken
            .into_iter()
            .map(|taken| (taken.features.into_vec(), good.contains(&taken.step)))
            .collect(),
    })
}
