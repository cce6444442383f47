//! Reads TDL files and ACE's configuration into flat lists of definitions.

mod config;
mod reader;
mod scanner;
mod term;

pub(crate) use config::{Config, is_true};
pub(crate) use reader::Tdl;

use crate::source::Place;
use crate::spelling::Affix;

/// Marks a string as a regular expression; TDL cannot put this character in a string.
pub(crate) const REGEX_MARK: char = '\0';

/// One step of a walk that builds a feature structure. Lists are already spelled out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Step {
    /// The node has the type with this number in [`Tdl::names`].
    Type(u32),
    /// The node is the string with this number in [`Tdl::strings`].
    String(u32),
    /// The node has one of the configured list types.
    List(ListType),
    /// The node is the one with this tag.
    Tag(u32),
    /// Go to the value of the feature with this number in [`Tdl::features`].
    Enter(u32),
    /// Go back.
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ListType {
    Any,
    Cons,
    Null,
    Difference,
}

/// A type or an instance, with its addenda.
pub(crate) struct Definition {
    pub(crate) name: u32,
    pub(crate) place: Place,
    /// The status of an instance, empty if it has none; `None` for a type.
    pub(crate) status: Option<std::rc::Rc<str>>,
    pub(crate) steps: Vec<(Step, Place)>,
    pub(crate) tags: u32,
    pub(crate) affix: Option<Affix>,
}

impl Definition {
    /// The steps taken at the outermost node.
    pub(crate) fn top_level(&self) -> impl Iterator<Item = (Step, Place)> {
        let mut depth = 0;
        self.steps.iter().copied().filter(move |(step, _)| {
            let outermost = depth == 0;
            match step {
                Step::Enter(_) => depth += 1,
                Step::Leave => depth -= 1,
                _ => {}
            }
            outermost
        })
    }
}
