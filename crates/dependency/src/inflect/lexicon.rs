//! Which edits have been seen with this lemma, or with lemmas like it?

use std::collections::BTreeMap;

use locute_files::{Rows, Stored, StoredWriter};
use locute_rank::online::{key, text_key};
use regex::Regex;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::edit::Edit;
use crate::facts::{Facts, last_letters};
use crate::{Sentence, Word};

/// A word seen this often with its tag takes only the forms that it was seen in.
const WELL_KNOWN: u32 = 3;
/// The levels that count tokens of one lemma. The later ones count the types that share an ending.
const LEMMA_LEVELS: u64 = 3;
const EDITS_KEPT: usize = 12;
const MAX_CANDIDATES: usize = 24;

/// The low half of a key, an edit, and its count.
type Entry = [u32; 3];

/// A possible form of a word.
pub(super) struct Candidate {
    pub(super) form: String,
    pub(super) edit: u32,
    /// The lemma's key, if the edit was seen with this lemma; otherwise 0.
    pub(super) lemma: u64,
    /// Its shares of the levels' counts, summed: a score to start from where the chooser knows little.
    pub(super) prior: f32,
    /// A key for each level that proposes it, which tells how strongly.
    pub(super) evidence: SmallVec<[u64; 8]>,
}

/// What training takes out of the counts, so that the chooser learns how far each level can be
/// trusted on words that it has not seen.
#[derive(Clone, Copy)]
pub(super) enum Hidden<'a> {
    Nothing,
    /// One token of this form.
    Token(&'a str),
    /// That token, and the levels of its exact tag.
    Tag(&'a str),
    /// The whole lemma, of which this is the form.
    Lemma(&'a str),
}

/// Edits and their counts, under keys that back off from a lemma and tag to a part of speech.
pub(super) struct Lexicon {
    /// Marks that lemmas hold and forms do not, such as the `+` between Korean morphemes, or
    /// Arabic vowels.
    separators: Vec<char>,
    edits: Vec<Edit>,
    /// A hash table. The high half of a key picks a bucket, in which the key's entries lie together,
    /// the commonest first.
    buckets: Rows<Entry>,
}

impl Lexicon {
    pub(super) fn learn<'a>(sentences: impl Iterator<Item = &'a Sentence> + Clone) -> Self {
        let words = sentences.flat_map(|sentence| {
            sentence
                .order
                .iter()
                .zip(&sentence.forms)
                .map(|(&node, form)| (&sentence.tree.words()[node], form))
        });
        let words = words.filter(|(word, _)| is_instructive(word));
        let separators =
            separators(words.clone().map(|(word, form)| (word.lemma.as_str(), form.as_str())));

        let (mut edits, mut ids) = (Vec::new(), FxHashMap::default());
        let mut types = FxHashMap::default();
        let mut counts: FxHashMap<u64, FxHashMap<u32, u32>> = FxHashMap::default();
        for (word, form) in words {
            let (stem, form, facts) =
                (stem(&word.lemma, &separators), form.to_lowercase(), Facts::of(word));
            let mut levels = LEMMA_LEVELS;
            let edit =
                *types.entry(key([facts.lemma, facts.tag, text_key(&form)])).or_insert_with(|| {
                    levels = u64::MAX;
                    *ids.entry(Edit::between(&stem, &form)).or_insert_with_key(|edit| {
                        edits.push(edit.clone());
                        edits.len() as u32 - 1
                    })
                });
            for (_, key) in level_keys(&stem, &facts).take_while(|(level, _)| *level < levels) {
                *counts.entry(key).or_default().entry(edit).or_default() += 1;
            }
        }

        let mut buckets = vec![Vec::new(); counts.len() / 4 + 1];
        for (key, counts) in counts.into_iter().collect::<BTreeMap<_, _>>() {
            let mut row: Vec<_> =
                counts.into_iter().map(|(edit, count)| [key as u32, edit, count]).collect();
            row.sort_by_key(|&[_, edit, count]| (std::cmp::Reverse(count), edit));
            let bucket = bucket(key, buckets.len());
            buckets[bucket].extend(row.into_iter().take(EDITS_KEPT));
        }
        Self { separators, edits, buckets: buckets.into_iter().collect() }
    }

    /// The lemma as edits see it.
    pub(super) fn stem(&self, lemma: &str) -> String {
        stem(lemma, &self.separators)
    }

    fn row(&self, key: u64) -> &[Entry] {
        let mut rows =
            self.buckets.row(bucket(key, self.buckets.len())).chunk_by(|a, b| a[0] == b[0]);
        rows.find(|row| row[0][0] == key as u32).unwrap_or_default()
    }

    /// The forms that `stem` may take; never none.
    pub(super) fn candidates(&self, stem: &str, facts: &Facts, hidden: Hidden) -> Vec<Candidate> {
        let apply = |edit: u32| self.edits[edit as usize].apply(stem);
        let (mut candidates, mut own) = (Vec::<Candidate>::new(), None);
        for (level, level_key) in level_keys(stem, facts) {
            let (row, is_of_lemma) = (self.row(level_key), level < LEMMA_LEVELS);
            if let (0, Hidden::Token(form) | Hidden::Tag(form) | Hidden::Lemma(form)) =
                (level, hidden)
            {
                own = row.iter().find(|[_, edit, _]| apply(*edit).as_deref() == Some(form));
            }
            let hides_lemma = matches!(hidden, Hidden::Lemma(_));
            if is_of_lemma && hides_lemma
                || has_whole_tag(level) && matches!(hidden, Hidden::Tag(_))
            {
                continue;
            }
            let is_own = |edit| {
                own.is_some_and(|&[_, own, tokens]| {
                    own == edit && (is_of_lemma || hides_lemma || tokens == 1)
                })
            };
            let others =
                row.iter().map(|&[_, edit, count]| (edit, count - u32::from(is_own(edit))));
            let total: u32 = others.clone().map(|(_, count)| count).sum();
            let mut room = if is_of_lemma { 6 } else { 4 };
            for (edit, count) in others.filter(|(_, count)| *count > 0) {
                let known = candidates.iter().position(|candidate| candidate.edit == edit);
                let index = known.or_else(|| {
                    let form = apply(edit)?;
                    candidates.iter().position(|candidate| candidate.form == form).or_else(|| {
                        let lemma = if is_of_lemma { facts.lemma } else { 0 };
                        (candidates.len() < MAX_CANDIDATES).then(|| {
                            candidates.push(Candidate {
                                form,
                                edit,
                                lemma,
                                prior: 0.0,
                                evidence: SmallVec::new(),
                            });
                            candidates.len() - 1
                        })
                    })
                });
                let Some(index) = index else { continue };
                candidates[index].evidence.push(key([
                    level,
                    u64::from(count * 5 / total),
                    u64::from(total.ilog2().min(8)),
                ]));
                let trust = if level == 0 {
                    2.0
                } else if has_whole_tag(level) {
                    1.0
                } else {
                    0.2
                };
                candidates[index].prior += trust * count as f32 / (total + 1) as f32;
                room -= 1;
                if room == 0 {
                    break;
                }
            }
            if level == 0 && total >= WELL_KNOWN {
                break;
            }
        }
        if candidates.is_empty() {
            candidates.push(Candidate {
                form: stem.to_owned(),
                edit: u32::MAX,
                lemma: 0,
                prior: 0.0,
                evidence: SmallVec::new(),
            });
        }
        candidates
    }

    pub(super) fn store(&self, file: &mut StoredWriter) {
        file.value("lexicon", &(&self.separators, &self.edits));
        file.rows("lexicon.buckets", &self.buckets);
    }

    pub(super) fn restore(file: &Stored) -> locute_files::Result<Self> {
        let (separators, edits) = file.value("lexicon")?;
        Ok(Self { separators, edits, buckets: file.rows("lexicon.buckets")? })
    }
}

/// A missing lemma says nothing of its form, and a misspelling is not to be copied.
pub(super) fn is_instructive(word: &Word) -> bool {
    word.lemma != "_" && !word.has("Typo", "Yes")
}

fn bucket(key: u64, buckets: usize) -> usize {
    (((key >> 32) * buckets as u64) >> 32) as usize
}

fn has_whole_tag(level: u64) -> bool {
    matches!(level, 0 | 3..=8)
}

/// The keys of a word, the most specific first, each with the number of its level.
fn level_keys(stem: &str, facts: &Facts) -> impl Iterator<Item = (u64, u64)> {
    // Two tags that differ in one feature share one of these, as do two with the same XPOS.
    let near_tags = move || {
        let all = facts.features.iter().fold(facts.upos, |sum, feature| sum.wrapping_add(*feature));
        [0].iter()
            .chain(&facts.features)
            .map(move |feature| all.wrapping_sub(*feature))
            .chain([facts.xpos])
    };
    let ending = |length| text_key(last_letters(stem, length));
    let of_lemma = [(0, facts.tag)]
        .into_iter()
        .chain(near_tags().map(|tag| (1, tag)))
        .chain([(2, facts.upos)]);
    let of_endings = ([5, 3, 2, 1, 0].map(|length| (3 + length, facts.tag, length)).into_iter())
        .chain(near_tags().map(|tag| (9, tag, 2)))
        .chain([3, 1].map(|length| (10 + length, facts.upos, length)));
    let of_lemma = of_lemma.map(|(level, class)| (level, key([level, class, facts.lemma])));
    of_lemma.chain(of_endings.map(move |(level, class, length)| {
        (level as u64, key([level as u64, class, ending(length)]))
    }))
}

fn stem(lemma: &str, separators: &[char]) -> String {
    let mut stem = lemma.to_lowercase();
    if stem.contains(separators) && stem.contains(char::is_alphanumeric) {
        stem.retain(|letter| !separators.contains(&letter));
    }
    stem
}

/// The marks that are common inside lemmas and nearly always gone from their forms.
fn separators<'a>(words: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<char> {
    let marks = Regex::new(r"[\p{Punctuation}\p{Symbol}\p{Mark}]").expect("the pattern is valid");
    let mut counts: BTreeMap<char, [u32; 2]> = BTreeMap::new();
    for (lemma, form) in words.filter(|(lemma, _)| lemma.contains(char::is_alphanumeric)) {
        for mark in marks.find_iter(lemma).flat_map(|mark| mark.as_str().chars()) {
            counts.entry(mark).or_default()[usize::from(form.contains(mark))] += 1;
        }
    }
    let is_separator = |[gone, kept]: [u32; 2]| gone >= 10 && gone > 5 * kept;
    counts.into_iter().filter(|(_, counts)| is_separator(*counts)).map(|(mark, _)| mark).collect()
}
