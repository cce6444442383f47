//! ACE's flags, which are read as `getopt_long` reads them.

use std::path::PathBuf;
use std::time::Duration;

use locute::Search;

/// Locute under ACE's flags and protocols. It parses, unless -e is given or the grammar is a
/// transfer grammar.
#[derive(clap::Parser)]
#[command(
    name = "locute-ace",
    infer_long_args = true,
    args_override_self = true,
    after_help = "Examples:\n  locute-ace -g erg/ace/config.tdl -G erg.dat\n  echo 'Dogs bark.' | locute-ace -g erg.dat -1T | locute-ace -g erg.dat -e\n\nPyDelphin passes on no other flags, so these come from the environment:\n  LOCUTE_EXACT=1     prune nothing, even with -n\n  LOCUTE_THREADS=N   how many inputs are served at once [default: up to 4]\n  LOCUTE_MODEL=FILE  as --maxent"
)]
pub(crate) struct Flags {
    /// The inputs [default: standard input]
    pub(super) file: Option<PathBuf>,
    /// An image that Locute compiled, or a config.tdl [default: the built-in English grammar]
    #[arg(short)]
    pub(super) grammar: Option<PathBuf>,
    /// Compile the config.tdl of -g into this image
    #[arg(short = 'G', value_name = "IMAGE", requires = "grammar")]
    pub(super) image: Option<PathBuf>,
    /// Generate
    #[arg(short = 'e')]
    pub(super) generates: bool,
    /// The N best results, by a search that prunes [default: all, and nothing is pruned]
    #[arg(short, overrides_with = "one", value_parser = clap::value_parser!(u32).range(1..))]
    n: Option<u32>,
    /// The same as -n 1
    #[arg(short = '1', overrides_with = "n")]
    one: bool,
    /// Root conditions in place of the grammar's, as in "A B"
    #[arg(short)]
    roots: Option<String>,
    /// Print no derivations
    #[arg(short = 'T')]
    pub(super) hides_derivations: bool,
    /// Print no results
    #[arg(short = 'R')]
    pub(super) hides_results: bool,
    /// Print no SENT: and SKIP: lines
    #[arg(short = 'q')]
    pub(super) hides_inputs: bool,
    /// Print each MRS on several lines
    #[arg(short = 'f')]
    pub(super) indents: bool,
    /// Read tokens in the YY format
    #[arg(short = 'y')]
    pub(super) reads_tokens: bool,
    /// Apply the spelling rules that YY tokens name; this is always done
    #[arg(long)]
    yy_rules: bool,
    /// Print the release of ACE whose protocol this speaks
    #[arg(short = 'V')]
    pub(super) version: bool,
    /// A Locute model or a .mem file, or `none`
    #[arg(long, value_name = "FILE", env = "LOCUTE_MODEL", hide_env = true)]
    pub(super) maxent: Option<PathBuf>,
    /// The time limit for one input
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// The memory limit for one input is the larger of this and the next
    #[arg(long, value_name = "N", default_value_t = 1200)]
    max_chart_megabytes: usize,
    /// See --max-chart-megabytes
    #[arg(long, value_name = "N")]
    max_unpack_megabytes: Option<usize>,
    /// Skip sentences of more words
    #[arg(long, value_name = "N")]
    pub(super) max_words: Option<usize>,
    /// Do not compare a realization's MRS with the input
    #[arg(long)]
    disable_subsumption_test: bool,
    /// Print each realization's derivation
    #[arg(long)]
    pub(super) show_realization_trees: bool,
    /// Print each realization's MRS
    #[arg(long)]
    pub(super) show_realization_mrses: bool,
    /// Print each result's probability among those that were found
    #[arg(long)]
    pub(super) show_probability: bool,
    /// Put the root condition at the top of each parse's derivation
    #[arg(long)]
    pub(super) rooted_derivations: bool,
    /// Add labelled trees to --tsdb-stdout
    #[arg(long)]
    pub(super) report_labels: bool,
    /// Print notes for [incr tsdb()]
    #[arg(long)]
    pub(super) tsdb_notes: bool,
    /// Print results as [incr tsdb()] reads them
    #[arg(long)]
    pub(super) tsdb_stdout: bool,
    /// These tune ACE's packing, and change no result
    #[arg(long, alias = "equivalence-packing", hide = true)]
    disable_generalization: bool,
    #[arg(long, env = "LOCUTE_EXACT", hide = true, value_parser = clap::builder::FalseyValueParser::new())]
    locute_exact: bool,
    #[arg(long, env = "LOCUTE_THREADS", hide = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    locute_threads: Option<u16>,
}

impl Flags {
    /// Always strict, since ACE's protocol cannot mark a fallback.
    pub(super) fn search(&self) -> Search {
        let results = if self.one { Some(1) } else { self.n };
        let megabytes = self.max_chart_megabytes.max(self.max_unpack_megabytes.unwrap_or(0));
        Search {
            results: results.map_or(usize::MAX, |n| n as usize),
            exact: results.is_none() || self.locute_exact,
            all_derivations: results.is_none(),
            strict: true,
            checks_meaning: !self.disable_subsumption_test,
            roots: self
                .roots
                .as_ref()
                .map(|roots| roots.split_whitespace().map(String::from).collect()),
            time: self.timeout.filter(|&seconds| seconds > 0).map(Duration::from_secs),
            bytes: megabytes.saturating_mul(1 << 20),
            ..Search::default()
        }
    }

    /// Scripts for ACE start a process for each core, and many send one input at a time.
    pub(super) fn threads(&self) -> usize {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        self.locute_threads.map_or(cores.min(4), usize::from)
    }
}
