//! Finds the candidates of a part's items.

use std::sync::{Mutex, RwLock};

use locute_chart::{Generated, Label, Lesson, LocalScorer, Models, Note, Reference};
use locute_grammar::EntryId;
use locute_mrs::Mrs;
use locute_tsdb::{Derivation, Node};
use xxhash_rust::xxh3::xxh3_64;

use super::label::distance;
use super::part::Item;
use super::{Source, Treebank};
use crate::ranking::StepLearner;
use crate::{Generator, Session, map_in_order, plain_text};

/// The search's model is updated after each batch, so the result does not depend on the threads.
const BATCH: usize = 128;

/// With no model yet, gives arbitrary scores, so that the best trees differ all over.
struct Arbitrary(u64);

impl Arbitrary {
    fn score(&self, what: impl std::hash::Hash) -> f32 {
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, (self.0, what));
        (xxh3_64(&hash.to_le_bytes()) >> 48) as f32 / -65536.0
    }
}

impl LocalScorer for Arbitrary {
    fn ancestors(&self) -> Option<usize> {
        Some(0)
    }

    fn rule(&self, _: &[Label], mother: Label, daughters: &[Label]) -> f32 {
        self.score((mother, daughters))
    }

    fn word(&self, _: &[Label], _: EntryId, form: &str) -> f32 {
        self.score(form)
    }
}

pub(super) fn candidates(
    treebank: &Treebank,
    generator: &Generator,
    sources: &[Source],
    learner: Option<&mut StepLearner>,
) -> Vec<Item> {
    let learner = learner.map(RwLock::new);
    let (mut items, mut lessons) = (Vec::new(), Vec::new());
    // Each batch is let in when the one before it has been learned from.
    let (open, gate) = std::sync::mpsc::channel();
    let gate = Mutex::new(gate);
    let inputs = sources.iter().enumerate().take_while(|(at, _)| {
        *at == 0 || at % BATCH != 0 || gate.lock().is_ok_and(|gate| gate.recv().is_ok())
    });
    let work = |session: &mut Session, &(_, source): &(usize, &Source)| {
        let learner =
            learner.as_ref().map(|learner| learner.read().expect("learning does not panic"));
        study(treebank, generator, session, source, learner.as_ref().map(|learner| &***learner))
    };
    let deliver = |(at, _), studied: Option<Option<(Item, Option<Lesson>)>>| {
        if let Some((item, lesson)) = studied.flatten() {
            items.push(item);
            lessons.extend(lesson);
        }
        if (at + 1) % BATCH == 0 || at + 1 == sources.len() {
            let mut learner =
                learner.as_ref().map(|learner| learner.write().expect("learning does not panic"));
            for (features, is_good) in lessons.drain(..).flat_map(|lesson| lesson.steps) {
                learner.iter_mut().for_each(|learner| learner.learn(&features, is_good));
            }
            let _ = open.send(());
        }
        Ok::<(), std::convert::Infallible>(())
    };
    let Ok(()) = map_in_order(inputs, treebank.threads, || generator.session(), work, deliver);
    items
}

/// `None` if the item's MRS or derivation cannot be read.
fn study(
    treebank: &Treebank,
    generator: &Generator,
    session: &mut Session,
    source: &Source,
    learner: Option<&StepLearner>,
) -> Option<(Item, Option<Lesson>)> {
    let (mut mrs, derivation): (Mrs, Derivation) =
        (source.item.mrs.parse().ok()?, source.item.derivation.parse().ok()?);
    mrs.icons.retain(|_| !treebank.removes_icons);
    let search = &treebank.search;
    let (text, arbitrary) = (plain_text(&source.item.input), Arbitrary(source.item.id as u64));
    let scorer = if generator.ranker().is_some() { generator.models().scorer } else { &arbitrary };
    let models = Models { scorer, steps: learner.map(|learner| learner as _) };
    let (generated, mut lesson): (Generated, _) = if search.exact {
        (session.chart.generate(&mrs, search, models), None)
    } else {
        let reference = Reference { text: text.clone(), names: names(&derivation.top) };
        session.chart.study(&mrs, &reference, &|surface| distance(surface, &text), search, models)
    };
    let is_sound =
        !generated.notes.iter().any(|note| matches!(note, Note::Relaxed(_) | Note::Joined { .. }));
    let mut candidates = if is_sound { generated.realizations } else { Vec::new() };
    // These differ from the reference in one choice each, which is the best that a ranker can learn from.
    for near in lesson.iter_mut().flat_map(|lesson| std::mem::take(&mut lesson.nearest)) {
        if candidates.iter().all(|candidate| candidate.surface != near.surface) {
            candidates.push(near);
        }
    }
    let (id, profile) = (source.item.id, source.profile.clone());
    Some((Item { id, profile, text, derivation, input: generated.input, candidates }, lesson))
}

fn names(node: &Node) -> Vec<String> {
    node.daughters.iter().flat_map(names).chain([node.entity.to_lowercase()]).collect()
}
