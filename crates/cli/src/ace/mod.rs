//! `locute-ace`: ACE's flags and protocols, for scripts and for PyDelphin.

mod flags;
mod inputs;
mod reply;

use std::io::{self, BufRead, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use locute::chart::Replayer;
use locute::files::{Stored, open_text};
use locute::grammar::Grammar;
use locute::mrs::Mrs;
use locute::{
    Answer, Generator, ParseSession, Parser, Reading, Realization, Session, Status, Transfer,
    TransferSession, Transferer, map_in_order,
};

pub(crate) use self::flags::Flags;
use self::reply::{Item, Printed, Reply, quoted};
use crate::grammar_options::open_grammar;

/// PyDelphin chooses its protocol by this number.
const PROTOCOL: &str = "0.9.34";
/// ACE's status when nothing could run, and when no input gave a result.
pub(crate) const FAILURE: u8 = 255;

impl Flags {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        if self.version {
            writeln!(
                io::stdout(),
                "ACE version {PROTOCOL} as spoken by Locute {}",
                env!("CARGO_PKG_VERSION")
            )?;
            return Ok(ExitCode::SUCCESS);
        }
        if let Some((config, image)) = self.grammar.clone().zip(self.image.clone()) {
            return crate::commands::Compile { config, output: image }.run();
        }
        let grammar = self.open_grammar()?;
        let source = open_text(self.file.as_deref().unwrap_or(Path::new("-")))?;
        if self.tsdb_notes {
            writeln!(io::stdout(), "{}", run_note(&grammar))?;
        }
        match () {
            () if self.generates => self.generate(grammar, source),
            () if grammar.is_enabled("transfer") => self.transfer(grammar, source),
            () => self.parse(grammar, source),
        }
    }

    fn open_grammar(&self) -> anyhow::Result<Arc<Grammar>> {
        let Some(path) = &self.grammar else { return Ok(Arc::new(locute::english())) };
        let is_source = path.extension().is_some_and(|extension| extension == "tdl");
        ensure!(
            is_source || !path.is_file() || Stored::kind_of(path).is_some(),
            "{0} is not a Locute image. If ACE compiled it, compile it again: locute-ace -g config.tdl -G {0}",
            path.display()
        );
        open_grammar(path)
    }

    fn generate(
        &self,
        grammar: Arc<Grammar>,
        source: impl BufRead + Send,
    ) -> anyhow::Result<ExitCode> {
        let (generator, search) =
            (Generator::open(grammar.clone(), self.maxent.as_deref())?, self.search());
        generator.check(&search)?;
        let work = |(session, replayer): &mut (Session, Replayer), mrs: &Result<Mrs, String>| {
            let generated = session.search(mrs.as_ref().map_err(Clone::clone)?, &search);
            let counts = generated.counts;
            let item = |result: Realization| {
                let derivation = result.derivation(&grammar);
                Item {
                    tree: self.labelled_tree(replayer, &derivation),
                    mrs: result.mrs.map(Arc::unwrap_or_clone).unwrap_or_default(),
                    surface: result.surface,
                    score: result.score,
                    derivation,
                }
            };
            Ok(Reply { counts, ..Reply::without_search(Answer::from(generated).map(item)) })
        };
        let worker = || (generator.session(), Replayer::new(&grammar));
        let code =
            self.serve("generated", inputs::meanings(source), worker, work, |_, reply| {
                reply.generation(self)
            })?;
        // Scripts match this line, and Locute's rules need no unification.
        eprintln!("NOTE: transfer did 0 successful unifies and 0 failed ones");
        Ok(code)
    }

    fn parse(
        &self,
        grammar: Arc<Grammar>,
        source: impl BufRead + Send,
    ) -> anyhow::Result<ExitCode> {
        let (parser, search) =
            (Parser::open(grammar.clone(), self.maxent.as_deref())?, self.search());
        parser.check(&search)?;
        let work = |session: &mut ParseSession, sentence: &String| {
            let parsed = match self.max_words {
                _ if self.reads_tokens => session.search_yy(sentence, &search),
                Some(most) if sentence.split_whitespace().count() > most => {
                    return Err(format!("this has more than {most} words"));
                }
                _ => session.search(sentence, &search),
            };
            let (counts, tokens) = (parsed.counts, parsed.tokens.clone());
            let item = |reading: Reading| {
                let mut derivation = reading.derivation(&grammar);
                derivation.root.take_if(|_| !self.rooted_derivations);
                Item {
                    tree: self.wants_labels().then(|| session.labelled_tree(&reading)),
                    derivation: derivation.to_string(),
                    score: reading.score,
                    mrs: Arc::unwrap_or_clone(reading.mrs),
                    surface: String::new(),
                }
            };
            Ok(Reply { counts, tokens, ..Reply::without_search(Answer::from(parsed).map(item)) })
        };
        self.serve(
            "parsed",
            inputs::sentences(source),
            || parser.session(),
            work,
            |sentence, reply| reply.parse(sentence, self),
        )
    }

    fn transfer(
        &self,
        grammar: Arc<Grammar>,
        source: impl BufRead + Send,
    ) -> anyhow::Result<ExitCode> {
        let model = self.maxent.as_deref().map(locute::lm::Model::open).transpose();
        let transferer =
            Transferer::new(grammar, model.context("transfer is ranked by a model of triples")?)?;
        let search = self.search();
        let work = |session: &mut TransferSession, mrs: &Result<Mrs, String>| {
            let answer = session.transfer(mrs.as_ref().map_err(Clone::clone)?, &search);
            let item = |Transfer { mrs, score, .. }| Item { mrs, score, ..Item::default() };
            Ok(Reply::without_search(answer.map(item)))
        };
        self.serve(
            "transfered",
            inputs::meanings(source),
            || transferer.session(),
            work,
            |_, reply| reply.transfer(self),
        )
    }

    fn wants_labels(&self) -> bool {
        self.report_labels && self.tsdb_stdout
    }

    fn labelled_tree(&self, replayer: &mut Replayer, derivation: &str) -> Option<String> {
        self.wants_labels().then_some(())?;
        replayer.labelled_tree(&derivation.parse().ok()?).ok()
    }

    /// Gives each input exactly one reply. `work` fails if the input is unreadable.
    fn serve<I: Send, W>(
        &self,
        verb: &str,
        inputs: impl Iterator<Item = io::Result<I>> + Send,
        worker: impl Fn() -> W + Sync,
        work: impl Fn(&mut W, &I) -> Result<Reply, String> + Sync,
        print: impl Fn(&I, &Reply) -> Printed + Sync,
    ) -> anyhow::Result<ExitCode> {
        let (start, mut all, mut served) = (Instant::now(), 0, 0);
        let mut failure = None;
        let inputs = inputs.map_while(|input| input.map_err(|error| failure = Some(error)).ok());
        let timed = |worker: &mut W, input: &I| {
            let start = Instant::now();
            let invalid = |why| Reply::without_search(Answer::without_result(Status::Invalid, why));
            let reply = work(worker, input).unwrap_or_else(invalid);
            let reply = Reply { time: start.elapsed(), ..reply };
            (print(input, &reply), !reply.answer.results.is_empty())
        };
        map_in_order(inputs, self.threads(), worker, timed, |input, printed| {
            let crashed =
                || (print(&input, &Reply::without_search(Answer::internal_error())), false);
            let ((output, remarks), has_result) = printed.unwrap_or_else(crashed);
            (all, served) = (all + 1, served + usize::from(has_result));
            io::stderr().write_all(remarks.as_bytes())?;
            io::stdout().write_all(output.as_bytes())
        })?;
        failure.map_or(Ok(()), Err).context("the rest of the input cannot be read")?;
        let seconds = start.elapsed().as_secs_f64();
        eprintln!("NOTE: {verb} {served} / {all} sentences, avg 0k, time {seconds:.5}s");
        Ok(ExitCode::from(if all > 0 && served == 0 { FAILURE } else { 0 }))
    }
}

fn run_note(grammar: &Grammar) -> String {
    let lexical = grammar.rules().iter().filter(|rule| rule.is_lexical).count();
    format!(
        "NOTE: tsdb run: (:application . \"locute\") (:platform . \"Locute {}\") (:grammar . {}) (:avms . {}) (:lexicon . {}) (:lrules . {lexical}) (:rules . {})",
        env!("CARGO_PKG_VERSION"),
        quoted(grammar.version()),
        grammar.types().count(),
        grammar.lexicon().ids().len(),
        grammar.rules().len() - lexical
    )
}
