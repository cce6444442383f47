//! Orders the default search by how likely each step is to be part of the sentence.
//!
//! A classifier sees a step before anything is unified: its rule, its daughters' categories, and
//! the links of the input that it would leave open. So what is pruned costs a few table look-ups.

mod features;
mod graph;

use locute_grammar::{Grammar, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::features::{Features, fold, symbol};
use self::graph::Graph;
use super::Search;
use super::meaning::Meaning;
use super::oracle::{Likeness, Oracle};
use super::request::{names_label, names_word};
use super::space::IndexPath;
use crate::chart::{EdgeId, Guide, Origin, Step, Word, WordId};
use crate::engine::RuleUse;
use crate::paths::Paths;
use crate::set::Set;
use crate::tree::Label;

/// A classifier over hashed features.
pub trait StepModel: Sync {
    /// The log of the odds that a step with these features is part of the best sentence.
    fn log_odds(&self, features: &[u64]) -> f32;
}

/// How much of its daughters' costs a step inherits. Below 1, so that costs stay comparable
/// between short phrases and long ones.
const INHERITANCE: f32 = 0.3;
/// What a step pays for each edge that its cover has already.
const CROWDING: f32 = 0.05;
/// How many covers of one size a head may have before more of them cost [`RIVALRY`] each. Without
/// this, a word with many modifiers would get every subset of them before it got them all.
const FREE_RIVALS: u32 = 24;
const RIVALRY: f32 = 0.25;

/// Where most DELPH-IN grammars keep what sets a sign's category apart. Those that a grammar lacks
/// are passed over.
const CATEGORY_PATHS: [&str; 8] = [
    "SYNSEM LOCAL CAT HEAD",
    "SYNSEM LOCAL CAT HEAD VFORM",
    "SYNSEM LOCAL CAT HEAD INV",
    "SYNSEM LOCAL CAT HEAD PRD",
    "SYNSEM LOCAL CAT MC",
    "SYNSEM LOCAL CONJ",
    "SYNSEM LOCAL COORD",
    "INFLECTD",
];
/// Lists of which only the emptiness counts: valence, and then gaps.
const VALENCE_PATHS: [&str; 4] = [
    "SYNSEM LOCAL CAT VAL SUBJ",
    "SYNSEM LOCAL CAT VAL SPR",
    "SYNSEM LOCAL CAT VAL COMPS",
    "SYNSEM LOCAL CAT VAL COMPS REST",
];
const GAP_PATHS: [&str; 6] = [
    "SYNSEM NONLOC SLASH LIST",
    "SYNSEM NONLOC REL LIST",
    "SYNSEM NONLOC QUE LIST",
    "SYNSEM NON-LOCAL SLASH LIST",
    "SYNSEM NON-LOCAL REL LIST",
    "SYNSEM NON-LOCAL QUE LIST",
];

/// What the guide takes from a path.
#[derive(Clone, Copy)]
enum Reading {
    Category(u64),
    /// Bits to set if the path exists.
    Valence(u64),
    Gap(u64),
}

/// What the guide keeps from one input to the next.
pub(crate) struct Symbols {
    rules: Vec<u64>,
    types: Vec<u64>,
    paths: Paths<Option<Reading>>,
    index: IndexPath,
}

impl Symbols {
    pub(crate) fn new(grammar: &Grammar) -> Self {
        let types = grammar.types();
        let mut paths = Paths::default();
        let mut add = |names: &[&str], ending: &str, reading: fn(u64) -> Reading| {
            for (name, number) in names.iter().zip(0..) {
                types
                    .path(&format!("{name} {ending}"))
                    .inspect(|path| *paths.entry(path) = Some(reading(1 << number)));
            }
        };
        add(&CATEGORY_PATHS, "", Reading::Category);
        add(&VALENCE_PATHS, "FIRST", Reading::Valence);
        add(&GAP_PATHS, "FIRST", Reading::Gap);
        Self {
            rules: grammar.rules().iter().map(|rule| symbol(&rule.name)).collect(),
            types: types.iter().map(|ty| symbol(types.name(ty))).collect(),
            paths,
            index: IndexPath::new(grammar),
        }
    }
}

/// What the features see of a word, an edge or an unfinished edge. Symbols are hashes of names.
#[derive(Clone, Copy, Default)]
struct Summary {
    cover: Set,
    cost: f32,
    /// The relation that it is about.
    head: Option<u8>,
    /// The last rule or else the lexical type, and the one before.
    label: u64,
    previous: u64,
    /// Of the word at its key daughters' end.
    entry: u64,
    lexical_type: u64,
    category: u64,
    valence: u64,
    gaps: u64,
    /// The punctuation that it ends in.
    mark: u64,
    ends: [WordId; 2],
    likeness: Likeness,
}

struct Unfinished {
    rule: u32,
    key: EdgeId,
    summary: Summary,
}

/// A step that was taken, for training.
pub(crate) struct Taken {
    pub(crate) step: Step,
    pub(crate) features: Features,
}

pub(crate) struct SearchGuide<'m> {
    grammar: &'m Grammar,
    search: &'m Search,
    symbols: &'m Symbols,
    model: Option<&'m dyn StepModel>,
    graph: Graph,
    /// The rule and the cover of each of the chart's rules.
    rules: Vec<(u32, Set)>,
    words: Vec<Summary>,
    is_required: Vec<bool>,
    edges: Vec<Summary>,
    actives: Vec<Unfinished>,
    /// How many covers have phrases, by their head and their size.
    rivals: FxHashMap<(Option<u8>, usize), u32>,
    current: Option<Step>,
    pub(crate) oracle: Option<Oracle<'m>>,
    pub(crate) taken: Vec<Taken>,
    pub(crate) bonuses: FxHashMap<Origin, f32>,
}

