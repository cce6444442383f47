//! Which form does each lemma take? The lexicon proposes forms, and a log-linear model chooses.
//!
//! The choice is made twice. Before ordering it gives drafts, which the order models read. After
//! ordering it also sees the neighbours, which settles *a* and *an*, elision and mutation.

mod edit;
mod lexicon;
mod sandhi;

pub(crate) use edit::Edit;
use lexicon::{Candidate, Hidden, Lexicon, is_instructive};
use locute_files::{Stored, StoredWriter};
use locute_lm::{Model, State};
use locute_rank::conjoin;
use locute_rank::online::{Chooser, KeyLists, best, key, text_key};
use rustc_hash::FxHashSet;
use sandhi::Sandhi;

use crate::facts::{Facts, facts, first_letters, last_letters, some_dependents};
use crate::schedule::schedule;
use crate::{Sentence, Tree};

const EPOCHS: usize = 4;
const RATE: f32 = 0.06;

pub(crate) struct Inflector {
    lexicon: Lexicon,
    chooser: Chooser,
    sandhi: Sandhi,
    /// Tells which of the proposed forms are real words.
    language_model: Option<Model>,
}

/// A word's possible forms, in lower case, scored by all that does not depend on order.
pub(crate) struct Draft {
    candidates: Vec<Candidate>,
    scores: Vec<f32>,
}

impl Draft {
    pub(crate) fn form(&self) -> &str {
        &self.candidates[best(&self.scores)].form
    }
}

/// A word that is being inflected, in its tree.
struct Site<'a> {
    tree: &'a Tree,
    facts: &'a [Facts],
    node: usize,
    word: &'a Facts,
    stem: &'a str,
    language_model: Option<&'a Model>,
}

/// The words on either side of one that is being inflected.
struct Neighbours<'a> {
    before: (&'a Facts, &'a str),
    after: (&'a Facts, &'a str),
}

impl<'a> Neighbours<'a> {
    fn at(
        position: usize,
        order: &[usize],
        facts: &'a [Facts],
        edge: &'a Facts,
        form: impl Fn(usize) -> Option<&'a str>,
    ) -> Self {
        let word = |at: usize| {
            (order.get(at).map_or(edge, |&node| &facts[node]), form(at).unwrap_or_default())
        };
        Self { before: word(position.wrapping_sub(1)), after: word(position + 1) }
    }
}

impl Inflector {
    pub(crate) fn learn(sentences: &[&Sentence], language_model: Option<Model>) -> Self {
        let lexicon = Lexicon::learn(sentences.iter().copied());
        let mut random = fastrand::Rng::with_seed(0);
        let (edge, mut choices, mut types) = (Facts::default(), Vec::new(), FxHashSet::default());
        let all_facts: Vec<_> = sentences.iter().map(|sentence| facts(&sentence.tree)).collect();
        let all_forms: Vec<Vec<_>> = sentences
            .iter()
            .map(|sentence| sentence.forms.iter().map(|form| form.to_lowercase()).collect())
            .collect();
        for (index, sentence) in sentences.iter().enumerate() {
            for (position, (&node, form)) in
                sentence.order.iter().zip(&all_forms[index]).enumerate()
            {
                if !is_instructive(&sentence.tree.words()[node]) {
                    continue;
                }
                let stem = lexicon.stem(&sentence.tree.words()[node].lemma);
                let word = &all_facts[index][node];
                let is_new = types.insert((word.lemma, word.tag));
                let as_unseen = [
                    (is_new && word.class == word.upos).then_some(Hidden::Lemma(form)),
                    (random.u8(..if is_new { 4 } else { 16 }) == 0).then_some(Hidden::Tag(form)),
                ];
                for hidden in as_unseen.into_iter().flatten().chain([Hidden::Token(form)]) {
                    let candidates = lexicon.candidates(&stem, word, hidden);
                    let answer = candidates.iter().position(|candidate| candidate.form == *form);
                    if let Some(answer) = answer.filter(|_| candidates.len() > 1) {
                        choices.push((index, position, hidden, stem.clone(), candidates, answer));
                    }
                }
            }
        }

        let (mut chooser, mut lists) =
            (Chooser::new((choices.len() * 16).min(1 << 19)), KeyLists::default());
        for (choice, pace) in schedule(choices.len(), EPOCHS, 0) {
            let (index, position, hidden, ref stem, ref candidates, answer) = choices[choice];
            let (Sentence { tree, order, .. }, facts) = (sentences[index], &all_facts[index]);
            let form = |position: usize| all_forms[index].get(position).map(String::as_str);
            let neighbours = Neighbours::at(position, order, facts, &edge, form);
            let mut word = facts[order[position]].clone();
            if matches!(hidden, Hidden::Tag(_)) {
                word.tag = 0;
            }
            let site = Site {
                tree,
                facts,
                node: order[position],
                word: &word,
                stem,
                language_model: language_model.as_ref(),
            };
            lists.clear();
            for candidate in candidates {
                tree_keys(&mut lists.keys, candidate, &site);
                neighbour_keys(&mut lists.keys, candidate, &word, &neighbours);
                lists.close();
            }
            let priors: Vec<_> = candidates.iter().map(|candidate| candidate.prior).collect();
            chooser.learn_choice(&lists, &priors, answer, RATE * pace);
        }
        chooser.freeze();
        let sandhi = Sandhi::learn(sentences, &all_facts, &all_forms);
        Self { lexicon, chooser, sandhi, language_model }
    }

