//! From an MRS to ranked MRSs, by the rules of a transfer grammar.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use locute_chart::{Limit, Search, links};
use locute_grammar::{Grammar, PredicateMemo, RuleSet, Transferred};
use locute_mrs::{Mrs, normalize_predicate};

use crate::{Answer, Error, Result};

/// About what a relation takes in memory, with its share of the variables.
const BYTES_PER_RELATION: usize = 1024;

/// A transfer grammar, with a language model over [`triples`] to rank its outputs.
#[derive(Clone)]
pub struct Transferer {
    grammar: Arc<Grammar>,
    pub(crate) model: Option<locute_lm::Model>,
}

/// An output of transfer.
#[derive(Clone, Debug)]
pub struct Transfer {
    /// The target meaning.
    pub mrs: Mrs,
    /// The mean log10 probability of its triples; 0 without a model.
    pub score: f32,
    /// The rules that made it, in their order.
    pub rules: Vec<String>,
    /// The predicates that still have the grammar's `input-relation-prefix`.
    pub untransferred: Vec<String>,
}

/// An MRS without its variables: each predicate, a role, and the predicate that fills it
/// (Velldal 2007, section 9.2).
pub fn triples(mrs: &Mrs) -> Vec<[String; 3]> {
    let predicate = |at: usize| normalize_predicate(&mrs.relations[at].predicate).to_owned();
    let triple = |link: links::Link| [predicate(link.from), link.role.into(), predicate(link.to)];
    links::of(mrs).into_iter().map(triple).collect()
}

/// The mean log10 probability of an MRS's triples.
pub(crate) fn score_triples(model: &locute_lm::Model, mrs: &Mrs) -> f32 {
    let triples = triples(mrs);
    let score =
        |triple: &[String; 3]| model.score_words(&triple.each_ref().map(|part| model.word(part)));
    triples.iter().map(score).sum::<f32>() / triples.len().max(1) as f32
}

impl Transferer {
    /// Fails if the grammar is not a transfer grammar.
    pub fn new(grammar: Arc<Grammar>, model: Option<locute_lm::Model>) -> Result<Self> {
        if !grammar.is_transfer() {
            let hint = "its configuration has neither `transfer := yes` nor `transfer-rules`";
            return Err(Error::Unusable(format!("this is no transfer grammar: {hint}")));
        }
        Ok(Self { grammar, model })
    }

    /// One thread's working state.
    pub fn session(&self) -> TransferSession<'_> {
        TransferSession { transferer: self, memo: PredicateMemo::default() }
    }

    fn finish(&self, Transferred { mrs, rules }: Transferred) -> Transfer {
        let names = self.grammar.mrs_rules(RuleSet::Transfer);
        let prefix = self.grammar.setting("input-relation-prefix").first();
        let left =
            mrs.relations.iter().filter_map(|relation| relation.predicate.strip_prefix(prefix?));
        Transfer {
            score: self.model.as_ref().map_or(0.0, |model| score_triples(model, &mrs)),
            rules: rules.iter().map(|&rule| names[rule as usize].name().to_owned()).collect(),
            untransferred: left.map(String::from).collect(),
            mrs,
        }
    }
}

/// One thread's use of a [`Transferer`].
pub struct TransferSession<'t> {
    transferer: &'t Transferer,
    memo: PredicateMemo,
}

impl TransferSession<'_> {
    /// The best outputs. Those with the fewest untransferred predicates come first, then those that
    /// the model likes, then those of earlier rules. Of the search, only `results`, `exact` and the
    /// limits matter.
    pub fn transfer(&mut self, mrs: &Mrs, search: &Search) -> Answer<Transfer> {
        let (transferer, start) = (self.transferer, Instant::now());
        let mrs = &*transferer.grammar.meaning_with_own_accents(mrs);
        let (mut results, mut steps, mut limit) = (Vec::<Transfer>::new(), 0, None);
        let (mut complete, allowed) = (0, search.effort.saturating_mul(mrs.relations.len() + 1));
        let outcome = transferer.grammar.transfer(mrs, &mut self.memo, |output| {
            if let Some(result) = output.map(|output| transferer.finish(output)) {
                complete += usize::from(result.untransferred.is_empty());
                results.push(result);
            }
            // Without a model, nothing that comes later can be better.
            if transferer.model.is_none() && complete >= search.results {
                return ControlFlow::Break(());
            }
            steps += 1;
            limit = match () {
                () if search.time.is_some_and(|time| start.elapsed() > time) => Some(Limit::Time),
                () if results.len() * mrs.relations.len() > search.bytes / BYTES_PER_RELATION => {
                    Some(Limit::Memory)
                }
                () => (!search.exact && steps > allowed).then_some(Limit::Effort),
            };
            if limit.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        results.sort_by(|a, b| {
            a.untransferred.len().cmp(&b.untransferred.len()).then(b.score.total_cmp(&a.score))
        });
        results.truncate(search.results);
        let mut messages = Vec::from_iter(outcome.err());
        messages.extend(limit.map(|limit| format!("transfer reached {limit}")));
        let left = results.first().into_iter().flat_map(|best| &best.untransferred);
        messages.extend(left.map(|predicate| format!("no rule transfers `{predicate}`")));
        Answer::of_search(results, messages.is_empty(), &messages)
    }
}
