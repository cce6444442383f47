//! The settings of training: the same in the library, on the command line and in experiments.

use locute_metrics::Metric;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const DEGREE: u8 = 2;
const TOLERANCE: f64 = 1e-5;
const MAX_ITERATIONS: usize = 1000;

/// Declares a setting that is one of a few words; the first is the default.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($variants:tt)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { #[default] $($variants)* }
    };
}

choice! {
    /// A way to find weights.
    Learner {
        /// A log-linear model
        Maxent,
        /// A ranking SVM with the squared hinge loss
        Svm,
        /// Minimum error rate training, for a few dense features
        Mert,
        /// No learning: the base feature ranks alone, and without one all candidates tie
        None,
    }
}

choice! {
    /// What a MaxEnt model should make likely.
    Target {
        /// That the choice is one of the preferred candidates, whichever
        Any,
        /// Each of the preferred candidates alike
        Each,
        /// Each candidate as if it had been seen as often as its grade says, as in TADM
        Counts,
        /// Each candidate in proportion to its grade, with all items weighing the same
        Shares,
    }
}

choice! {
    /// The prior on the weights.
    Penalty {
        /// Gaussian: the sum of w² / 2v, for the variance v
        L2,
        /// Laplace: the sum of |w| / v. Most weights become zero
        L1,
    }
}

choice! {
    /// The pairs of candidates that an SVM keeps apart.
    Ranks {
        /// Each preferred candidate, and each other one
        Binary,
        /// Any two with different grades
        Ordinal,
    }
}

choice! {
    /// An SVM's measure of likeness.
    Kernel {
        /// x·y
        Linear,
        /// (gamma x·y + 1) to the power of the degree
        Polynomial,
        /// exp(-gamma |x - y|²)
        Rbf,
    }
}

choice! {
    /// A way to choose a given number of features.
    Selection {
        /// One by one, whichever adds most to the likelihood
        Gain,
        /// Those on which the loss has the steepest slope, refitting as they are added
        Grafting,
        /// Those that vary within the most items
        Relevance,
    }
}

