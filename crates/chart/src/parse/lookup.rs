//! Finds the entries for a lattice's tokens, and applies lexical rules until they are spelled right.

use std::rc::Rc;

use locute_grammar::{EntryId, Grammar, Side};
use locute_mrs::Name;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::generics::{Generic, Kind};
use super::lattice::{Lattice, TokenMapping};
use super::morphology::{Analysis, Forms};
use super::space::TextChart;
use crate::chart::{MAX_REPEATS, WordId};

/// How many spelling rules a word may have, unless the configuration says.
const MAX_SPELLING_RULES: usize = 20;

/// Positions in [`Lattice::tokens`].
pub(super) type Tokens = SmallVec<[usize; 2]>;

pub(super) struct Lookup<'a, 'e, 'g> {
    chart: &'a mut TextChart<'e, 'g>,
    grammar: &'g Grammar,
    lattice: &'a Lattice,
    mapping: Option<&'a TokenMapping>,
    depth: usize,
    analyses: FxHashMap<(Name, bool), Rc<Analysis>>,
    /// The tokens of each of the chart's words.
    pub(super) tokens: Vec<Tokens>,
    /// The words that are spelled as their tokens are.
    pub(super) finished: Vec<WordId>,
}

impl<'a, 'e, 'g> Lookup<'a, 'e, 'g> {
    /// Adds the lexicon's own words.
    pub(super) fn new(
        chart: &'a mut TextChart<'e, 'g>,
        lattice: &'a Lattice,
        mapping: Option<&'a TokenMapping>,
    ) -> Self {
        let grammar = chart.engine.grammar;
        let depth = grammar.setting("ortho-max-rules").first().and_then(|text| text.parse().ok());
        let mut lookup = Self {
            chart,
            grammar,
            lattice,
            mapping,
            depth: depth.unwrap_or(MAX_SPELLING_RULES),
            analyses: FxHashMap::default(),
            tokens: Vec::new(),
            finished: Vec::new(),
        };
        for last in 0..lattice.tokens.len() {
            lookup.add_ending_in(last);
        }
        lookup
    }

    fn analysis(&mut self, form: &str, suffixes_only: bool) -> Rc<Analysis> {
        let side = suffixes_only.then_some(Side::Suffix);
        let analyse = || Rc::new(Analysis::new(self.grammar, form, side, self.depth));
        self.analyses.entry((form.into(), suffixes_only)).or_insert_with(analyse).clone()
    }

    fn token_analysis(&mut self, token: usize, suffixes_only: bool) -> Option<Rc<Analysis>> {
        let token = &self.lattice.tokens[token];
        match token.rules.is_empty() {
            true => Some(self.analysis(&token.form, suffixes_only)),
            false => Analysis::given(self.grammar, &token.form, &token.rules).map(Rc::new),
        }
    }

    fn add_ending_in(&mut self, last: usize) -> Option<()> {
        let (lexicon, analysis) = (self.grammar.lexicon(), self.token_analysis(last, false)?);
        for (stem, form) in (0..).zip(&analysis.forms) {
            for entry in lexicon.ending_in(form) {
                if lexicon.spelling(entry).len() == 1 {
                    self.add(entry, smallvec![last], &analysis, smallvec![stem], None);
                } else {
                    self.extend_leftward(entry, smallvec![last]);
                }
            }
        }
        Some(())
    }

    /// Finds the earlier tokens of an entry with several words. Only its first may have a prefix, and
    /// only its last a suffix.
    fn extend_leftward(&mut self, entry: EntryId, tokens: Tokens) -> Option<()> {
        let (lattice, spelling) = (self.lattice, self.grammar.lexicon().spelling(entry));
        let word = |at: usize| self.grammar.types().name(spelling[at]).to_lowercase();
        let (next, last_word) = (spelling.len() - tokens.len() - 1, word(spelling.len() - 1));
        let (wanted, last) = (word(next), *tokens.last()?);
        let whole: Vec<String> = (0..spelling.len()).map(word).collect();
        let start = lattice.tokens[tokens[0]].from;
        for (earlier, token) in lattice.tokens.iter().enumerate().filter(|(_, t)| t.to == start) {
            let tokens: Tokens = [earlier].into_iter().chain(tokens.iter().copied()).collect();
            let (analysis, stem) = if token.form.to_lowercase() == wanted {
                if next > 0 {
                    self.extend_leftward(entry, tokens);
                    continue;
                }
                (self.token_analysis(last, true)?, last_word.clone())
            } else if next == 0
                && self.analysis(&token.form, false).forms.contains(&(&wanted).into())
            {
                (self.analysis(&self.form(&tokens), false), whole.join(" "))
            } else {
                continue;
            };
            if let Some(stem) = analysis.forms.iter().position(|form| *form == stem) {
                self.add(entry, tokens, &analysis, smallvec![stem as u32], None);
            }
        }
        Some(())
    }

