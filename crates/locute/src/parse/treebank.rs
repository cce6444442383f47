//! Builds a parse treebank: trains the tagger on gold derivations, parses with it, and draws the
//! features of each sentence's best readings.
//!
//! The tagger's scores are features, and would look too good on the sentences that it learned from.
//! So each sentence is parsed with a tagger that has not seen it. For the same reason a gold reading
//! that the search missed is not added: a ranker would learn to prefer what the tagger does not. The
//! candidates that are most like it are preferred in its place.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use locute_chart::{Example, ParseModels, ParseNote, Reading, Rivals, Search, Tagger, Tree};
use locute_grammar::Grammar;
use locute_rank::{FeatureSink, ItemBuilder, ItemInfo, ListsBuilder, PackedItem, Symbol};
use locute_tsdb::GoldItem;
use xxhash_rust::xxh3::xxh3_64;

use super::chart_parser;
use super::features::{PATHS, ParseFeatures};
use super::generative::{Generative, MODELS};
use crate::ranking::GRAMMAR;
use crate::treebank::{Split, gold_items};
use crate::{Error, Result, map_in_order};

const GENERATIVE: Symbol = Symbol::new("generative");
const PERFECT_TAGS: Symbol = Symbol::new("perfect-tags");

/// A gold item whose derivation is one of the grammar's.
pub struct GoldSentence {
    info: ItemInfo,
    example: Example,
}

impl GoldSentence {
    /// The usable gold items of a profile, and the number of the others.
    pub fn read(grammar: &Grammar, profile: &Path, split: Split) -> Result<(Vec<Self>, usize)> {
        let (group, items) = gold_items(profile, split)?;
        let total = items.len();
        let sentence = |GoldItem { id, input, derivation, .. }| {
            let example = Example::new(grammar, &input, &derivation.parse().ok()?)?;
            let info = ItemInfo { id: id.to_string(), group: group.clone(), ..ItemInfo::default() };
            let metadata = [("input".to_owned(), input)].into();
            Some(Self { info: ItemInfo { metadata, ..info }, example })
        };
        let sentences: Vec<Self> = items.into_iter().filter_map(sentence).collect();
        let unusable = total - sentences.len();
        Ok((sentences, unusable))
    }
}

/// How to build a parse treebank.
pub struct ParseTreebank {
    /// Where it goes.
    pub folder: PathBuf,
    /// How to find each item's candidates. If this is exact, an item has all its readings, and is
    /// left out if they are too many.
    pub search: Search,
    /// How many items to parse at most. The tagger learns from all.
    pub sample: usize,
    /// Longer items are not parsed.
    pub max_tokens: usize,
    /// Into how many parts the sample is split, each with a tagger that has not seen it.
    pub folds: usize,
    /// The paths in the sign whose values are features.
    pub paths: Vec<String>,
    /// Also draw the generative models' scores and the perfect tagger's, which serve only to compare.
    pub has_baselines: bool,
    /// How many threads parse.
    pub threads: usize,
}

/// How far a parse treebank has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct ParseProgress {
    /// The items of the sample.
    pub items: usize,
    /// Those that have been parsed.
    pub done: usize,
    /// Those whose gold reading was found, within the limits.
    pub matched: usize,
    /// Those with a better and a worse candidate.
    pub kept: usize,
    /// The candidates of those.
    pub candidates: usize,
}

/// What parses one fold.
struct Fold<'a> {
    features: &'a ParseFeatures,
    tagger: Tagger,
    generative: Option<Generative>,
    search: &'a Search,
}

/// What came of one sentence.
struct Listed {
    has_gold: bool,
    candidates: usize,
    /// Their features, if they offer a choice.
    item: Option<PackedItem>,
}

