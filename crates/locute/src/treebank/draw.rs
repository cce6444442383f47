//! Makes the `.lists` files from the `.trees` files: labels the candidates, drops the items that
//! offer no choice, and draws the features.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use locute_files::Stored;
use locute_grammar::Grammar;
use locute_rank::{CandidateLists, ItemBuilder, ItemInfo, ListsBuilder, Model, PackedItem};
use rayon::prelude::*;

use super::experts::{FOLDS, Originals, fold};
use super::part::{self, Item};
use super::{Equivalences, Labelling, Searched, is_treebank, part_path};
use crate::ranking::{self, Experts, Extractor, Features, Labels, NeuralModel, STEPS};
use crate::{Error, Result};

/// Which features to draw, and with which language models.
#[derive(Clone, Default)]
pub struct Recipe {
    features: Features,
    experts: Experts,
    neural: Option<NeuralModel>,
    /// Whether the experts are a ranker's, so that none is trained on this treebank.
    is_complete: bool,
}

impl Recipe {
    /// For training. The score of `language_model` is template 42, and that of `neural` is called so.
    pub fn new(
        features: Features,
        language_model: Option<locute_lm::Model>,
        neural: Option<NeuralModel>,
    ) -> Self {
        let experts = Experts { outside: language_model, ..Experts::default() };
        Self { features, experts, neural, is_complete: false }
    }

    /// That of a ranker, for evaluating it.
    pub fn like(model: &Model, grammar: &Grammar) -> Result<Self> {
        ranking::check_grammar(model, grammar)?;
        let features = ranking::described_features(&model.extras);
        Ok(Self {
            features: features.unwrap_or_else(|| Features::of(model)),
            experts: Experts::restore(&model.extras)?,
            neural: NeuralModel::of(model)?,
            is_complete: true,
        })
    }
}

/// How to turn a treebank's candidates into lists that a ranker is trained or tested on.
#[derive(Clone, Default)]
pub struct Drawing {
    /// What counts as matching the original.
    pub labelling: Labelling,
    /// Names of entries and rules that count as the same.
    pub equivalences: Equivalences,
    /// The features.
    pub recipe: Recipe,
}

/// What a treebank holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drawn {
    /// The gold items that were searched.
    pub items: usize,
    /// Those with a complete realization.
    pub realized: usize,
    /// Those with a candidate that matches the original.
    pub matched: usize,
    /// Those in which some candidate is better than another.
    pub kept: usize,
    /// The candidates of those.
    pub candidates: usize,
}

impl Drawing {
    /// Writes the lists of some `treebanks` to the folder `output`, in place of any that it has.
    /// The search's own model is that of the first treebank that has one.
    pub fn draw(
        &self,
        grammar: &Arc<Grammar>,
        treebanks: &[PathBuf],
        output: &Path,
    ) -> Result<Drawn> {
        let (mut parts, mut shared) = (Vec::new(), ListsBuilder::default());
        for folder in treebanks {
            if !is_treebank(folder) {
                return Err(Error::Unusable(format!(
                    "{} holds no treebank's candidates; give either profiles or treebanks",
                    folder.display()
                )));
            }
            let Searched { parts: count, learner, .. } = Searched::open(folder)?;
            parts.extend((0..count).map(|number| part_path(folder, number)));
            if let Some(learner) = learner {
                let attachments = &mut shared.extras.attachments;
                attachments.entry(STEPS.to_owned()).or_insert_with(|| learner.weights());
            }
        }
        let old = old_lists(output, treebanks)?;
        let (experts, by_fold) = self.experts(grammar, &parts)?;
        let labels = Arc::new(Labels::new(grammar.clone()));
        let extractor = |experts| Extractor::new(labels.clone(), self.recipe.features, experts);
        let extractors: Vec<_> = by_fold.into_iter().map(extractor).collect();

        let unfinished = output.join(locute_rank::formats::UNFINISHED);
        let (mut drawn, mut old) = (Drawn::default(), old.into_iter());
        for (number, path) in parts.iter().enumerate() {
            let items = part::load(path, grammar)?;
            let lists = self.lists(grammar, &extractors, &items, &mut drawn);
            // Only now that the grammar is known to fit; old and new lists must never be mixed.
            locute_files::write_whole(&unfinished, |_| Ok(()))?;
            for path in old.by_ref() {
                std::fs::remove_file(&path).map_err(locute_files::Error::at(&path))?;
            }
            lists.save(&part_path(output, number).with_extension("lists"))?;
        }
        ranking::describe(&mut shared.extras, grammar, self.recipe.features);
        experts.store(&mut shared.extras);
        self.recipe.neural.iter().for_each(|neural| neural.describe(&mut shared.extras));
        shared.finish().save(&output.join("shared.lists"))?;
        if unfinished.exists() {
            std::fs::remove_file(&unfinished).map_err(locute_files::Error::at(&unfinished))?;
        }
        Ok(drawn)
    }

