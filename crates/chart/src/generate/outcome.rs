//! What the generator answers.

use std::fmt;
use std::sync::Arc;

use locute_mrs::{Mrs, Name, Strictness};

use crate::chart::Counts;
use crate::limits::Limit;
use crate::set::Set;
use crate::tree::Tree;

const SHOWN_DEFAULTS: usize = 4;

/// A sentence.
#[derive(Clone, Debug)]
pub struct Realization {
    /// The finished text.
    pub surface: String,
    /// What the [`LocalScorer`](crate::LocalScorer) gave its tree.
    pub score: f32,
    /// Its derivation; or, for joined pieces, one after the other.
    pub trees: Vec<Tree>,
    /// Its meaning, unless it is joined from pieces.
    pub mrs: Option<Arc<Mrs>>,
}

impl Realization {
    /// Its derivation in the notation of [incr tsdb()]; or, for joined pieces, one after the other.
    pub fn derivation(&self, grammar: &locute_grammar::Grammar) -> String {
        Vec::from_iter(self.trees.iter().map(|tree| tree.derivation(grammar))).join(" ")
    }
}

/// All that came of one input.
#[derive(Clone, Debug, Default)]
pub struct Generated {
    /// Best first.
    pub realizations: Vec<Realization>,
    /// What the user should know.
    pub notes: Vec<Note>,
    /// The input as it was searched: the covers of tree nodes are positions of its relations.
    pub input: Mrs,
    /// The properties that the VPM filled in, such as `e2 TENSE: untensed`.
    pub defaults: Vec<String>,
    /// The work that was done.
    pub counts: Counts,
}

impl Generated {
    /// Whether the results are complete, checked realizations from a search that ran its course.
    pub fn is_complete(&self) -> bool {
        !self.realizations.is_empty() && !self.notes.iter().any(Note::is_shortfall)
    }
}

/// Something that the user should know about a result, or about why there is none.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the messages say what the fields are")]
pub enum Note {
    /// An entry was made up.
    Guessed { predicate: Name, spelling: Name, near: Vec<Name> },
    /// The result meets only a wider root than the configured ones.
    WiderRoot(String),
    /// The result uses rules or entries that the configuration keeps out of generation.
    Unblocked(Vec<String>),
    /// The result uses empty words that no trigger called for.
    Untriggered(Vec<String>),
    /// Rules were stopped from applying to their own output for ever.
    Cycle(Vec<String>),
    /// There is no sentence with these properties, which the VPM filled in.
    Defaults(Vec<String>),
    /// The input has a flaw that does not stop generation.
    Doubtful(String),
    /// The search ended early.
    Limit(Limit),
    /// The semantic check was relaxed.
    Relaxed(Strictness),
    /// The result is joined from pieces.
    Joined { pieces: usize, left_out: Vec<String> },
    /// Why there is no complete realization.
    Failure(Failure),
}

impl Note {
    /// Whether it means that the results are less than was asked for.
    fn is_shortfall(&self) -> bool {
        matches!(
            self,
            Self::Limit(_)
                | Self::Unblocked(_)
                | Self::Relaxed(_)
                | Self::Joined { .. }
                | Self::Failure(_)
                | Self::Cycle(_)
        )
    }
}

fn quoted<T: AsRef<str>>(names: &[T], separator: &str) -> String {
    names.iter().map(|name| format!("`{}`", name.as_ref())).collect::<Vec<_>>().join(separator)
}

fn suggestion(near: &[Name]) -> String {
    if near.is_empty() {
        String::new()
    } else {
        format!("; did you mean {}?", quoted(near, " or "))
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Guessed { predicate, spelling, near } => {
                write!(
                    f,
                    "the lexicon has nothing for `{predicate}`, so \"{spelling}\" is a guess{}",
                    suggestion(near)
                )
            }
            Self::WiderRoot(root) => write!(f, "no configured root admits this, but `{root}` does"),
            Self::Unblocked(names) => write!(
                f,
                "this needs {}, which the grammar keeps out of generation",
                quoted(names, ", ")
            ),
            Self::Untriggered(names) => {
                write!(f, "this needs {}, which no trigger calls for", quoted(names, ", "))
            }
            Self::Cycle(rules) => {
                write!(
                    f,
                    "{} can apply to its own output without end, and was stopped",
                    quoted(rules, " with ")
                )
            }
            Self::Defaults(defaults) => {
                let shown = quoted(&defaults[..defaults.len().min(SHOWN_DEFAULTS)], ", ");
                let more = if defaults.len() > SHOWN_DEFAULTS { " and more" } else { "" };
                write!(f, "no sentence was found with the VPM's defaults: {shown}{more}")
            }
            Self::Doubtful(flaw) => f.write_str(flaw),
            Self::Limit(limit) => write!(f, "the search reached {limit}"),
            Self::Relaxed(strictness) => {
                write!(f, "the semantic check was relaxed for {strictness}")
            }
            Self::Joined { pieces, left_out } => {
                write!(
                    f,
                    "no sentence was found, so this is joined from {pieces} piece{}",
                    if *pieces == 1 { "" } else { "s" }
                )?;
                if left_out.is_empty() {
                    Ok(())
                } else {
                    write!(f, ", and leaves out {}", quoted(left_out, ", "))
                }
            }
            Self::Failure(failure) => failure.fmt(f),
        }
    }
}

/// Why an input has no complete realization.
#[derive(Clone, Debug, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say what the fields are")]
pub enum Failure {
    #[error("the input has {relations} relations, and the limit is {}", Set::CAPACITY)]
    TooLarge { relations: usize },
    #[error("{0}")]
    IllFormed(String),
    #[error("no entry or rule covers `{predicate}`{}", suggestion(.near))]
    Unknown { predicate: String, near: Vec<Name> },
    #[error("nothing fits the arguments of `{predicate}`: {clash}")]
    Misfit { predicate: String, clash: String },
    #[error("\"{first}\" and \"{second}\" came closest, but `{rule}` cannot join them: {clash}")]
    Clash { first: String, second: String, rule: String, clash: String },
    #[error("\"{words}\" came closest, but nothing joins it to {}", quoted(.missing, ", "))]
    Unattached { words: String, missing: Vec<String> },
    #[error("\"{words}\" covers the input, but `{root}` rejects it: {clash}")]
    Root { words: String, root: String, clash: String },
    #[error("the semantic check rejected \"{words}\": {reason}")]
    Rejected { words: String, reason: String },
    #[error("no sentence that was found uses `{0}`")]
    Unmet(String),
}