impl ParseTreebank {
    /// Builds the treebank, and tells `report` how it goes.
    pub fn build(
        &self,
        grammar: &Arc<Grammar>,
        sentences: &[GoldSentence],
        mut report: impl FnMut(ParseProgress),
    ) -> Result<()> {
        const REPORT_EVERY: usize = 500;
        locute_chart::Parser::check_search(grammar, &self.search).map_err(Error::Unusable)?;
        if let Some(path) = self.paths.iter().find(|path| grammar.types().path(path).is_none()) {
            return Err(Error::Unusable(format!("the grammar has no path {path}")));
        }
        std::fs::create_dir_all(&self.folder).map_err(locute_files::Error::at(&self.folder))?;
        let examples: Vec<&Example> = sentences.iter().map(|sentence| &sentence.example).collect();
        let rivals = Rivals::new(&mut chart_parser(grammar, Default::default()), &examples);
        let train = |examples: &[&Example]| {
            let too_few = || Error::Unusable("too few gold items fit the grammar".to_owned());
            Tagger::train(grammar, examples, &rivals).ok_or_else(too_few)
        };
        let mut lists = ListsBuilder::default();
        let parts = train(&examples)?.parts();
        lists.extras.attachments.extend(Tagger::PARTS.map(String::from).into_iter().zip(parts));

        let features = ParseFeatures::new(grammar.clone(), self.paths.iter().map(String::as_str))
            .for_search(&self.search);
        let (sample, mut items) = (self.sample(sentences), Vec::new());
        let mut progress = ParseProgress { items: sample.len(), ..ParseProgress::default() };
        for fold in 0..self.folds.min(sample.len()) {
            let held: Vec<usize> = sample.iter().copied().skip(fold).step_by(self.folds).collect();
            let is_seen = |(at, _): &(usize, _)| held.binary_search(at).is_err();
            let seen: Vec<&Example> =
                examples.iter().copied().enumerate().filter(is_seen).map(|(_, own)| own).collect();
            let mut generative = self.has_baselines.then(Generative::default);
            generative
                .iter_mut()
                .for_each(|model| seen.iter().for_each(|own| model.count(&own.tree)));
            let fold = Fold {
                features: &features,
                tagger: train(&seen)?,
                generative,
                search: &self.search,
            };
            let deliver = |at, listed: Option<Option<Listed>>| {
                progress.done += 1;
                if let Some(Listed { has_gold, candidates, item }) = listed.flatten() {
                    progress.matched += usize::from(has_gold);
                    if let Some(item) = item {
                        progress.kept += 1;
                        progress.candidates += candidates;
                        items.push((at, item));
                    }
                }
                if progress.done.is_multiple_of(REPORT_EVERY) || progress.done == progress.items {
                    report(progress);
                }
                Ok::<(), Error>(())
            };
            let worker = || (chart_parser(grammar, Default::default()), ItemBuilder::default());
            let work =
                |(parser, item): &mut (_, _), &at: &usize| fold.list(parser, item, &sentences[at]);
            map_in_order(held.into_iter(), self.threads, worker, work, deliver)?;
        }
        items.sort_by_key(|&(at, _)| at);
        items.into_iter().for_each(|(_, item)| lists.push(&item));
        lists.extras.metadata.extend([
            (GRAMMAR.to_owned(), grammar.version().to_owned()),
            (
                "rules".to_owned(),
                grammar.rules().iter().map(|rule| &*rule.name).collect::<Vec<_>>().join(" "),
            ),
            (PATHS.to_owned(), self.paths.join(" ")),
        ]);
        Ok(lists.finish().save(&self.folder.join("parses.lists"))?)
    }

    /// The positions of the items to parse, in order.
    fn sample(&self, sentences: &[GoldSentence]) -> Vec<usize> {
        let is_short = |&at: &usize| sentences[at].example.tokens.len() <= self.max_tokens;
        let mut sample: Vec<usize> = (0..sentences.len()).filter(is_short).collect();
        sample.sort_by_key(|&at| xxh3_64(&(at as u64).to_le_bytes()));
        sample.truncate(self.sample);
        sample.sort_unstable();
        sample
    }
}

impl Fold<'_> {
    /// `None` if an exact search gave only some of the readings, or not the gold one.
    fn list(
        &self,
        parser: &mut locute_chart::Parser,
        item: &mut ItemBuilder,
        GoldSentence { info, example }: &GoldSentence,
    ) -> Option<Listed> {
        let (tagger, paths) = (Some(&self.tagger), &self.features.paths[..]);
        let models =
            ParseModels { tagger, prunes: true, weights: [1.0; 3], paths, ..Default::default() };
        let parsed = parser.parse(&example.tokens, self.search, models);
        let is_cut = parsed.readings.len() >= self.search.results
            || parsed.notes.iter().any(|note| matches!(note, ParseNote::Limit(_)));
        let has_gold = parsed.readings.iter().any(|reading| example.is(&reading.tree));
        (!self.search.exact || has_gold && !is_cut).then_some(())?;
        let likeness = |reading: &Reading| match has_gold {
            true => example.is(&reading.tree).into(),
            false => example.likeness(&reading.tree),
        };
        let likenesses: Vec<f32> = parsed.readings.iter().map(likeness).collect();
        let (best, candidates) = (likenesses.iter().copied().fold(0.0, f32::max), likenesses.len());
        if likenesses.iter().all(|&own| own == best) {
            return Some(Listed { has_gold, candidates, item: None });
        }
        let tags = |tree: &Tree| -> Vec<_> {
            tree.nodes.iter().filter(|node| node.word.is_some()).map(|node| node.label).collect()
        };
        for (reading, likeness) in parsed.readings.iter().zip(likenesses) {
            item.candidate("", (likeness == best).into());
            self.features.extract(reading, item);
            if let Some(generative) = &self.generative {
                for (model, score) in MODELS.into_iter().zip(generative.scores(&reading.tree)) {
                    item.add(&[GENERATIVE, Symbol::new(model)], score);
                }
                item.add(&[PERFECT_TAGS], (tags(&reading.tree) == tags(&example.tree)).into());
            }
        }
        Some(Listed { has_gold, candidates, item: Some(item.finish(info.clone())) })
    }
}
