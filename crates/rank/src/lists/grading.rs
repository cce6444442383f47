//! Grades from the likeness of each candidate to the reference.

use locute_metrics::{Metric, Preparation, Scorer};
use rayon::prelude::*;

use crate::{CandidateLists, Error, Item, Result};

const CASE: &str = "case";
const IGNORED: &str = "ignored";

impl CandidateLists {
    /// The same lists with other grades: `grades` gives one for each candidate of an item.
    #[must_use]
    pub fn regraded(&self, grades: impl Fn(Item) -> Vec<f32> + Sync + Send) -> Self {
        let grades: Vec<_> = self.par_items().flat_map_iter(grades).collect();
        assert_eq!(grades.len(), self.candidates(), "each candidate needs one grade");
        Self { grades: grades.into(), ..self.clone() }
    }

    /// The same lists, graded by `metric` against each item's reference.
    pub fn graded_by(&self, metric: Metric) -> Result<Self> {
        if !self.has_references() {
            let problem = format!("cannot grade by {metric}: the data has no reference texts");
            return Err(Error::Unusable(problem));
        }
        let scorer = self.text_scorer(metric);
        let sign = if metric.higher_is_better() { 1.0 } else { -1.0 };
        Ok(self.regraded(|item| {
            if item.reference().is_empty() {
                return vec![0.0; item.len()];
            }
            let statistics = (0..item.len()).map(|c| scorer.statistics(item.index(), item.text(c)));
            statistics.map(|statistics| sign * metric.sentence_score(&statistics) as f32).collect()
        }))
    }

    /// Whether any item has a reference text.
    pub fn has_references(&self) -> bool {
        self.items().any(|item| !item.reference().is_empty())
    }

    /// The same lists with one reference text for each item, or several on a line each.
    #[must_use]
    pub fn with_references(&self, references: &[String]) -> Self {
        assert_eq!(references.len(), self.len(), "each item needs its references");
        let fields = self.items().zip(references).flat_map(|(item, reference)| {
            let [id, _, group, metadata] = item.info_fields();
            [id, reference, group, metadata]
        });
        Self { infos: fields.collect(), ..self.clone() }
    }

    /// Has every metric ignore case when it compares these candidates with their references.
    pub fn ignore_case(&mut self) {
        self.extras.metadata.insert(CASE.into(), IGNORED.into());
    }

    pub(super) fn ignores_case(&self) -> bool {
        self.extras.metadata.get(CASE).is_some_and(|case| case == IGNORED)
    }

    /// A scorer against the references, which it numbers like the items.
    pub(crate) fn text_scorer(&self, metric: Metric) -> Scorer {
        let usual = metric.preparation();
        let preparation =
            Preparation { lowercase: usual.lowercase || self.ignores_case(), ..usual };
        Scorer::with_preparation(
            metric,
            preparation,
            self.items().map(|item| item.reference().lines()),
        )
    }
}
