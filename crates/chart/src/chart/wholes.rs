//! Builds the whole signs of unpacked trees, each different one once.
//!
//! Trees that differ only in word order or wording mostly have one sign, once their relations are
//! listed in one order. So thousands of sentences take a few unifications and semantic checks.

use locute_grammar::{Grammar, Heap, Node, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Chart, Space, WordId};
use crate::set::Set;
use crate::store::Sign;

pub(crate) type Daughters = SmallVec<[Sign; 2]>;

#[derive(Default)]
pub(crate) struct Wholes {
    built: FxHashMap<(u32, Daughters), Option<Sign>>,
}

impl<S: Space> Chart<'_, '_, S> {
    /// The whole sign that a rule makes of these, if they unify.
    pub(crate) fn whole_phrase(&mut self, rule: u32, daughters: &Daughters) -> Option<Sign> {
        *self.wholes.built.entry((rule, daughters.clone())).or_insert_with(|| {
            let (engine, used) = (&mut *self.engine, &self.rules[rule as usize]);
            engine.heap.clear();
            let mother = engine.heap.mount(&used.whole.cells);
            for (&position, &daughter) in used.whole.daughters.iter().zip(daughters) {
                let daughter = engine.heap.mount(&engine.store[daughter]);
                engine.heap.unify(mother.at(position), daughter).then_some(())?;
            }
            if !S::IS_TEXT && !engine.grammar.rules()[used.rule as usize].is_lexical {
                sort_semantics(engine.grammar, &mut engine.heap, mother);
            }
            engine.store.add(&mut engine.heap, mother, &engine.finished)
        })
    }

    pub(crate) fn whole_word(&mut self, word: WordId) -> Option<Sign> {
        let word = &self.words[word as usize];
        let Some((rule, daughter)) = word.from.filter(|_| word.whole.is_none()) else {
            return word.whole;
        };
        let daughter = self.whole_word(daughter)?;
        self.whole_phrase(rule, &Daughters::from_slice(&[daughter]))
    }
}

/// Sorts relations and handle constraints by their Skolem constants. The first of each list stays,
/// since a rule may look at it; none looks further into the semantics of a phrase.
fn sort_semantics(grammar: &Grammar, heap: &mut Heap, sign: Node) -> Option<()> {
    let shape = grammar.shape();
    let content = heap.get_path(sign, &shape.semantics)?;
    for (path, variable) in
        [(&shape.relations, shape.label), (&shape.hcons, shape.hcons_ends.map(|ends| ends.0))]
    {
        let (path, variable, skolem) = (path.as_ref()?, variable?, shape.skolem?);
        // Lists that are appended by copying hold pending copies, which must not be disturbed.
        heap.view(content).get_path(&path[..path.len() - 1])?.get(shape.last?)?;
        let mut members: SmallVec<[(Node, Node, _); 32]> = SmallVec::new();
        let mut list = heap.get_path(content, path)?;
        while let Some(item) = heap.get(list, shape.first).filter(|_| members.len() < Set::CAPACITY)
        {
            let view = heap.view(item);
            let constant = |value: locute_grammar::View| {
                value.get(skolem).map_or(Type::TOP, |constant| constant.ty())
            };
            let predicate =
                shape.predicate.and_then(|feature| view.get(feature)).map(|value| value.ty());
            members.push((list, item, (view.get(variable).map(constant), predicate)));
            list = heap.get(list, shape.rest)?;
        }
        let Some(members) = members.get(1..) else { continue };
        if members.iter().all(|member| heap.type_of(member.0) == heap.type_of(members[0].0)) {
            let mut sorted: SmallVec<[_; 32]> = SmallVec::from_slice(members);
            sorted.sort_by_key(|member| member.2);
            for (place, moved) in
                members.iter().zip(sorted).filter(|(place, moved)| place.1 != moved.1)
            {
                heap.replace(place.0, shape.first, moved.1);
            }
        }
    }
    Some(())
}
