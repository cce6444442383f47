//! Applies a transfer grammar's rules in their order, and follows each way that optional ones open.

use std::ops::ControlFlow;

use locute_mrs::{Mrs, Variable};
use rustc_hash::FxHashSet;

use super::{PredicateMemo, RuleSet, Subject};
use crate::{Grammar, Heap};

/// Real chains have a few applications for each relation; a longer one is a rule that feeds itself.
const MAX_APPLICATIONS: usize = 2000;

/// An output of transfer.
#[derive(Clone, Debug)]
pub struct Transferred {
    /// The target meaning.
    pub mrs: Mrs,
    /// The rules that made it, in their order, as positions in the [`RuleSet::Transfer`].
    pub rules: Vec<u32>,
}

impl Grammar {
    /// Whether this is a transfer grammar.
    pub fn is_transfer(&self) -> bool {
        self.is_enabled("transfer") || !self.mrs_rules(RuleSet::Transfer).is_empty()
    }

    /// Gives `visit` each distinct output; those that use earlier optional rules come first. It
    /// gets `None` after each other step, so that it can always stop the search.
    pub fn transfer(
        &self,
        source: &Mrs,
        memo: &mut PredicateMemo,
        mut visit: impl FnMut(Option<Transferred>) -> ControlFlow<()>,
    ) -> Result<(), String> {
        let rules = self.mrs_rules(RuleSet::Transfer);
        let mut agenda =
            vec![(0, Transferred { mrs: self.transfer_input(source)?, rules: Vec::new() })];
        let (mut seen, mut given) = (FxHashSet::default(), FxHashSet::default());
        while let Some((first, mut item)) = agenda.pop() {
            let subject = Subject::new(self, &item.mrs, memo);
            let mut results = Vec::new();
            let fired = (first..rules.len()).find(|&position| {
                let rule = &rules[position];
                subject.each_match(rule, |found| {
                    let result = subject.apply(rule, found);
                    if result.relations.len() == item.mrs.relations.len()
                        && result.isomorphic(&item.mrs)
                    {
                        return ControlFlow::Continue(());
                    }
                    results.push(result);
                    // The other matches of an obligatory rule are still there after this one.
                    let has_all = !rule.is_optional || results.len() > MAX_APPLICATIONS;
                    if has_all { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
                });
                !results.is_empty()
            });
            let mut output = None;
            if let Some(position) = fired {
                let rule = &rules[position];
                if item.rules.len() == MAX_APPLICATIONS
                    || results[0].relations.len() > locute_mrs::MAX_RELATIONS
                {
                    return Err(format!("`{}` applies to its own output without end", rule.name));
                }
                let applied = [&item.rules[..], &[position as u32]].concat();
                agenda.extend(rule.is_optional.then_some((position + 1, item)));
                // Only an optional rule reaches one MRS in several ways.
                results
                    .retain(|mrs| !rule.is_optional || seen.insert((position, fingerprint(mrs))));
                let next = |mrs| (position, Transferred { mrs, rules: applied.clone() });
                agenda.extend(results.into_iter().rev().map(next));
            } else {
                let vpm = self.summary.mrs_rules.output_vpm.as_ref().or(self.vpm());
                vpm.inspect(|vpm| vpm.to_external(&mut item.mrs, &self.types));
                output = given.insert(fingerprint(&item.mrs)).then_some(item);
            }
            if visit(output).is_break() {
                break;
            }
        }
        Ok(())
    }

    /// The source in the grammar's own terms, each variable with all the properties of its sort.
    fn transfer_input(&self, source: &Mrs) -> Result<Mrs, String> {
        let (mut mrs, rules) = (source.clone(), &self.summary.mrs_rules);
        if let Some(prefix) = self.setting("input-relation-prefix").first() {
            for relation in &mut mrs.relations {
                relation.predicate = format!("{prefix}{}", relation.predicate).into();
            }
        }
        match (&rules.input_vpm, rules.output_vpm.as_ref().or(self.vpm())) {
            (Some(inwards), _) => inwards.to_external(&mut mrs, &self.types),
            (None, Some(both_ways)) => {
                drop(both_ways.to_internal(&mut mrs, self.value_hierarchy()))
            }
            (None, None) => {}
        }
        let mut heap = Heap::new(&self.types);
        for (variable, named) in mrs.variables.iter_mut().zip(&source.variables) {
            let node = self
                .build_variable(&mut heap, variable)
                .map_err(|why| format!("{named}: {why}"))?;
            *variable = Variable { number: variable.number, ..self.read_variable(heap.view(node)) };
        }
        Ok(mrs)
    }
}

/// The same for all isomorphic MRSs.
fn fingerprint(mrs: &Mrs) -> u128 {
    xxhash_rust::xxh3::xxh3_128(mrs.canonical().renumbered().to_string().as_bytes())
}
