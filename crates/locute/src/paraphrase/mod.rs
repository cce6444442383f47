//! Parses, transfers if there is a transfer grammar, generates, and reranks all that comes out
//! (Velldal 2007, chapter 9). With one grammar that paraphrases, and with two it translates.
//!
//! ```
//! use locute::paraphrase::{Paraphraser, Wish};
//!
//! let paraphraser = Paraphraser::new(locute::Parser::english(), None, locute::Generator::english());
//! let answer = paraphraser.session().paraphrase("Kim gave the dog a ball.", &Default::default(), Wish::default());
//! assert_eq!(answer.results[0].surface, "Kim gave a ball to the dog.");
//! ```

mod consensus;
mod features;
mod lexicon;
mod reranker;
mod variety;

use std::sync::Arc;
use std::time::{Duration, Instant};

use locute_chart::{Generated, Limit, Note, Search};
use locute_mrs::{Mrs, Strictness};
use rustc_hash::FxHashSet;

use self::consensus::Consensus;
use self::features::Route;
pub use self::features::{Evidence, FEATURES};
pub use self::lexicon::TranslationTable;
pub use self::reranker::{Reranker, candidate_lists};
use crate::{
    Answer, Generator, ParseSession, Parser, Session, Status, Transfer, TransferSession, Transferer,
};

/// The most time for an exact search after a pruned one that found nothing new.
const SECOND_TRY: Duration = Duration::from_secs(2);

/// What to ask of a [`Paraphraser`], besides a [`Search`].
#[derive(Clone, Copy, Debug)]
pub struct Wish {
    /// How many readings go on; then how many transfers of each; then how many realizations of each.
    pub fan_out: [usize; 3],
    /// Allow a result with the input's own words.
    pub allows_same: bool,
    /// Prefer results that are unlike the input and each other.
    pub is_varied: bool,
}

impl Default for Wish {
    fn default() -> Self {
        Self { fan_out: [5, 5, 50], allows_same: false, is_varied: false }
    }
}

/// A paraphrase or a translation.
#[derive(Clone, Debug)]
pub struct Paraphrase {
    /// The sentence.
    pub surface: String,
    /// What the reranker gave it; without one, the sum of the stages' scores.
    pub score: f32,
    /// The meaning that it was generated from.
    pub mrs: Arc<Mrs>,
    /// The rank, from 0, of its reading, its transfer and its realization.
    pub ranks: [usize; 3],
    /// The values of the [`FEATURES`].
    pub features: [f32; FEATURES.len()],
    /// How far the semantic check was relaxed for it.
    pub strictness: Strictness,
}

/// The three stages and the reranker. All threads share one.
pub struct Paraphraser {
    parser: Parser,
    transferer: Option<Transferer>,
    generator: Generator,
    evidence: Evidence,
    reranker: Option<Reranker>,
}

impl Paraphraser {
    /// A pipeline that prefers each stage's first choice.
    pub fn new(parser: Parser, transferer: Option<Transferer>, generator: Generator) -> Self {
        Self { parser, transferer, generator, evidence: Evidence::default(), reranker: None }
    }

    /// The same pipeline, with models for the features that need one.
    pub fn with_evidence(self, evidence: Evidence) -> Self {
        Self { evidence, ..self }
    }

    /// The same pipeline, with a reranker and the evidence that it was trained with.
    pub fn with_reranker(mut self, reranker: Reranker) -> Self {
        if let Some(transferer) = &mut self.transferer {
            transferer.model = reranker.evidence().triples.clone();
        }
        Self { evidence: reranker.evidence().clone(), reranker: Some(reranker), ..self }
    }

    /// The models behind the features.
    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    /// Fails if a search names a root that the target grammar lacks.
    pub fn check(&self, search: &Search) -> crate::Result<()> {
        self.parser.check(&Search::default()).and(self.generator.check(search))
    }

    fn must_differ(&self, wish: Wish) -> bool {
        let is_translation =
            self.parser.grammar().fingerprint() != self.generator.grammar().fingerprint();
        !wish.allows_same && !is_translation
    }

    /// One thread's working state.
    pub fn session(&self) -> ParaphraseSession<'_> {
        ParaphraseSession {
            pipeline: self,
            parser: self.parser.session(),
            transferer: self.transferer.as_ref().map(Transferer::session),
            generator: self.generator.session(),
        }
    }
}

/// One thread's use of a [`Paraphraser`].
pub struct ParaphraseSession<'p> {
    pipeline: &'p Paraphraser,
    parser: ParseSession<'p>,
    transferer: Option<TransferSession<'p>>,
    generator: Session<'p>,
}

