//! Writes an input's accents as the grammar does. The grammar itself stays as it is, since an affix
//! may be a lone accent, and its users expect its own spelling back.

use std::borrow::Cow;

use locute_files::{composed, decomposed};
use locute_mrs::Mrs;

use crate::Grammar;

/// The setting that the compiler adds.
pub(crate) const ACCENTS: &str = "accents";
pub(crate) const MIXED: &str = "mixed";
const DECOMPOSED: &str = "decomposed";

/// The value of [`ACCENTS`] for a grammar with these strings and affixes.
pub(crate) fn convention(spellings: impl Iterator<Item = String>) -> &'static str {
    let (mut has_joined, mut has_parted) = (false, false);
    for spelling in spellings.filter(|spelling| !spelling.is_ascii()) {
        // A lone accent shows only on a letter.
        let word = format!("a{spelling}");
        has_joined |= decomposed(&word) != word;
        has_parted |= composed(&word) != word;
    }
    match (has_joined, has_parted) {
        (true, true) => MIXED,
        (false, true) => DECOMPOSED,
        (_, false) => "composed",
    }
}

impl Grammar {
    /// A text with its accents composed or decomposed, as this grammar's are.
    pub fn with_own_accents<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.setting(ACCENTS).first().map(String::as_str) {
            Some(MIXED) => text.into(),
            Some(DECOMPOSED) => decomposed(text),
            _ => composed(text),
        }
    }

    /// Likewise for the predicates and constants of a meaning.
    pub fn meaning_with_own_accents<'a>(&self, mrs: &'a Mrs) -> Cow<'a, Mrs> {
        let mut result = Cow::Borrowed(mrs);
        let changed = |name: &str| match self.with_own_accents(name) {
            Cow::Owned(new) if new != name => Some(new.into()),
            _ => None,
        };
        for (at, relation) in mrs.relations.iter().enumerate() {
            if let Some(predicate) = changed(&relation.predicate) {
                result.to_mut().relations[at].predicate = predicate;
            }
            if let Some(constant) = relation.constant.as_deref().and_then(changed) {
                result.to_mut().relations[at].constant = Some(constant);
            }
        }
        result
    }
}
