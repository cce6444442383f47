//! Entries for names, numbers and words that the lexicon lacks.
//!
//! A new word is modelled on the lexicon's own: it takes the commonest lexical types among the
//! entries with its part of speech and sense. So guessing needs nothing from the grammar's writer.

use std::cell::OnceCell;
use std::cmp::Reverse;

use locute_grammar::{EntryId, Feature, Grammar, Heap, Node, Side, Type, View, near_spellings};
use locute_mrs::{Name, normalize_predicate};
use rustc_hash::FxHashMap;

use super::Note;
use super::lookup::{Index, Lookup};
use crate::set::Set;

/// Enough for a noun to be count or mass, and few enough to leave out the odd types.
const MODELS_PER_WORD: usize = 2;
const SAMPLED_PREDICATES: usize = 2000;

/// The parts of `_lemma_pos_sense` or `_form/TAG_u_unknown`.
struct Parts<'a> {
    spelling: &'a str,
    tag: Option<&'a str>,
    /// Such as `v` and `v_up`.
    category: &'a str,
    class: &'a str,
}

impl<'a> Parts<'a> {
    fn of(predicate: &'a str) -> Option<Self> {
        let body = normalize_predicate(predicate).strip_prefix('_')?;
        if let Some((spelling, tag)) =
            body.strip_suffix("_u_unknown").and_then(|word| word.rsplit_once('/'))
        {
            let category = match tag.chars().next() {
                Some('v') => "v",
                Some('j' | 'r') => "a",
                _ => "n",
            };
            return Some(Self { spelling, tag: Some(tag), category, class: category });
        }
        // The lemma may hold anything, so the part of speech is sought from the right.
        let is_category = |&at: &usize| {
            matches!(body[at + 1..].split('_').next(), Some("n" | "v" | "a" | "j" | "r"))
        };
        let last_two = body.rmatch_indices('_').take(2).map(|(at, _)| at);
        let at = last_two.filter(is_category).last().filter(|&at| at > 0)?;
        let category = match &body[at + 1..at + 2] {
            "j" | "r" => "a",
            other => other,
        };
        Some(Self { spelling: &body[..at], tag: None, category, class: &body[at + 1..] })
    }
}

/// The entries that new words are modelled on. Each part is worked out when it is first needed.
#[derive(Default)]
pub(super) struct Analogies {
    /// For each class and each category, a plain entry of each type, commonest type first.
    models: OnceCell<FxHashMap<Name, Vec<EntryId>>>,
    onset: OnceCell<Option<Onset>>,
}

/// Where signs say how a word starts, and the values there for a consonant and for a vowel.
type Onset = (Vec<Feature>, [Type; 2]);

impl Analogies {
    fn models(&self, grammar: &Grammar, class: &str) -> &[EntryId] {
        let models = self.models.get_or_init(|| {
            let mut models = FxHashMap::<Name, Vec<EntryId>>::default();
            for ((class, _), mut entries) in entries_by_kind(grammar, 1) {
                // This one says what most do: the plainest may lack even an onset.
                let rank = entries.len() / 4;
                let (_, &mut (_, model), _) = entries.select_nth_unstable(rank);
                models.entry(class.into()).or_default().push(model);
            }
            models
        });
        models.get(class).map_or(&[], Vec::as_slice)
    }

    /// Every name needs this, so it looks at no more than a sample of a large lexicon.
    fn onset(&self, grammar: &Grammar, heap: &mut Heap) -> Option<&Onset> {
        let find = || {
            let step = grammar.lexicon().predicates().size_hint().0 / SAMPLED_PREDICATES;
            let (_, mut entries) = entries_by_kind(grammar, step.max(1)).into_iter().next()?;
            entries.sort_unstable();
            find_onset(grammar, heap, &Vec::from_iter(entries.into_iter().map(|(_, entry)| entry)))
        };
        self.onset.get_or_init(find).as_ref()
    }
}

/// A class or a category, and a lexical type.
type Kind<'g> = (&'g str, Type);

