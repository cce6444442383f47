//! A pretrained language model as one more feature. It costs a thousand times what the others do,
//! so it judges only the candidates that they leave in doubt.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use locute_chart::Realization;
use locute_neural::Hub;
use locute_rank::{Contribution, Extras, FeatureKey, FeatureSink, Model, Symbol};

use crate::{Error, Result};

const FEATURE: [Symbol; 1] = [Symbol::new("neural")];
/// The metadata with the name of the model behind that feature.
const NAME: &str = "neural language model";
/// For a ranker that was not trained with the feature. Tuned for the shipped one on dev items.
const DEFAULT_WEIGHT: f32 = 0.6;
/// The candidates in doubt: so many of the best, with scores within this margin of the first.
const SHORTLIST: usize = 8;
const MARGIN: f64 = 4.0;

/// A pretrained causal language model, and its weight in a ranking. Cloning is cheap.
#[derive(Clone)]
pub struct NeuralModel {
    name: String,
    model: Arc<locute_neural::Model>,
    /// What a nat counts for. Unless given, it is the ranker's own weight for it, or else a default.
    pub weight: Option<f32>,
}

impl NeuralModel {
    /// The model in a folder, or the one called `OWNER/NAME` on Hugging Face. That is downloaded once,
    /// and `report` is told of each file's address.
    pub fn fetch(name: &str, report: impl Fn(&str)) -> Result<Self> {
        if Path::new(name).is_dir() {
            let folder =
                std::path::absolute(name).map_err(locute_files::Error::at(name.as_ref()))?;
            return Self::open(&folder.to_string_lossy(), &folder);
        }
        let cache = cache().ok_or_else(|| {
            Error::Unusable(format!("there is no folder to keep {name} in; set LOCUTE_CACHE"))
        })?;
        Self::open(name, &Hub::from_environment(cache).fetch(name, report)?)
    }

    /// The one that a ranker was trained with, if any. Opening a ranker never downloads.
    pub(crate) fn of(ranker: &Model) -> Result<Option<Self>> {
        let Some(name) = Self::needed_by(ranker) else { return Ok(None) };
        // Joining an absolute path, as a folder's name is, gives that path.
        let folder = cache().unwrap_or_default().join(name);
        if !folder.is_dir() {
            return Err(Error::Unusable(format!(
                "this ranker needs the language model {name}, which is not here; give it with --neural-lm"
            )));
        }
        Self::open(name, &folder).map(Some)
    }

    /// The name of the one that a ranker was trained with.
    pub fn needed_by(ranker: &Model) -> Option<&str> {
        Self::named_in(&ranker.extras).filter(|_| ranker.uses(&FEATURE))
    }

    pub(crate) fn named_in(extras: &Extras) -> Option<&str> {
        extras.metadata.get(NAME).map(String::as_str)
    }

    fn open(name: &str, folder: &Path) -> Result<Self> {
        let model = Arc::new(locute_neural::Model::open(folder)?);
        Ok(Self { name: name.to_owned(), model, weight: None })
    }

    /// Says that it is behind the feature of some lists, and so of the ranker that is trained on them.
    pub(crate) fn describe(&self, extras: &mut Extras) {
        extras.metadata.insert(NAME.to_owned(), self.name.clone());
    }

    /// Takes the ranker's own weight, unless one was given.
    pub(crate) fn beside(mut self, ranker: Option<&Model>) -> Self {
        let trained = ranker.filter(|ranker| ranker.uses(&FEATURE));
        self.weight = self.weight.or(trained.map(|it| it.weight(FeatureKey::of(&FEATURE))));
        self
    }

    /// The natural logarithm of the probability of each sentence, with its end. One that the model's
    /// tokenizer refuses gets that of the least likely.
    pub fn score(&self, sentences: &[&str]) -> Vec<f32> {
        let scores = self.model.score(sentences);
        let least = scores.iter().flatten().copied().fold(0.0, f32::min);
        scores.into_iter().map(|score| score.unwrap_or(least)).collect()
    }

    /// Adds a [`score`](Self::score) to a candidate's features.
    pub(crate) fn emit(score: f32, sink: &mut dyn FeatureSink) {
        sink.add(&FEATURE, score);
    }

    pub(crate) fn contribution(score: f32) -> Contribution {
        Contribution { feature: FEATURE[0].text().to_owned(), value: 1.0, weight: score }
    }

    /// Adds its weighted judgment to the `scores` that a ranker gave some `sentences`.
    pub fn rescore(&self, sentences: &[&str], scores: &mut [f64]) {
        let weight = f64::from(self.weight.unwrap_or(DEFAULT_WEIGHT));
        rescore(scores, |shortlist| {
            let texts = Vec::from_iter(shortlist.iter().map(|&at| sentences[at]));
            self.score(&texts).into_iter().map(|score| weight * f64::from(score)).collect()
        });
    }

    pub(crate) fn rescore_realizations(&self, realizations: &mut [Realization]) {
        let (sentences, mut scores): (Vec<_>, Vec<_>) =
            realizations.iter().map(|it| (it.surface.as_str(), f64::from(it.score))).unzip();
        self.rescore(&sentences, &mut scores);
        realizations.iter_mut().zip(scores).for_each(|(it, score)| it.score = score as f32);
    }
}

fn cache() -> Option<PathBuf> {
    Some(crate::grammars::cache_folder()?.join("models"))
}

/// Takes from each candidate on the shortlist what `judge` finds it worse than the best of them.
/// The others lose as much as any of those, and so stay behind them.
fn rescore(scores: &mut [f64], judge: impl FnOnce(&[usize]) -> Vec<f64>) {
    let mut sorted = scores.to_vec();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let Some(first) = sorted.first() else { return };
    // Ties are all judged, so with no ranker at all every candidate is.
    let floor = sorted[SHORTLIST.min(sorted.len()) - 1].max(first - MARGIN);
    let shortlist = Vec::from_iter((0..scores.len()).filter(|&at| scores[at] >= floor));
    if shortlist.len() < 2 {
        return;
    }
    let judgments = judge(&shortlist);
    let best = judgments.iter().copied().fold(f64::MIN, f64::max);
    let mut all = vec![judgments.iter().copied().fold(best, f64::min); scores.len()];
    shortlist.into_iter().zip(judgments).for_each(|(at, judgment)| all[at] = judgment);
    scores.iter_mut().zip(all).for_each(|(score, judgment)| *score += judgment - best);
}

#[cfg(test)]
mod tests {
    use super::{MARGIN, SHORTLIST, rescore};

    #[test]
    fn only_close_rivals_are_judged_and_the_rest_stay_behind() {
        let mut scores = [-1.0, -MARGIN - 0.5, 0.0];
        rescore(&mut scores, |shortlist| {
            assert_eq!(shortlist, [0, 2]);
            vec![-20.0, -40.0]
        });
        assert_eq!(scores, [-1.0, -MARGIN - 20.5, -20.0]);
        rescore(&mut [0.0, -MARGIN - 0.5], |_| panic!("there is no doubt"));
    }

    #[test]
    fn the_shortlist_is_cut_but_never_within_a_tie() {
        for (step, expected) in [(0.01, SHORTLIST), (0.0, 20)] {
            let mut judged = 0;
            rescore(&mut Vec::from_iter((0..20).map(|at| step * f64::from(at))), |shortlist| {
                judged = shortlist.len();
                vec![0.0; judged]
            });
            assert_eq!(judged, expected);
        }
    }
}
