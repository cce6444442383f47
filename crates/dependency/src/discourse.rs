//! What have the earlier sentences of a document already mentioned?

use rustc_hash::FxHashMap;

use crate::Tree;

/// When a word's lemma last occurred in its document.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mention {
    Never,
    PreviousSentence,
    Earlier,
}

/// Follows a stream of trees. A document starts at a `# newdoc` comment.
#[derive(Default)]
pub(crate) struct Discourse {
    /// The last sentence in which each lemma occurred; `None` outside a document.
    last_seen: Option<FxHashMap<String, usize>>,
    sentence: usize,
}

impl Discourse {
    pub(crate) fn start_document(&mut self) {
        self.last_seen = Some(FxHashMap::default());
    }

    /// Marks what `tree` repeats, then remembers its lemmas.
    pub(crate) fn follow(&mut self, tree: &mut Tree) {
        let Some(last_seen) = &mut self.last_seen else { return };
        self.sentence += 1;
        let mentions = tree.words().iter().map(|word| match last_seen.get(&word.lemma) {
            None => Mention::Never,
            Some(&seen) if seen + 1 == self.sentence => Mention::PreviousSentence,
            Some(_) => Mention::Earlier,
        });
        tree.mentions = mentions.collect();
        last_seen.extend(tree.words().iter().map(|word| (word.lemma.clone(), self.sentence)));
    }
}
