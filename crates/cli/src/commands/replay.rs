use std::path::PathBuf;
use std::process::ExitCode;

use locute::chart::Replayer;
use locute::mrs::Mrs;
use locute::replay;
use locute::tsdb::{GoldItem, Profile};
use serde_json::json;

use crate::answers::{Printer, Style};
use crate::grammar_options::GrammarOption;
use crate::options::{Format, Threads};

/// Rebuild each gold derivation, and compare its MRS with the stored one
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  locute replay -g erg/ace/config.tdl erg/tsdb/gold/mrs > /dev/null"
)]
pub(crate) struct Replay {
    /// Treebanked profiles
    #[arg(required = true, value_name = "PROFILE")]
    profiles: Vec<PathBuf>,
    #[command(flatten)]
    grammar: GrammarOption,
    /// How to print the rebuilt MRSs
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    threads: Threads,
}

impl Replay {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let grammar = self.grammar.open()?;
        let profiles: Vec<Profile> =
            self.profiles.iter().map(Profile::open).collect::<Result<_, _>>()?;
        let style = Style { format: self.format, is_aligned: true };
        let work = |replayer: &mut Replayer, (id, item): &(i64, GoldItem)| {
            let value = |mrs: &Mrs| json!({"surface": item.input, "mrs": mrs.to_string()});
            style.show(*id, replay(replayer, item), ToString::to_string, value)
        };
        let mut printer = Printer::new(style);
        for profile in profiles {
            let items = profile.gold_items()?.into_iter().map(|item| (item.id, item));
            printer.answer_all(items, &self.threads, || Replayer::new(&grammar), work)?;
        }
        eprintln!(
            "{} of {} derivations give their stored MRS",
            printer.inputs - printer.without_result,
            printer.inputs
        );
        Ok(printer.finish()?)
    }
}
