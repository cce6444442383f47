//! Builds a symmetric treebank (thesis 5.3): generates from each gold MRS, marks what matches the
//! original, and draws the features. The search's own model is trained on the way.
//!
//! A treebank is a folder of parts. Each has a `.trees` file with its sentences, which take long to
//! find, and a `.lists` file with their labels and features, which is made from that.

mod label;
mod part;
mod search;

use std::path::{Path, PathBuf};

use locute_chart::Search;
use locute_files::{Format, Stored, StoredWriter};
use locute_rank::{CandidateLists, ItemBuilder, ItemInfo, ListsBuilder};
use locute_tsdb::{GoldItem, Profile};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

pub use self::label::{Equivalences, Labelling};
use self::part::Item;
use crate::ranking::{Extractor, GRAMMAR, STEPS, StepLearner};
use crate::{Error, Generator, Result};

/// About ten seconds' work, which is the most that an interruption costs.
const PART_SIZE: usize = 512;
const PROGRESS: Format = Format { kind: "treebank progress", version: 1 };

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
    /// What counts as matching the original.
    pub labelling: Labelling,
    /// Names of entries and rules that count as the same.
    pub equivalences: Equivalences,
    /// Leave information structure open, by removing each input's ICONS.
    pub removes_icons: bool,
    /// How many threads search.
    pub threads: usize,
}

/// How far a treebank has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// All gold items.
    pub items: usize,
    /// Those that have been searched.
    pub done: usize,
    /// Those with a complete realization.
    pub realized: usize,
    /// Those with a candidate that matches the original.
    pub matched: usize,
    /// Those in which some candidate is better than another.
    pub kept: usize,
    /// The candidates of those.
    pub candidates: usize,
}

impl Treebank {
    /// Builds the treebank, or the rest of it, and tells `report` of each finished part.
    pub fn build(
        &self,
        generator: &Generator,
        mut sources: Vec<Source>,
        mut report: impl FnMut(Progress),
    ) -> Result<Progress> {
        generator.check(&self.search)?;
        std::fs::create_dir_all(&self.folder).map_err(locute_files::Error::at(&self.folder))?;
        // The search's model learns as it goes, so each part should be a sample of the whole.
        sources.sort_by_cached_key(|source| {
            xxh3_64(format!("{} {}", source.item.id, source.profile).as_bytes())
        });
        let plan = self.plan(generator, &sources);
        let (searched, mut learner) = self.resume(plan, generator, sources.len())?;
        let extractor = Extractor::new(generator.grammar().clone());
        let mut progress = Progress { items: sources.len(), ..Progress::default() };
        for (number, sources) in sources.chunks(PART_SIZE).enumerate() {
            let path = self.folder.join(format!("{number:04}.trees"));
            let items = if number < searched {
                part::load(&path, generator.grammar())?
            } else {
                let items = search::candidates(self, generator, sources, learner.as_mut());
                part::save(&path, generator.grammar(), &items)?;
                self.save_progress(plan, number + 1, learner.as_ref())?;
                items
            };
            progress.done += sources.len();
            self.write_lists(
                &path.with_extension("lists"),
                generator,
                &extractor,
                &items,
                &mut progress,
            )?;
            report(progress);
        }
        let mut shared = ListsBuilder::default();
        shared.extras.metadata.insert(GRAMMAR.to_owned(), generator.grammar().version().to_owned());
        shared.extras.metadata.insert("rules".to_owned(), extractor.rule_names());
        shared
            .extras
            .attachments
            .extend(learner.map(|learner| (STEPS.to_owned(), learner.weights())));
        shared.finish().save(&self.folder.join("shared.lists"))?;
        Ok(progress)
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
        let path = self.folder.join("progress");
        if !path.exists() {
            let known = generator.ranker().and_then(|ranker| ranker.step_weights());
            let learner = (!self.search.exact)
                .then(|| known.map_or_else(|| StepLearner::new(items), StepLearner::from_weights));
            let mut files =
                self.folder.read_dir().map_err(locute_files::Error::at(&self.folder))?;
            if files.next().is_some() {
                return Err(Error::Unusable(format!(
                    "{} is neither empty nor a treebank",
                    self.folder.display()
                )));
            }
            self.save_progress(plan, 0, learner.as_ref())?;
            return Ok((0, learner));
        }
        let stored = Stored::open(&path, PROGRESS)?;
        if stored.value::<u64>("plan")? != plan {
            let folder = self.folder.display();
            return Err(Error::Unusable(format!(
                "{folder} holds a treebank of other items, settings or grammar; choose another folder"
            )));
        }
        let state = stored.has("learner").then(|| stored.table("learner")).transpose()?;
        Ok((stored.value("parts")?, state.map(|state| StepLearner { state: state.to_vec() })))
    }

    fn save_progress(&self, plan: u64, parts: usize, learner: Option<&StepLearner>) -> Result<()> {
        let mut file = StoredWriter::new(PROGRESS);
        file.value("plan", &plan);
        file.value("parts", &parts);
        learner.inspect(|learner| file.table("learner", &learner.state));
        Ok(file.save(&self.folder.join("progress"))?)
    }

    fn write_lists(
        &self,
        path: &Path,
        generator: &Generator,
        extractor: &Extractor,
        items: &[Item],
        progress: &mut Progress,
    ) -> Result<()> {
        let labels: Vec<_> = items
            .par_iter()
            .map(|item| self.labelling.grade(generator.grammar(), &self.equivalences, item))
            .collect();
        let kept: Vec<_> =
            items.iter().zip(&labels).filter(|(_, labels)| labels.offers_choice()).collect();
        progress.realized += items.iter().filter(|item| !item.candidates.is_empty()).count();
        progress.matched += labels.iter().filter(|labels| labels.has_match).count();
        progress.kept += kept.len();
        progress.candidates += kept.iter().map(|(item, _)| item.candidates.len()).sum::<usize>();

        let recipe = format!("{} {:?} {:?}", Extractor::VERSION, self.labelling, self.equivalences);
        let recipe = format!("{:016x}", xxh3_64(recipe.as_bytes()));
        if CandidateLists::open(path)
            .is_ok_and(|old| old.extras.metadata.get("features") == Some(&recipe))
        {
            return Ok(());
        }
        let pack = |builder: &mut ItemBuilder, &(item, labels): &(&Item, &label::Labels)| {
            for (candidate, &grade) in item.candidates.iter().zip(&labels.grades) {
                builder.candidate(&candidate.surface, grade);
                extractor.extract(&item.input, candidate, builder);
            }
            builder.finish(ItemInfo {
                id: item.id.to_string(),
                reference: item.text.clone(),
                group: item.profile.clone(),
                ..ItemInfo::default()
            })
        };
        let mut lists = ListsBuilder::default();
        kept.par_iter()
            .map_init(ItemBuilder::default, pack)
            .collect::<Vec<_>>()
            .iter()
            .for_each(|item| lists.push(item));
        lists.extras.metadata.insert("features".to_owned(), recipe);
        Ok(lists.finish().save(path)?)
    }
}