    /// A draft for each node.
    pub(crate) fn draft(&self, tree: &Tree, facts: &[Facts]) -> Vec<Draft> {
        let mut keys = Vec::new();
        let draft = |node: usize| {
            let stem = self.lexicon.stem(&tree.words()[node].lemma);
            let candidates = self.lexicon.candidates(&stem, &facts[node], Hidden::Nothing);
            let site = Site {
                tree,
                facts,
                node,
                word: &facts[node],
                stem: &stem,
                language_model: self.language_model.as_ref(),
            };
            let score = |candidate: &Candidate| {
                keys.clear();
                tree_keys(&mut keys, candidate, &site);
                candidate.prior + self.chooser.sum(&keys)[0]
            };
            let scores = if candidates.len() > 1 {
                candidates.iter().map(score).collect()
            } else {
                Vec::new()
            };
            Draft { candidates, scores }
        };
        (0..tree.len()).map(draft).collect()
    }

    /// The form at each position of `order`, in lower case.
    pub(crate) fn inflect<'a>(
        &'a self,
        drafts: &'a [Draft],
        facts: &[Facts],
        order: &[usize],
    ) -> Vec<&'a str> {
        let (edge, mut keys) = (Facts::default(), Vec::new());
        let mut forms: Vec<_> = order.iter().map(|&node| drafts[node].form()).collect();
        for (position, &node) in order.iter().enumerate() {
            let Draft { candidates, scores } = &drafts[node];
            let form = |position: usize| forms.get(position).copied();
            let neighbours = Neighbours::at(position, order, facts, &edge, form);
            let rescore = |(candidate, score): (_, &f32)| {
                keys.clear();
                neighbour_keys(&mut keys, candidate, &facts[node], &neighbours);
                score + self.chooser.sum(&keys)[0]
            };
            let scores: Vec<_> = candidates.iter().zip(scores).map(rescore).collect();
            let chosen = &candidates[best(&scores)].form;
            forms[position] = self.sandhi.apply(&facts[node], chosen, neighbours.after.1);
        }
        forms
    }

    pub(crate) fn store(&self, file: &mut StoredWriter) {
        self.lexicon.store(file);
        self.chooser.store(file, "inflection");
        file.value("sandhi", &self.sandhi);
    }

    pub(crate) fn restore(
        file: &Stored,
        language_model: Option<Model>,
    ) -> locute_files::Result<Self> {
        Ok(Self {
            lexicon: Lexicon::restore(file)?,
            chooser: Chooser::restore(file, "inflection")?,
            sandhi: if file.has("sandhi") { file.value("sandhi")? } else { Sandhi::default() },
            language_model,
        })
    }
}

