//! Fills the chart, and says when to stop.

use rustc_hash::FxHashMap;

use super::guide::{ParseGuide, Part};
use super::harvest::{Forecasts, Harvester};
use super::space::TextChart;
use super::tagger::{Forecast, Supertag};
use super::{Example, Reading, tune};
use crate::chart::{EdgeId, Origin, WordId};
use crate::limits::Limit;
use crate::unpack::Indifferent;

/// One search of one chart.
pub(super) struct Strategy<'a, 'e, 'g> {
    pub(super) chart: &'a mut TextChart<'e, 'g>,
    pub(super) harvester: Harvester<'a, 'g>,
    /// The guide has it while there is one.
    pub(super) forecast: Option<Forecast<'e>>,
    pub(super) gold: Option<&'e Example>,
    /// For each word, the log probability of its supertag.
    pub(super) word_scores: Vec<f32>,
}

impl<'e, 'g: 'e> Strategy<'_, 'e, 'g> {
    /// The best readings that these words make, and the limit that ended the search, if one did.
    pub(super) fn run(
        &mut self,
        words: &[WordId],
        is_exact: bool,
    ) -> (Vec<Reading>, Option<Limit>) {
        let parts = self.score_words(words);
        if let Some(forecast) = self.forecast.take_if(|_| !is_exact) {
            let rules = self.chart.engine.grammar.rules();
            self.chart.space.guide = Some(ParseGuide::new(rules, forecast, self.gold, parts));
        }
        words.iter().for_each(|&word| self.chart.queue_finished(word));
        let (readings, ran_out) = if self.chart.space.guide.is_some() {
            self.prune()
        } else {
            while self.chart.next_cost().is_some() {
                self.chart.step();
            }
            (self.readings(), false)
        };
        let cut = self.harvester.reached.filter(|&limit| limit != Limit::Effort);
        (readings, self.chart.budget.reached.or(cut).or(ran_out.then_some(Limit::Effort)))
    }

    /// The words that start at one token compete. Each costs what it falls short of the best by.
    fn score_words(&mut self, words: &[WordId]) -> Vec<Part> {
        let (chart, lattice) = (&*self.chart, self.harvester.lattice);
        let Some(forecast) = &self.forecast else { return Vec::new() };
        let part =
            |word: &crate::chart::Word| Part { tokens: lattice.input_range(word.cover), cost: 0.0 };
        let mut parts: Vec<Part> = chart.words.iter().map(part).collect();
        self.word_scores = vec![0.0; parts.len()];
        let mut words = words.to_vec();
        let start = |word: &WordId| chart.words[*word as usize].cover.hull().start;
        words.sort_by_key(start);
        for rivals in words.chunk_by(|a, b| start(a) == start(b)) {
            let tags: Vec<Supertag> =
                rivals.iter().map(|&word| Supertag::of_word(chart, word)).collect();
            let scores = forecast.supertag_scores(parts[rivals[0] as usize].tokens.start, &tags);
            let best = scores.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            for ((&word, tag), score) in rivals.iter().zip(&tags).zip(scores) {
                let part = &mut parts[word as usize];
                let is_gold = self.gold.is_some_and(|gold| gold.has_word(&part.tokens, tag));
                part.cost = if is_gold { 0.0 } else { best - score };
                self.word_scores[word as usize] = score;
            }
        }
        parts
    }

    /// Takes the cheapest steps until there is a sentence, and then those that are likely enough to
    /// give the ranker a choice. Also says whether it ran out of effort with no reading.
    fn prune(&mut self) -> (Vec<Reading>, bool) {
        let (search, everything) = (self.harvester.search, self.chart.space.everything);
        // More results call for more choice.
        let breadth = 1.0 + search.results.min(1 << 16).ilog2().saturating_sub(6) as f32 / 4.0;
        let (likely, margin) = (tune("LIKELY", 6.0) * breadth, tune("MARGIN", 0.5));
        let patience = tune("PATIENCE", 4.0) * breadth;
        // Once there is a sentence: the cost and the effort at which to unpack.
        let (mut due, mut earliest, mut examined) = (None::<(f32, usize)>, 0, 0);
        let mut dearest = 0.0_f32;
        loop {
            let (cost, effort) = (self.chart.next_cost(), self.chart.counts.effort());
            dearest = dearest.max(cost.unwrap_or_default());
            let is_over = cost.is_none() || effort >= search.effort;
            let is_due = due.is_some_and(|due| dearest > due.0 || effort > due.1);
            if is_over || is_due && effort >= earliest {
                let readings = self.readings();
                if is_over || !readings.is_empty() {
                    let ran_out = readings.is_empty() && effort >= search.effort;
                    return (readings, ran_out);
                }
                earliest = effort + effort / 2;
            }
            self.chart.step();
            while due.is_none()
                && let Some(&edge) = self.chart.covering(everything).get(examined)
            {
                let sign = self.chart.edges[edge as usize].sign;
                let most = (patience * (effort + 500) as f32) as usize;
                due = self
                    .harvester
                    .root_of(self.chart, sign)
                    .map(|_| (likely.max(dearest + margin), most));
                examined += 1;
            }
        }
    }