    /// The experts that the ranker keeps, and those that judge each fold.
    fn experts(&self, grammar: &Grammar, parts: &[PathBuf]) -> Result<(Experts, Vec<Experts>)> {
        let Recipe { features, experts, is_complete, .. } = &self.recipe;
        if *is_complete || !Originals::are_needed(features) {
            return Ok((experts.clone(), vec![experts.clone(); FOLDS]));
        }
        let originals = Originals::load(parts, grammar)?;
        let train = |left_out| originals.train(features, experts.clone(), left_out);
        Ok((train(None)?, (0..FOLDS).map(Some).map(train).collect::<Result<_>>()?))
    }

    fn lists(
        &self,
        grammar: &Grammar,
        extractors: &[Extractor],
        items: &[Item],
        drawn: &mut Drawn,
    ) -> CandidateLists {
        let label_and_pack = |builder: &mut ItemBuilder, item: &Item| {
            let labels = self.labelling.grade(grammar, &self.equivalences, item);
            let extractor = &extractors[fold(&item.text)];
            let pack =
                || pack(builder, extractor, self.recipe.neural.as_ref(), item, &labels.grades);
            (labels.has_match, labels.offers_choice().then(pack))
        };
        let packed: Vec<_> = items.par_iter().map_init(Default::default, label_and_pack).collect();
        let mut lists = ListsBuilder::default();
        for (item, (has_match, packed)) in items.iter().zip(packed) {
            drawn.items += 1;
            drawn.realized += usize::from(!item.candidates.is_empty());
            drawn.matched += usize::from(has_match);
            if let Some(packed) = packed {
                drawn.kept += 1;
                drawn.candidates += item.candidates.len();
                lists.push(&packed);
            }
        }
        lists.finish()
    }
}

fn pack(
    builder: &mut ItemBuilder,
    extractor: &Extractor,
    neural: Option<&NeuralModel>,
    item: &Item,
    grades: &[f32],
) -> PackedItem {
    let extraction = extractor.for_input(&item.input);
    let sentences = Vec::from_iter(item.candidates.iter().map(|it| it.surface.as_str()));
    let mut judgments = neural.into_iter().flat_map(|neural| neural.score(&sentences));
    for (candidate, &grade) in item.candidates.iter().zip(grades) {
        builder.candidate(&candidate.surface, grade);
        extraction.extract(candidate, builder);
        if let Some(judgment) = judgments.next() {
            NeuralModel::emit(judgment, builder);
        }
    }
    builder.finish(ItemInfo {
        id: item.id.to_string(),
        reference: item.text.clone(),
        group: item.profile.clone(),
        ..ItemInfo::default()
    })
}

/// The lists that an earlier drawing left in `output`, which is made if it is not there.
fn old_lists(output: &Path, treebanks: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let at = locute_files::Error::at(output);
    std::fs::create_dir_all(output).map_err(&at)?;
    let paths = output.read_dir().and_then(|files| files.map(|file| Ok(file?.path())).collect());
    let is_drawn = |path: &PathBuf| {
        let stem = path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default();
        (stem == "shared" || stem.parse::<usize>().is_ok())
            && Stored::kind_of(path).is_some_and(|kind| kind == CandidateLists::FORMAT.kind)
    };
    let paths: Vec<PathBuf> = paths.map_err(&at)?;
    let (lists, others): (Vec<_>, Vec<_>) = paths.into_iter().partition(is_drawn);
    let own = output.canonicalize().map_err(&at)?;
    let is_source = treebanks.iter().any(|folder| folder.canonicalize().is_ok_and(|it| it == own));
    if is_source || others.iter().all(|other| locute_files::is_hidden(other)) {
        return Ok(lists);
    }
    Err(Error::Unusable(format!("{} holds other files; choose another folder", output.display())))
}
