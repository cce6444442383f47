//! The stems that a form may have, and the spelling rules that lead from each to the form.

use locute_grammar::{Grammar, Side};
use locute_mrs::Name;
use smallvec::SmallVec;

/// Rules that lengthen a form when they are undone would never stop.
const MAX_FORMS: usize = 2_000;

/// Positions in [`Analysis::forms`], in order.
pub(super) type Forms = SmallVec<[u32; 4]>;

/// A graph of forms. The first is the surface, and the others are what rules might have made it of.
pub(super) struct Analysis {
    pub(super) forms: Vec<Name>,
    /// A rule, the form that it takes, and the form that it makes.
    links: Vec<(u32, u32, u32)>,
}

impl Analysis {
    pub(super) const SURFACE: u32 = 0;

    /// Undoes up to `depth` rules in every way, at both ends or at only one `side`.
    pub(super) fn new(grammar: &Grammar, surface: &str, side: Option<Side>, depth: usize) -> Self {
        let mut analysis = Self { forms: vec![surface.to_lowercase().into()], links: Vec::new() };
        let rules = || {
            let rules = (0..).zip(grammar.rules());
            rules.filter(|(_, rule)| rule.side().is_some_and(|own| side.is_none_or(|s| s == own)))
        };
        let mut done = 0;
        for _ in 0..depth {
            for made in std::mem::replace(&mut done, analysis.forms.len())..analysis.forms.len() {
                let form = analysis.forms[made].clone();
                for (number, rule) in rules() {
                    for stem in grammar.stems(rule, &form).iter().filter(|stem| !stem.is_empty()) {
                        let taken = analysis.position(&stem.to_lowercase());
                        analysis.links.extend(taken.map(|taken| (number, taken, made as u32)));
                    }
                }
            }
        }
        analysis
    }

    /// The one way to the surface that an outside analyser has found; `None` if it names a rule that
    /// the grammar lacks.
    pub(super) fn given(grammar: &Grammar, stem: &str, rules: &[Name]) -> Option<Self> {
        let link = |(name, made): (&Name, u32)| {
            let rule = grammar.rules().iter().position(|rule| rule.name == *name)?;
            Some((rule as u32, made + 1, made))
        };
        let mut forms = vec![Name::default(); rules.len()];
        forms.push(stem.to_lowercase().into());
        Some(Self { forms, links: rules.iter().rev().zip(0..).map(link).collect::<Option<_>>()? })
    }

    fn position(&mut self, form: &str) -> Option<u32> {
        let known = self.forms.iter().position(|known| known == form);
        let position = known.unwrap_or(self.forms.len());
        if known.is_none() && position < MAX_FORMS {
            self.forms.push(form.into());
        }
        (position < MAX_FORMS).then_some(position as u32)
    }

    pub(super) fn uses(&self, rule: u32) -> bool {
        self.links.iter().any(|link| link.0 == rule)
    }

    /// What a rule makes of some forms. If it `is_repeated`, it must change the spelling.
    pub(super) fn after(&self, forms: &Forms, rule: u32, is_repeated: bool) -> Forms {
        let links = self.links.iter().filter(|&&(own, taken, made)| {
            own == rule && forms.contains(&taken) && !(is_repeated && taken == made)
        });
        let mut made: Forms = links.map(|link| link.2).collect();
        made.sort_unstable();
        made.dedup();
        made
    }
}

/// Whether an entry ends in a form, or in what one rule might have made it of.
pub(super) fn is_known(grammar: &Grammar, form: &str) -> bool {
    let is_listed = |form: &str| grammar.lexicon().ending_in(form).next().is_some();
    is_listed(&form.to_lowercase())
        || Analysis::new(grammar, form, None, 1).forms.iter().any(|stem| is_listed(stem))
}