    fn form(&self, tokens: &Tokens) -> Name {
        tokens.iter().flat_map(|&token| [" ", &self.lattice.tokens[token].form]).skip(1).collect()
    }

    /// Adds generic entries, and gives the tokens that the lexicon lacks if it takes a guess.
    pub(super) fn add_generics(&mut self, generics: &[Generic]) -> Vec<usize> {
        let known: Vec<usize> =
            self.finished.iter().flat_map(|&word| self.tokens[word as usize].clone()).collect();
        let mut guessed = Vec::new();
        for (position, token) in self.lattice.tokens.iter().enumerate() {
            let before = self.finished.len();
            let Some(analysis) = self.token_analysis(position, false) else { continue };
            let stems = 0..analysis.forms.len() as u32;
            for Generic { entry, kind } in generics {
                let add = |lookup: &mut Self, stems| {
                    lookup.add(*entry, smallvec![position], &analysis, stems, Some(kind));
                };
                match (kind, token.sign) {
                    (Kind::Guarded(guard), Some(sign)) if self.chart.engine.fits(sign, guard) => {
                        add(self, stems.clone().collect());
                    }
                    (Kind::Guarded(_), _) => {}
                    _ if known.contains(&position) || !kind.suits(token) => {}
                    (Kind::Name | Kind::Number, _) => add(self, smallvec![Analysis::SURFACE]),
                    _ => stems.clone().for_each(|stem| add(self, smallvec![stem])),
                }
            }
            guessed
                .extend((token.sign.is_none() && self.finished.len() > before).then_some(position));
        }
        guessed
    }

    /// Adds an entry whose spelling is one of the `stems`, and all that lexical rules make of it.
    fn add(
        &mut self,
        entry: EntryId,
        tokens: Tokens,
        analysis: &Analysis,
        stems: Forms,
        generic: Option<&Kind>,
    ) -> Option<()> {
        let (grammar, placed) = (self.grammar, &self.lattice.tokens);
        let (first, last) = (&placed[tokens[0]], &placed[*tokens.last()?]);
        let engine = &mut *self.chart.engine;
        engine.heap.clear();
        let root = grammar.lexicon().build(entry, &mut engine.heap);
        if let Some(mapping) = self.mapping {
            mapping.install(engine, root, tokens.iter().filter_map(|&token| placed[token].sign))?;
        }
        if let Some(kind) = generic {
            let (heap, stem) = (&mut engine.heap, &analysis.forms[stems[0] as usize]);
            if let Some((path, text)) = kind.meaning(grammar, first, stem) {
                let (slot, string) = (heap.make_path(root, &path)?, heap.string(&text));
                heap.constrain(slot, string).then_some(())?;
            }
            if self.mapping.is_none() || grammar.is_enabled("generics-overwrite-orth") {
                let (list, string) =
                    (heap.make_path(root, &grammar.shape().orth)?, heap.string(stem));
                let string = heap.add(string);
                heap.replace(list, grammar.shape().first, string);
            }
        }
        let sign = engine.store.add(&mut engine.heap, root, &engine.finished)?;
        let (cover, form) = ((first.from..last.to).collect(), self.form(&tokens));
        let mut pending =
            vec![(self.chart.keep_word(entry, None, sign, cover, form.clone()), stems)];
        while let Some((word, forms)) = pending.pop().filter(|_| self.chart.may_go_on()) {
            self.finished.extend(forms.contains(&Analysis::SURFACE).then_some(word));
            let sign = self.chart.words[word as usize].sign;
            for rule in self.chart.lexical_rules_for(sign) {
                if let Some(forms) = self.forms_after(rule, word, analysis, &forms)
                    && let Some(sign) = self.chart.derived(rule, sign)
                {
                    let from = Some((rule, word));
                    pending.push((
                        self.chart.keep_word(entry, from, sign, cover, form.clone()),
                        forms,
                    ));
                }
            }
        }
        self.tokens.resize(self.chart.words.len(), tokens);
        Some(())
    }

    /// How a word may be spelled after a rule, if the rule may apply.
    fn forms_after(
        &self,
        rule: u32,
        word: WordId,
        analysis: &Analysis,
        now: &Forms,
    ) -> Option<Forms> {
        let history = || self.chart.history(word).filter_map(|word| Some(word.from?.0));
        let repeats = history().filter(|&earlier| earlier == rule).count();
        let respells =
            |rule: u32| self.grammar.rules()[rule as usize].side().is_some() || analysis.uses(rule);
        if !respells(rule) {
            return (repeats < MAX_REPEATS).then(|| now.clone());
        }
        let forms = analysis.after(now, rule, repeats > 0);
        (!forms.is_empty() && history().filter(|&rule| respells(rule)).count() < self.depth)
            .then_some(forms)
    }
}
