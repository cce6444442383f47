//! The learners. MaxEnt and the linear SVM are two losses under one optimizer.

mod fit;
mod gain;
mod grafting;
mod kernel_svm;
mod lbfgs;
mod maxent;
mod mert;
mod network;
mod options;
mod problem;
mod select;
mod svm;
#[cfg(test)]
mod tests;
mod tune;

use std::sync::Arc;

pub use options::{Kernel, Learner, Penalty, Ranks, Selection, Target, Training};

use crate::model::Network;
use crate::ranker::Form;
use crate::{CandidateLists, Error, Item, KernelModel, ModelBuilder, Ranker, Result, Scoring};
use fit::Fit;
use kernel_svm::KernelSvm;
use lbfgs::{Minimum, Stop};
use maxent::WithMargin;
use network::Parts;
use problem::{Fixed, Loss, Problem};
use tune::Solver;

/// Kernel training is quadratic in the number of candidates.
const KERNEL_SAMPLE: usize = 25;

/// What training found.
pub struct Trained<'a> {
    lists: &'a CandidateLists,
    /// Scores the items of the lists.
    pub scoring: Scoring,
    network: Option<Network>,
    /// The number of features with a weight of their own.
    pub features: usize,
    /// The number of items trained on.
    pub items: usize,
    /// The prior's variance.
    pub variance: f64,
    /// The target that was given or tuned, if any.
    pub target: Option<Target>,
    /// Whether the variance was tuned, which takes 20 items.
    pub tuned: bool,
    /// The loss plus the penalty; after minimum error rate training, the score reached.
    pub objective: f64,
    /// The optimizer's iterations in the final fit.
    pub iterations: usize,
}

impl Training {
    /// Trains on the items that offer a choice. The result does not depend on the number of threads.
    pub fn train<'a>(&self, lists: &'a CandidateLists) -> Result<Trained<'a>> {
        self.prepare(lists)?.train(&Vec::from_iter(0..lists.len()))
    }

    /// Does the work that is the same for any choice of training items.
    pub(crate) fn prepare<'a>(&self, lists: &'a CandidateLists) -> Result<Prepared<'a>> {
        self.check()?;
        let mut graded = match self.grade {
            Some(metric) => lists.graded_by(metric)?,
            None => lists.clone(),
        };
        if let Some(size) = self.sample.or((self.kernel != Kernel::Linear).then_some(KERNEL_SAMPLE))
        {
            graded = graded.sampled(size, self.seed);
        }
        if self.learner == Learner::Svm {
            graded = graded.regraded(|item| svm::levels(&item, self.ranks));
        } else if matches!(self.target, Some(Target::Counts | Target::Shares)) {
            // Word accuracy and TER can be negative, and a frequency cannot.
            graded = graded.regraded(|item| {
                let least = item.grades().iter().copied().fold(0.0, f32::min);
                item.grades().iter().map(|grade| grade - least).collect()
            });
        }
        let (mut allowed, fixed) = select::by_name(self, lists)?;
        let parts = Parts::take(lists.features(), &mut allowed);
        let parts = parts.filter(|_| self.learner == Learner::Maxent).map(Arc::new);
        let likelihood =
            WithMargin { target: self.target.unwrap_or_default(), margin: self.margin };
        Ok(Prepared { training: self.clone(), likelihood, lists, graded, allowed, parts, fixed })
    }
}

/// Settings, and lists in the form that they call for.
#[derive(Clone)]
pub(crate) struct Prepared<'a> {
    training: Training,
    likelihood: WithMargin,
    lists: &'a CandidateLists,
    /// Items and features are numbered as in `lists`.
    graded: CandidateLists,
    allowed: Vec<bool>,
    /// The features for the network, which are not among the allowed ones.
    parts: Option<Arc<Parts<'a>>>,
    fixed: Option<Fixed>,
}