    fn readings(&mut self) -> Vec<Reading> {
        let edges = self.harvester.sentences(self.chart);
        let forecasts = self.forecasts(&edges);
        let (models, count) = (self.harvester.models, self.harvester.search.results);
        let weighted =
            |parts: &[f32; 3]| parts.iter().zip(models.weights).map(|(a, b)| a * b).sum();
        let bonuses: FxHashMap<Origin, f32> =
            forecasts.iter().map(|(origin, parts)| (origin.clone(), weighted(parts))).collect();
        let has_bonuses = !bonuses.is_empty() && models.weights != [0.0; 3];
        let ranking = (models.scorer, has_bonuses.then_some(&bonuses));
        let mut readings = self.harvester.unpack(self.chart, &edges, ranking, &forecasts, count);
        if let Some(gold) = self.gold.filter(|gold| !readings.iter().any(|own| gold.is(&own.tree)))
        {
            readings.extend(self.gold_reading(gold, &edges, &forecasts));
        }
        readings
    }

    fn gold_reading(
        &mut self,
        gold: &Example,
        edges: &[EdgeId],
        forecasts: &Forecasts,
    ) -> Option<Reading> {
        let (chart, lattice, reached) =
            (&*self.chart, self.harvester.lattice, self.harvester.reached);
        let bonus = |origin: &Origin| {
            let is_gold = match origin {
                Origin::Word(word) => {
                    let tokens = lattice.input_range(chart.words[*word as usize].cover);
                    gold.has_word(&tokens, &Supertag::of_word(chart, *word))
                }
                Origin::Rule(rule, daughters) => {
                    let covers = daughters.iter().map(|&edge| chart.edges[edge as usize].cover);
                    let cover = covers.fold(Default::default(), |all, cover| all | cover);
                    gold.leads_to(&lattice.input_range(cover), *rule, true)
                }
            };
            (origin.clone(), if is_gold { 1.0 } else { -100.0 })
        };
        let bonuses = forecasts.keys().map(bonus).collect();
        // The same rules over one span may come in another order.
        let found =
            self.harvester.unpack(self.chart, edges, (&Indifferent, Some(&bonuses)), forecasts, 3);
        self.harvester.reached = reached;
        found.into_iter().find(|reading| gold.is(&reading.tree))
    }

    /// What the tagger says of each origin that these edges are built from.
    fn forecasts(&mut self, roots: &[EdgeId]) -> Forecasts {
        let (edges, mut forecasts) = (&self.chart.edges, Forecasts::default());
        let guided = self.chart.space.guide.as_mut().map(|guide| &mut guide.forecast);
        let Some(forecast) = guided.or(self.forecast.as_mut()) else { return forecasts };
        let (mut pending, mut is_seen) = (roots.to_vec(), vec![false; edges.len()]);
        while let Some(edge) = pending.pop() {
            if std::mem::replace(&mut is_seen[edge as usize], true) {
                continue;
            }
            let tokens = self.harvester.lattice.input_range(edges[edge as usize].cover);
            for origin in &edges[edge as usize].origins {
                let parts = match origin {
                    Origin::Word(word) => [self.word_scores[*word as usize], 0.0, 0.0],
                    Origin::Rule(rule, daughters) => {
                        pending.extend(daughters);
                        let span =
                            if daughters.len() > 1 { forecast.span_odds(&tokens) } else { 0.0 };
                        [0.0, span, forecast.rule_odds(&tokens, *rule)]
                    }
                };
                forecasts.insert(origin.clone(), parts);
            }
        }
        forecasts
    }
}
