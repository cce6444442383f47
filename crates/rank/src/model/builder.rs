use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{Model, NET, Network, table};
use crate::names::Dictionary;
use crate::{Extras, FeatureKey, Symbol};

/// Collects the weights of a [`Model`].
#[derive(Default)]
pub struct ModelBuilder {
    named: Dictionary,
    weights: Vec<(FeatureKey, f32)>,
    templates: BTreeSet<String>,
    template_keys: FxHashSet<FeatureKey>,
    network: Option<Network>,
    /// Metadata and attachments.
    pub extras: Extras,
}

impl ModelBuilder {
    /// Adds `weight` to the feature `symbols`.
    pub fn add(&mut self, symbols: &[Symbol], weight: f32) {
        if weight != 0.0 {
            let key = FeatureKey::of(symbols);
            self.named.number(key, symbols.iter().copied());
            self.declare(symbols);
            self.add_key(key, weight);
        }
    }

    /// Adds `weight` to a feature whose name is unknown; [`declare`](Self::declare) its template.
    /// The model will have no names.
    pub fn add_key(&mut self, key: FeatureKey, weight: f32) {
        self.weights.push((key, weight));
    }

    /// Records that the model [uses](Model::uses) the template with which `symbols` starts.
    pub fn declare(&mut self, symbols: &[Symbol]) {
        let Some(template) = symbols.first() else { return };
        let key = FeatureKey::EMPTY.then(*template);
        if self.template_keys.insert(key) {
            self.templates.insert(template.text().to_owned());
        }
        if let Some(parameter) = symbols.get(1).filter(|symbol| symbol.text().starts_with('(')) {
            self.template_keys.insert(key.then(*parameter));
        }
    }

    pub(crate) fn set_network(&mut self, network: Network) {
        self.declare(&[NET]);
        self.network = Some(network);
    }

    /// The model.
    pub fn finish(mut self) -> Model {
        self.weights.sort_by_key(|&(key, _)| key);
        self.weights.dedup_by(|later, first| {
            first.1 += if later.0 == first.0 { later.1 } else { 0.0 };
            later.0 == first.0
        });
        let all_named = self.named.keys().len() == self.weights.len();
        self.weights.retain(|&(_, weight)| weight != 0.0);
        let mut template_keys = Vec::from_iter(self.template_keys);
        template_keys.sort_unstable();
        Model {
            buckets: table::build(&self.weights),
            len: self.weights.len(),
            names: all_named.then(|| self.named.names()),
            templates: self.templates.into_iter().collect(),
            template_keys: template_keys.into(),
            network: self.network.map(Into::into),
            extras: self.extras,
        }
    }
}
