//! What came of unifying and comparing signs, for when the same ones meet again.
//!
//! A parser's restricted signs do not say where they are, so a phrase has one sign however many
//! modifiers it takes, and a long sentence has the same few in many places. A generator's signs
//! name the variables that they cover, and seldom meet twice.

use locute_grammar::Type;
use rustc_hash::FxHashMap;

use crate::quick_check::Probe;
use crate::store::Sign;

/// A rule with the signs of its daughters so far. A bare rule has its own number.
pub(super) type Stem = u32;

/// What came of giving a stem its next daughter.
#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Failure,
    Unfinished(Stem),
    /// The mother's sign, and its type before it was generalized.
    Finished(Sign, Type),
}

/// All that matters of a stem that lacks one daughter. Many stems have the same.
#[derive(Clone, Copy)]
pub(super) struct Gist {
    /// A list cell, whose first is the mother and whose rest is that daughter.
    pub(super) pair: Sign,
    /// The first stem that had it, under which the outcomes are kept.
    pub(super) stem: Stem,
}

#[derive(Default)]
pub(super) struct Recall {
    rules: Stem,
    pub(super) outcomes: FxHashMap<(Stem, Sign), Outcome>,
    /// What each stem's next daughter must be like, and the version of the quick check that said so.
    wants: Vec<(u32, Probe)>,
    /// `None` if it is cyclic.
    pub(super) gists: FxHashMap<Stem, Option<Gist>>,
    first_stems: FxHashMap<Sign, Stem>,
    /// Whether the first sign subsumes the second.
    pub(super) subsumptions: FxHashMap<(Sign, Sign), bool>,
}

impl Recall {
    pub(super) fn new(rules: usize) -> Self {
        Self { rules: rules as Stem, ..Self::default() }
    }

    /// Notes what a stem wants once it has a daughter with this sign, and gives the longer stem.
    pub(super) fn grow(&mut self, stem: Stem, sign: Sign, version: u32, wanted: Probe) -> Stem {
        if let Some(&Outcome::Unfinished(known)) = self.outcomes.get(&(stem, sign)) {
            self.wants[(known - self.rules) as usize] = (version, wanted);
            return known;
        }
        let longer = self.rules + self.wants.len() as Stem;
        self.wants.push((version, wanted));
        self.outcomes.insert((stem, sign), Outcome::Unfinished(longer));
        longer
    }

    /// What a stem wants, unless the quick check has learned more since.
    pub(super) fn wanted(&self, stem: Stem, version: u32) -> Option<Probe> {
        let known = &self.wants[(stem - self.rules) as usize];
        (known.0 == version).then_some(known.1)
    }

    pub(super) fn add_gist(&mut self, stem: Stem, pair: Option<Sign>) -> Option<Gist> {
        let gist =
            pair.map(|pair| Gist { pair, stem: *self.first_stems.entry(pair).or_insert(stem) });
        self.gists.insert(stem, gist);
        gist
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<((Stem, Sign), Outcome)>() * self.outcomes.capacity()
            + size_of::<((Sign, Sign), bool)>() * self.subsumptions.capacity()
            + size_of_val(&self.wants[..])
    }
}
