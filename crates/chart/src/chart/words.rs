//! Applies lexical rules.

use std::cmp::Reverse;

use locute_grammar::{EntryId, Node, Rule, Side, View};
use locute_mrs::Name;
use smallvec::SmallVec;

use super::{Chart, Origin, Space, Step, Word, WordId};
use crate::quick_check::Role;
use crate::set::Set;
use crate::store::Sign;

/// A rule that applies to its own output more often than this is taken to do so for ever.
pub(crate) const MAX_REPEATS: usize = 4;

impl<S: Space> Chart<'_, '_, S> {
    /// Adds a lexical entry, given its signs in the store.
    pub(crate) fn add_entry(&mut self, entry: EntryId, sign: Sign, whole: Sign, cover: Set) {
        let form = self.spelling(sign).unwrap_or_default();
        let word = self.add_word(Word {
            entry,
            from: None,
            sign,
            whole: Some(whole),
            cover,
            form,
            packed: None,
        });
        let cost =
            self.space.guide().map_or(cover.len() as f32, |guide| guide.cost(Step::Enter(word)));
        self.agenda.push(Reverse((cost.to_bits(), Step::Enter(word))));
    }

    fn add_word(&mut self, word: Word) -> WordId {
        self.space.guide().into_iter().for_each(|guide| guide.add_word(&word));
        self.counts.words += 1;
        self.words.push(word);
        self.words.len() as WordId - 1
    }

    /// The words of a sign's spelling, joined by spaces.
    fn spelling(&self, sign: Sign) -> Option<Name> {
        let (grammar, heap) = (self.engine.grammar, &self.engine.heap);
        let words = grammar.shape().spelling(View::new(grammar.types(), &self.engine.store[sign]));
        let words = words.take_while(|&word| grammar.types().is_string(word));
        let form: Name = words.flat_map(|word| [" ", heap.name(word)]).skip(1).collect();
        (!form.is_empty()).then_some(form)
    }

    /// A word, and each word that it was made from.
    pub(crate) fn history(&self, word: WordId) -> impl Iterator<Item = &Word> {
        std::iter::successors(self.words.get(word as usize), |word| {
            self.words.get(word.from?.1 as usize)
        })
    }

    pub(super) fn enter(&mut self, word: WordId) {
        let Word { sign, cover, from, .. } = self.words[word as usize];
        if !self.space.admits_word(&self.words[word as usize]) {
            return;
        }
        let engine = &mut *self.engine;
        engine.heap.clear();
        let root = engine.heap.mount(&engine.store[sign]);
        let Some(ty) = self.draft_edge(root) else { return };
        let packed = self.engine.store.keep_draft();
        if let Some((rule, _)) = from
            && self.history(word).skip(1).any(|earlier| self.is_same_word(earlier, word, packed))
        {
            return self.note_cycle(rule);
        }
        self.words[word as usize].packed = Some(packed);
        if self.space.admits(cover, &self.engine.store[packed]) {
            self.add_edge(Origin::Word(word), cover, packed, ty);
        }

        self.propose_lexical_rules(word, 0);
    }

    /// Proposes those from the `first` on.
    pub(super) fn propose_lexical_rules(&mut self, word: WordId, first: u32) {
        let (engine, Word { sign, cover, .. }) = (&mut *self.engine, &self.words[word as usize]);
        let types = engine.grammar.types();
        let probe = engine.quick_check.probe(
            types,
            View::new(types, &engine.store[*sign]),
            *cover,
            Role::Offer,
        );
        for rule in self.rules_for(&probe, true).into_iter().filter(|&rule| rule >= first) {
            self.propose(Step::Derive { rule, word });
        }
    }

    fn is_same_word(&self, earlier: &Word, word: WordId, packed: Sign) -> bool {
        let word = &self.words[word as usize];
        let ty = |word: &Word| {
            View::new(self.engine.grammar.types(), &self.engine.store[word.sign]).ty()
        };
        earlier.packed == Some(packed) && earlier.cover == word.cover && ty(earlier) == ty(word)
    }

    pub(super) fn derive(&mut self, rule: u32, word: WordId) {
        let used = self.rules[rule as usize].clone();
        let Word { entry, sign, cover, .. } = self.words[word as usize];
        let engine = &mut *self.engine;
        engine.heap.clear();
        let mother = engine.heap.mount(&used.searched.cells);
        let daughter = engine.heap.mount(&engine.store[sign]);
        if !engine.heap.unify(mother.at(used.searched.daughters[0]), daughter) {
            return self.study_failure(&used.searched.cells, used.searched.daughters[0], sign);
        }
        let definition = &engine.grammar.rules()[used.rule as usize];
        if self.respell(definition, word, mother).is_none() {
            return;
        }
        let engine = &mut *self.engine;
        let Some(sign) = engine.store.add(&mut engine.heap, mother, &engine.finished) else {
            return;
        };
        self.counts.copies += 1;
        if self
            .history(word)
            .filter(|earlier| earlier.from.is_some_and(|from| from.0 == rule))
            .count()
            == MAX_REPEATS
        {
            return self.note_cycle(rule);
        }
        let form = self.spelling(sign).unwrap_or_else(|| self.words[word as usize].form.clone());
        let cover = cover | used.cover;
        let word = self.add_word(Word {
            entry,
            from: Some((rule, word)),
            sign,
            whole: None,
            cover,
            form,
            packed: None,
        });
        self.follow_up(Step::Enter(word), cover);
    }

    /// Gives `mother` the spelling that the rule makes of the word's, if the rule has an affix.
    fn respell(&mut self, rule: &Rule, word: WordId, mother: Node) -> Option<()> {
        let Some(side) = rule.side() else { return Some(()) };
        let (grammar, heap) = (self.engine.grammar, &mut self.engine.heap);
        let word = &self.words[word as usize];
        let mut parts: SmallVec<[_; 4]> =
            (grammar.shape().spelling(View::new(grammar.types(), &self.engine.store[word.sign])))
                .take_while(|&part| grammar.types().is_string(part))
                .collect();
        if parts.is_empty() {
            parts.push(heap.string(&word.form));
        }
        let part = if side == Side::Prefix { parts.first_mut() } else { parts.last_mut() }?;
        let inflected = grammar.inflect(rule, heap.name(*part))?;
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
        let is_inflection =
            rule.predicates.is_empty() && letters(&inflected) != letters(heap.name(*part));
        if !(is_inflection && self.space.is_verbatim(word)) {
            *part = heap.string(&inflected);
        }
        let parts: SmallVec<[_; 4]> = parts.into_iter().map(|part| heap.add(part)).collect();
        let list = heap.make_path(mother, &grammar.shape().orth)?;
        grammar.shape().fill_list(heap, list, &parts).then_some(())
    }
}
