use std::path::{Path, PathBuf};
use std::process::ExitCode;

use locute::files::read_text;
use locute::rank::Model;
use locute::treebank::{self, Drawing, Drawn, Equivalences, Labelling, Progress, Recipe, Split};
use locute::{Features, Generator, Search, lm};

use crate::grammar_options::{GeneratorOptions, SearchOptions};
use crate::options::{Sharding, Threads};
use crate::{neural_options, terminal};

/// Build a generation treebank from gold profiles (run it again to resume), or a parse treebank
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  locute treebank -g erg.image --split train gold/hike -o hike-train\n  locute train hike-train -o hike.model"
)]
pub(crate) struct Treebank {
    /// Treebanked profiles; PROFILE#train or PROFILE#dev takes that split of one. Or treebanks,
    /// whose candidates are labelled anew with no search [default: the treebank in DIR]
    #[arg(value_name = "PROFILE")]
    profiles: Vec<PathBuf>,
    /// The treebank's folder
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    generator: GeneratorOptions,
    /// Which items of each profile to take
    #[arg(long, value_enum, default_value_t)]
    split: Split,
    /// Take only items of at most this many words
    #[arg(long, value_name = "N")]
    max_words: Option<usize>,
    /// What counts as matching the original
    #[arg(long, value_enum, default_value_t)]
    label: Labelling,
    /// A file with a group of entries or rules on each line that count as the same
    #[arg(long, value_name = "FILE")]
    equivalences: Option<PathBuf>,
    /// The feature templates, such as "thesis", "all" or "default own-lm 1=3"
    #[arg(long, value_name = "TEMPLATES", default_value = "default")]
    features: Features,
    /// A language model, whose score becomes a feature and which the ranker will hold
    #[arg(long, value_name = "FILE")]
    lm: Option<PathBuf>,
    /// A pretrained language model, whose score becomes a feature: a folder, or a name on Hugging Face
    #[arg(long, value_name = "NAME")]
    neural_lm: Option<String>,
    /// Take the templates and the language models of this ranker, so as to evaluate it
    #[arg(long, value_name = "MODEL", conflicts_with_all = ["features", "lm", "neural_lm"])]
    like: Option<PathBuf>,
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
        if self.parses.parses {
            anyhow::ensure!(!self.profiles.is_empty(), "--parses needs a PROFILE");
            let search = self.search_options();
            let (parser, threads) = (self.generator.open_parser()?, self.threads.count());
            self.parses.build(
                parser.grammar(),
                &self.splits(),
                self.output.clone(),
                search,
                threads,
            )?;
            return Ok(ExitCode::SUCCESS);
        }
        let generator = self.generator.open()?;
        let recipe = match &self.like {
            Some(path) => Recipe::like(&Model::open(path)?, generator.grammar())?,
            None => Recipe::new(
                self.features,
                self.lm.as_deref().map(lm::Model::open).transpose()?,
                self.neural_lm.as_deref().map(neural_options::fetch).transpose()?,
            ),
        };
        let equivalences = self.equivalences.as_deref().map(read_text).transpose()?;
        let equivalences = Equivalences::parse(&equivalences.unwrap_or_default());
        let drawing = Drawing { labelling: self.label, equivalences, recipe };
        let own = std::slice::from_ref(&self.output);
        let treebanks = match &self.profiles[..] {
            [] => own,
            given if given.iter().any(|path| treebank::is_treebank(path)) => given,
            _ => self.search(&generator).map(|()| own)?,
        };
        anyhow::ensure!(
            self.sharding.shard.is_none() || !self.profiles.is_empty() && treebanks == own,
            "--shard applies to profiles, not to treebanks"
        );
        let Drawn { items, realized, matched, kept, candidates } =
            drawing.draw(generator.grammar(), treebanks, &self.output)?;
        eprintln!(
            "{items} items: {realized} realized, {matched} as the original; {kept} offer a choice, among {candidates} candidates"
        );
        Ok(ExitCode::SUCCESS)
    }

    fn search_options(&self) -> Search {
        let search = self.search.search(0);
        let usual = if search.exact { 1000 } else { 32 };
        Search { results: self.candidates.map_or(usual, |most| most as usize), ..search }
    }

    /// Each profile, and which of its items to take.
    fn splits(&self) -> Vec<(&Path, Split)> {
        let marks = [("#train", Split::Train), ("#dev", Split::Dev)];
        let splits = self.profiles.iter().map(|path| {
            let marked = marks.into_iter().find_map(|(mark, split)| {
                Some((path.to_str()?.strip_suffix(mark)?.as_ref(), split))
            });
            marked.unwrap_or((path.as_path(), self.split))
        });
        splits.collect()
    }

    fn search(&self, generator: &Generator) -> anyhow::Result<()> {
        let mut sources = Vec::new();
        for (path, split) in self.splits() {
            sources.extend(treebank::read_profile(path, split)?);
        }
        sources.retain(|source| self.max_words.is_none_or(|most| source.words() <= most));
        let search = self.search_options();
        let treebank = treebank::Treebank {
            folder: self.output.clone(),
            search: Search {
                all_derivations: self.label == Labelling::Derivation,
                keeps_information_structure: search.keeps_information_structure
                    || self.information_structure == InformationStructure::Kept,
                ..search
            },
            removes_icons: self.information_structure == InformationStructure::Open,
            threads: self.threads.count(),
        };
        let bar = terminal::progress();
        let report = |Progress { items, done }| {
            terminal::advance(&bar, done, items, format!("searched {done} of {items} items"));
        };
        let items = sources.len();
        let sources = self.sharding.shard.unwrap_or_default().select(sources.into_iter());
        treebank.search(generator, sources.collect(), report)?;
        let job = (
            generator.grammar().fingerprint(),
            &self.profiles,
            items,
            &treebank.search,
            (self.label, self.features, &self.lm, &self.neural_lm, &self.like),
            treebank.removes_icons,
        );
        self.sharding.shard.map(|shard| shard.label(&job).save(&treebank.folder)).transpose()?;
        Ok(())
    }
}
