//! Words for a parser, which applies lexical rules and filters the results before the search starts.

use std::cmp::Reverse;

use locute_grammar::{EntryId, View};
use locute_mrs::Name;

use super::{Chart, Origin, Space, Step, Word, WordId};
use crate::quick_check::Role;
use crate::set::Set;
use crate::store::Sign;

impl<S: Space> Chart<'_, '_, S> {
    /// Keeps a word without putting it in the chart.
    pub(crate) fn keep_word(
        &mut self,
        entry: EntryId,
        from: Option<(u32, WordId)>,
        sign: Sign,
        cover: Set,
        form: Name,
    ) -> WordId {
        self.counts.words += 1;
        self.words.push(Word { entry, from, sign, whole: Some(sign), cover, form, packed: None });
        self.words.len() as WordId - 1
    }

    /// The lexical rules that might apply to a sign.
    pub(crate) fn lexical_rules_for(&mut self, sign: Sign) -> Vec<u32> {
        let (types, engine) = (self.engine.grammar.types(), &mut *self.engine);
        let sign = View::new(types, &engine.store[sign]);
        let probe = engine.quick_check.probe(types, sign, Set::default(), Role::Offer);
        self.rules_for(&probe, true)
    }

    /// What a lexical rule makes of a sign.
    pub(crate) fn derived(&mut self, rule: u32, sign: Sign) -> Option<Sign> {
        let (used, engine) = (self.rules[rule as usize].clone(), &mut *self.engine);
        engine.heap.clear();
        let mother = engine.heap.mount(&used.whole.cells);
        let daughter = engine.heap.mount(&engine.store[sign]);
        if !engine.heap.unify(mother.at(used.whole.daughters[0]), daughter) {
            self.study_failure(&used.whole.cells, used.whole.daughters[0], sign);
            return None;
        }
        engine.store.add(&mut engine.heap, mother, &engine.finished)
    }

    /// Queues a word that [`keep_word`](Self::keep_word) has kept.
    pub(crate) fn queue_finished(&mut self, word: WordId) {
        let (step, length) = (Step::Enter(word), self.words[word as usize].cover.len());
        let cost = self.space.guide().map_or(length as f32, |guide| guide.cost(step));
        self.agenda.push(Reverse((cost.to_bits(), step)));
    }

    pub(super) fn enter_finished(&mut self, word: WordId) {
        let Word { sign, cover, .. } = self.words[word as usize];
        let engine = &mut *self.engine;
        engine.heap.clear();
        let root = engine.heap.mount(&engine.store[sign]);
        if let Some(ty) = self.draft_edge(root) {
            let packed = self.engine.store.keep_draft();
            self.add_edge(Origin::Word(word), cover, packed, ty);
        }
    }
}
