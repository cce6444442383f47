use std::path::PathBuf;
use std::process::ExitCode;

use locute::chart::Replayer;
use locute::tsdb::{GoldItem, Profile};
use locute::{map_in_order, replay};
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
        let (style, mut printer) =
            (Style { format: self.format, is_aligned: true }, Printer::default());
        let work = |replayer: &mut Replayer, item: &GoldItem| {
            style.show(
                item.id,
                replay(replayer, item),
                ToString::to_string,
                |mrs| json!({"surface": item.input, "mrs": mrs.to_string()}),
            )
        };
        for profile in profiles {
            let deliver = |item: GoldItem, answer| printer.print(style, item.id, answer);
            map_in_order(
                profile.gold_items()?.into_iter(),
                self.threads.count(),
                || Replayer::new(&grammar),
                work,
                deliver,
            )?;
        }
        eprintln!(
            "{} of {} derivations give their stored MRS",
            printer.inputs - printer.without_result,
            printer.inputs
        );
        Ok(printer.exit_code())
    }
}
