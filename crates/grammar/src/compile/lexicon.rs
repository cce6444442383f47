//! Checks each lexical entry, and indexes it.

use locute_mrs::normalize_predicate;
use rustc_hash::{FxHashMap, FxHashSet};

use super::builder::Builder;
use crate::dictionary::Dictionary;
use crate::lexicon::Index;
use crate::source::Result;
use crate::{Entry, Lexicon, Rule, Shape, Type, Types};

struct Meaning {
    predicates: Vec<Type>,
    constant: Option<Type>,
}

pub(super) fn lexicon(
    builder: &mut Builder,
    shape: &Shape,
    ignored: &FxHashSet<String>,
    rules: &[Rule],
) -> Result<Lexicon> {
    let definitions =
        builder.with_status(|status| ["lex-entry", "generic-lex-entry"].contains(&status));
    let (mut entries, mut descriptions, mut spellings, mut meanings) =
        (vec![], vec![], vec![], vec![]);
    let types = builder.types().clone();
    for &definition in &definitions {
        let name = builder.name(definition);
        let description = builder.describe(&definition.steps)?;
        let root = builder.build(definition, &description)?;
        let sign = builder.heap.view(root);
        let relations =
            || shape.items(shape.lexical_relations.as_ref().and_then(|path| sign.get_path(path)));
        let values = |feature: Option<_>| {
            relations().filter_map(move |relation| Some(relation.get(feature?)?.ty()))
        };
        let meaning = Meaning {
            predicates: values(shape.predicate).collect(),
            constant: values(shape.constant).find(|&constant| types.is_string(constant)),
        };
        let spelling: Vec<Type> =
            shape.spelling(sign).take_while(|&word| types.is_string(word)).collect();
        let is_generic = definition.status.as_deref() == Some("generic-lex-entry");
        if spelling.is_empty() && !is_generic {
            let message = format!("`{name}` has no spelling at {}", types.path_name(&shape.orth));
            return Err(builder.sources.mistake(definition.place, message));
        }
        entries.push(Entry {
            lexical_type: sign.ty(),
            relations: meaning.predicates.len() as u16,
            generic: is_generic.into(),
            ignored: ignored.contains(name).into(),
        });
        // Only coreferences can make a cycle, and few entries have any.
        if definition.tags > 0 {
            builder.extract(definition, root)?;
        }
        descriptions.push(description.instructions);
        spellings.push(spelling);
        meanings.push(meaning);
    }

    let mut uses = FxHashMap::<Type, usize>::default();
    let all = meanings
        .iter()
        .map(|meaning| &meaning.predicates)
        .chain(rules.iter().map(|rule| &rule.predicates));
    all.flatten().for_each(|&predicate| *uses.entry(predicate).or_default() += 1);
    let mut predicates: Vec<String> =
        uses.keys().map(|&predicate| key(&types, predicate)).collect();
    predicates.sort_unstable();
    predicates.dedup();

    let listed = || (0..entries.len()).filter(|&entry| !entries[entry].is_generic());
    let rarest = |meaning: &Meaning| {
        // A general predicate is rare in the lexicon, but many inputs reach it.
        let rank = |predicate: &Type| {
            (types.leaf(*predicate) != crate::Cell::atom(*predicate), uses[predicate])
        };
        meaning.predicates.iter().copied().min_by_key(rank).filter(|_| meaning.constant.is_none())
    };
    Ok(Lexicon {
        names: Dictionary::new(definitions.iter().map(|definition| builder.name(definition))),
        by_constant: Index::new(
            listed().filter_map(|e| Some((types.name(meanings[e].constant?), e as u32))),
        ),
        by_predicate: Index::new(
            listed().filter_map(|e| Some((key(&types, rarest(&meanings[e])?), e as u32))),
        ),
        by_last_word: Index::new(
            listed()
                .filter_map(|e| Some((types.name(*spellings[e].last()?).to_lowercase(), e as u32))),
        ),
        predicates: Dictionary::new(predicates),
        descriptions: descriptions.iter().collect(),
        spellings: spellings.iter().collect(),
        entries: entries.into(),
    })
}

fn key(types: &Types, predicate: Type) -> String {
    normalize_predicate(&types.name(predicate).to_lowercase()).to_owned()
}