/// The one-word entries of each `step`-th predicate, each after its complexity; commonest kind first.
fn entries_by_kind(grammar: &Grammar, step: usize) -> Vec<(Kind<'_>, Vec<(usize, EntryId)>)> {
    let lexicon = grammar.lexicon();
    let mut kinds = FxHashMap::<Kind, Vec<_>>::default();
    for predicate in lexicon.predicates().step_by(step) {
        let Some(parts) = Parts::of(predicate) else { continue };
        let sense = parts.class.split('_').nth(1);
        let is_open = sense.is_none_or(|sense| sense.chars().all(char::is_numeric));
        let class = if is_open { parts.category } else { parts.class };
        for entry in lexicon.with_predicate(predicate) {
            if lexicon.spelling(entry).len() == 1 {
                let kind = (class, lexicon.entry(entry).lexical_type);
                kinds.entry(kind).or_default().push((lexicon.complexity(entry), entry));
            }
        }
    }
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|(kind, entries)| (Reverse(entries.len()), *kind));
    kinds
}

/// The path at which most entries of a type differ by whether they start with a vowel.
fn find_onset(grammar: &Grammar, heap: &mut Heap, entries: &[EntryId]) -> Option<Onset> {
    let (lexicon, types) = (grammar.lexicon(), grammar.types());
    let starting = |letters: &'static str| {
        entries.iter().copied().filter(move |&entry| {
            types.name(lexicon.spelling(entry)[0]).starts_with(|c| letters.contains(c))
        })
    };
    let mut votes = FxHashMap::<Onset, usize>::default();
    let mut pairs = 0;
    for (consonant, vowel) in starting("bcdfgklmnprst").zip(starting("aio")).take(9) {
        heap.clear();
        let (consonant, vowel) = (lexicon.build(consonant, heap), lexicon.build(vowel, heap));
        heap.view(consonant).walk(&mut Vec::new(), &mut |path, value| {
            let other = heap.view(vowel).get_path(path).map(View::ty);
            if let Some(other) =
                other.filter(|&other| other != value.ty() && !types.is_string(other))
            {
                *votes.entry((path.to_vec(), [value.ty(), other])).or_default() += 1;
            }
        });
        pairs += 1;
    }
    votes
        .into_iter()
        .filter(|&(_, votes)| 2 * votes > pairs)
        .map(|(onset, _)| onset)
        .min_by_key(|onset| (onset.0.len(), onset.0.clone()))
}

/// Whether English would say "an" before this.
fn starts_with_vowel_sound(word: &str) -> bool {
    let lower = word.to_lowercase();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| lower.starts_with(prefix));
    let digits = word.chars().take_while(char::is_ascii_digit).count();
    let letters = word.chars().take_while(|c| c.is_alphabetic()).count();
    let is_spelled_out =
        letters == 1 || letters <= 3 && word.chars().take(letters).all(char::is_uppercase);
    let mut rest = lower.chars().skip(1);
    match lower.chars().next() {
        Some('0'..='9') => {
            starts(&["8"]) || starts(&["11", "18"]) && (digits % 3 == 2 || digits == 4)
        }
        Some(letter) if is_spelled_out => "aefhilmnorsx".contains(letter),
        Some('u') if starts(&["un"]) => {
            !starts(&["unic", "unif", "unio", "uniq", "unis", "unit", "univ", "unan"])
        }
        Some('u') => !rest.nth(1).is_some_and(|third| "aeiou".contains(third)) || starts(&["up"]),
        _ if starts(&["eu", "ewe", "one-", "once"]) || lower == "one" => false,
        _ if starts(&["hour", "hones", "hono", "heir"]) => true,
        first => first.is_some_and(|letter| "aeioàáâäåæèéêëìíîïòóôöø".contains(letter)),
    }
}

