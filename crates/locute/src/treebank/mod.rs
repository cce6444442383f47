//! Builds a symmetric treebank (thesis 5.3): generates from each gold MRS, marks what matches the
//! original, and draws the features. The search's own model is trained on the way.
//!
//! A treebank is a folder of parts. Each has a `.trees` file with its sentences, which take long to
//! find, and a `.lists` file with their labels and features, which is made from that.

mod draw;
mod experts;
mod label;
mod part;
mod search;

use std::path::{Path, PathBuf};

use locute_chart::Search;
use locute_files::{Format, Stored, StoredWriter};
use locute_tsdb::{GoldItem, Profile};
use xxhash_rust::xxh3::xxh3_64;

pub use self::draw::{Drawing, Drawn, Recipe};
pub use self::label::{Equivalences, Labelling};
use crate::ranking::StepLearner;
use crate::{Error, Generator, Result};

/// About ten seconds' work, which is the most that an interruption costs.
const PART_SIZE: usize = 512;
const PROGRESS: Format = Format { kind: "treebank progress", version: 1 };
const PROGRESS_FILE: &str = "progress";

/// Which gold items of a profile to take, so that one profile can serve training and tuning.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Split {
    /// Every item
    #[default]
    All,
    /// All but each tenth
    Train,
    /// The 10th, the 20th, and so on
    Dev,
}

/// A gold item, and the name of its profile.
pub struct Source {
    profile: String,
    item: GoldItem,
}

impl Source {
    /// How many words its text has.
    pub fn words(&self) -> usize {
        self.item.input.split_whitespace().count()
    }
}

/// The gold items of a profile.
pub fn read_profile(path: &Path, split: Split) -> Result<Vec<Source>> {
    let (profile, items) = gold_items(path, split)?;
    let source = |item| Source { profile: profile.clone(), item: part::without_tokens(item) };
    Ok(items.into_iter().map(source).collect())
}

/// A profile's name, and its gold items as they are.
pub(crate) fn gold_items(path: &Path, split: Split) -> Result<(String, Vec<GoldItem>)> {
    let profile = path
        .canonicalize()
        .ok()
        .and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()))
        .unwrap_or_default();
    let is_taken = |&(number, _): &(usize, GoldItem)| {
        split == Split::All || number.is_multiple_of(10) == (split == Split::Dev)
    };
    let items = (1..).zip(Profile::open(path)?.gold_items()?).filter(is_taken);
    Ok((profile, items.map(|(_, item)| item).collect()))
}

/// How to build a treebank.
pub struct Treebank {
    /// Where it goes.
    pub folder: PathBuf,
    /// How to find each item's candidates. Unless this is exact, the search is also led to the
    /// sentence that is most like the original.
    pub search: Search,
    /// Leave information structure open, by removing each input's ICONS.
    pub removes_icons: bool,
    /// How many threads search.
    pub threads: usize,
}

/// How far a treebank's search has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// All gold items.
    pub items: usize,
    /// Those that have been searched.
    pub done: usize,
}

impl Treebank {
    /// Finds the candidates, or the rest of them, and tells `report` of each finished part. Then
    /// [draw](Drawing::draw) their labels and features.
    pub fn search(
        &self,
        generator: &Generator,
        mut sources: Vec<Source>,
        mut report: impl FnMut(Progress),
    ) -> Result<()> {
        generator.check(&self.search)?;
        std::fs::create_dir_all(&self.folder).map_err(locute_files::Error::at(&self.folder))?;
        // The search's model learns as it goes, so each part should be a sample of the whole.
        sources.sort_by_cached_key(|source| {
            xxh3_64(format!("{} {}", source.item.id, source.profile).as_bytes())
        });
        let plan = self.plan(generator, &sources);
        let (searched, mut learner) = self.resume(plan, generator, sources.len())?;
        for (number, part) in sources.chunks(PART_SIZE).enumerate().skip(searched) {
            let items = search::candidates(self, generator, part, learner.as_mut());
            part::save(&part_path(&self.folder, number), generator.grammar(), &items)?;
            self.save_progress(plan, number + 1, learner.as_ref())?;
            report(Progress { items: sources.len(), done: number * PART_SIZE + part.len() });
        }
        Ok(())
    }

    /// A hash of all that the `.trees` files depend on.
    fn plan(&self, generator: &Generator, sources: &[Source]) -> u64 {
        let items: Vec<u64> =
            sources.iter().map(|source| xxh3_64(source.item.mrs.as_bytes())).collect();
        let settings = (&self.search, self.removes_icons, generator.grammar().fingerprint(), items);
        xxh3_64(format!("{settings:?}").as_bytes())
    }

    /// How many parts an earlier run has searched, and what it had learned by then.
    fn resume(
        &self,
        plan: u64,
        generator: &Generator,
        items: usize,
    ) -> Result<(usize, Option<StepLearner>)> {
        if !is_treebank(&self.folder) {
            let known = generator.ranker().and_then(|ranker| ranker.step_weights());
            let learner = (!self.search.exact)
                .then(|| known.map_or_else(|| StepLearner::new(items), StepLearner::from_weights));
            let mut files =
                self.folder.read_dir().map_err(locute_files::Error::at(&self.folder))?;
            if files.any(|file| !file.is_ok_and(|file| locute_files::is_hidden(&file.path()))) {
                return Err(Error::Unusable(format!(
                    "{} is neither empty nor a treebank",
                    self.folder.display()
                )));
            }
            self.save_progress(plan, 0, learner.as_ref())?;
            return Ok((0, learner));
        }
        let searched = Searched::open(&self.folder)?;
        if searched.plan != plan {
            let folder = self.folder.display();
            return Err(Error::Unusable(format!(
                "{folder} holds a treebank of other items, settings or grammar; choose another folder"
            )));
        }
        Ok((searched.parts, searched.learner))
    }

    fn save_progress(&self, plan: u64, parts: usize, learner: Option<&StepLearner>) -> Result<()> {
        let mut file = StoredWriter::new(PROGRESS);
        file.value("plan", &plan);
        file.value("parts", &parts);
        learner.inspect(|learner| file.table("learner", &learner.state));
        Ok(file.save(&self.folder.join(PROGRESS_FILE))?)
    }
}

/// Whether a folder holds a treebank's candidates.
pub fn is_treebank(folder: &Path) -> bool {
    Stored::kind_of(&folder.join(PROGRESS_FILE)).is_some_and(|kind| kind == PROGRESS.kind)
}

fn part_path(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("{number:04}.trees"))
}

/// What a treebank's search has done so far.
struct Searched {
    plan: u64,
    parts: usize,
    learner: Option<StepLearner>,
}

impl Searched {
    fn open(folder: &Path) -> Result<Self> {
        let stored = Stored::open(&folder.join(PROGRESS_FILE), PROGRESS)?;
        let state = stored.has("learner").then(|| stored.table("learner")).transpose()?;
        let learner = state.map(|state| StepLearner { state: state.to_vec() });
        Ok(Self { plan: stored.value("plan")?, parts: stored.value("parts")?, learner })
    }
}