impl<'m> SearchGuide<'m> {
    pub(crate) fn new(
        grammar: &'m Grammar,
        symbols: &'m Symbols,
        search: &'m Search,
        meaning: &Meaning,
        model: Option<&'m dyn StepModel>,
    ) -> Self {
        Self {
            grammar,
            search,
            symbols,
            model,
            graph: Graph::new(meaning),
            rules: Vec::new(),
            words: Vec::new(),
            is_required: Vec::new(),
            edges: Vec::new(),
            actives: Vec::new(),
            rivals: FxHashMap::default(),
            current: None,
            oracle: None,
            taken: Vec::new(),
            bonuses: FxHashMap::default(),
        }
    }

    pub(crate) fn add_rules(&mut self, rules: &[std::rc::Rc<RuleUse>]) {
        self.rules.extend(rules.iter().map(|used| (used.rule, used.cover)));
    }

    pub(crate) fn has_model(&self) -> bool {
        self.model.is_some()
    }

    pub(crate) fn word_cost(&self, word: WordId) -> f32 {
        self.words[word as usize].cost
    }

    pub(crate) fn edge_cost(&self, edge: EdgeId) -> f32 {
        self.edges[edge as usize].cost
    }

    /// The steps that made an origin, other than those that made its daughters.
    pub(crate) fn steps_of(&self, origin: &Origin, words: &[Word]) -> SmallVec<[Step; 4]> {
        match *origin {
            Origin::Word(word) => {
                let chain =
                    std::iter::successors(Some(word), |&word| Some(words[word as usize].from?.1));
                chain
                    .map(|id| {
                        words[id as usize]
                            .from
                            .map_or(Step::Enter(id), |(rule, word)| Step::Derive { rule, word })
                    })
                    .collect()
            }
            Origin::Rule(rule, ref daughters) => {
                let key = daughters[self.definition(rule).key];
                let actives = (0..)
                    .zip(&self.actives)
                    .filter(|(_, active)| active.rule == rule && active.key == key);
                let extensions = actives.flat_map(|(active, _)| {
                    daughters.iter().map(move |&edge| Step::Extend { active, edge })
                });
                extensions.chain([Step::Start { rule, edge: key }]).collect()
            }
        }
    }

