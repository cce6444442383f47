use std::fmt;
use std::str::FromStr;

use crate::statistics::ratio;
use crate::{Preparation, Scorer, Statistics, bleu, chrf, gtm, nist, ter};

/// A measure of how close a hypothesis is to its references.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Metric {
    /// sacreBLEU's default BLEU, from 0 to 100.
    Bleu,
    /// The Surface Realisation shared tasks' BLEU, for tokenized text, from 0 to 100.
    BleuSr,
    /// NIST up to 5-grams.
    Nist,
    /// The Surface Realisation shared tasks' NIST, for tokenized text, up to 4-grams.
    NistSr,
    /// sacreBLEU's default chrF2, from 0 to 100.
    Chrf,
    /// sacreBLEU's default TER, in edits for 100 words; lower is better.
    Ter,
    /// The mean of the sentences' word accuracies, at most 1.
    WordAccuracy,
    /// The mean of the sentences' NEVA scores, from 0 to 1.
    Neva,
    /// The General Text Matcher's F-measure with exponent 2, from 0 to 1.
    Gtm,
    /// The mean of the sentences' METEOR scores by exact and stem matches, from 0 to 1.
    Meteor,
    /// The share of sentences that equal a reference but for white space, from 0 to 1.
    ExactMatch,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 11] = [
        Self::Bleu,
        Self::BleuSr,
        Self::Nist,
        Self::NistSr,
        Self::Chrf,
        Self::Ter,
        Self::WordAccuracy,
        Self::Neva,
        Self::Gtm,
        Self::Meteor,
        Self::ExactMatch,
    ];

    /// The name on the command line and in files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bleu => "bleu",
            Self::BleuSr => "bleu-sr",
            Self::Nist => "nist",
            Self::NistSr => "nist-sr",
            Self::Chrf => "chrf",
            Self::Ter => "ter",
            Self::WordAccuracy => "word-accuracy",
            Self::Neva => "neva",
            Self::Gtm => "gtm",
            Self::Meteor => "meteor",
            Self::ExactMatch => "exact-match",
        }
    }

    /// Whether a better hypothesis gets a greater score, as it does for all but TER.
    pub fn higher_is_better(self) -> bool {
        self != Self::Ter
    }

    /// What this metric does to a text unless told otherwise.
    pub fn preparation(self) -> Preparation {
        use Metric::*;
        Preparation {
            lowercase: matches!(self, BleuSr | NistSr | Ter | Meteor),
            split_punctuation: matches!(self, Bleu | Nist | WordAccuracy | Neva | Gtm | Meteor),
        }
    }

    /// The score of a corpus, from the sum of its sentences' statistics.
    pub fn corpus_score(self, statistics: &Statistics) -> f64 {
        let score = match self {
            Self::Bleu => bleu::exponentially_smoothed(statistics, bleu::ORDERS),
            Self::BleuSr => bleu::add_one_smoothed(statistics),
            Self::Nist | Self::NistSr => nist::score(statistics),
            Self::Chrf => chrf::score(statistics),
            Self::Ter => ter::score(statistics),
            Self::Gtm => gtm::score(statistics),
            Self::WordAccuracy | Self::Neva | Self::Meteor | Self::ExactMatch => {
                ratio(statistics.0[0], statistics.0[1])
            }
        };
        // An empty sum is minus zero, which would be printed with its sign.
        score + 0.0
    }

    /// The score of one sentence. Only BLEU differs from the score of a corpus of one: it leaves out
    /// the orders that the sentence is too short for.
    pub fn sentence_score(self, statistics: &Statistics) -> f64 {
        match self {
            Self::Bleu => {
                bleu::exponentially_smoothed(statistics, bleu::effective_orders(statistics))
            }
            _ => self.corpus_score(statistics),
        }
    }

    /// Scores one sentence. For many hypotheses of one reference, a [`Scorer`] is faster.
    pub fn sentence(self, hypothesis: &str, reference: &str) -> f64 {
        self.sentence_score(&Scorer::new(self, [[reference]]).statistics(0, hypothesis))
    }

    /// Scores a corpus with one reference for each hypothesis.
    ///
    /// # Panics
    /// If the two differ in length.
    pub fn corpus(
        self,
        hypotheses: &[impl AsRef<str> + Sync],
        references: &[impl AsRef<str> + Sync],
    ) -> f64 {
        let scorer = Scorer::new(self, references.iter().map(|reference| [reference]));
        self.corpus_score(&scorer.all_statistics(hypotheses).iter().sum())
    }
}

/// A name that no [`Metric`] has.
#[derive(Debug, thiserror::Error)]
#[error("no metric is called `{0}`; there are {all}", all = Metric::ALL.map(Metric::name).join(", "))]
pub struct UnknownMetric(String);

impl FromStr for Metric {
    type Err = UnknownMetric;

    fn from_str(name: &str) -> Result<Self, UnknownMetric> {
        match name.to_lowercase().replace('_', "-").as_str() {
            "wa" => Ok(Self::WordAccuracy),
            "exact" => Ok(Self::ExactMatch),
            plain => (Self::ALL.into_iter().find(|metric| metric.name() == plain))
                .ok_or_else(|| UnknownMetric(name.to_owned())),
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl serde::Serialize for Metric {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> serde::Deserialize<'de> for Metric {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
