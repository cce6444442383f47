//! Rules that match and rewrite MRSs: triggers, fix-up and clean-up rules, idioms and transfer.
//!
//! Their feature structures are turned into plain patterns when the grammar is compiled, so
//! matching needs no unification.

mod apply;
mod matching;
mod transfer;
mod translate;

use locute_mrs::{Name, Vpm};
pub use matching::{Match, PredicateMemo, Subject};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
pub use transfer::Transferred;
pub(crate) use translate::Override;

use crate::{Pattern, Type};

/// The uses that a grammar has for MRS rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleSet {
    /// Add semantically empty words to the generator's chart.
    Trigger,
    /// Rewrite the generator's input.
    FixUp,
    /// Rewrite each MRS that is read from a sign.
    CleanUp,
    /// License idiomatic relations.
    Idiom,
    /// Translate; the rules of a transfer grammar.
    Transfer,
}

impl RuleSet {
    pub(crate) const ALL: [Self; 5] =
        [Self::Trigger, Self::FixUp, Self::CleanUp, Self::Idiom, Self::Transfer];

    /// The key of `config.tdl` that names the files.
    pub(crate) fn setting(self) -> &'static str {
        match self {
            Self::Trigger => "generation-trigger-rules",
            Self::FixUp => "generation-fixup-rules",
            Self::CleanUp => "cleanup-rules",
            Self::Idiom => "idiom-rules",
            Self::Transfer => "transfer-rules",
        }
    }
}

/// All of a grammar's MRS rules.
#[derive(Default, Serialize, Deserialize)]
pub struct MrsRules {
    sets: [Vec<MrsRule>; RuleSet::ALL.len()],
    /// Rules share their tests, so that each predicate meets each test once.
    tests: Vec<PredicateTest>,
    /// While compiling, the position of each test, by its text.
    #[serde(skip)]
    test_positions: FxHashMap<(Name, bool), usize>,
    /// A transfer grammar's own mappings.
    pub(crate) input_vpm: Option<Vpm>,
    pub(crate) output_vpm: Option<Vpm>,
}

impl MrsRules {
    pub(crate) fn set(&self, set: RuleSet) -> &[MrsRule] {
        &self.sets[set as usize]
    }
}

#[derive(Serialize, Deserialize)]
enum PredicateTest {
    Any,
    /// A transfer grammar may have 100,000 of these, which need no hierarchy.
    Is(Name),
    CompatibleWith(Name),
    Matches(Pattern),
}

/// One rule.
#[derive(Serialize, Deserialize)]
pub struct MrsRule {
    name: String,
    is_optional: bool,
    variables: Vec<VariablePattern>,
    /// INPUT and then CONTEXT.
    conditions: Part,
    filter: Part,
    /// Values that the conditions share, and that must therefore fit each other.
    agreements: Vec<[Source; 2]>,
    /// What FLAGS.EQUAL (`true`) and FLAGS.SUBSUME ask of predicates and properties.
    flagged_values: Vec<(Source, Type, bool)>,
    output: Output,
    trigger: Option<String>,
    trigger_constraint: Option<TriggerConstraint>,
}

impl MrsRule {
    /// The name of its instance.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the lexical entry that it triggers.
    pub fn trigger(&self) -> Option<&str> {
        self.trigger.as_deref()
    }

    /// Whether the entry that it triggers depends on what it matched.
    pub fn constrains_trigger(&self) -> bool {
        self.trigger_constraint.is_some()
    }
}

/// A structure that holds FLAGS.TRIGGER-CONSTRAINT, and the positions in it of that and of each variable that it shares a part with.
#[derive(Serialize, Deserialize)]
struct TriggerConstraint {
    structure: u32,
    position: u32,
    variables: Vec<Option<u32>>,
}

#[derive(Default, Serialize, Deserialize)]
struct Part {
    relations: Vec<RelationPattern>,
    hcons: Vec<ConstraintPattern>,
    /// Variables that stand for the MRS's top, and for its index.
    tops: Vec<usize>,
    indices: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
struct RelationPattern {
    test: usize,
    /// In a transfer rule, the relation's type, which the input's roles must fit.
    kind: Option<Type>,
    label: Option<usize>,
    arguments: Vec<(Name, usize)>,
    constant: Option<Name>,
    is_consumed: bool,
}

#[derive(Serialize, Deserialize)]
struct ConstraintPattern {
    relation: Name,
    ends: [usize; 2],
    is_consumed: bool,
}

#[derive(Serialize, Deserialize)]
struct VariablePattern {
    /// No more specific than the VPM can tell apart, since inputs have passed through it.
    sort: Type,
    properties: Vec<(Name, Type)>,
    /// FLAGS.EQUAL and FLAGS.SUBSUME.
    must_equal: bool,
    must_subsume: bool,
    /// Whether INPUT or CONTEXT has it; if not, it is new.
    is_matched: bool,
    /// What OUTPUT says.
    new_sort: Option<Type>,
    new_properties: Vec<(Name, Source)>,
}

impl VariablePattern {
    fn is_flagged(&self) -> bool {
        self.must_equal || self.must_subsume
    }
}

/// Where a rule's output takes a value from.
#[derive(Clone, Serialize, Deserialize)]
enum Source {
    Literal(Name),
    /// The predicate or the constant of a matched relation.
    Predicate(usize),
    Constant(usize),
    /// A property of a matched variable.
    Property(usize, Name),
    /// `+upcase+` and `+downcase+`.
    Upper(Box<Source>),
    Lower(Box<Source>),
}

#[derive(Default, Serialize, Deserialize)]
struct Output {
    relations: Vec<OutputRelation>,
    hcons: Vec<ConstraintPattern>,
    top: Option<usize>,
    index: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct OutputRelation {
    /// `+copy+`: start from the matched relation in the same position.
    copies: Option<usize>,
    predicate: Option<Source>,
    label: Option<usize>,
    arguments: Vec<(Name, usize)>,
    constant: Option<Source>,
}