    fn definition(&self, rule: u32) -> &'m locute_grammar::Rule {
        &self.grammar.rules()[self.rules[rule as usize].0 as usize]
    }

    /// What a step would make, as far as that is known before unification; its cost is inherited.
    fn foresee(&mut self, step: Step) -> Summary {
        let apply = |rule: u32, daughter: &Summary| {
            let (rule, cover) = self.rules[rule as usize];
            let head = daughter.head.or_else(|| self.graph.head_of(cover));
            let label = self.symbols.rules[rule as usize];
            Summary {
                cover: daughter.cover | cover,
                head,
                label,
                previous: daughter.label,
                cost: INHERITANCE * daughter.cost,
                ..*daughter
            }
        };
        match step {
            Step::Enter(word) => Summary { cost: 0.0, ..self.words[word as usize] },
            Step::Offer(edge) => self.edges[edge as usize],
            Step::Derive { rule, word } => apply(rule, &self.words[word as usize]),
            Step::Start { rule, edge } => apply(rule, &self.edges[edge as usize]),
            Step::Extend { active, edge } => {
                let (Unfinished { rule, summary: found, .. }, next) =
                    (&self.actives[active as usize], &self.edges[edge as usize]);
                let (left, right) =
                    if self.definition(*rule).key == 0 { (found, next) } else { (next, found) };
                let boundary = self.oracle.as_mut().map_or(Likeness::default(), |oracle| {
                    oracle.boundary(left.ends[1], right.ends[0])
                });
                Summary {
                    cover: found.cover | next.cover,
                    head: self.graph.join_heads(found.head, next.head),
                    cost: INHERITANCE * (found.cost + next.cost),
                    mark: right.mark,
                    ends: [left.ends[0], right.ends[1]],
                    likeness: found.likeness.max(next.likeness).max(boundary),
                    ..*found
                }
            }
        }
    }

    /// A step's summary with its full cost, and its features.
    fn assess(&mut self, step: Step) -> (Summary, Features) {
        let mut made = self.foresee(step);
        let features = if self.model.is_some() || self.oracle.is_some() {
            self.features(step, &made)
        } else {
            Features::new()
        };
        made.cost += match self.model {
            _ if self.is_required(step) => 0.0,
            Some(model) => softplus(-model.log_odds(&features)),
            None => self.untrained_cost(step, &made),
        };
        (made, features)
    }

    /// What a step pays for adding to a cover that has many edges already, or many rivals.
    fn crowding(&mut self, made: &Summary) -> f32 {
        let rivals = self.rivals.get(&(made.head, made.cover.len())).copied().unwrap_or(0);
        CROWDING * self.graph.frontier(made.cover, made.head).edges as f32
            + RIVALRY * rivals.saturating_sub(FREE_RIVALS) as f32
    }

    fn is_required(&self, step: Step) -> bool {
        let names = |rule: u32| {
            self.search.required.iter().any(|pattern| {
                names_label(self.grammar, pattern, Label::Rule(self.rules[rule as usize].0))
            })
        };
        match step {
            _ if self.search.required.is_empty() => false,
            Step::Enter(word) => self.is_required[word as usize],
            Step::Derive { rule, word } => self.is_required[word as usize] || names(rule),
            Step::Start { rule, .. } => names(rule),
            Step::Extend { active, edge } => {
                names(self.actives[active as usize].rule)
                    || self.is_required[self.edges[edge as usize].ends[0] as usize]
            }
            Step::Offer(_) => false,
        }
    }

    /// With no model: finish a part of the input before embedding it, and add little that is empty.
    fn untrained_cost(&mut self, step: Step, made: &Summary) -> f32 {
        let frontier = self.graph.frontier(made.cover, made.head);
        let loose_ends = 1.5 * frontier.buried as f32 + 0.1 * frontier.links.len() as f32;
        let is_marked = made.mark != 0 || made.gaps != 0;
        match step {
            Step::Enter(_) | Step::Offer(_) => 0.0,
            Step::Derive { .. } => 0.3,
            Step::Start { .. } => 0.3 + 0.5 * f32::from(is_marked),
            Step::Extend { .. } => loose_ends + 0.5 * f32::from(is_marked),
        }
    }

    /// Assesses the step that is under way, and keeps it for training.
    fn succeed(&mut self) -> Summary {
        let step = self.current.expect("a step is under way");
        let (made, features) = self.assess(step);
        if self.oracle.is_some() && self.taken.last().is_none_or(|last| last.step != step) {
            self.taken.push(Taken { step, features });
        }
        made
    }

    fn read_sign(&self, summary: &mut Summary, sign: View) {
        let symbols = self.symbols;
        (summary.category, summary.valence, summary.gaps) = (0, 0, 0);
        symbols.paths.read(sign, &mut |reading, ty| match *reading {
            Some(Reading::Category(path)) => {
                summary.category ^= fold(path, symbols.types.get(ty.index()).copied().unwrap_or(0))
            }
            Some(Reading::Valence(bit)) => summary.valence |= bit,
            Some(Reading::Gap(bit)) => summary.gaps |= bit,
            None => {}
        });
        let owner = symbols.index.of(sign).and_then(|constant| self.graph.owner(constant));
        // A scopal operator passes its argument's index up, and stays the head.
        let is_scopal = summary.head.is_some_and(|head| self.graph.is_scopal(head));
        summary.head = owner
            .filter(|&owner| summary.cover.contains(owner.into()) && !is_scopal)
            .or(summary.head);
    }
}