/// What a candidate does to the word, in full and as the last letters that result.
fn outcomes(candidate: &Candidate, word: &Facts) -> (u64, u64) {
    (
        key([u64::from(candidate.edit), word.class]),
        key([text_key(last_letters(&candidate.form, 2)), word.upos]),
    )
}

fn tree_keys(keys: &mut Vec<u64>, candidate: &Candidate, site: &Site) {
    let Site { tree, facts, node, word, stem, language_model } = *site;
    let head = &facts[tree.heads()[node]];
    let (edit, ending) = outcomes(candidate, word);
    let last = |count| text_key(last_letters(stem, count));
    let strongest = candidate.evidence.first().copied().unwrap_or_default();
    keys.extend(&candidate.evidence);
    conjoin!(keys, 1;
        [strongest, word.upos], [candidate.evidence.len() as u64],
        [edit], [edit, word.tag], [edit, word.xpos], [edit, candidate.lemma], [edit, candidate.lemma, word.tag], [edit, word.shape],
        [edit, last(1)], [edit, last(2)], [edit, last(3)], [edit, text_key(first_letters(stem, 2))], [edit, text_key(first_letters(stem, 3))],
        [ending, word.tag], [text_key(last_letters(&candidate.form, 4))], [text_key(last_letters(&candidate.form, 3)), word.tag],
        [edit, word.relation], [edit, head.tag], [edit, head.lemma], [ending, word.relation, head.tag],
    );
    if let Some(model) = language_model {
        let id = model.word(&candidate.form);
        let rarity =
            if id == model.unknown() { 0 } else { 1 + -model.advance(State::EMPTY, id).0 as u64 };
        conjoin!(keys, 8; [rarity], [rarity.min(1), word.upos], [rarity.min(1), u64::from(candidate.form == stem)]);
    }
    for &feature in &word.features {
        conjoin!(keys, 2; [edit, feature], [ending, feature]);
    }
    // The stem's letters decide vowel harmony; the form's tell whether the seam can be spelled so.
    for letter in last_letters(stem, 5).chars() {
        conjoin!(keys, 6; [ending, letter as u64]);
    }
    let tail = last_letters(&candidate.form, 7);
    for (start, _) in tail.char_indices().rev().skip(2) {
        conjoin!(keys, 7; [text_key(first_letters(&tail[start..], 3))]);
    }
    for dependent in some_dependents(tree, node).map(|node| &facts[node]) {
        conjoin!(keys, 3; [ending, dependent.relation, dependent.tag], [ending, word.tag, dependent.class]);
    }
    // An auxiliary agrees with its sister the subject, and an adjective with its sister the article.
    for sister in
        some_dependents(tree, tree.heads()[node]).filter(|&sister| node > 0 && sister != node)
    {
        let sister = &facts[sister];
        conjoin!(keys, 4; [edit, sister.relation, sister.tag], [ending, word.tag, sister.class]);
    }
}

fn neighbour_keys(
    keys: &mut Vec<u64>,
    candidate: &Candidate,
    word: &Facts,
    neighbours: &Neighbours,
) {
    let (edit, ending) = outcomes(candidate, word);
    let Neighbours { before: (before, left), after: (after, right) } = *neighbours;
    let onset = |count| text_key(first_letters(right, count));
    conjoin!(keys, 5;
        [edit, onset(1)], [edit, onset(2)], [edit, onset(3)], [edit, after.lemma], [edit, after.xpos], [edit, onset(1), after.shape],
        [ending, onset(1)], [ending, after.lemma], [ending, after.tag], [text_key(last_letters(&candidate.form, 1)), onset(1)],
        [edit, text_key(left)], [edit, before.xpos], [edit, text_key(last_letters(left, 1))], [ending, text_key(left)],
        [edit, text_key(left), after.lemma], [text_key(first_letters(&candidate.form, 2)), text_key(left)],
    );
}
