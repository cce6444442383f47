//! Compiles rules, and the instances that are kept as they are.

use rustc_hash::FxHashSet;

use super::builder::Builder;
use crate::source::Result;
use crate::spelling::Letter;
use crate::tdl::{Definition, Step};
use crate::{Cell, Instance, Pattern, Rule, RuleSet, Shape};

/// Real rules have at most three or four.
const MAX_DAUGHTERS: usize = 8;

pub(super) fn rules(
    builder: &mut Builder,
    shape: &Shape,
    ignored: &FxHashSet<String>,
    structures: &mut Vec<Vec<Cell>>,
) -> Result<Vec<Rule>> {
    let is_transfer = builder.config.flag("transfer") == Some(true);
    let key_daughter = builder.types().feature("KEY-ARG").zip(builder.types().named("+"));
    let mut rules = Vec::new();
    for definition in
        builder.with_status(|status| status == "lex-rule" || status == "rule" && !is_transfer)
    {
        let name = builder.name(definition);
        let is_lexical = definition.status.as_deref() == Some("lex-rule");
        let root = builder.build(definition, &builder.describe(&definition.steps)?)?;
        let daughters =
            shape.nodes(&mut builder.heap, root, shape.args.as_ref().map(std::slice::from_ref));
        let most = if is_lexical { 1 } else { MAX_DAUGHTERS };
        if !(1..=most).contains(&daughters.len()) {
            let message = format!(
                "`{name}` has {} daughters in ARGS, and may have 1 to {most}",
                daughters.len()
            );
            return Err(builder.sources.mistake(definition.place, message));
        }
        check_letter_sets(builder, definition)?;
        let relations = shape.nodes(&mut builder.heap, root, shape.rule_relations.as_deref());
        let value = |node, feature| builder.heap.view(node).get(feature).map(|value| value.ty());
        let is_key =
            |&daughter| key_daughter.is_some_and(|(key, plus)| value(daughter, key) == Some(plus));
        rules.push(Rule {
            name: name.to_owned(),
            is_lexical,
            is_ignored_in_generation: ignored.contains(name),
            arity: daughters.len(),
            key: daughters.iter().position(is_key).unwrap_or(0),
            predicates: relations
                .iter()
                .filter_map(|&relation| value(relation, shape.predicate?))
                .collect(),
            affix: definition.affix.clone(),
            structure: structures.len() as u32,
        });
        structures.push(builder.finish(definition, root)?);
    }
    Ok(rules)
}

fn check_letter_sets(builder: &Builder, definition: &Definition) -> Result<()> {
    let patterns = definition.affix.iter().flat_map(|affix| &affix.patterns);
    for &letter in patterns.flat_map(|(from, to)| from.iter().chain(to)) {
        let name = match letter {
            Letter::Plain(_) => continue,
            _ if builder.tdl.letter_sets.iter().any(|(defined, _)| *defined == letter) => continue,
            Letter::Set(name) => format!("!{name}"),
            Letter::Wild(name) => format!("?{name}"),
        };
        return Err(builder
            .sources
            .mistake(definition.place, format!("there is no letter set `{name}`")));
    }
    Ok(())
}

pub(super) fn instances(
    builder: &mut Builder,
    structures: &mut Vec<Vec<Cell>>,
) -> Result<Vec<Instance>> {
    let is_other = |status: &str| {
        !["rule", "lex-rule", "lex-entry", "generic-lex-entry"].contains(&status)
            && !RuleSet::ALL.map(RuleSet::setting).contains(&status)
    };
    let mut instances = Vec::new();
    for definition in builder.with_status(is_other) {
        for &(step, place) in &definition.steps {
            if let Step::String(string) = step
                && let Some(source) = Pattern::source_in(builder.tdl.strings.text(string))
            {
                Pattern::check(source).map_err(|why| builder.sources.mistake(place, why))?;
            }
        }
        let root = builder.build(definition, &builder.describe(&definition.steps)?)?;
        instances.push(Instance {
            name: builder.name(definition).to_owned(),
            status: definition.status.as_deref().unwrap_or_default().to_owned(),
            structure: structures.len() as u32,
        });
        structures.push(builder.finish(definition, root)?);
    }
    Ok(instances)
}
