use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Context;
use locute::service::{Resources, Service};

use crate::grammar_options::seconds;
use crate::options::Threads;
use crate::server::Server;

/// More workers than cores, so that a few slow inputs hold up no others.
const FEWEST_WORKERS: usize = 16;

/// Serve a JSON API, and a workbench for the browser
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  locute serve -g erg/ace/config.tdl\n  curl localhost:8737/api/parse --json '{\"inputs\": [\"Dogs bark.\"], \"options\": {\"n\": 3}}'"
)]
pub(crate) struct Serve {
    /// The address to listen on. Anyone who can reach it can use it
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// The port to listen on; 0 takes a free one
    #[arg(short, long, default_value_t = 8737)]
    port: u16,
    /// A name that clients may reach the server by, besides localhost and addresses; may be repeated
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// The most time that a request may give one input
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    timeout: Duration,
    /// The most memory that a request may give one input
    #[arg(long, value_name = "MEGABYTES", default_value_t = 256)]
    max_memory: usize,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    resources: Resources,
}

impl Serve {
    pub(crate) fn run(self) -> anyhow::Result<ExitCode> {
        let threads = self.threads.count();
        let service = Service::start(self.resources, threads, FEWEST_WORKERS.max(2 * threads));
        service.open_named()?;
        let listener = TcpListener::bind((self.host, self.port))
            .with_context(|| format!("cannot listen on port {} of {}", self.port, self.host))?;
        eprintln!("serving at http://{}/", listener.local_addr()?);
        Server::new(service, self.allow_host, self.timeout, self.max_memory).run(&listener)
    }
}
