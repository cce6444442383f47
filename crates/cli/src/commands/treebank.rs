use std::path::PathBuf;
use std::process::ExitCode;

use locute::Search;
use locute::files::read_text;
use locute::treebank::{self, Equivalences, Labelling, Progress, Split};

use crate::grammar_options::{GeneratorOptions, SearchOptions};
use crate::options::{Sharding, Threads};
use crate::terminal;

/// Build a generation treebank from gold profiles (run it again to resume), or a parse treebank
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  locute treebank -g erg.image --split train gold/hike -o hike-train\n  locute train hike-train -o hike.model"
)]
pub(crate) struct Treebank {
    /// Treebanked profiles; PROFILE#train or PROFILE#dev takes that split of one
    #[arg(required = true, value_name = "PROFILE")]
    profiles: Vec<PathBuf>,
    /// The treebank's folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    generator: GeneratorOptions,
    /// Which items of each profile to take
    #[arg(long, value_enum, default_value_t)]
    split: Split,
    /// What counts as matching the original
    #[arg(long, value_enum, default_value_t)]
    label: Labelling,
    /// A file with a group of entries or rules on each line that count as the same
    #[arg(long, value_name = "FILE")]
    equivalences: Option<PathBuf>,
    /// Whether a candidate's ICONS must equal the input's, or the input's are removed
    #[arg(long, value_enum, default_value_t)]
    information_structure: InformationStructure,
    /// How many candidates an item has at most [default: 32, or 1000 with --exact]
    #[arg(short = 'n', long, value_name = "N", value_parser = clap::value_parser!(u32).range(2..))]
    candidates: Option<u32>,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    sharding: Sharding,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    parses: super::parse_treebank::ParseOptions,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum InformationStructure {
    /// As `generate` does: a candidate has the input's ICONS, and may have more
    #[default]
    Given,
    /// A candidate has exactly the input's ICONS
    Kept,
    /// The input's ICONS are removed
    Open,
}

impl Treebank {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        self.threads.start()?;
        let mut profiles = Vec::new();
        for path in &self.profiles {
            let splits = [("#train", Split::Train), ("#dev", Split::Dev)];
            let marked = splits.into_iter().find_map(|(mark, split)| {
                Some((path.to_str()?.strip_suffix(mark)?.as_ref(), split))
            });
            profiles.push(marked.unwrap_or((path.as_path(), self.split)));
        }
        if self.parses.parses {
            let search = self.search.search(self.candidates.unwrap_or(32) as usize);
            let (parser, threads) = (self.generator.open_parser()?, self.threads.count());
            self.parses.build(parser.grammar(), &profiles, self.output, search, threads)?;
            return Ok(ExitCode::SUCCESS);
        }
        let mut sources = Vec::new();
        for (path, split) in profiles {
            sources.extend(treebank::read_profile(path, split)?);
        }
        let search = self.search.search(0);
        let treebank = treebank::Treebank {
            folder: self.output,
            search: Search {
                results: self
                    .candidates
                    .map_or(if search.exact { 1000 } else { 32 }, |most| most as usize),
                all_derivations: self.label == Labelling::Derivation,
                keeps_information_structure: self.information_structure
                    == InformationStructure::Kept,
                ..search
            },
            labelling: self.label,
            equivalences: Equivalences::parse(
                &self.equivalences.as_deref().map(read_text).transpose()?.unwrap_or_default(),
            ),
            removes_icons: self.information_structure == InformationStructure::Open,
            threads: self.threads.count(),
        };
        let bar = terminal::progress();
        let report = |Progress { items, done, realized, matched, kept, candidates }| {
            let line = format!(
                "{done} of {items} items: {realized} realized, {matched} as the original; {kept} offer a choice, among {candidates} candidates"
            );
            terminal::advance(&bar, done, items, line);
        };
        let (generator, items) = (self.generator.open()?, sources.len());
        let sources = self.sharding.shard.unwrap_or_default().select(sources.into_iter());
        treebank.build(&generator, sources.collect(), report)?;
        let job = (
            generator.grammar().fingerprint(),
            &self.profiles,
            items,
            &treebank.search,
            self.label,
            treebank.removes_icons,
        );
        self.sharding.shard.map(|shard| shard.label(&job).save(&treebank.folder)).transpose()?;
        Ok(ExitCode::SUCCESS)
    }
}
