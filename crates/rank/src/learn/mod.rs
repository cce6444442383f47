//! The learners.

mod fit;
mod lbfgs;
mod maxent;
mod problem;
mod tune;

pub use fit::Penalty;
pub use maxent::Target;

use crate::{CandidateLists, Error, Item, ModelBuilder, Result};
use fit::Fit;
use problem::Problem;

/// How to train. The default is MaxEnt with a Gaussian prior of tuned variance.
#[derive(Clone, Debug, PartialEq)]
pub struct Training {
    /// What MaxEnt makes likely.
    pub target: Target,
    /// The prior on the weights.
    pub penalty: Penalty,
    /// The prior's width: larger means less regularization. `None` tunes it on held-out items.
    pub variance: Option<f64>,
    /// Stop when an iteration lowers the objective by less than this share.
    pub tolerance: f64,
    /// Stop after this many iterations.
    pub max_iterations: usize,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            target: Target::Any,
            penalty: Penalty::L2,
            variance: None,
            tolerance: 1e-5,
            max_iterations: 1000,
        }
    }
}

/// What training found.
pub struct Trained<'a> {
    lists: &'a CandidateLists,
    /// The weight of each feature of the lists.
    pub weights: Vec<f32>,
    /// The variance that was given or tuned.
    pub variance: f64,
    /// The loss plus the penalty.
    pub objective: f64,
    /// The optimizer's iterations in the final fit.
    pub iterations: usize,
}

impl Training {
    /// Trains on the items that offer a choice. The result does not depend on the number of threads.
    pub fn train<'a>(&self, lists: &'a CandidateLists) -> Result<Trained<'a>> {
        let items: Vec<_> = lists.items().filter(Item::offers_choice).collect();
        if items.is_empty() {
            let problem = "nothing to learn from: no item has a candidate better than another";
            return Err(Error::Unusable(problem.into()));
        }
        let selected = vec![true; lists.features().len()];
        let fit = |items| Fit::new(Problem::new(items, &selected), &self.target, self.penalty);
        let variance = self.variance.unwrap_or_else(|| tune::best_variance(&items, fit));
        let mut fit = fit(items);
        let minimum = fit.solve(variance, self.tolerance, self.max_iterations);
        Ok(Trained {
            lists,
            weights: fit.feature_weights(),
            variance,
            objective: minimum.objective,
            iterations: minimum.iterations,
        })
    }
}

impl Trained<'_> {
    /// The weights, with the extras of the lists.
    pub fn model(&self) -> ModelBuilder {
        let mut model = ModelBuilder::default();
        model.extras = self.lists.extras.clone();
        let mut symbols = Vec::new();
        for (feature, &weight) in self.weights.iter().enumerate().filter(|(_, w)| **w != 0.0) {
            symbols.clear();
            symbols.extend(self.lists.features().symbols(feature));
            model.add(&symbols, weight);
        }
        model
    }
}
