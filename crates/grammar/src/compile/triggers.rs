//! Compiles the rules that work on MRSs, and checks that triggers and empty words fit each other.

use rustc_hash::FxHashSet;

use super::builder::Builder;
use super::room::{Room, bounded_heap};
use crate::rewrite::Override;
use crate::source::{Place, Result, Sources, did_you_mean};
use crate::tdl::{ListType, Step, Tdl};
use crate::{Cell, Grammar, MrsRules, RuleSet};

/// A rule's structure. OUTPUT overrides what it shares with INPUT, so its values are kept apart.
pub(super) struct Draft {
    set: RuleSet,
    name: String,
    place: Place,
    conditions: Vec<Cell>,
    overrides: Vec<Override>,
}

pub(super) fn draft(builder: &mut Builder) -> Result<Vec<Draft>> {
    let output = builder.types().feature("OUTPUT");
    let is_transfer = builder.config.flag("transfer") == Some(true);
    let mut drafts = Vec::new();
    for set in RuleSet::ALL {
        let belongs = |status: &str| {
            status == set.setting() || is_transfer && set == RuleSet::Transfer && status == "rule"
        };
        for definition in builder.with_status(belongs) {
            let (mut steps, mut overrides, mut path) = (Vec::new(), Vec::new(), Vec::new());
            for &(step, place) in &definition.steps {
                match step {
                    Step::Enter(_) => path.extend(builder.feature(step)),
                    Step::Leave => drop(path.pop()),
                    _ => {}
                }
                let is_output = output.is_some() && path.first() == output.as_ref();
                match builder.value(step).filter(|_| is_output) {
                    Some(value) => overrides.push((path.clone(), value)),
                    // As in ACE, a rule may list fewer output relations than its type has.
                    None if is_output && step == Step::List(ListType::Null) => {}
                    None => steps.push((step, place)),
                }
            }
            let root = builder.build(definition, &builder.describe(&steps)?)?;
            let conditions = builder.finish(definition, root)?;
            drafts.push(Draft {
                set,
                name: builder.name(definition).to_owned(),
                place: definition.place,
                conditions,
                overrides,
            });
        }
    }
    Ok(drafts)
}

pub(super) fn finish(
    grammar: &Grammar,
    drafts: Vec<Draft>,
    mut room: Room,
    structures: &mut Vec<Vec<Cell>>,
    sources: &mut Sources,
) -> Result<MrsRules> {
    let (mut rules, mut heap) = (MrsRules::default(), bounded_heap(grammar.types()));
    let lexicon = grammar.lexicon();
    let empty_words: Vec<&str> =
        lexicon.ids().filter(|&e| lexicon.entry(e).is_empty()).map(|e| lexicon.name(e)).collect();
    let mut reported = FxHashSet::default();
    for Draft { set, name, place, conditions, overrides } in drafts {
        let known = structures.len();
        let rule =
            (rules.add(grammar, &mut heap, set, name, (&conditions, &overrides), structures))
                .map_err(|why| sources.mistake(place, why))?;
        for structure in &structures[known..] {
            room.admit(structure).map_err(|why| sources.mistake(place, why))?;
        }
        if let Some(entry) = rule.trigger()
            && lexicon.named(entry).is_none()
            && reported.insert(entry.to_owned())
        {
            let hint = did_you_mean(entry, empty_words.iter().copied());
            sources.warn(
                place,
                format!("this trigger names `{entry}`, which is no lexical entry{hint}"),
            );
        }
    }
    Ok(rules)
}

/// Warns of each entry that generation can never use.
pub(super) fn check_empty_words(grammar: &Grammar, tdl: &Tdl, sources: &mut Sources) {
    let lexicon = grammar.lexicon();
    let triggered: FxHashSet<&str> =
        grammar.mrs_rules(RuleSet::Trigger).iter().filter_map(|rule| rule.trigger()).collect();
    for definition in tdl.definitions.iter().filter(|d| d.status.as_deref() == Some("lex-entry")) {
        let name = tdl.names.text(definition.name);
        let entry = lexicon.entry(lexicon.named(name).expect("every entry was compiled"));
        if entry.is_empty() && !entry.is_ignored_in_generation() && !triggered.contains(name) {
            let message = format!(
                "`{name}` has no relations and no trigger names it, so it is never generated"
            );
            sources.warn(definition.place, message);
        }
    }
}
