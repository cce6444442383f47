//! Orders the default search by how likely each step is to be part of the sentence.
//!
//! A classifier sees a step before anything is unified: its rule, its daughters' categories, and
//! the links of the input that it would leave open. So what is pruned costs a few table look-ups.
//! This module keeps a summary of each thing that the chart makes; [`cost`] prices steps by those.

mod cost;
mod features;
mod graph;
mod signs;

use locute_grammar::{Grammar, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::features::{Features, symbol};
use self::graph::Graph;
pub(crate) use self::signs::Symbols;
use super::Search;
use super::meaning::Meaning;
use super::oracle::{Likeness, Oracle};
use super::request::names_word;
use crate::chart::{EdgeId, Guide, Origin, Step, Word, WordId};
use crate::engine::RuleUse;
use crate::set::Set;

/// A classifier over hashed features.
pub trait StepModel: Sync {
    /// The log of the odds that a step with these features is part of the best sentence.
    fn log_odds(&self, features: &[u64]) -> f32;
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

    /// Assesses the step that is under way, and keeps it for training.
    fn succeed(&mut self) -> Summary {
        let step = self.current.expect("a step is under way");
        let (made, features) = self.assess(step);
        if self.oracle.is_some() && self.taken.last().is_none_or(|last| last.step != step) {
            self.taken.push(Taken { step, features });
        }
        made
    }
}

impl Guide for SearchGuide<'_> {
    fn cost(&mut self, step: Step) -> f32 {
        self.priority(step)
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
