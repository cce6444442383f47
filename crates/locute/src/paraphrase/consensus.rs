//! What merging duplicates finds out. A sentence that many readings and transfers lead to is right
//! whichever of them was meant.

use locute_chart::Realization;
use rustc_hash::FxHashMap;

use super::Paraphrase;
use crate::probabilities;

/// For each sentence, the routes to it: each one's number, and the sentence's probability on it.
#[derive(Default)]
pub(super) struct Consensus {
    route_scores: Vec<f32>,
    sentences: FxHashMap<String, Vec<(usize, f64)>>,
}

impl Consensus {
    pub(super) fn add_route(&mut self, score: f32, realizations: &[Realization]) {
        let route = self.route_scores.len();
        self.route_scores.push(score);
        let shares = probabilities(realizations.iter().map(|result| result.score));
        for (result, share) in realizations.iter().zip(shares) {
            self.sentences.entry(result.surface.clone()).or_default().push((route, share));
        }
    }

    /// Fills in the last two features.
    pub(super) fn judge(&self, results: &mut [Paraphrase]) {
        let routes = probabilities(self.route_scores.iter().copied());
        for Paraphrase { surface, features: [.., count, probability], .. } in results {
            let ways = &self.sentences[surface];
            let sum: f64 = ways.iter().map(|&(route, share)| routes[route] * share).sum();
            (*count, *probability) = (ways.len() as f32, sum as f32);
        }
    }
}
