use std::path::{Path, PathBuf};

use locute_metrics::Metric;
use serde::Deserialize;

use super::Folding;
use super::variants::{self, Variant};
use crate::{Error, Measures, Result};

/// An experiment file.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Plan {
    pub(super) title: String,
    /// What is trained on, and tested on in folds if there is no `test`.
    pub data: Vec<PathBuf>,
    /// What is tested on.
    pub test: Vec<PathBuf>,
    pub(super) folds: usize,
    pub(super) run_folds: Option<usize>,
    pub(super) folding: Folding,
    pub(super) seed: u64,
    pub(super) n_best: usize,
    pub(super) min_candidates: usize,
    pub(super) grade: Option<Metric>,
    pub(super) metrics: Vec<Metric>,
    pub(super) compare: Option<[String; 2]>,
    ranker: Vec<toml::Spanned<toml::Table>>,
    #[serde(skip)]
    pub(super) variants: Vec<Variant>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            title: String::new(),
            data: Vec::new(),
            test: Vec::new(),
            folds: 10,
            run_folds: None,
            folding: Folding::default(),
            seed: 1,
            n_best: 5,
            min_candidates: 2,
            grade: None,
            metrics: Measures::USUAL_METRICS.into(),
            compare: None,
            ranker: Vec::new(),
            variants: Vec::new(),
        }
    }
}

impl Plan {
    /// Reads and checks an experiment file. Its paths count from its folder.
    pub fn open(path: &Path) -> Result<Self> {
        let text = locute_files::read_text(path)?;
        let at = |offset: usize, problem| {
            let line = 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
            Error::Syntax { path: path.to_owned(), line, problem }
        };
        let mut plan: Self = toml::from_str(&text).map_err(|error| {
            at(error.span().map_or(0, |span| span.start), error.message().to_owned())
        })?;
        let folder = path.parent().unwrap_or(Path::new(""));
        plan.data.iter_mut().chain(&mut plan.test).for_each(|data| *data = folder.join(&data));
        if plan.title.is_empty() {
            plan.title = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        }
        for table in std::mem::take(&mut plan.ranker) {
            let start = table.span().start;
            let expanded = variants::expand(table.into_inner(), folder, plan.seed);
            for variant in expanded.map_err(|problem| at(start, problem))? {
                if plan.has(&variant.name) {
                    return Err(at(start, format!("two rankers are called `{}`", variant.name)));
                }
                plan.variants.push(variant);
            }
        }
        plan.check()
            .map_err(|problem| Error::Unusable(format!("{}: {problem}", path.display())))?;
        Ok(plan)
    }

    fn has(&self, name: &str) -> bool {
        self.variants.iter().any(|variant| variant.name == name)
    }

    fn check(&self) -> std::result::Result<(), String> {
        if self.variants.is_empty() {
            Err("an experiment needs at least one [[ranker]]".into())
        } else if self.folds < 2
            || self.run_folds.is_some_and(|run| !(1..=self.folds).contains(&run))
        {
            Err("`folds` must be at least 2, and `run-folds` from 1 to `folds`".into())
        } else if self.n_best == 0 {
            Err("`n-best` must be at least 1".into())
        } else if let Some(name) = self.compare.iter().flatten().find(|name| !self.has(name)) {
            Err(format!("`compare` names `{name}`, and no ranker is called that"))
        } else {
            Ok(())
        }
    }
}
