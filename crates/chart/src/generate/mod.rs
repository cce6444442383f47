//! From an MRS to sentences (Velldal 2007, section 4.3).

mod align;
mod assemble;
mod check;
mod conclude;
mod detach;
mod diagnose;
mod guess;
mod guide;
mod harvest;
mod lesson;
pub mod links;
mod lookup;
mod meaning;
mod oracle;
mod outcome;
mod outline;
mod pieces;
pub(crate) mod request;
mod reserve;
pub(crate) mod roots;
mod space;
mod strategy;
mod surface;

use std::sync::Arc;
use std::time::Instant;

use locute_grammar::{Grammar, PredicateMemo};
use locute_mrs::Mrs;

use self::check::EarlyCheck;
pub use self::guide::StepModel;
use self::guide::{SearchGuide, Symbols};
use self::harvest::{Harvester, SemanticChart};
pub use self::lesson::Lesson;
use self::lookup::{Index, Lookup, Stock};
use self::meaning::Meaning;
use self::oracle::Oracle;
pub use self::oracle::Reference;
pub use self::outcome::{Failure, Generated, Note, Realization};
use self::request::Requiring;
pub use self::request::Search;
use self::reserve::add_reserve;
use self::space::SemanticSpace;
use self::surface::Finishing;
use crate::Notebook;
use crate::chart::Chart;
use crate::engine::Engine;
use crate::limits::Budget;
use crate::tree::Label;
use crate::unpack::{Indifferent, LocalScorer};

/// The models that lead a search.
#[derive(Clone, Copy)]
pub struct Models<'a> {
    /// Orders the trees.
    pub scorer: &'a dyn LocalScorer,
    /// Orders the steps of a search that prunes.
    pub steps: Option<&'a dyn StepModel>,
}

impl Default for Models<'_> {
    fn default() -> Self {
        Self { scorer: &Indifferent, steps: None }
    }
}

/// One thread's generator. It gets faster as it goes, and its results never depend on its past.
pub struct Generator<'g> {
    engine: Engine<'g>,
    index: Index,
    finishing: Finishing,
    symbols: Symbols,
    memo: PredicateMemo,
}

/// One way to search for an input.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    is_exact: bool,
    /// The share of the time limit at which the chart must be done, and then the unpacking.
    deadlines: [f64; 2],
    study: Option<Study<'a>>,
}

/// In training: the sentence to look for, and how unlike it another is.
#[derive(Clone, Copy)]
struct Study<'a> {
    reference: &'a Reference,
    distance: &'a dyn Fn(&str) -> f64,
}

impl Attempt<'_> {
    const PRUNED: Self = Self { is_exact: false, deadlines: [0.9, 1.0], study: None };
    const EXACT: Self = Self { is_exact: true, deadlines: [0.8, 0.95], study: None };
    /// In the time that an exact search has left.
    const RESCUE: Self = Self { deadlines: [0.97, 1.0], ..Self::PRUNED };
}

impl<'g> Generator<'g> {
    /// Fails if the grammar's post-generation mapping rules cannot be read.
    pub fn new(grammar: &'g Grammar) -> Result<Self, String> {
        Self::with_notebook(grammar, Arc::default())
    }

    /// As [`new`](Self::new), starting from what others have learned, and adding to that.
    pub fn with_notebook(grammar: &'g Grammar, notebook: Arc<Notebook>) -> Result<Self, String> {
        let mut engine = Engine::new(
            grammar,
            &grammar.feature_setting("generation-packing-restrictor"),
            notebook,
        );
        let (index, finishing) = (Index::new(&mut engine), Finishing::new(&engine)?);
        Ok(Self {
            engine,
            index,
            finishing,
            symbols: Symbols::new(grammar),
            memo: PredicateMemo::default(),
        })
    }

    /// Says what [`new`](Self::new) would, without the cost of a generator.
    pub fn check_grammar(grammar: &Grammar) -> Result<(), String> {
        Finishing::rules(grammar).map(drop)
    }

    /// Says what is wrong with a search's roots, if anything.
    pub fn check_search(grammar: &Grammar, search: &Search) -> Result<(), String> {
        if roots::of_search(grammar, search)?.is_empty() {
            Err("there are no roots; set `generation-roots` in the grammar's configuration"
                .to_owned())
        } else {
            Ok(())
        }
    }

    /// The best sentences for a meaning.
    pub fn generate(&mut self, mrs: &Mrs, search: &Search, models: Models) -> Generated {
        let start = Instant::now();
        let generated = self.search(mrs, search, models, start);
        let defaults = generated.notes.iter().find(|note| matches!(note, Note::Defaults(_)));
        if let Some(defaults) = defaults.filter(|_| !search.strict) {
            let open = Search { fills_defaults: false, ..search.clone() };
            let mut retried = self.search(mrs, &open, models, start);
            if retried.is_complete() {
                retried.notes.push(defaults.clone());
                return Generated { defaults: generated.defaults, ..retried };
            }
        }
        generated
    }

    fn search(&mut self, mrs: &Mrs, search: &Search, models: Models, start: Instant) -> Generated {
        if !search.exact {
            return self.attempt(mrs, search, models, start, Attempt::PRUNED).0;
        }
        let (generated, _) = self.attempt(mrs, search, models, start, Attempt::EXACT);
        // An exhaustive search builds small things first, so a limit may leave it with no sentence;
        // and the reserve is too large to search in full.
        let limit = generated.notes.iter().find(|note| matches!(note, Note::Limit(_)));
        let is_relaxed = generated.notes.iter().any(|note| matches!(note, Note::Relaxed(_)));
        if !generated.realizations.is_empty() && !is_relaxed || search.strict && limit.is_none() {
            return generated;
        }
        let search =
            Search { results: search.results.min(strategy::RESCUED_RESULTS), ..search.clone() };
        let (mut rescued, _) = self.attempt(mrs, &search, models, start, Attempt::RESCUE);
        if let Some(limit) = limit {
            rescued.notes.retain(|note| !matches!(note, Note::Limit(_)));
            rescued.notes.insert(0, limit.clone());
        }
        rescued
    }