impl ParaphraseSession<'_> {
    /// The best results. The search's time is for all stages; its roots and words are the generator's.
    pub fn paraphrase(
        &mut self,
        sentence: &str,
        search: &Search,
        wish: Wish,
    ) -> Answer<Paraphrase> {
        let reranker = &self.pipeline.reranker;
        let own_words = self.pipeline.must_differ(wish).then(|| variety::words(sentence));
        let is_new = |result: &Paraphrase| Some(variety::words(&result.surface)) != own_words;
        // With nothing to rerank them, later branches cannot win.
        let is_enough = |found: &[Paraphrase]| {
            let good = found
                .iter()
                .filter(|result| result.strictness == Strictness::Full && is_new(result));
            reranker.is_none() && !wish.is_varied && good.count() >= search.results
        };
        let mut answer = self.fan_out(sentence, search, wish, is_enough);
        if let Some(reranker) = reranker {
            reranker.rerank(&mut answer.results);
        }
        // A sentence that only a relaxed check lets through is no stand-in for the input's own.
        let is_faithful = |result: &Paraphrase| result.strictness == Strictness::Full;
        let has_faithful = answer.results.iter().any(is_faithful);
        let had_results = !answer.results.is_empty();
        answer.results.retain(|result| {
            is_new(result) && (is_faithful(result) || !has_faithful || reranker.is_some())
        });
        if wish.is_varied {
            answer.results = variety::varied(sentence, answer.results, search.results);
        }
        answer.results.truncate(search.results);
        match answer.results.first() {
            None if had_results => Answer::without_result(
                Status::Failed,
                "the only wording that was found is the input's",
            ),
            Some(best) if !is_faithful(best) => {
                answer.messages.push(Note::Relaxed(best.strictness).to_string());
                Answer { status: Status::Partial, ..answer }
            }
            _ => answer,
        }
    }

    /// Every candidate, in the order of the stages' ranks, as a reranker is trained on them.
    pub fn candidates(
        &mut self,
        sentence: &str,
        search: &Search,
        wish: Wish,
    ) -> Answer<Paraphrase> {
        self.fan_out(sentence, search, wish, |_| false)
    }

    fn fan_out(
        &mut self,
        sentence: &str,
        search: &Search,
        wish: Wish,
        is_enough: impl Fn(&[Paraphrase]) -> bool,
    ) -> Answer<Paraphrase> {
        let start = Instant::now();
        let time_left = || search.time.map(|time| time.saturating_sub(start.elapsed()));
        let stage =
            |at: usize| Search { results: wish.fan_out[at], time: time_left(), ..search.clone() };
        let parsing = Search { roots: None, banned: Vec::new(), required: Vec::new(), ..stage(0) };
        let Answer { mut status, results: readings, mut messages } =
            self.parser.parse(sentence, &parsing);
        let (mut results, mut failures) = (Vec::new(), Vec::new());
        let (mut meanings, mut surfaces) = (FxHashSet::default(), FxHashSet::default());
        let mut consensus = Consensus::default();
        // Often the other voice is the only other wording.
        let own_words = self.pipeline.must_differ(wish).then(|| variety::words(sentence));
        let keeps_icons = search.keeps_information_structure || own_words.is_none();
        'readings: for (reading_rank, reading) in readings.iter().enumerate() {
            let transfers = self.transfer(&reading.mrs, &stage(1), &mut failures);
            for (transfer_rank, mut transfer) in transfers.into_iter().enumerate() {
                transfer.mrs.icons.retain(|_| keeps_icons);
                if !meanings.insert(transfer.mrs.canonical().renumbered().to_string()) {
                    continue;
                }
                let generated = self.generate(&transfer.mrs, &stage(2), own_words.as_deref());
                let route =
                    Route::new(&self.pipeline.evidence, sentence, reading, &transfer, &generated);
                consensus.add_route(route.score(), &generated.realizations);
                let whole = generated
                    .realizations
                    .iter()
                    .enumerate()
                    .filter(|(_, result)| result.mrs.is_some());
                let new = whole.filter(|(_, result)| {
                    surfaces.insert((result.surface.clone(), route.strictness))
                });
                results.extend(new.map(|(rank, result)| {
                    route.paraphrase(result, [reading_rank, transfer_rank, rank])
                }));
                if failures.is_empty() {
                    failures.extend(
                        generated
                            .notes
                            .iter()
                            .filter(|note| !matches!(note, Note::Joined { .. }))
                            .map(Note::to_string),
                    );
                }
                if is_enough(&results) {
                    break 'readings;
                } else if time_left().is_some_and(|time| time.is_zero())
                    || generated.notes.iter().any(|note| matches!(note, Note::Limit(Limit::Time)))
                {
                    messages.push(Note::Limit(Limit::Time).to_string());
                    status = Status::Partial;
                    break 'readings;
                }
            }
        }
        // Of the routes to one sentence, the first that passed the full check stands for all.
        results.sort_by_key(|result| result.strictness != Strictness::Full);
        let mut merged = FxHashSet::default();
        results.retain(|result| merged.insert(result.surface.clone()));
        consensus.judge(&mut results);
        if results.is_empty() && !readings.is_empty() {
            messages.push("no reading gave a sentence".to_owned());
            messages.append(&mut failures);
            status = Status::Failed;
        }
        Answer { status, results, messages }
    }

    /// The default search may prune all wordings but the usual one, which is often the input's own.
    fn generate(&mut self, mrs: &Mrs, search: &Search, own_words: Option<&[String]>) -> Generated {
        let is_old = |generated: &Generated| {
            generated
                .realizations
                .iter()
                .all(|result| Some(&*variety::words(&result.surface)) == own_words)
        };
        let pruned = self.generator.search(mrs, search);
        if search.exact || !pruned.is_complete() || !is_old(&pruned) {
            return pruned;
        }
        let time = Some(search.time.map_or(SECOND_TRY, |time| time.min(SECOND_TRY)));
        let mut exact = self.generator.search(mrs, &Search { exact: true, time, ..search.clone() });
        exact.notes.retain(|note| !matches!(note, Note::Limit(_)));
        if is_old(&exact) { pruned } else { exact }
    }

    /// The complete outputs of transfer; with no transfer grammar, the meaning itself.
    fn transfer(
        &mut self,
        mrs: &Mrs,
        search: &Search,
        failures: &mut Vec<String>,
    ) -> Vec<Transfer> {
        let Some(transferer) = &mut self.transferer else {
            return vec![Transfer {
                mrs: mrs.clone(),
                score: 0.0,
                rules: Vec::new(),
                untransferred: Vec::new(),
            }];
        };
        let mut answer = transferer.transfer(mrs, search);
        if failures.is_empty() {
            failures.append(&mut answer.messages);
        }
        answer.results.retain(|transfer| transfer.untransferred.is_empty());
        answer.results
    }
}
