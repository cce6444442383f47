//! How a lemma is rewritten as a form, in terms that carry over to other lemmas.

use std::ops::Range;

/// Longer words are aligned by their common start alone, since alignment takes quadratic time.
const MAX_ALIGNED: usize = 64;

#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
struct Change {
    old: String,
    new: String,
}

/// Changes at the start, inside and at the end of a word. An inner change applies at the last place
/// where it can, so that the edit of *Haus* to *Häuser* also takes *Kaufhaus* to *Kaufhäuser*.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
)]
pub(crate) struct Edit {
    start: Change,
    inner: Vec<Change>,
    end: Change,
}

impl Edit {
    /// An edit that takes `old` to `new`.
    pub(crate) fn between(old: &str, new: &str) -> Self {
        if old == new {
            return Self::default();
        }
        let (from, to): (Vec<char>, Vec<char>) = (old.chars().collect(), new.chars().collect());
        let mut kept = Vec::new();
        if from.len().max(to.len()) <= MAX_ALIGNED {
            align(&from, &to, 0..from.len(), 0..to.len(), &mut kept);
        }
        let aligned = Self::keeping(&from, &to, &kept);
        if !kept.is_empty() && aligned.apply(old).is_some_and(|result| result == new) {
            return aligned;
        }
        let length = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        Self::keeping(&from, &to, &[Run { from: 0, to: 0, length }])
    }

    fn keeping(from: &[char], to: &[char], kept: &[Run]) -> Self {
        let (Some(first), Some(last)) = (kept.first(), kept.last()) else { return Self::default() };
        let change = |old: &[char], new: &[char]| Change {
            old: old.iter().collect(),
            new: new.iter().collect(),
        };
        let inner = kept.windows(2).map(|pair| {
            let (before, after) = (&pair[0], &pair[1]);
            // An insertion is found again by the letter before it.
            let keep = before.length - usize::from(before.from + before.length == after.from);
            change(&from[before.from + keep..after.from], &to[before.to + keep..after.to])
        });
        Self {
            start: change(&from[..first.from], &to[..first.to]),
            inner: inner.collect(),
            end: change(&from[last.from + last.length..], &to[last.to + last.length..]),
        }
    }

    /// The rewritten word, if the edit fits it.
    pub(crate) fn apply(&self, word: &str) -> Option<String> {
        let mut stem = word;
        // Most changes take nothing away, and comparing with an empty string is not free.
        if !self.start.old.is_empty() {
            stem = stem.strip_prefix(&self.start.old)?;
        }
        if !self.end.old.is_empty() {
            stem = stem.strip_suffix(&self.end.old)?;
        }
        let mut form = [&self.start.new, stem, &self.end.new].concat();
        let mut rest = stem;
        for Change { old, new } in self.inner.iter().rev() {
            rest = &rest[..rest.rfind(old)?];
            let at = self.start.new.len() + rest.len();
            form.replace_range(at..at + old.len(), new);
        }
        Some(form).filter(|form| !form.is_empty())
    }
}

/// Letters that both words share.
struct Run {
    from: usize,
    to: usize,
    length: usize,
}

/// Finds the longest shared run, then the runs on either side of it. One shared letter is taken for
/// chance, unless it starts both words.
fn align(from: &[char], to: &[char], old: Range<usize>, new: Range<usize>, kept: &mut Vec<Run>) {
    let mut best = Run { from: 0, to: 0, length: 0 };
    for i in old.clone() {
        for j in new.clone() {
            let length =
                from[i..old.end].iter().zip(&to[j..new.end]).take_while(|(a, b)| a == b).count();
            if length > best.length && (length > 1 || i + j == 0) {
                best = Run { from: i, to: j, length };
            }
        }
    }
    if best.length > 0 {
        let after = (best.from + best.length..old.end, best.to + best.length..new.end);
        align(from, to, old.start..best.from, new.start..best.to, kept);
        kept.push(best);
        align(from, to, after.0, after.1, kept);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_carry_over_to_other_words() {
        for (old, new, other, expected) in [
            ("try", "tries", "carry", "carries"),
            ("haus", "häuser", "kaufhaus", "kaufhäuser"),
            ("machen", "gemacht", "sagen", "gesagt"),
            ("aufmachen", "aufgemacht", "aufsagen", "aufgesagt"),
            ("chanter", "chantaient", "parler", "parlaient"),
        ] {
            assert_eq!(Edit::between(old, new).apply(other).as_deref(), Some(expected));
        }
        assert_eq!(Edit::between("try", "tries").apply("walk"), None);
    }

    #[test]
    fn an_edit_always_gives_back_its_own_form() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || {
            (0..random.usize(1..9)).map(|_| ['a', 'b', 'ä'][random.usize(..3)]).collect::<String>()
        };
        for _ in 0..2000 {
            let (old, new) = (word(), word());
            assert_eq!(Edit::between(&old, &new).apply(&old), Some(new));
        }
    }
}