impl<'a> Prepared<'a> {
    /// Trains on the items at `indices`.
    pub(crate) fn train(&self, indices: &[usize]) -> Result<Trained<'a>> {
        let training = &self.training;
        let items = indices.iter().map(|&index| self.graded.item(index));
        let items: Vec<_> = items.filter(Item::offers_choice).collect();
        let mut trained = Trained {
            lists: self.lists,
            scoring: Scoring::linear(Vec::new()),
            network: None,
            features: 0,
            items: items.len(),
            variance: 0.0,
            target: training.target,
            tuned: false,
            objective: 0.0,
            iterations: 0,
        };
        if training.learner == Learner::None {
            let untrained = Problem::new(Vec::new(), &self.allowed, self.fixed);
            trained.scoring = Scoring::linear(untrained.feature_weights(&[], false));
            trained.features = trained.scoring.features();
            return Ok(trained);
        }
        if items.is_empty() {
            let problem = "nothing to learn from: no item has a candidate better than another";
            return Err(Error::Unusable(problem.into()));
        }
        if training.learner == Learner::Mert {
            mert::check_size(self.problem(items.clone()).columns())?;
        }
        trained.tuned = training.variance.is_none() && items.len() >= tune::MIN_ITEMS;
        (trained.target, trained.variance) = match trained.tuned {
            true => self.tune(&items),
            false => (training.target, training.variance.unwrap_or(tune::DEFAULT_VARIANCE)),
        };
        let tuned = self.with_target(trained.target);
        let train_network = |parts: &Parts| parts.train(&items, tuned.loss(), training.seed);
        let ((mut scoring, Minimum { objective, iterations }), mut network) = rayon::join(
            || tuned.solve(items.clone(), trained.variance),
            || self.parts.as_deref().map(train_network),
        );
        let features = scoring.features();
        if let (Some(parts), Some(network), Form::Linear(weights)) =
            (&self.parts, &mut network, &mut scoring.0)
        {
            parts.average((network, items.len()), weights, &self.allowed);
        }
        if !objective.is_finite() {
            let problem =
                "the scores overflow; scale the features down, or lower gamma or the degree";
            return Err(Error::Unusable(problem.into()));
        }
        Ok(Trained { scoring, network, features, objective, iterations, ..trained })
    }

    fn with_target(&self, target: Option<Target>) -> Self {
        let likelihood = WithMargin { target: target.unwrap_or_default(), ..self.likelihood };
        Self { training: Training { target, ..self.training.clone() }, likelihood, ..self.clone() }
    }

    /// The best target and variance. `Any` suits preferred candidates that are analyses of one
    /// text, of which one will do; `Each` suits those that are all good examples.
    fn tune(&self, items: &[Item]) -> (Option<Target>, f64) {
        let try_out = |target| {
            let prepared = self.with_target(target);
            let solver = |items| prepared.solver(items);
            let (variance, error) = tune::best_variance(self.first_variance(), items, solver);
            ((target, variance), error)
        };
        let several_preferred = |item: &Item| {
            let best = item.best_grade();
            item.grades().iter().filter(|&&grade| grade == best).nth(1).is_some()
        };
        let open = self.training.target.is_none() && self.training.learner != Learner::Svm;
        if !(open && items.iter().any(several_preferred)) {
            return try_out(self.training.target).0;
        }
        let (any, each) =
            rayon::join(|| try_out(Some(Target::Any)), || try_out(Some(Target::Each)));
        if any.1 < each.1 { any.0 } else { each.0 }
    }

    fn solve(&self, items: Vec<Item>, variance: f64) -> (Scoring, Minimum) {
        let training = &self.training;
        let stop = Stop { tolerance: training.tolerance, max_iterations: training.max_iterations };
        if training.learner == Learner::Mert {
            let mut fit = self.fit(items);
            fit.solve(variance, stop);
            let best = mert::improve(&mut fit, &self.graded, training);
            return (fit.scoring(), best);
        }
        let mut solver = self.solver(items);
        let minimum = solver.solve(variance, stop);
        (solver.scoring(), minimum)
    }

    /// Where tuning starts: a little below what usually suits the learner.
    fn first_variance(&self) -> f64 {
        match &self.training {
            Training { kernel: Kernel::Polynomial | Kernel::Rbf, .. } => 1.0 / 4.0,
            Training { penalty: Penalty::L1, .. } => 1.0 / 4.0,
            Training { ranks: Ranks::Ordinal, .. } => 1.0 / 1024.0,
            Training { learner: Learner::Svm, .. } => 1.0 / 256.0,
            _ => 1.0 / 16.0,
        }
    }

    fn loss(&self) -> &dyn Loss {
        match self.training.learner {
            Learner::Svm => &svm::SquaredHinge,
            _ => &self.likelihood,
        }
    }

    /// Features are selected anew for each set of items, so that held-out items stay unseen.
    fn problem<'b>(&self, items: Vec<Item<'b>>) -> Problem<'b> {
        let selected = self.select(&items);
        Problem::new(items, &selected, self.fixed)
    }

    fn fit<'b>(&'b self, items: Vec<Item<'b>>) -> Fit<'b> {
        Fit::new(self.problem(items), self.loss(), self.training.penalty)
    }

    fn solver<'b>(&'b self, items: Vec<Item<'b>>) -> Box<dyn Solver + 'b> {
        match self.training.kernel {
            Kernel::Linear => Box::new(self.fit(items)),
            _ => Box::new(KernelSvm::new(&items, self.select(&items), &self.training)),
        }
    }
}

impl Trained<'_> {
    /// The weights, with the extras of the lists. A kernel SVM has no weights; see
    /// [`ranker`](Self::ranker).
    pub fn model(&self) -> ModelBuilder {
        let mut model = ModelBuilder::default();
        model.extras = self.lists.extras.clone();
        let Form::Linear(weights) = &self.scoring.0 else { return model };
        let mut symbols = Vec::new();
        for (feature, &weight) in weights.iter().enumerate().filter(|(_, w)| **w != 0.0) {
            symbols.clear();
            symbols.extend(self.lists.features().symbols(feature));
            if !Network::weighs(&symbols) {
                model.add(&symbols, weight);
            }
        }
        self.network.iter().for_each(|network| model.set_network(network.clone()));
        model
    }

    /// The model, whichever its kind, with or without the `names` of its features.
    pub fn ranker(&self, names: bool) -> Ranker {
        match KernelModel::of(&self.scoring, self.lists) {
            Some(model) => Ranker::Kernel(model),
            None if names => Ranker::Linear(self.model().finish()),
            None => Ranker::Linear(self.model().finish().without_names()),
        }
    }
}
