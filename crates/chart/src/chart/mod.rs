//! The packed chart: words, edges, and the agenda that combines them.
//!
//! Lexical rules apply to whole signs, one [`Word`] at a time. Each word then enters the chart as an
//! [`Edge`], whose sign is restricted so that derivations which combine alike share one edge.

mod combine;
mod finished;
mod pack;
mod recall;
mod wholes;
mod words;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use locute_grammar::{Cell, EntryId, Type, View};
use locute_mrs::Name;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::pack::{Brief, Guest, Peers};
use self::recall::{Recall, Stem};
pub(crate) use self::wholes::Daughters;
use self::wholes::Wholes;
pub(crate) use self::words::MAX_REPEATS;
use crate::engine::{Engine, RuleUse};
use crate::limits::Budget;
use crate::quick_check::{Probe, Shelf};
use crate::set::Set;
use crate::store::Sign;

pub(crate) type EdgeId = u32;
pub(crate) type WordId = u32;
pub(crate) type Shelves = SmallVec<[usize; 2]>;

/// What generation and parsing see differently: which edges can meet, and which are of use.
pub(crate) trait Space {
    /// Whether words come with their lexical rules applied, relations are to keep their order, and
    /// signs recur with other covers.
    const IS_TEXT: bool = false;

    /// Whether a rule may be used for a cover while daughters are missing on the left and the right.
    fn admits_rule(&self, _rule: u32, _cover: Set, _missing: [bool; 2]) -> bool {
        true
    }

    /// Where to file a finished edge. It is tried with the unfinished ones on the same shelves.
    fn shelves_of(&self, cover: Set, sign: View) -> Shelves;

    /// Where to file an unfinished edge whose next daughter lies to its right or its left.
    /// What that daughter is like may not be at hand.
    fn shelves_for(&self, cover: Set, daughter: Option<View>, is_rightward: bool) -> Shelves;

    /// Whether an edge can be part of a complete result.
    fn admits(&mut self, cover: Set, sign: &[Cell]) -> bool;

    /// Whether a word may be used.
    fn admits_word(&self, word: &Word) -> bool;

    /// Whether a word is spelled as the input has it, however it is inflected.
    fn is_verbatim(&self, _word: &Word) -> bool {
        false
    }

    /// Whether a phrase's whole sign, just made of these `daughters`, can be part of a result.
    fn admits_whole(
        &mut self,
        engine: &mut Engine,
        cover: Set,
        sign: Sign,
        daughters: &[Sign],
    ) -> bool;

    /// What orders the search, unless it is to be exhaustive.
    fn guide(&mut self) -> Option<&mut dyn Guide>;
}

/// A step that the search may take. Rules are positions in [`Chart::rules`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Step {
    /// Put a word in the chart, and look for lexical rules for it.
    Enter(WordId),
    /// Apply a lexical rule.
    Derive { rule: u32, word: WordId },
    /// Look for rules and unfinished edges that an edge could be a daughter of.
    Offer(EdgeId),
    /// Make an edge the key daughter of a rule.
    Start { rule: u32, edge: EdgeId },
    /// Make an edge the next daughter of an unfinished edge.
    Extend { active: u32, edge: EdgeId },
}

/// Says which steps to take first, and is told what came of them.
pub(crate) trait Guide {
    /// No less than zero. The cheapest step is taken next.
    fn cost(&mut self, step: Step) -> f32;

    /// The next word has been made: an entry, or by the step that is under way.
    fn add_word(&mut self, word: &Word);

    /// The step that is under way has made the next unfinished edge.
    fn add_active(&mut self);

    /// The step that is under way has made the next edge, or has been packed into an older one.
    fn add_origin(&mut self, origin: &Origin, new_edge: Option<View>);

    /// A step is under way from now on.
    fn take(&mut self, step: Step);
}

/// A lexical entry with some lexical rules applied.
pub(crate) struct Word {
    pub(crate) entry: EntryId,
    /// The last lexical rule, as a position in [`Chart::rules`], and what it applied to.
    pub(crate) from: Option<(u32, WordId)>,
    /// With all that the input says unified in.
    pub(crate) sign: Sign,
    /// What trees are built with; for a derived word, the unpacker works it out.
    pub(crate) whole: Option<Sign>,
    pub(crate) cover: Set,
    pub(crate) form: Name,
    /// Its restricted sign, once it is in the chart.
    packed: Option<Sign>,
}

