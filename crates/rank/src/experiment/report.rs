use std::path::Path;

use locute_files::write_whole;
use locute_metrics::{sign_test, wilcoxon};
use serde::Serialize;

use super::run::Run;
use super::variants::{Point, Variant};
use super::{Plan, html};
use crate::{Breakdown, CandidateLists, Measures, Outcome, Result, Training};

/// The results of an experiment.
#[derive(Serialize)]
pub struct Report {
    /// The version of this structure in JSON.
    pub version: u32,
    /// The experiment's title.
    pub title: String,
    /// How the items were split, in words.
    pub design: String,
    /// The n of `n_best`.
    pub n: usize,
    /// The rankers, in the file's order.
    pub rankers: Vec<Row>,
    /// The place of the one with the best exact match.
    pub best: usize,
    /// Where two rankers differ; `None` if there is only one.
    pub differences: Option<Differences>,
}

/// One ranker's results, over the test items of all splits.
#[derive(Serialize)]
pub struct Row {
    /// Its name, with its place in a grid, an ablation or a curve.
    pub name: String,
    /// The experiment file's remark.
    pub note: String,
    /// Its settings; `None` for a model from a file.
    pub training: Option<Training>,
    /// The items trained on, averaged over the splits.
    pub training_items: f64,
    /// The features with a weight, averaged over the splits.
    pub features: f64,
    /// The variance in each split; 0 where nothing was learned.
    pub variances: Vec<f64>,
    /// Exact match in each split.
    pub splits: Vec<f64>,
    /// The sign test's p-value for its exact match against the best ranker's.
    pub sign_test: f64,
    /// Wilcoxon's p-value for the same.
    pub wilcoxon: f64,
    /// Its figures.
    #[serde(flatten)]
    pub figures: Breakdown,
    #[serde(skip)]
    pub(super) point: Option<Point>,
}

/// The items on which one of two rankers does better.
#[derive(Serialize)]
pub struct Differences {
    /// Their names.
    pub rankers: [String; 2],
    /// The sign test's p-value.
    pub sign_test: f64,
    /// The items.
    pub items: Vec<Difference>,
}

/// An item on which one of two rankers does better.
#[derive(Serialize)]
pub struct Difference {
    /// Its source.
    pub group: String,
    /// Its name there.
    pub id: String,
    /// The text that a person wrote, if known.
    pub reference: String,
    /// Each ranker's choice: its text, or else its number from 1.
    pub choices: [String; 2],
    /// Each ranker's credit, from 0 to 1.
    pub exact: [f64; 2],
}

fn exact(outcomes: &[Outcome]) -> Vec<f64> {
    outcomes.iter().map(|outcome| outcome.exact).collect()
}

impl Report {
    /// The files that an experiment writes in its folder.
    pub const FILES: [&str; 2] = ["report.json", "report.html"];

    pub(super) fn new(
        plan: &Plan,
        lists: &CandidateLists,
        measures: &Measures,
        results: &[Vec<Run>],
    ) -> Self {
        let pool = |runs: &Vec<Run>| {
            let mut outcomes: Vec<_> = runs.iter().flat_map(|run| run.outcomes.clone()).collect();
            outcomes.sort_by_key(|outcome| outcome.item);
            outcomes
        };
        let outcomes: Vec<_> = results.iter().map(pool).collect();
        let total = |ranker: usize| exact(&outcomes[ranker]).iter().sum::<f64>();
        let mut order: Vec<_> = (0..results.len()).collect();
        order.sort_by(|&a, &b| total(b).total_cmp(&total(a)));
        let best = exact(&outcomes[order[0]]);
        let row = |((variant, runs), outcomes): ((&Variant, &Vec<Run>), &Vec<Outcome>)| {
            let mean = |of: fn(&Run) -> usize| {
                runs.iter().map(of).sum::<usize>() as f64 / runs.len() as f64
            };
            let split = |run: &Run| {
                100.0 * exact(&run.outcomes).iter().sum::<f64>() / run.outcomes.len() as f64
            };
            Row {
                name: variant.name.clone(),
                note: variant.note.clone(),
                training: variant.model.is_none().then(|| variant.training.clone()),
                training_items: mean(|run| run.training_items),
                features: mean(|run| run.features),
                variances: runs.iter().map(|run| run.variance).collect(),
                splits: runs.iter().map(split).collect(),
                sign_test: sign_test(&exact(outcomes), &best),
                wilcoxon: wilcoxon(&exact(outcomes), &best),
                figures: measures.break_down(outcomes),
                point: variant.point.clone(),
            }
        };
        let rankers: Vec<_> = plan.variants.iter().zip(results).zip(&outcomes).map(row).collect();
        let place = |name: &String| rankers.iter().position(|row| row.name == *name).unwrap_or(0);
        let pair = plan.compare.as_ref().map(|names| names.each_ref().map(place));
        let differences = pair.or(order.first_chunk().copied()).map(|pair| {
            let names = pair.map(|ranker| rankers[ranker].name.clone());
            Differences::new(lists, names, pair.map(|ranker| &outcomes[ranker][..]))
        });
        let (title, design) = (plan.title.clone(), design(plan, best.len()));
        Self { version: 1, title, design, n: plan.n_best, rankers, best: order[0], differences }
    }

    pub(super) fn save(&self, folder: &Path) -> Result<()> {
        let [json, page] = Self::FILES.map(|name| folder.join(name));
        write_whole(&json, |file| {
            serde_json::to_writer_pretty(&mut *file, self)?;
            writeln!(file)
        })?;
        Ok(write_whole(&page, |file| html::write(self, file))?)
    }
}

fn design(plan: &Plan, items: usize) -> String {
    let split = match plan.run_folds {
        _ if !plan.test.is_empty() => "Held-out test".to_owned(),
        Some(run) if run < plan.folds => format!("{run} out of {} folds", plan.folds),
        _ => format!("{}-fold cross-validation", plan.folds),
    };
    let grade =
        plan.grade.map_or(String::new(), |metric| format!(" The best by {metric} is preferred."));
    let least = plan.min_candidates.max(2);
    format!("{split} on {items} items that offer a choice among {least} or more candidates.{grade}")
}

impl Differences {
    fn new(lists: &CandidateLists, rankers: [String; 2], [first, second]: [&[Outcome]; 2]) -> Self {
        let difference = |(a, b): (&Outcome, &Outcome)| {
            let item = lists.item(a.item);
            let choice = |outcome: &Outcome| match item.text(outcome.chosen) {
                "" => format!("candidate {}", outcome.chosen + 1),
                text => text.to_owned(),
            };
            Difference {
                group: item.group().to_owned(),
                id: item.id().to_owned(),
                reference: item.reference().to_owned(),
                choices: [a, b].map(choice),
                exact: [a.exact, b.exact],
            }
        };
        let items = first.iter().zip(second).filter(|(a, b)| a.exact != b.exact).map(difference);
        Self {
            rankers,
            sign_test: sign_test(&exact(first), &exact(second)),
            items: items.collect(),
        }
    }
}
