use rayon::prelude::*;

use crate::ngrams::{Bag, bags};
use crate::tokens::{Token, token, words};
use crate::{Metric, Preparation, Statistics, bleu, chrf, edit, gtm, meteor, nist, ter};

/// A sentence, with as much analysis as its metric needs.
pub(crate) struct Segment {
    pub(crate) tokens: Vec<Token>,
    pub(crate) stems: Vec<Token>,
    pub(crate) ngrams: Vec<Bag>,
}

impl Segment {
    fn new(text: &str, metric: Metric, preparation: Preparation) -> Self {
        let text = preparation.apply(text);
        let tokens: Vec<Token> = match metric {
            Metric::Chrf => words(&text).flat_map(str::chars).map(Token::from).collect(),
            _ => words(&text).map(token).collect(),
        };
        let stems = match metric {
            Metric::Meteor => words(&text).map(meteor::stem).collect(),
            _ => Vec::new(),
        };
        let orders = match metric {
            Metric::Bleu | Metric::BleuSr | Metric::Neva => bleu::ORDERS,
            Metric::Chrf => chrf::ORDERS,
            Metric::Nist => 5,
            Metric::NistSr => 4,
            _ => 0,
        };
        Self { ngrams: bags(&tokens, orders), tokens, stems }
    }
}

/// A metric with the references of a test set, analysed once.
pub struct Scorer {
    metric: Metric,
    preparation: Preparation,
    items: Vec<Vec<Segment>>,
    information: nist::Information,
}

impl Scorer {
    /// Takes the references of each item. An item without any has the empty text as its reference.
    pub fn new<S: AsRef<str> + Send>(
        metric: Metric,
        items: impl IntoIterator<Item = impl IntoIterator<Item = S>>,
    ) -> Self {
        Self::with_preparation(metric, metric.preparation(), items)
    }

    /// As [`new`](Self::new), with another treatment of case and punctuation than the metric's own.
    pub fn with_preparation<S: AsRef<str> + Send>(
        metric: Metric,
        preparation: Preparation,
        items: impl IntoIterator<Item = impl IntoIterator<Item = S>>,
    ) -> Self {
        let analyse = |text: &str| Segment::new(text, metric, preparation);
        let texts: Vec<Vec<S>> = items.into_iter().map(Vec::from_iter).collect();
        let items: Vec<Vec<Segment>> = (texts.into_par_iter())
            .map(|references| match &references[..] {
                [] => vec![analyse("")],
                all => all.iter().map(|reference| analyse(reference.as_ref())).collect(),
            })
            .collect();
        let information = match metric {
            Metric::Nist | Metric::NistSr => nist::Information::new(items.iter().flatten()),
            _ => nist::Information::default(),
        };
        Self { metric, preparation, items, information }
    }

    /// The metric that turns this scorer's statistics into scores.
    pub fn metric(&self) -> Metric {
        self.metric
    }

    /// Compares a hypothesis with the references of the item at index `item`.
    pub fn statistics(&self, item: usize, hypothesis: &str) -> Statistics {
        let hypothesis = &Segment::new(hypothesis, self.metric, self.preparation);
        let (words, references) = (&hypothesis.tokens, &self.items[item]);
        let averaged = |score| Statistics::of([score, 1.0]);
        let best = |against: &dyn Fn(&Segment) -> Statistics| {
            let score = |statistics: &Statistics| self.metric.sentence_score(statistics);
            let all = references.iter().map(against);
            all.reduce(|a, b| if score(&b) > score(&a) { b } else { a }).unwrap_or_default()
        };
        match self.metric {
            Metric::Bleu => bleu::statistics(hypothesis, references, 0),
            // NLTK counts one n-gram where a sentence is too short to have any.
            Metric::BleuSr => bleu::statistics(hypothesis, references, 1),
            Metric::Neva => averaged(bleu::neva(&bleu::statistics(hypothesis, references, 0))),
            Metric::Nist | Metric::NistSr => self.information.statistics(hypothesis, references),
            Metric::Ter => ter::statistics(words, references),
            Metric::Chrf => best(&|other| chrf::statistics(hypothesis, other)),
            Metric::Gtm => best(&|other| gtm::statistics(words, &other.tokens)),
            Metric::Meteor => best(&|other| averaged(meteor::score(hypothesis, other))),
            Metric::WordAccuracy => {
                best(&|other| averaged(edit::word_accuracy(words, &other.tokens)))
            }
            Metric::ExactMatch => best(&|other| averaged(f64::from(*words == other.tokens))),
        }
    }

    /// The statistics of one hypothesis for each item, computed in parallel.
    ///
    /// # Panics
    /// If there are not as many hypotheses as items.
    pub fn all_statistics(&self, hypotheses: &[impl AsRef<str> + Sync]) -> Vec<Statistics> {
        assert_eq!(hypotheses.len(), self.items.len(), "each item needs one hypothesis");
        let numbered = hypotheses.par_iter().enumerate();
        numbered.map(|(item, hypothesis)| self.statistics(item, hypothesis.as_ref())).collect()
    }
}
