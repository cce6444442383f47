//! Turns what a search found, or failed to find, into an answer with its reasons.

use locute_mrs::Strictness;

use super::harvest::{Harvester, SemanticChart};
use super::strategy::Found;
use super::{Failure, Generated, Note};
use crate::limits::Limit;

impl Harvester<'_, '_> {
    /// `is_covered` says whether look-up had an entry or a rule for each relation.
    pub(super) fn conclude(
        &mut self,
        chart: &mut SemanticChart,
        found: Found,
        limit: Option<Limit>,
        is_covered: bool,
        generated: &mut Generated,
    ) {
        let (grammar, is_exact) = (chart.engine.grammar, chart.space.guide.is_none());
        let notes = &mut generated.notes;
        notes.extend(limit.map(Note::Limit));
        // A grammar keeps rules back just because they feed themselves, so that is no news.
        let cycles = chart.cycles.iter().map(|&rule| &grammar.rules()[rule as usize]);
        let cycles: Vec<String> = cycles
            .filter(|rule| !rule.is_ignored_in_generation)
            .map(|rule| rule.name.clone())
            .collect();
        if !cycles.is_empty() && (found.is_none() || is_exact && self.search.results > 1) {
            notes.push(Note::Cycle(cycles));
        }
        let is_full = found.as_ref().is_some_and(|(grade, _)| grade.strictness == Strictness::Full);
        // Otherwise the limit is the reason, and what time is left belongs to the pieces.
        let has_run_its_course = limit.is_none_or(|limit| !is_exact && limit != Limit::Time);
        if is_full {
            // The reserve has covered what was missing, and the flaws have done no harm.
            notes.retain(|note| !matches!(note, Note::Failure(_) | Note::Doubtful(_)));
        } else if is_covered && has_run_its_course {
            notes.extend(self.diagnose(chart).into_iter().map(Note::Failure));
        }
        // A default such as `untensed` can leave a phrase that is complete, but is no sentence.
        let is_rootless = |note: &Note| matches!(note, Note::Failure(Failure::Root { .. }));
        if found.is_none() && notes.iter().any(is_rootless) && !generated.defaults.is_empty() {
            notes.push(Note::Defaults(generated.defaults.clone()));
        }
        if let Some((grade, realizations)) = found {
            let root = self.roots.iter().find(|root| root.tier == grade.tier && grade.tier > 0);
            notes.extend(root.map(|root| Note::WiderRoot(root.name.to_owned())));
            notes.extend((!is_full).then_some(Note::Relaxed(grade.strictness)));
            let reserve = self.reserve.iter();
            notes.extend(reserve.flat_map(|reserve| reserve.notes(grammar, &realizations[0])));
            generated.realizations = realizations;
        } else if !self.search.strict
            && !is_exact
            && let Some((joined, note)) = self.join_pieces(chart)
        {
            generated.realizations.push(joined);
            notes.push(note);
        }
        if !is_full && limit != Some(Limit::Time) && self.budget.is_late() {
            notes.push(Note::Limit(Limit::Time));
        }
    }
}