/// One way to derive an edge.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Word(WordId),
    /// A position in [`Chart::rules`], and the daughters from left to right.
    Rule(u32, SmallVec<[EdgeId; 2]>),
}

pub(crate) struct Edge {
    pub(crate) cover: Set,
    pub(crate) sign: Sign,
    pub(crate) origins: SmallVec<[Origin; 1]>,
    /// The type that its first sign had before it was generalized.
    pub(crate) ty: Type,
    class: u16,
    state: EdgeState,
}

#[derive(Clone, Copy, PartialEq)]
enum EdgeState {
    Waiting,
    Offered,
    /// A more general edge took over its derivations.
    Replaced,
}

/// A rule with some of its daughters: the key, then those to its right, then those to its left.
struct Active {
    rule: u32,
    found: SmallVec<[EdgeId; 2]>,
    stem: Stem,
    cover: Set,
}

/// What a search did, counted in steps that are the same on every machine.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Counts {
    /// Entries and results of lexical rules.
    pub words: usize,
    /// Finished edges, after packing.
    pub edges: usize,
    /// Unfinished edges.
    pub active_edges: usize,
    /// Signs that were copied.
    pub copies: usize,
    /// Unifications that failed; this one depends on what the quick check has learned.
    pub failures: usize,
}

impl Counts {
    /// The measure of work that bounds the default search.
    pub fn effort(&self) -> usize {
        self.copies + self.active_edges
    }
}

pub(crate) struct Chart<'e, 'g, S> {
    pub(crate) engine: &'e mut Engine<'g>,
    pub(crate) space: S,
    pub(crate) rules: Vec<Rc<RuleUse>>,
    pub(crate) words: Vec<Word>,
    pub(crate) edges: Vec<Edge>,
    pub(crate) counts: Counts,
    /// The rules that were stopped from feeding themselves.
    pub(crate) cycles: Vec<u32>,
    actives: Vec<Active>,
    peers: Vec<Peers>,
    /// Each cover's position in `peers`.
    places: FxHashMap<Set, u32>,
    /// The edge that last took each.
    hosts: FxHashMap<Guest, EdgeId>,
    offers: Vec<Probe>,
    /// For each sign: the version of the quick check that made its probe, and its position in `offers`.
    offer_positions: Vec<Option<(u32, u32)>>,
    recall: Recall,
    finished_shelves: Vec<Shelf>,
    active_shelves: Vec<Shelf>,
    /// What the key daughters of the syntactic rules want, and those of the lexical rules.
    rule_shelves: [Shelf; 2],
    rule_shelves_version: Option<u32>,
    /// By the bits of their costs, which order as the costs do.
    agenda: BinaryHeap<Reverse<(u32, Step)>>,
    pub(crate) budget: Budget,
    pub(crate) wholes: Wholes,
    /// The heap as it is once this unfinished edge has its daughters.
    snapshot: (Option<u32>, Vec<Cell>),
}

impl<'e, 'g, S: Space> Chart<'e, 'g, S> {
    pub(crate) fn new(
        engine: &'e mut Engine<'g>,
        space: S,
        rules: Vec<Rc<RuleUse>>,
        budget: Budget,
    ) -> Self {
        Self {
            engine,
            space,
            recall: Recall::new(rules.len()),
            rules,
            words: Vec::new(),
            edges: Vec::new(),
            counts: Counts::default(),
            cycles: Vec::new(),
            actives: Vec::new(),
            peers: Vec::new(),
            places: FxHashMap::default(),
            hosts: FxHashMap::default(),
            offers: Vec::new(),
            offer_positions: Vec::new(),
            finished_shelves: Vec::new(),
            active_shelves: Vec::new(),
            rule_shelves: Default::default(),
            rule_shelves_version: None,
            agenda: BinaryHeap::new(),
            budget,
            wholes: Wholes::default(),
            snapshot: (None, Vec::new()),
        }
    }

    /// The cost of the next step, if there is one and the budget allows it.
    pub(crate) fn next_cost(&mut self) -> Option<f32> {
        self.may_go_on()
            .then(|| self.agenda.peek())?
            .map(|Reverse((cost, _))| f32::from_bits(*cost))
    }

