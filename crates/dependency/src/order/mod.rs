//! In which order do the words stand?
//!
//! Some words are first lifted, which allows crossing arcs. Then each head is ordered among its
//! dependents, from the leaves up, by a beam search under a linear model and small networks. The
//! runners-up are combined into whole sentences, and those are reranked.

mod experts;
mod features;
mod input;
mod lift;
mod phrase;
mod rerank;
mod search;
mod train;

use experts::{Linear, Scratch, score_by_networks};
use features::{Blank, Features};
use input::Input;
use lift::Lifter;
use locute_files::{Stored, StoredWriter, Table};
use locute_rank::online::{PairNetwork, Weights};
use phrase::{Domain, Phrases};
use search::Permutation;

use crate::Tree;
use crate::combinations::{Combination, cheapest};
use crate::facts::Facts;
use crate::status::Precedences;

const BEAM: usize = 12;
/// When only the best sentence is wanted, a start this far behind is dropped.
const BEAM_MARGIN: f32 = 8.0;
const RERANKED: usize = 8;
/// Likewise, a sentence this far behind is not reranked.
const RERANKING_MARGIN: f32 = 3.0;
/// The linear model's part in a score; the networks share the rest.
const LINEAR_SHARE: f32 = 0.5;

/// What ordering draws on besides its weights.
pub(crate) struct Resources {
    /// The keys of the lemmas that the networks know, sorted.
    common_lemmas: Table<u64>,
    language_model: Option<locute_lm::Model>,
    precedences: Option<Precedences>,
    uses_discourse: bool,
}

pub(crate) struct Orderer {
    resources: Resources,
    lifter: Lifter,
    linear: Linear,
    networks: Vec<PairNetwork>,
}

/// The nodes of a tree from left to right.
pub(crate) struct Order {
    pub(crate) nodes: Vec<usize>,
    pub(crate) score: f32,
}

impl Orderer {
    /// At least one order, and up to `count` or a few more, best first. `forms` are the nodes' drafts.
    pub(crate) fn order(
        &self,
        tree: &Tree,
        facts: &[Facts],
        forms: &[&str],
        count: usize,
    ) -> Vec<Order> {
        let input = Input::new(
            tree,
            facts,
            forms,
            lift::predict(&self.lifter, tree, facts),
            &self.resources,
        );
        let (blank, mut scratch) = (Blank::default(), Scratch::default());
        let phrases =
            Phrases::build(&input, |domain| self.order_domain(domain, &blank, count, &mut scratch));
        let choices = phrases.0.iter().map(|phrase| phrase.orders.iter().map(|order| order.score));
        let limit = if count > 1 { f32::INFINITY } else { RERANKING_MARGIN };
        let combinations = cheapest(choices, RERANKED.max(count), limit);
        let order = |combination: &Combination| Order {
            nodes: phrases.nodes(|phrase| combination.option(phrase)),
            score: -combination.cost,
        };
        let mut orders: Vec<_> = combinations.iter().map(order).collect();
        rerank::rerank(&input, &mut orders);
        orders
    }

    fn order_domain(
        &self,
        domain: &Domain,
        blank: &Blank,
        count: usize,
        scratch: &mut Scratch,
    ) -> Vec<Permutation> {
        let features = Features::new(domain, blank);
        let linear_share = if self.networks.is_empty() { 1.0 } else { LINEAR_SHARE };
        scratch.scores.reset(features.count());
        self.linear.score_pairs(domain, &features, linear_share, scratch);
        if !self.networks.is_empty() {
            score_by_networks(
                &self.networks,
                &features,
                (1.0 - linear_share) / self.networks.len() as f32,
                scratch,
            );
        }
        let margin = if count > 1 { f32::INFINITY } else { BEAM_MARGIN };
        let mut orders = scratch.scores.search(&domain.after, BEAM.max(count), margin, |_, _| ());
        if orders.len() > 1 {
            self.linear.score_sequences(&features, &mut orders, linear_share, scratch);
            orders.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        orders
    }

    pub(crate) fn language_model(&self) -> Option<&locute_lm::Model> {
        self.resources.language_model.as_ref()
    }

    pub(crate) fn store(&self, file: &mut StoredWriter) {
        let Resources { common_lemmas, language_model, precedences, uses_discourse } =
            &self.resources;
        file.value(
            "order",
            &(self.networks.len(), language_model.is_some(), precedences, uses_discourse),
        );
        file.table("order.lemmas", common_lemmas);
        language_model.iter().for_each(|model| model.store(file, "order.language"));
        self.lifter.store(file, "order.lifts");
        self.linear.pairs.store(file, "order.pairs");
        self.linear.sequences.store(file, "order.sequences");
        for (index, network) in self.networks.iter().enumerate() {
            network.store(file, &format!("order.network{index}"));
        }
    }

    pub(crate) fn restore(file: &Stored) -> crate::Result<Self> {
        let (networks, has_language_model, precedences, uses_discourse): (usize, bool, _, _) =
            file.value("order")?;
        let language_model = has_language_model
            .then(|| locute_lm::Model::restore(file, "order.language"))
            .transpose()?;
        let network = |index| PairNetwork::restore(file, &format!("order.network{index}"));
        Ok(Self {
            resources: Resources {
                common_lemmas: file.table("order.lemmas")?,
                language_model,
                precedences,
                uses_discourse,
            },
            lifter: Weights::restore(file, "order.lifts")?,
            linear: Linear {
                pairs: Weights::restore(file, "order.pairs")?,
                sequences: Weights::restore(file, "order.sequences")?,
            },
            networks: (0..networks).map(network).collect::<Result<_, _>>()?,
        })
    }
}