/// How to train. The default is MaxEnt with a Gaussian prior of tuned variance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::Args), command(next_help_heading = "Training", about = None, long_about = None))]
pub struct Training {
    /// How weights are found
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub learner: Learner,
    /// The prior on the weights
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub penalty: Penalty,
    /// The prior's width, which is an SVM's C: larger regularizes less. Tuned unless given
    #[cfg_attr(feature = "clap", arg(long))]
    pub variance: Option<f64>,
    /// What MaxEnt makes likely. Unless given, tuning picks `any` or `each`, and without tuning it is `any`
    #[cfg_attr(feature = "clap", arg(long, value_enum))]
    pub target: Option<Target>,
    /// MaxEnt should put a preferred candidate ahead of another by this much for each unit of grade between them
    #[cfg_attr(feature = "clap", arg(long, default_value_t = 0.0))]
    pub margin: f64,
    /// Grade the candidates against the reference, as by word-accuracy, neva, gtm or bleu
    #[cfg_attr(feature = "clap", arg(long, value_name = "METRIC"))]
    pub grade: Option<Metric>,
    /// A feature whose weight is fixed, such as the logarithm of a reference distribution
    #[cfg_attr(feature = "clap", arg(long, value_name = "FEATURE"))]
    pub base: Option<String>,
    /// The weight of the base feature
    #[cfg_attr(
        feature = "clap",
        arg(long, default_value_t = 1.0, allow_negative_numbers = true, value_name = "WEIGHT")
    )]
    pub base_weight: f32,
    /// The pairs that an SVM keeps apart
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub ranks: Ranks,
    /// An SVM's kernel
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub kernel: Kernel,
    /// The polynomial kernel's degree
    #[cfg_attr(feature = "clap", arg(long, default_value_t = DEGREE))]
    pub degree: u8,
    /// A kernel's scale; by default one over the candidates' mean squared length
    #[cfg_attr(feature = "clap", arg(long))]
    pub gamma: Option<f32>,
    /// Train on at most this many random candidates of each item; by default all, or 25 with a kernel
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub sample: Option<usize>,
    /// Use only features that start with these symbols, such as "1 (0)"; may be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEMPLATE"))]
    pub only: Vec<String>,
    /// Use no feature that starts with these symbols; may be repeated
    #[cfg_attr(feature = "clap", arg(long, value_name = "TEMPLATE"))]
    pub without: Vec<String>,
    /// Use only features that vary within at least this many items
    #[cfg_attr(feature = "clap", arg(long, default_value_t = 1, value_name = "N"))]
    pub min_relevance: usize,
    /// Use only features that at least this many candidates of those items have
    #[cfg_attr(feature = "clap", arg(long, default_value_t = 1, value_name = "N"))]
    pub min_frequency: usize,
    /// Select at most this many features
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub max_features: Option<usize>,
    /// How they are selected
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub selection: Selection,
    /// Stop when an iteration lowers the objective by less than this share
    #[cfg_attr(feature = "clap", arg(long, default_value_t = TOLERANCE, value_name = "SHARE"))]
    pub tolerance: f64,
    /// Stop after this many iterations
    #[cfg_attr(feature = "clap", arg(long, default_value_t = MAX_ITERATIONS, value_name = "N"))]
    pub max_iterations: usize,
    /// Decides the sample, how a network starts, and where minimum error rate training searches
    #[cfg_attr(feature = "clap", arg(long, default_value_t = 1))]
    pub seed: u64,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            learner: Learner::default(),
            penalty: Penalty::default(),
            variance: None,
            target: None,
            margin: 0.0,
            grade: None,
            base: None,
            base_weight: 1.0,
            ranks: Ranks::default(),
            kernel: Kernel::default(),
            degree: DEGREE,
            gamma: None,
            sample: None,
            only: Vec::new(),
            without: Vec::new(),
            min_relevance: 1,
            min_frequency: 1,
            max_features: None,
            selection: Selection::default(),
            tolerance: TOLERANCE,
            max_iterations: MAX_ITERATIONS,
            seed: 1,
        }
    }
}

impl Training {
    /// Refuses values that are out of range, and settings that the learner would ignore.
    pub fn check(&self) -> Result<()> {
        let sane = |value: f64| (1e-12..=1e12).contains(&value);
        let (svm, kernel) = (self.learner == Learner::Svm, self.kernel != Kernel::Linear);
        let rules = [
            (self.variance.is_none_or(sane), "the variance must be between 1e-12 and 1e12"),
            (self.gamma.map(f64::from).is_none_or(sane), "gamma must be between 1e-12 and 1e12"),
            (
                sane(self.base_weight.abs().into()),
                "the base weight's size must be between 1e-12 and 1e12",
            ),
            ((0.0..1.0).contains(&self.tolerance), "the tolerance must be at least 0 and under 1"),
            ((1..=8).contains(&self.degree), "the degree must be from 1 to 8"),
            (self.sample.is_none_or(|size| size >= 2), "a sample needs at least 2 candidates"),
            (svm || !kernel, "a kernel needs the learner `svm`"),
            (svm || self.ranks == Ranks::Binary, "ordinal ranks need the learner `svm`"),
            (!svm || self.target.is_none(), "a target is for the learner `maxent`"),
            (self.margin == 0.0 || sane(self.margin), "the margin must be from 0 to 1e12"),
            (!svm || self.margin == 0.0, "a margin is for the learner `maxent`"),
            (kernel || self.gamma.is_none(), "gamma needs a polynomial or RBF kernel"),
            (!kernel || self.penalty == Penalty::L2, "a kernel allows only the penalty `l2`"),
            (!kernel || self.base.is_none(), "a kernel allows no base feature"),
            (
                self.max_features.is_some() || self.selection == Selection::default(),
                "a selection needs `max-features`",
            ),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, problem)) => Err(Error::Unusable(problem.into())),
            None => Ok(()),
        }
    }
}
