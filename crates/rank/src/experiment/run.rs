//! Trains and tests each ranker on each split, and keeps each result under a hash of all that it
//! depends on.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use locute_files::{Format, Stored, StoredWriter};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::splits::{Split, folds};
use super::variants::Variant;
use super::{Plan, Report};
use crate::learn::Prepared;
use crate::{CandidateLists, Error, Measures, Outcome, Ranker, Result, formats};

const RUN: Format = Format { kind: "experiment run", version: 1 };

/// One ranker on one split.
#[derive(Serialize, Deserialize)]
pub(super) struct Run {
    pub(super) outcomes: Vec<Outcome>,
    pub(super) training_items: usize,
    pub(super) features: usize,
    pub(super) variance: f64,
}

/// A ranker has been tested on all splits.
pub struct Progress<'a> {
    /// Its name.
    pub ranker: &'a str,
    /// How many rankers are done.
    pub done: usize,
    /// How many there are.
    pub total: usize,
    /// Whether all its results were there from an earlier run.
    pub reused: bool,
}

struct Bench<'a> {
    plan: &'a Plan,
    lists: &'a CandidateLists,
    fingerprint: u64,
    measures: Measures<'a>,
    splits: Vec<Split>,
    runs: PathBuf,
}

impl Plan {
    /// Runs what `folder` has no result for yet, and writes `report.json` and `report.html` there.
    pub fn run(&self, folder: &Path, progress: impl Fn(Progress)) -> Result<Report> {
        let (lists, splits) = self.load()?;
        let bench = self.bench(&lists, splits, folder)?;
        let results = bench.run_each(&Vec::from_iter(&self.variants), progress)?;
        let report = Report::new(self, &lists, &bench.measures, &results);
        report.save(folder)?;
        Ok(report)
    }

    /// As [`run`](Self::run), but only the rankers at some positions, and with no report.
    pub fn run_some(
        &self,
        folder: &Path,
        is_wanted: impl Fn(usize) -> bool,
        progress: impl Fn(Progress),
    ) -> Result<()> {
        let (lists, splits) = self.load()?;
        let wanted =
            (0..self.variants.len()).filter(|&at| is_wanted(at)).map(|at| &self.variants[at]);
        self.bench(&lists, splits, folder)?.run_each(&Vec::from_iter(wanted), progress).map(drop)
    }

    fn bench<'a>(
        &'a self,
        lists: &'a CandidateLists,
        splits: Vec<Split>,
        folder: &Path,
    ) -> Result<Bench<'a>> {
        let runs = folder.join("runs");
        std::fs::create_dir_all(&runs).map_err(locute_files::Error::at(&runs))?;
        let measures = Measures::new(lists, self.n_best, self.min_candidates, &self.metrics);
        Ok(Bench { plan: self, lists, fingerprint: lists.fingerprint(), measures, splits, runs })
    }

    fn load(&self) -> Result<(CandidateLists, Vec<Split>)> {
        if self.data.is_empty() {
            return Err(Error::Unusable("the experiment names no `data`".into()));
        }
        let mut lists = formats::read(&self.data)?;
        let first_test = lists.len();
        if !self.test.is_empty() {
            lists = CandidateLists::concatenate(&[lists, formats::read(&self.test)?]);
        }
        if let Some(metric) = self.grade {
            lists = lists.graded_by(metric)?;
        }
        let usable = (0..lists.len()).filter(|&index| lists.item(index).offers_choice());
        let (train, test): (Vec<_>, Vec<_>) = usable.partition(|&index| index < first_test);
        let mut splits = match self.test.is_empty() {
            true => folds(&train, self.folds, self.folding, self.seed)?,
            false => vec![Split { train, test }],
        };
        splits.truncate(self.run_folds.unwrap_or(usize::MAX));
        let mut tested = splits.iter().flat_map(|split| &split.test);
        if !tested.any(|&index| lists.item(index).len() >= self.min_candidates) {
            let least = self.min_candidates;
            return Err(Error::Unusable(format!(
                "no test item offers a choice among {least} or more candidates"
            )));
        }
        Ok((lists, splits))
    }
}

impl Bench<'_> {
    fn run_each(
        &self,
        variants: &[&Variant],
        progress: impl Fn(Progress),
    ) -> Result<Vec<Vec<Run>>> {
        let mut results = Vec::new();
        // Enough rankers at a time to give each thread a split.
        for group in variants.chunks(rayon::current_num_threads().div_ceil(self.splits.len())) {
            let finished: Vec<_> = group.par_iter().map(|variant| self.run_all(variant)).collect();
            for (variant, finished) in group.iter().zip(finished) {
                let ranker = &variant.name;
                let (runs, reused) = finished
                    .map_err(|error| Error::Unusable(format!("ranker `{ranker}`: {error}")))?;
                results.push(runs);
                progress(Progress { ranker, done: results.len(), total: variants.len(), reused });
            }
        }
        Ok(results)
    }

    /// The ranker's run on each split, and whether all were there already.
    fn run_all(&self, variant: &Variant) -> Result<(Vec<Run>, bool)> {
        if let Some(path) = &variant.model {
            let scoring = Ranker::open(path)?.scoring(self.lists)?;
            let run = |split: &Split| Run {
                outcomes: self.measures.outcomes(&scoring, split.test.clone()),
                training_items: 0,
                features: scoring.features(),
                variance: 0.0,
            };
            return Ok((self.splits.iter().map(run).collect(), false));
        }
        let paths: Vec<_> = self.splits.iter().map(|split| self.path(variant, split)).collect();
        let load = |path: &PathBuf| Stored::open(path, RUN)?.value::<Run>("run");
        let missing: Vec<_> =
            self.splits.iter().zip(&paths).filter(|(_, path)| load(path).is_err()).collect();
        if !missing.is_empty() {
            let prepared = variant.training.prepare(self.lists)?;
            // One task for each thread, not for each split: a waiting thread would start ever more
            // splits, and hold the memory of all.
            let next = AtomicUsize::new(0);
            (0..rayon::current_num_threads()).into_par_iter().try_for_each(|_| {
                std::iter::from_fn(|| missing.get(next.fetch_add(1, Ordering::Relaxed)))
                    .try_for_each(|(split, path)| self.run(variant, &prepared, split, path))
            })?;
        }
        Ok((paths.iter().map(load).collect::<std::result::Result<_, _>>()?, missing.is_empty()))
    }

    fn path(&self, variant: &Variant, split: &Split) -> PathBuf {
        let Plan { seed, n_best, min_candidates, .. } = self.plan;
        let (release, data) = (env!("CARGO_PKG_VERSION"), self.fingerprint);
        let inputs =
            (release, data, &variant.training, variant.share, split, seed, n_best, min_candidates);
        let hash = xxh3_64(&serde_json::to_vec(&inputs).expect("settings are plain data"));
        self.runs.join(format!("{hash:016x}"))
    }

    fn run(
        &self,
        variant: &Variant,
        prepared: &Prepared,
        split: &Split,
        path: &Path,
    ) -> Result<()> {
        let trained = prepared.train(&split.training_share(variant.share, self.plan.seed))?;
        let run = Run {
            outcomes: self.measures.outcomes(&trained.scoring, split.test.clone()),
            training_items: trained.items,
            features: trained.features,
            variance: trained.variance,
        };
        let mut file = StoredWriter::new(RUN);
        file.value("run", &run);
        Ok(file.save(path)?)
    }
}