    /// Searches as [`generate`](Self::generate) does when it prunes, but also for the sentences that
    /// are most like a reference. `distance` says how unlike it a sentence is.
    pub fn study(
        &mut self,
        mrs: &Mrs,
        reference: &Reference,
        distance: &dyn Fn(&str) -> f64,
        search: &Search,
        models: Models,
    ) -> (Generated, Option<Lesson>) {
        let attempt = Attempt { study: Some(Study { reference, distance }), ..Attempt::PRUNED };
        self.attempt(mrs, search, models, Instant::now(), attempt)
    }

    fn attempt(
        &mut self,
        mrs: &Mrs,
        search: &Search,
        models: Models,
        start: Instant,
        attempt: Attempt,
    ) -> (Generated, Option<Lesson>) {
        let grammar = self.engine.grammar;
        self.engine.forget_input();
        let meaning = match Meaning::new(grammar, &mut self.engine.heap, mrs, search.fills_defaults)
        {
            Ok(meaning) => meaning,
            Err(failure) => {
                let notes = vec![Note::Failure(failure)];
                return (Generated { notes, ..Generated::default() }, None);
            }
        };
        let mut generated = Generated {
            input: meaning.internal.clone(),
            defaults: meaning.defaults.clone(),
            ..Generated::default()
        };
        generated.notes.extend(meaning.flaws.iter().cloned().map(Note::Doubtful));
        let lookup =
            look_up(&mut self.engine, &meaning, &mut self.index, search, &mut generated.notes);
        let is_covered = lookup.uncovered().is_empty();
        if !is_covered && (search.strict || attempt.is_exact) {
            return (generated, None);
        }

        let Lookup { entries, rules, .. } = lookup;
        let [chart_budget, budget] = attempt.deadlines.map(|share| {
            Budget::new(start, search.time.map(|time| time.mul_f64(share)), search.bytes)
        });
        let guide = (!attempt.is_exact).then(|| {
            let mut guide =
                SearchGuide::new(grammar, &self.symbols, search, &meaning, models.steps);
            guide.add_rules(&rules);
            guide.oracle = attempt.study.map(|study| Oracle::new(grammar, study.reference));
            guide
        });
        let check = EarlyCheck::new(grammar, &meaning, search.keeps_information_structure);
        let mut chart = Chart::new(
            &mut self.engine,
            SemanticSpace::new(grammar, search, &meaning, guide, check),
            rules,
            chart_budget,
        );
        entries
            .into_iter()
            .for_each(|used| chart.add_entry(used.entry, used.sign, used.whole, used.cover));

        let mut roots = roots::of_search(grammar, search).unwrap_or_default();
        if !search.strict && search.roots.is_none() {
            roots::widen(grammar, &mut roots, meaning::is_nominal(&meaning.external));
        }
        let mut harvester = Harvester {
            search,
            roots,
            scorer: &Requiring { grammar, required: &search.required, scorer: models.scorer },
            finisher: self.finishing.for_input(),
            memo: &mut self.memo,
            budget,
            reached: None,
            rejections: Vec::new(),
            is_studying: attempt.study.is_some(),
            reserve: None,
        };
        let reserve = |chart: &mut SemanticChart, harvester: &mut Harvester| {
            add_reserve(chart, harvester, &mut self.index)
        };
        let (found, limit) = match chart.space.guide {
            Some(_) => strategy::prune(
                &mut chart,
                &mut harvester,
                (!search.strict).then_some(reserve),
                is_covered,
            ),
            None => strategy::exhaust(&mut chart, &mut harvester),
        };
        let mut lesson = None;
        if let Some(Study { distance, .. }) = attempt.study {
            if found.is_none() {
                return (generated, None);
            }
            lesson = lesson::learn(&mut chart, &mut harvester, distance);
        }
        harvester.conclude(&mut chart, found, limit, is_covered, &mut generated);
        generated.counts = chart.counts;
        drop(chart);
        self.engine.finish_input();
        (generated, lesson)
    }
}

/// Finds the entries and rules for an input, and notes what is guessed and what is missing.
fn look_up<'a, 'g>(
    engine: &'a mut Engine<'g>,
    meaning: &'a Meaning,
    index: &mut Index,
    search: &Search,
    notes: &mut Vec<Note>,
) -> Lookup<'a, 'g> {
    let grammar = engine.grammar;
    let mut lookup = Lookup::new(engine, meaning, index, Stock::Regular);
    // A number that the lexicon has in words may also be written in figures.
    let is_figure = |&at: &usize| {
        meaning.internal.relations[at]
            .constant
            .as_ref()
            .is_some_and(|text| text.starts_with(|c: char| c.is_ascii_digit()))
    };
    let figures = meaning
        .everything()
        .iter()
        .filter(|_| search.writes_as_given())
        .filter(is_figure)
        .collect();
    lookup.add_generics(index, lookup.uncovered() | figures, search.writes_as_given());
    if search.guesses {
        notes.extend(lookup.guess_words(index, lookup.uncovered()));
    }
    lookup.rules.retain(|used| !search.bans(grammar, Label::Rule(used.rule)));
    notes
        .extend(lookup.uncovered().iter().map(|relation| Note::Failure(lookup.diagnose(relation))));
    lookup
}
