//! Options that several commands share.

use locute::Search;
use locute::shard::Shard;

/// How results are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
}

#[derive(clap::Args)]
pub(crate) struct Quantity {
    /// Print the N best different results
    #[arg(short, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    n: u32,
    /// Print every result that the grammar licenses, best first; implies --exact and --strict
    #[arg(long)]
    all: bool,
}

impl Quantity {
    /// The search for this many results.
    pub(crate) fn of(&self, search: Search) -> Search {
        match self.all {
            true => Search { results: usize::MAX, exact: true, strict: true, ..search },
            false => Search { results: self.n as usize, ..search },
        }
    }
}

#[derive(clap::Args)]
pub(crate) struct Threads {
    /// Threads; by default one for each core. The output does not depend on it
    #[arg(short = 'j', long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub(crate) fn count(&self) -> usize {
        self.threads.map_or_else(
            || std::thread::available_parallelism().map_or(1, usize::from),
            usize::from,
        )
    }

    /// Starts the threads; call it before any work.
    pub(crate) fn start(&self) -> anyhow::Result<()> {
        let count = self.threads.map_or(0, usize::from);
        Ok(rayon::ThreadPoolBuilder::new().num_threads(count).build_global()?)
    }
}

#[derive(clap::Args)]
pub(crate) struct Sharding {
    /// Do only the Ith of N parts of the work; `locute merge` joins the outputs
    #[arg(long, value_name = "I/N")]
    pub(crate) shard: Option<Shard>,
}
