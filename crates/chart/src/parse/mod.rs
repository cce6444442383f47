//! From a sentence to its readings.
//!
//! Tokens are tagged and mapped into a [`lattice`]; [`lookup`] finds their words, of which
//! [`filter`] drops some; and the rest fill the same chart that generation uses, either in full or
//! in the order that the [`tagger`] suggests.

mod example;
mod filter;
mod generics;
mod guide;
mod harvest;
mod lattice;
mod lookup;
mod morphology;
mod reading;
mod space;
mod strategy;
mod tagger;
mod token;

use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use locute_grammar::{Feature, Grammar, PredicateMemo};
use locute_mrs::Name;

pub use self::example::Example;
use self::filter::LexicalFilter;
use self::generics::Generic;
use self::harvest::Harvester;
use self::lattice::{Lattice, TokenMapping};
use self::lookup::Lookup;
pub use self::reading::{ParseNote, Parsed, Reading};
use self::space::{TextChart, TextSpace};
use self::strategy::Strategy;
use self::tagger::Supertag;
pub use self::tagger::{Rivals, Tagger};
pub use self::token::Token;
use crate::chart::{Chart, WordId};
use crate::engine::{Engine, RuleUse};
use crate::generate::request::{names_label, names_word};
use crate::generate::roots::{self, Root};
use crate::limits::Budget;
use crate::set::Set;
use crate::tree::Label;
use crate::unpack::{Indifferent, LocalScorer};
use crate::{Limit, Notebook, Search};

/// How many readings a pruned search gives in place of an exhaustive one that reached a limit.
const RESCUED_RESULTS: usize = 100;
/// What the chart leaves open besides the grammar's own restrictor; unpacking still checks it. Without
/// character positions signs recur all over a chart, and without the operands of the Grammar Matrix's
/// computations, which only repeat the daughters, they are smaller.
const ALSO_LEFT_OPEN: [&str; 10] =
    ["FROM", "TO", "CFROM", "CTO", "+FROM", "+TO", "+ID", "APPEND", "AND", "OR"];

/// The models that lead a parser.
#[derive(Clone, Copy)]
pub struct ParseModels<'a> {
    /// Orders the trees.
    pub scorer: &'a dyn LocalScorer,
    /// Gives parts of speech to tokens that have none.
    pub tagger: Option<&'a Tagger>,
    /// Whether the tagger knows this grammar, and so can lead a search that prunes.
    pub prunes: bool,
    /// What each part of [`Reading::forecast`] adds to a score.
    pub weights: [f32; 3],
    /// The paths whose values each reading is to have.
    pub paths: &'a [Vec<Feature>],
}

impl Default for ParseModels<'_> {
    fn default() -> Self {
        Self { scorer: &Indifferent, tagger: None, prunes: false, weights: [0.0; 3], paths: &[] }
    }
}

/// One thread's parser. It gets faster as it goes, and its results never depend on its past.
pub struct Parser<'g> {
    engine: Engine<'g>,
    /// All of the grammar's, in its order.
    rules: Vec<Rc<RuleUse>>,
    spanning_only: Vec<bool>,
    mapping: Option<TokenMapping>,
    generics: Vec<Generic>,
    filter: LexicalFilter,
    memo: PredicateMemo,
}

/// One way to search for an input.
#[derive(Clone, Copy)]
struct Attempt {
    start: Instant,
    is_exact: bool,
    /// The share of the time limit at which the chart must be done, and then the unpacking.
    deadlines: [f64; 2],
}

impl<'g> Parser<'g> {
    /// Fails if the grammar's rules for tokens and words cannot be read.
    pub fn new(grammar: &'g Grammar) -> Result<Self, String> {
        Self::with_notebook(grammar, Arc::default())
    }

    /// As [`new`](Self::new), starting from what others have learned, and adding to that.
    pub fn with_notebook(grammar: &'g Grammar, notebook: Arc<Notebook>) -> Result<Self, String> {
        let mut left_open = grammar.feature_setting("parsing-packing-restrictor");
        left_open.extend(ALSO_LEFT_OPEN.iter().filter_map(|name| grammar.types().feature(name)));
        let mut engine = Engine::new(grammar, &left_open, notebook);
        let (mapping, listed) =
            (TokenMapping::of(grammar)?, grammar.setting("spanning-only-rules"));
        let is_listed = |name: &str| listed.iter().any(|own| own.eq_ignore_ascii_case(name));
        Ok(Self {
            rules: (0..grammar.rules().len()).map(|rule| engine.plain_rule_use(rule)).collect(),
            spanning_only: grammar.rules().iter().map(|rule| is_listed(&rule.name)).collect(),
            generics: Generic::all(grammar, mapping.as_ref()),
            filter: LexicalFilter::new(grammar)?,
            memo: PredicateMemo::default(),
            engine,
            mapping,
        })
    }