fn softplus(x: f32) -> f32 {
    // Plain arithmetic, since `exp` and `ln` may round differently from one system to another.
    0.5 * (x + (x * x + 1.92).sqrt())
}

impl Guide for SearchGuide<'_> {
    fn cost(&mut self, step: Step) -> f32 {
        let (made, _) = self.assess(step);
        let rule = match step {
            Step::Derive { rule, .. } | Step::Start { rule, .. } => {
                Some(self.rules[rule as usize].0)
            }
            _ => None,
        };
        let adds_edge = match step {
            Step::Start { rule, .. } => self.definition(rule).arity == 1,
            _ => matches!(step, Step::Extend { .. }),
        };
        let crowding = if adds_edge { self.crowding(&made) } else { 0.0 };
        (made.cost + crowding)
            * self
                .oracle
                .as_ref()
                .map_or(1.0, |oracle| oracle.discount(step, rule, made.ends[0], made.likeness))
    }

    fn add_word(&mut self, word: &Word) {
        let (lexicon, id) = (self.grammar.lexicon(), self.words.len() as WordId);
        let mut summary = match word.from {
            Some(_) => self.succeed(),
            None => {
                let lexical_type =
                    self.symbols.types[lexicon.entry(word.entry).lexical_type.index()];
                let (entry, head) =
                    (symbol(lexicon.name(word.entry)), self.graph.head_of(word.cover));
                Summary {
                    cover: word.cover,
                    head,
                    label: lexical_type,
                    entry,
                    lexical_type,
                    ..Summary::default()
                }
            }
        };
        summary.ends = [id; 2];
        summary.mark =
            word.form.chars().next_back().filter(char::is_ascii_punctuation).map_or(0, u64::from);
        let rule = word.from.map(|(rule, _)| self.rules[rule as usize].0);
        summary.likeness =
            self.oracle.as_mut().map_or(Likeness::default(), |oracle| oracle.add_word(word, rule));
        self.is_required.push(
            self.search
                .required
                .iter()
                .any(|pattern| names_word(self.grammar, pattern, word.entry, &word.form)),
        );
        self.words.push(summary);
    }

    fn add_active(&mut self) {
        let summary = self.succeed();
        let (rule, key) = match self.current {
            Some(Step::Start { rule, edge }) => (rule, edge),
            Some(Step::Extend { active, .. }) => {
                (self.actives[active as usize].rule, self.actives[active as usize].key)
            }
            _ => unreachable!("only these steps make unfinished edges"),
        };
        self.actives.push(Unfinished { rule, key, summary });
    }

    fn add_origin(&mut self, origin: &Origin, new_edge: Option<View>) {
        if new_edge.is_none() && self.oracle.is_none() {
            return;
        }
        let mut summary = match *origin {
            Origin::Word(word) => self.words[word as usize],
            Origin::Rule(..) => self.succeed(),
        };
        if let Some(oracle) = &mut self.oracle {
            let bonus = match origin {
                Origin::Word(word) => oracle.word_bonus(*word),
                Origin::Rule(rule, daughters) => {
                    let ends = daughters.iter().map(|&edge| self.edges[edge as usize].ends);
                    oracle.rule_bonus(self.rules[*rule as usize].0, ends)
                }
            };
            self.bonuses.insert(origin.clone(), bonus);
        }
        if let Some(sign) = new_edge {
            self.read_sign(&mut summary, sign);
            if matches!(origin, Origin::Rule(..)) {
                let edges = &mut self.graph.frontier(summary.cover, summary.head).edges;
                *self.rivals.entry((summary.head, summary.cover.len())).or_default() +=
                    u32::from(*edges == 0);
                *edges += 1;
            }
            self.edges.push(summary);
        }
    }

    fn take(&mut self, step: Step) {
        self.current = Some(step);
        if let Step::Enter(word) = step {
            self.words[word as usize].cost = self.succeed().cost;
        }
    }
}