impl Lookup<'_, '_> {
    /// Tries the generic entries that the configuration lists or, with `tries_all`, any other,
    /// on each of these relations that has a constant.
    pub(crate) fn add_generics(&mut self, index: &Index, relations: Set, tries_all: bool) {
        let (grammar, meaning) = (self.engine.grammar, self.meaning);
        let listed = grammar.setting("generic-les-for-semantic-index").iter();
        let listed: Vec<EntryId> =
            listed.filter_map(|name| grammar.lexicon().named(&name.to_lowercase())).collect();
        for relation in relations.iter() {
            let Some(constant) = &meaning.internal.relations[relation].constant else { continue };
            let others = index.generics.iter().filter(|entry| tries_all && !listed.contains(entry));
            for &entry in listed.iter().chain(others) {
                let fitting =
                    index.constant_bearers.get(&entry).and_then(|own| self.relations_for.get(own));
                if fitting.is_some_and(|fitting| fitting.contains(relation)) {
                    self.add_variant(index, entry, relation, constant, false);
                }
            }
        }
    }

    /// Makes up entries for those of the relations that name a word, and says what it did.
    pub(crate) fn guess_words(&mut self, index: &Index, relations: Set) -> Vec<Note> {
        let (grammar, meaning) = (self.engine.grammar, self.meaning);
        let mut notes = Vec::new();
        for relation in relations.iter() {
            let predicate = &meaning.internal.relations[relation].predicate;
            let unmarked = crate::plain_text(predicate);
            let Some(parts) = Parts::of(&unmarked) else { continue };
            self.relations_for
                .entry(normalize_predicate(predicate).into())
                .or_default()
                .insert(relation);
            let spelling = if parts.tag.is_some() {
                parts.spelling.to_owned()
            } else {
                parts.spelling.replace('+', " ")
            };
            let spelling =
                if spelling.split(' ').any(str::is_empty) { parts.spelling } else { &spelling };
            if self.add_tagged(index, relation, &parts)
                || self.add_analogous(index, relation, &parts, spelling)
            {
                let near =
                    near_spellings(normalize_predicate(predicate), grammar.lexicon().predicates());
                let near = near.into_iter().map(Name::from).collect();
                notes.push(Note::Guessed {
                    predicate: predicate.clone(),
                    spelling: spelling.into(),
                    near,
                });
            }
        }
        notes
    }

    /// The parser made a tagged predicate with the generic entry that names the tag.
    fn add_tagged(&mut self, index: &Index, relation: usize, parts: &Parts) -> bool {
        let grammar = self.engine.grammar;
        let Some(tag) = parts.tag.and_then(|tag| grammar.types().string(&tag.to_uppercase()))
        else {
            return false;
        };
        let mut is_added = false;
        for &entry in &index.generics {
            self.engine.heap.clear();
            let sign = grammar.lexicon().build(entry, &mut self.engine.heap);
            if self.engine.heap.cells().contains(&grammar.types().leaf(tag))
                && self.engine.heap.view(sign).is_spelled_out()
            {
                is_added |= self.add_variant(index, entry, relation, parts.spelling, true);
            }
        }
        is_added
    }

    fn add_analogous(
        &mut self,
        index: &Index,
        relation: usize,
        parts: &Parts,
        spelling: &str,
    ) -> bool {
        let grammar = self.engine.grammar;
        let is_inflected =
            parts.tag.is_some_and(|tag| ["nns", "vbd", "vbg", "vbn", "vbz"].contains(&tag));
        let stem = is_inflected.then(|| stem(grammar, spelling)).flatten();
        let spelling = stem.as_deref().unwrap_or(spelling);
        let listed = grammar
            .setting("generic-les-by-part-of-speech")
            .iter()
            .filter_map(|pair| pair.split_once(' '));
        let listed = listed.filter(|(_, category)| *category == parts.category);
        let listed: Vec<EntryId> =
            listed.filter_map(|(name, _)| grammar.lexicon().named(name)).collect();
        let of = |class| index.analogies.models(grammar, class);
        [of(parts.class), of(parts.category), &listed].into_iter().any(|models| {
            models
                .iter()
                .filter(|&&model| self.add_variant(index, model, relation, spelling, true))
                .take(MODELS_PER_WORD)
                .count()
                > 0
        })
    }