    /// Says what [`new`](Self::new) would, without the cost of a parser.
    pub fn check_grammar(grammar: &Grammar) -> Result<(), String> {
        TokenMapping::of(grammar).and(LexicalFilter::new(grammar)).map(drop)
    }

    /// Says what is wrong with a search's roots, if anything.
    pub fn check_search(grammar: &Grammar, search: &Search) -> Result<(), String> {
        parsing_roots(grammar, search).map(drop)
    }

    /// The best readings of some tokens.
    pub fn parse(&mut self, tokens: &[Token], search: &Search, models: ParseModels) -> Parsed {
        let is_exact = search.exact || !models.prunes;
        let may_retry = is_exact && models.prunes && !search.strict;
        let deadlines = if may_retry { [0.8, 0.95] } else { [0.9, 1.0] };
        let attempt = Attempt { start: Instant::now(), is_exact, deadlines };
        let parsed = self.attempt(tokens, search, models, attempt);
        // An exhaustive search builds small things first, so a limit may leave it with no sentence.
        let limit = parsed.notes.iter().find(|note| matches!(note, ParseNote::Limit(_)));
        let Some(limit) = limit.filter(|_| may_retry && parsed.readings.is_empty()) else {
            return parsed;
        };
        let search = Search { results: search.results.min(RESCUED_RESULTS), ..search.clone() };
        let pruned = Attempt { is_exact: false, deadlines: [0.97, 1.0], ..attempt };
        let mut rescued = self.attempt(tokens, &search, models, pruned);
        rescued.notes.retain(|note| !matches!(note, ParseNote::Limit(_)));
        rescued.notes.insert(0, limit.clone());
        rescued
    }

    fn attempt(
        &mut self,
        tokens: &[Token],
        search: &Search,
        models: ParseModels,
        how: Attempt,
    ) -> Parsed {
        let mut parsed = Parsed { tokens: tokens.to_vec(), ..Parsed::default() };
        if let Err(why) = self.search(&mut parsed, search, models, how) {
            parsed.notes.push(ParseNote::Invalid(why));
        }
        self.engine.finish_input();
        parsed
    }

    fn search(
        &mut self,
        parsed: &mut Parsed,
        search: &Search,
        models: ParseModels,
        attempt: Attempt,
    ) -> Result<(), String> {
        let grammar = self.engine.grammar;
        self.engine.forget_input();
        let forms = number_vertices(&mut parsed.tokens)?;
        let tagged = models.tagger.map(|tagger| tagger.tag(&forms));
        if let Some(tagged) = tagged.as_ref().filter(|_| self.mapping.is_some() && search.guesses) {
            for token in parsed.tokens.iter_mut().filter(|token| token.tags.is_empty()) {
                let is_known = morphology::is_known(grammar, &token.form);
                token.tags = tagged.parts_of_speech(token.vertices.0 as usize, is_known);
            }
        }
        let lattice = match &self.mapping {
            Some(mapping) => mapping.apply(&mut self.engine, &parsed.tokens)?,
            None => Lattice::unmapped(&parsed.tokens),
        };
        check_length(lattice.vertices.len().saturating_sub(1))?;

        let [chart_budget, budget] = attempt.deadlines.map(|share| {
            Budget::new(attempt.start, search.time.map(|time| time.mul_f64(share)), search.bytes)
        });
        let is_banned =
            |rule| search.banned.iter().any(|name| names_label(grammar, name, Label::Rule(rule)));
        let banned: Vec<bool> = (0..self.rules.len() as u32).map(is_banned).collect();
        let space = TextSpace {
            everything: lattice.everything(),
            spanning_only: &self.spanning_only,
            banned: &banned,
            guide: None,
        };
        let mut chart = Chart::new(&mut self.engine, space, self.rules.clone(), chart_budget);
        let mut lookup = Lookup::new(&mut chart, &lattice, self.mapping.as_ref());
        let generics =
            if search.guesses || self.mapping.is_some() { &self.generics[..] } else { &[] };
        let guessed = lookup.add_generics(generics).into_iter();
        parsed
            .notes
            .extend(guessed.map(|token| ParseNote::Guessed(lattice.tokens[token].form.clone())));
        let Lookup { tokens, finished: mut words, .. } = lookup;
        self.filter.apply(&mut chart, &mut words);
        words.retain(|&word| {
            let (own, mut rules) =
                (&chart.words[word as usize], chart.history(word).filter_map(|w| w.from));
            !search.banned.iter().any(|name| names_word(grammar, name, own.entry, &own.form))
                && !rules.any(|(rule, _)| banned[rule as usize])
        });
        let unknown = unknown_words(&chart, &lattice, &words);
        if !unknown.is_empty() {
            parsed
                .notes
                .push(chart.budget.reached.map_or(ParseNote::Unknown(unknown), ParseNote::Limit));
            return Ok(());
        }

        let harvester = Harvester {
            search,
            models,
            roots: parsing_roots(grammar, search)?,
            lattice: &lattice,
            tokens: &tokens,
            memo: &mut self.memo,
            budget,
            reached: None,
            terminals: Default::default(),
        };
        let forecast = tagged.filter(|_| models.prunes).map(|tagged| tagged.forecast(grammar));
        let mut strategy =
            Strategy { chart: &mut chart, harvester, forecast, word_scores: Vec::new() };
        let limit;
        (parsed.readings, limit) = strategy.run(&words, attempt.is_exact);
        parsed.counts = chart.counts;
        let reason = diagnose(&chart, limit, parsed);
        parsed.notes.extend(reason);
        Ok(())
    }

