use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use clap::builder::PossibleValuesParser;
use locute::grammar::Grammar;
use locute::parse::{ParseNote, ParseProfile, Parsed};
use locute::{Answer, ParseSession, Reading, map_in_order, mrs};
use serde_json::json;

use crate::answers::{Printable, Printer, Reporting, Style};
use crate::grammar_options::{GeneratorOptions, SearchOptions};
use crate::options::{Quantity, Sharding, Threads};
use crate::sentences::{self, Sentence};

const DERIVATION: &str = "derivation";
const TREE: &str = "tree";

/// Print the best analysis of each sentence
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echo 'The dog barks.' | locute parse\n  locute parse -g erg/ace/config.tdl -n 5 --to eds sentences.txt",
    mut_arg("keep_icons", |arg| arg.hide(true)),
    mut_arg("no_defaults", |arg| arg.hide(true)),
    mut_arg("effort", |arg| arg.help("The default search may take ten times this many steps for each token")),
    mut_arg("strict", |arg| arg.help("No fallback: no pruned search after an exact one that reached a limit")),
)]
pub(crate) struct Parse {
    /// One sentence a line, or profiles; none or `-` is standard input
    files: Vec<PathBuf>,
    #[command(flatten)]
    parser: GeneratorOptions,
    #[command(flatten)]
    quantity: Quantity,
    /// Read each line as a lattice of tokens in the YY notation
    #[arg(short, long)]
    yy: bool,
    /// What to print of a reading; with --format json, a field besides `mrs` and `derivation`
    #[arg(long, value_name = "NOTATION", default_value = "simplemrs")]
    #[arg(value_parser = PossibleValuesParser::new(mrs::Format::ALL.map(mrs::Format::name).into_iter().chain([DERIVATION, TREE])))]
    to: String,
    /// Write a new profile in place of printing
    #[arg(short, long, value_name = "PROFILE", conflicts_with_all = ["to", "format", "shard"])]
    output: Option<PathBuf>,
    #[command(flatten)]
    reporting: Reporting,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    sharding: Sharding,
    #[command(flatten)]
    search: SearchOptions,
}

impl Parse {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let (search, format) = (self.quantity.of(self.search.search(1)), self.reporting.format);
        let parser = self.parser.open_parser()?;
        parser.check(&search)?;
        let grammar = parser.grammar();
        let parse = |session: &mut ParseSession, (_, text): &Sentence| match text {
            Ok(text) if self.yy => session.search_yy(text, &search),
            Ok(text) => session.search(text, &search),
            Err(why) => {
                Parsed { notes: vec![ParseNote::Invalid(why.clone())], ..Parsed::default() }
            }
        };
        if let Some(path) = &self.output {
            let inputs = sentences::read(&self.files)?;
            let (mut profile, mut failures) = (ParseProfile::create(path, grammar)?, 0);
            let deliver = |(id, text): Sentence, parsed: Option<Parsed>| {
                let tokens =
                    parsed.as_ref().map(|parsed| parsed.tokens.clone()).unwrap_or_default();
                let answer = parsed.map_or_else(Answer::internal_error, Answer::from);
                answer.messages.iter().for_each(|message| eprintln!("{id}: {message}"));
                failures += usize::from(answer.results.is_empty());
                profile.add(id, &text.unwrap_or_default(), &tokens, &answer)
            };
            map_in_order(inputs, self.threads.count(), || parser.session(), parse, deliver)?;
            profile.finish()?;
            return Ok(ExitCode::from(u8::from(failures > 0)));
        }
        let style = Style { format, is_aligned: search.results == 1 };
        let work = |session: &mut ParseSession, sentence: &Sentence| {
            let start = Instant::now();
            let parsed = parse(session, sentence);
            let (time, counts) = (start.elapsed(), parsed.counts);
            let shown = self.show(session, grammar, style, sentence.0, parsed.into());
            self.reporting.add_cost(shown, time, counts)
        };
        let notations = (format, &self.to, self.yy);
        let job = (grammar.fingerprint(), &self.parser.model, &search, notations, &self.files);
        let mut printer = Printer::new(style).sharded(self.sharding.shard, &job)?;
        let inputs = printer.inputs(&self.files, sentences::read)?;
        printer.answer_all(inputs, &self.threads, || parser.session(), work)?;
        Ok(printer.finish()?)
    }

    fn show(
        &self,
        session: &mut ParseSession,
        grammar: &Grammar,
        style: Style,
        id: i64,
        Answer { status, results, mut messages }: Answer<Reading>,
    ) -> Printable {
        let write = |reading: Reading| {
            let text = match self.to.parse::<mrs::Format>() {
                Ok(notation) => notation.write(&reading.mrs).unwrap_or_else(|why| {
                    messages.push(why.to_string());
                    String::new()
                }),
                Err(_) if self.to == TREE => session.labelled_tree(&reading),
                Err(_) => reading.derivation(grammar).to_string(),
            };
            (reading, text)
        };
        let results = results.into_iter().map(write).collect();
        let value = |(reading, text): &(Reading, String)| {
            let mut value = locute::reading_json(grammar, reading);
            if self.to != mrs::Format::SimpleMrs.name() {
                value[&self.to] = json!(text);
            }
            value
        };
        style.show(id, Answer { status, results, messages }, |(_, text)| text.clone(), value)
    }
}