    /// Takes the next step.
    pub(crate) fn step(&mut self) {
        if let Some(Reverse((_, step))) = self.agenda.pop() {
            self.space.guide().into_iter().for_each(|guide| guide.take(step));
            if !self.is_hopeless(step) {
                self.take(step);
            }
        }
    }

    /// Whether the quick check has learned, since a step was queued, that it will fail.
    fn is_hopeless(&mut self, step: Step) -> bool {
        let Step::Start { rule, edge } = step else { return false };
        let wanted = self.engine.key_probe(&self.rules[rule as usize]);
        !wanted.admits(&self.current_probe(edge))
    }

    fn take(&mut self, step: Step) {
        match step {
            Step::Enter(word) if S::IS_TEXT => self.enter_finished(word),
            Step::Enter(word) => self.enter(word),
            Step::Derive { rule, word } => self.derive(rule, word),
            Step::Offer(edge) => self.offer(edge),
            Step::Start { rule, edge } => self.start(rule, edge),
            Step::Extend { active, edge } => self.extend(active, edge),
        }
    }

    /// With a guide, queues a step; without one, takes it at once.
    fn propose(&mut self, step: Step) {
        if let Some(guide) = self.space.guide() {
            self.agenda.push(Reverse((guide.cost(step).to_bits(), step)));
        } else if self.may_go_on() {
            self.take(step);
        }
    }

    /// Goes on from what a step has just made. Without a guide, small things go first, so that most
    /// packing is done before an edge is used.
    fn follow_up(&mut self, step: Step, cover: Set) {
        match self.space.guide() {
            Some(_) => self.take(step),
            None => self.agenda.push(Reverse(((cover.len() as f32).to_bits(), step))),
        }
    }

    pub(crate) fn may_go_on(&mut self) -> bool {
        let mut budget = self.budget;
        let is_allowed = budget.allows(|| self.bytes());
        self.budget = budget;
        is_allowed
    }

    /// Adds rules in the middle of a guided search, and proposes them for all that it has made.
    pub(crate) fn add_rules(&mut self, rules: Vec<Rc<RuleUse>>) {
        let first = self.rules.len() as u32;
        self.rules.extend(rules);
        self.rule_shelves_version = None;
        for edge in 0..self.edges.len() as EdgeId {
            let probe = self.current_probe(edge);
            for rule in self.rules_for(&probe, false).into_iter().filter(|&rule| rule >= first) {
                self.propose(Step::Start { rule, edge });
            }
        }
        for word in 0..self.words.len() as WordId {
            if self.words[word as usize].packed.is_some() {
                self.propose_lexical_rules(word, first);
            }
        }
    }

    /// The edges that cover exactly this.
    pub(crate) fn covering(&self, cover: Set) -> &[EdgeId] {
        self.places.get(&cover).map_or(&[], |&place| &self.peers[place as usize].edges)
    }

    /// About how much memory the search has taken.
    pub(crate) fn bytes(&self) -> usize {
        // Each edge is on two shelves, and an unfinished one on one or two.
        let per_edge = size_of::<Edge>() + size_of::<Brief>() + 2 * size_of::<Probe>();
        self.engine.store.bytes()
            + self.recall.bytes()
            + size_of_val(&self.offers[..])
            + size_of::<(Guest, EdgeId)>() * self.hosts.capacity()
            + per_edge * (self.edges.len() + self.actives.len())
            + size_of::<Origin>() * self.counts.copies
            + size_of::<(u32, Step)>() * self.agenda.capacity()
    }

    fn note_cycle(&mut self, rule: u32) {
        let rule = self.rules[rule as usize].rule;
        if !self.cycles.contains(&rule) {
            self.cycles.push(rule);
        }
    }

    /// The rules whose key daughter might be the sign with this probe.
    fn rules_for(&mut self, probe: &Probe, is_lexical: bool) -> Vec<u32> {
        let engine = &mut *self.engine;
        if self.rule_shelves_version.replace(engine.quick_check.version)
            != Some(engine.quick_check.version)
        {
            self.rule_shelves = Default::default();
            for (position, used) in (0..).zip(&self.rules) {
                let is_lexical = engine.grammar.rules()[used.rule as usize].is_lexical;
                self.rule_shelves[usize::from(is_lexical)].push(engine.key_probe(used), position);
            }
        }
        let mut rules = Vec::new();
        self.rule_shelves[usize::from(is_lexical)].select(probe, &mut rules);
        rules
    }
}