    /// The supertags that the lexicon allows each of some forms.
    fn supertags(&mut self, forms: &[&str]) -> Vec<Vec<Supertag>> {
        self.engine.forget_input();
        // The gaps keep entries from spanning several forms.
        let token = |(form, at): (&&str, u32)| Token {
            vertices: (2 * at, 2 * at + 1),
            form: (*form).into(),
            ..Token::default()
        };
        let lattice = Lattice::unmapped(&forms.iter().zip(0..).map(token).collect::<Vec<_>>());
        let budget = Budget::new(Instant::now(), None, usize::MAX);
        let mut chart =
            Chart::new(&mut self.engine, TextSpace::default(), self.rules.clone(), budget);
        let Lookup { tokens, finished, .. } = Lookup::new(&mut chart, &lattice, None);
        let mut supertags = vec![Vec::new(); forms.len()];
        for word in finished {
            supertags[tokens[word as usize][0]].push(Supertag::of_word(&chart, word));
        }
        supertags
    }
}

fn parsing_roots<'g>(grammar: &'g Grammar, search: &Search) -> Result<Vec<Root<'g>>, String> {
    match roots::named(
        grammar,
        search.roots.as_deref().unwrap_or(grammar.setting("parsing-roots")),
    )? {
        roots if roots.is_empty() => {
            Err("there are no roots; set `parsing-roots` in the grammar's configuration".to_owned())
        }
        roots => Ok(roots),
    }
}

fn check_length(tokens: usize) -> Result<(), String> {
    match tokens {
        0 => Err("the input has no words".to_owned()),
        1..=Set::CAPACITY => Ok(()),
        _ => Err(format!("the input has {tokens} tokens, and the limit is {}", Set::CAPACITY)),
    }
}

/// Numbers the vertices from zero, and gives a form for each gap between two.
fn number_vertices(tokens: &mut [Token]) -> Result<Vec<Name>, String> {
    // A lattice may have a few alternatives for each token.
    check_length(tokens.len().div_ceil(8)).or_else(|_| check_length(tokens.len()))?;
    let mut vertices: Vec<u32> =
        tokens.iter().flat_map(|token| <[u32; 2]>::from(token.vertices)).collect();
    vertices.sort_unstable();
    vertices.dedup();
    check_length(vertices.len() - 1)?;
    let mut forms = vec![Name::default(); vertices.len() - 1];
    for token in tokens.iter_mut().rev() {
        let number = |vertex| vertices.partition_point(|&other| other < vertex) as u32;
        token.vertices = (number(token.vertices.0), number(token.vertices.1));
        if token.vertices.0 >= token.vertices.1 {
            return Err(format!("the token \"{}\" does not end after it starts", token.form));
        }
        forms[token.vertices.0 as usize] = token.form.clone();
    }
    Ok(forms)
}

/// The tokens that no word reaches over.
fn unknown_words(chart: &TextChart, lattice: &Lattice, words: &[WordId]) -> Vec<Name> {
    let covered =
        words.iter().fold(Set::default(), |all, &word| all | chart.words[word as usize].cover);
    let form = |gap| lattice.tokens.iter().find(|token| (token.from..token.to).contains(&gap));
    let mut forms: Vec<Name> = lattice
        .everything()
        .without(covered)
        .iter()
        .filter_map(|gap| Some(form(gap)?.form.clone()))
        .collect();
    forms.dedup();
    forms
}

fn diagnose(chart: &TextChart, limit: Option<Limit>, parsed: &Parsed) -> Option<ParseNote> {
    if limit.is_some() || !parsed.readings.is_empty() {
        return limit.map(ParseNote::Limit);
    }
    let edges = (0..).zip(&chart.edges).filter(|(_, edge)| !edge.origins.is_empty());
    let longest = edges.min_by_key(|(_, edge)| std::cmp::Reverse(edge.cover.len()));
    Some(match longest.filter(|(_, edge)| edge.cover != chart.space.everything) {
        Some((edge, _)) => ParseNote::Unconnected(chart.some_words(edge)),
        None => ParseNote::Rootless {
            is_unpunctuated: parsed
                .tokens
                .last()
                .is_some_and(|last| last.form.ends_with(char::is_alphanumeric)),
        },
    })
}
