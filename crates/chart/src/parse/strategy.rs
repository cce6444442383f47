//! Fills the chart, and says when to stop.

use rustc_hash::FxHashMap;

use super::Reading;
use super::guide::{ParseGuide, Part};
use super::harvest::{Forecasts, Harvester};
use super::space::TextChart;
use super::tagger::{Forecast, Supertag};
use crate::chart::{EdgeId, Origin, WordId};
use crate::limits::Limit;

/// Once there is a sentence, the search still takes the steps that cost less than this, or little more
/// than the sentence did, until it has done so many times the work that it had.
const LIKELY: f32 = 9.0;
const MARGIN: f32 = 0.5;
const PATIENCE: f32 = 4.0;
/// Each token allows this many times the search's effort. No meaning narrows a parser's choices.
const EFFORT_PER_TOKEN: usize = 10;

/// One search of one chart.
pub(super) struct Strategy<'a, 'e, 'g> {
    pub(super) chart: &'a mut TextChart<'e, 'g>,
    pub(super) harvester: Harvester<'a, 'g>,
    /// The guide has it while there is one.
    pub(super) forecast: Option<Forecast<'e>>,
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
            self.chart.space.guide = Some(ParseGuide::new(rules, forecast, parts));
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
            for (&word, score) in rivals.iter().zip(scores) {
                parts[word as usize].cost = best - score;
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
        let (likely, patience) = (LIKELY * breadth, PATIENCE * breadth);
        let allowed = search.effort.saturating_mul(EFFORT_PER_TOKEN * everything.len());
        // Once there is a sentence: the cost and the effort at which to unpack.
        let (mut due, mut earliest, mut examined) = (None::<(f32, usize)>, 0, 0);
        let mut dearest = 0.0_f32;
        loop {
            let (cost, effort) = (self.chart.next_cost(), self.chart.counts.effort());
            dearest = dearest.max(cost.unwrap_or_default());
            let is_over = cost.is_none() || effort >= allowed;
            let is_due = due.is_some_and(|due| dearest > due.0 || effort > due.1);
            if is_over || is_due && effort >= earliest {
                let readings = self.readings();
                if is_over || !readings.is_empty() {
                    let ran_out = readings.is_empty() && effort >= allowed;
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
                    .map(|_| (likely.max(dearest + MARGIN), most));
                examined += 1;
            }
        }
    }

    fn readings(&mut self) -> Vec<Reading> {
        let edges = self.harvester.sentences(self.chart);
        let forecasts = self.forecasts(&edges);
        let models = self.harvester.models;
        let weighted =
            |parts: &[f32; 3]| parts.iter().zip(models.weights).map(|(a, b)| a * b).sum();
        let bonuses: FxHashMap<Origin, f32> =
            forecasts.iter().map(|(origin, parts)| (origin.clone(), weighted(parts))).collect();
        let has_bonuses = !bonuses.is_empty() && models.weights != [0.0; 3];
        self.harvester.unpack(self.chart, &edges, has_bonuses.then_some(&bonuses), &forecasts)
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