    /// Adds an entry with another spelling, and with a relation's constant or, `as_word`, its predicate.
    fn add_variant(
        &mut self,
        index: &Index,
        entry: EntryId,
        relation: usize,
        spelling: &str,
        as_word: bool,
    ) -> bool {
        let (grammar, heap) = (self.engine.grammar, &mut self.engine.heap);
        let (shape, wanted) = (grammar.shape(), &self.meaning.internal.relations[relation]);
        let onset = index.analogies.onset(grammar, heap);
        heap.clear();
        let sign = grammar.lexicon().build(entry, heap);
        let mut build = || {
            let word = heap.string(spelling);
            overwrite(heap, sign, &[&shape.orth[..], &[shape.first]].concat(), word)?;
            if let Some((path, values)) = onset {
                overwrite(heap, sign, path, values[usize::from(starts_with_vowel_sound(spelling))]);
            }
            let relations = shape.nodes(heap, sign, shape.lexical_relations.as_deref());
            if !as_word {
                let (constant, string) = (shape.constant?, heap.string(wanted.constant.as_ref()?));
                let slot = relations.iter().find_map(|&relation| heap.get(relation, constant))?;
                return heap.constrain(slot, string).then_some(());
            }
            let name = |&node: &Node| Some(heap.name(heap.view(node).get(shape.predicate?)?.ty()));
            let own = relations
                .iter()
                .find(|node| name(node).is_some_and(|name| name.starts_with('_')))
                .or(relations.first());
            let own = *own.filter(|&&own| has_roles(grammar, heap.type_of(own), wanted))?;
            let predicate = heap.string(&wanted.predicate);
            overwrite(heap, own, &[shape.predicate?], predicate)
        };
        build().is_some() && self.add_built_entry(entry, sign, Some(relation))
    }
}

/// Whether a relation of this type has the roles of `wanted`.
fn has_roles(grammar: &Grammar, ty: Type, wanted: &locute_mrs::Relation) -> bool {
    wanted
        .arguments
        .iter()
        .all(|(role, _)| grammar.roles(ty).any(|own| grammar.types().feature_name(own) == role))
}

/// Puts a value at a path, whatever is there.
fn overwrite(heap: &mut Heap, root: Node, path: &[Feature], value: Type) -> Option<()> {
    let (&last, above) = path.split_last()?;
    heap.make_path(root, path)?;
    let (parent, value) = (heap.get_path(root, above)?, heap.add(value));
    heap.replace(parent, last, value);
    Some(())
}

/// The shortest stem that one of the grammar's suffix rules turns into this form.
fn stem(grammar: &Grammar, form: &str) -> Option<String> {
    let rules = grammar
        .rules()
        .iter()
        .filter(|rule| rule.side() == Some(Side::Suffix) && !rule.is_ignored_in_generation);
    let stems = rules.flat_map(|rule| {
        grammar.stems(rule, form).into_iter().filter(move |stem| {
            stem != form && grammar.inflect(rule, stem).as_deref() == Some(form)
        })
    });
    stems.filter(|stem| stem.len() > 1).min_by_key(String::len)
}

#[cfg(test)]
mod tests {
    use super::{Parts, starts_with_vowel_sound};

    #[test]
    fn predicates_with_odd_characters_are_split_from_the_right() {
        let split = |predicate| Parts::of(predicate).map(|parts| (parts.spelling, parts.class));
        assert_eq!(split("_c++_n_1_rel"), Some(("c++", "n_1")));
        assert_eq!(split("_a_b_v_up"), Some(("a_b", "v_up")));
        assert_eq!(split("_and/or/nn_u_unknown"), Some(("and/or", "n")));
        assert_eq!(split("compound"), None);
    }

    #[test]
    fn a_or_an_follows_the_sound() {
        for word in ["apple", "hour", "FBI", "8", "18th", "11,000", "umbrella", "unusual", "x-ray"]
        {
            assert!(starts_with_vowel_sound(word), "{word}");
        }
        for word in ["dog", "unicorn", "user", "euro", "US", "110", "one-off", "NATO"] {
            assert!(!starts_with_vowel_sound(word), "{word}");
        }
    }
}
