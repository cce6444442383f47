//! The feature templates, and sets of them.

use std::fmt;
use std::str::FromStr;

use locute_rank::{Model, Symbol};

/// The most ancestors of a local tree, and the longest n-gram.
pub(super) const MAX_LEVEL: usize = 4;

type Levels = [Symbol<'static>; MAX_LEVEL + 1];

macro_rules! levels {
    ($suffix:literal) => {
        levels!($suffix, 0 1 2 3 4)
    };
    ($suffix:literal, $($level:literal)*) => {
        [$(Symbol::new(concat!("(", $level, $suffix, ")"))),*]
    };
}

pub(super) const LEVELS: Levels = levels!("");
pub(super) const SKEW_LEVELS: Levels = levels!(":skew");
pub(super) const WEIGHT_LEVELS: Levels = levels!(":weight");

macro_rules! templates {
    ($($variant:ident $name:literal,)*) => {
        /// A family of features. The manual says what each holds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Template { $($variant),* }

        const TEMPLATES: &[(Template, &str)] = &[$((Template::$variant, $name)),*];
    };
}

templates! {
    LocalTree "1",
    ActiveEdge "2",
    Skew "skew",
    Weight "weight",
    TypesAndWord "10",
    Types "11",
    LanguageModel "42",
    Rule "rule",
    Fronted "fronted",
    Distance "distance",
    Middle "middle",
    Link "link",
    TagModel "tags",
    Word "word",
    Neighbours "neighbours",
    Marks "marks",
    Spelling "spelling",
    Head "head",
    Join "join",
    Sisters "sisters",
    Precedence "precedence",
    Sentence "sentence",
    OwnModel "own-lm",
    Register "register",
    Net "net",
}

const DEFAULT: &str = "1=2 2=0 42 fronted distance middle link word neighbours marks spelling head join sisters precedence sentence";
/// The best configuration of the thesis (7.2.1 and 7.2.6).
const THESIS: &str = "1=3 10=3 42";

impl Template {
    /// The first symbol of its features.
    pub(super) const fn symbol(self) -> Symbol<'static> {
        match self {
            Self::Skew | Self::Weight => Self::LocalTree.symbol(),
            _ => Symbol::new(TEMPLATES[self as usize].1),
        }
    }

    /// The second symbol of its features, if that counts ancestors or words.
    fn levels(self) -> Option<&'static Levels> {
        match self {
            Self::LocalTree | Self::ActiveEdge | Self::TypesAndWord | Self::Types => Some(&LEVELS),
            Self::Skew => Some(&SKEW_LEVELS),
            Self::Weight => Some(&WEIGHT_LEVELS),
            _ => None,
        }
    }

    fn top_level(self) -> u8 {
        self.levels().map_or(0, |_| MAX_LEVEL as u8)
    }

    /// Whether a forest can score it, node by node.
    pub(crate) fn is_local(self) -> bool {
        matches!(self, Self::LocalTree | Self::ActiveEdge | Self::Rule | Self::Word)
    }
}

/// A choice of feature templates.
///
/// It is written as names between spaces or commas. `NAME=N` sets the most ancestors or the longest
/// n-gram, `NAME=off` takes a template out, and `default`, `thesis` and `all` stand for several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features([Option<u8>; TEMPLATES.len()]);

impl Features {
    pub(super) const NONE: Self = Self([None; TEMPLATES.len()]);

    /// Those for which a model has weights.
    pub(crate) fn of(model: &Model) -> Self {
        Self(std::array::from_fn(|at| {
            let template = TEMPLATES[at].0;
            match template.levels() {
                Some(levels) => levels
                    .iter()
                    .rposition(|&level| model.uses(&[template.symbol(), level]))
                    .map(|level| level as u8),
                None => model.uses(&[template.symbol()]).then_some(0),
            }
        }))
    }

    /// The template's greatest level, if it is chosen.
    #[inline]
    pub(crate) fn level(&self, template: Template) -> Option<usize> {
        self.0[template as usize].map(usize::from)
    }

    #[inline]
    pub(crate) fn has(&self, template: Template) -> bool {
        self.level(template).is_some()
    }

    pub(crate) fn is_local(&self) -> bool {
        TEMPLATES.iter().all(|&(template, _)| template.is_local() || !self.has(template))
    }

    /// How those of a model's local features start that have at most so many `ancestors`.
    pub(crate) fn local_prefixes(model: &Model, ancestors: usize) -> Vec<String> {
        let local = TEMPLATES.iter().filter(|(template, _)| template.is_local());
        let prefixes = local.flat_map(|&(template, _)| match template.levels() {
            Some(all) => all[..=ancestors].iter().map(|&at| vec![template.symbol(), at]).collect(),
            None => vec![vec![template.symbol()]],
        });
        let text =
            |prefix: Vec<Symbol>| Vec::from_iter(prefix.into_iter().map(Symbol::text)).join(" ");
        prefixes.filter(|prefix| model.uses(prefix)).map(text).collect()
    }

    fn with(mut self, text: &str) -> Result<Self, String> {
        for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
            match word {
                "default" => self = self.with(DEFAULT)?,
                "thesis" => self = self.with(THESIS)?,
                "all" => self.0 = std::array::from_fn(|at| Some(TEMPLATES[at].0.top_level())),
                _ => self.set(word)?,
            }
        }
        Ok(self)
    }

    fn set(&mut self, word: &str) -> Result<(), String> {
        let (name, level) = word.split_once('=').map_or((word, None), |(a, b)| (a, Some(b)));
        let &(template, _) = TEMPLATES.iter().find(|(_, own)| *own == name).ok_or_else(|| {
            let names: Vec<&str> = TEMPLATES.iter().map(|&(_, name)| name).collect();
            format!("`{name}` is none of default, thesis, all, {}", names.join(", "))
        })?;
        let top = template.top_level();
        self.0[template as usize] = match level {
            None => Some(top),
            Some("off") => None,
            Some(level) => {
                Some(level.parse().ok().filter(|&level| level <= top).ok_or_else(|| match top {
                    0 => format!("`{name}` takes no number; write `{name}` or `{name}=off`"),
                    _ => format!("`{name}` takes `off` or a number up to {top}"),
                })?)
            }
        };
        Ok(())
    }
}

impl Default for Features {
    fn default() -> Self {
        DEFAULT.parse().expect("it names templates")
    }
}

impl FromStr for Features {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Some(Self::NONE.with(text)?)
            .filter(|features| *features != Self::NONE)
            .ok_or_else(|| "no template is chosen".to_owned())
    }
}

impl fmt::Display for Features {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let words = TEMPLATES.iter().filter_map(|&(template, name)| {
            let level = self.level(template)?;
            Some(template.levels().map_or(name.to_owned(), |_| format!("{name}={level}")))
        });
        formatter.write_str(&words.collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::Features;

    #[test]
    fn later_words_change_earlier_ones() {
        let features: Features = "thesis, 1=1 42=off skew link".parse().unwrap();
        assert_eq!(features.to_string(), "1=1 skew=4 10=3 link");
        assert_eq!(features.to_string().parse(), Ok(features));
    }

    #[test]
    fn mistakes_are_named() {
        for (text, message) in [
            ("links", "`links` is none"),
            ("1=5", "up to 4"),
            ("link=1", "no number"),
            ("", "no t"),
        ] {
            assert!(text.parse::<Features>().unwrap_err().contains(message), "{text}");
        }
    }
}
