//! The JSON API and the workbench's page. Each connection has a thread, which only waits: the work is
//! done by the service's own.

mod http;
mod memory;

use std::net::TcpListener;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use locute::service::{Options, Service, Task};
use serde_json::json;

use self::http::{Connection, Request, Response};

const MAX_CONNECTIONS: usize = 200;
const MAX_BODY_BYTES: usize = 16 << 20;
const MAX_BYTES_IN_FLIGHT: usize = 4 * MAX_BODY_BYTES;
/// A request may ask for this many results: its inputs times `n`.
const MAX_RESULTS: usize = 20_000;
const MAX_RESULTS_IN_FLIGHT: usize = 5 * MAX_RESULTS;
/// What `all` means here.
const MAX_RESULTS_OF_ALL: usize = 1000;
/// A result with drawings and features counts as this many.
const COST_OF_DETAILS: usize = 20;
/// A request that takes this long may have used much memory.
const SLOW: Duration = Duration::from_secs(1);
const JSON: &str = "application/json";

/// A count that must stay within a limit.
struct Allowance(AtomicUsize);

/// A part of an allowance, which is given back when dropped.
struct Share<'a>(&'a Allowance, usize);

impl Allowance {
    fn take(&self, amount: usize) -> Result<Share<'_>, Response> {
        let taken = self.0.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(amount));
        let busy =
            |_| Response::error("503 Service Unavailable", "the server is busy; try again shortly");
        taken.map(|_| Share(self, amount)).map_err(busy)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.0.0.fetch_add(self.1, SeqCst);
    }
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    inputs: Vec<String>,
    #[serde(default)]
    options: Options,
}

pub(crate) struct Server {
    service: Service,
    hosts: Vec<String>,
    timeout: Duration,
    max_memory: usize,
    connections: Allowance,
    bytes: Allowance,
    results: Allowance,
}

impl Server {
    pub(crate) fn new(
        service: Service,
        hosts: Vec<String>,
        timeout: Duration,
        max_memory: usize,
    ) -> Self {
        let limits = [MAX_CONNECTIONS, MAX_BYTES_IN_FLIGHT, MAX_RESULTS_IN_FLIGHT];
        let [connections, bytes, results] = limits.map(|limit| Allowance(limit.into()));
        Self { service, hosts, timeout, max_memory, connections, bytes, results }
    }

    pub(crate) fn run(&self, listener: &TcpListener) -> ! {
        memory::return_large_blocks();
        std::thread::scope(|scope| {
            loop {
                let Ok((stream, _)) = listener.accept() else {
                    // The process has run out of files for the moment.
                    std::thread::sleep(Duration::from_millis(50));
                    continue;
                };
                let mut connection = Connection::new(stream);
                match self.connections.take(1) {
                    Ok(share) => drop(std::thread::Builder::new().spawn_scoped(scope, move || {
                        self.converse(&mut connection);
                        connection.close();
                        drop(share);
                    })),
                    Err(busy) => drop(connection.send(&busy, true)),
                }
            }
        })
    }

    fn converse(&self, connection: &mut Connection) {
        while let Some(request) = connection.head() {
            let served = request
                .and_then(|request| Ok((self.respond(&request, connection)?, request.is_last)));
            // After a refusal the body may be unread, so the next request cannot be found.
            let (response, is_last) = served.unwrap_or_else(|refusal| (refusal, true));
            if connection.send(&response, is_last).is_err() || is_last {
                break;
            }
        }
    }

    fn respond(
        &self,
        request: &Request,
        connection: &mut Connection,
    ) -> Result<Response, Response> {
        request.check_origin(&self.hosts)?;
        let length = request.body_length()?;
        if length > MAX_BODY_BYTES {
            return Err(too_large(format!("a request may have {MAX_BODY_BYTES} bytes")));
        }
        let _share = self.bytes.take(length)?;
        let body = connection.body(request, length)?;
        let task = request.path.strip_prefix("/api/").and_then(Task::named);
        Ok(match (&*request.method, &*request.path, task) {
            ("GET", "/", _) => Response::ok("text/html", include_str!("workbench.html")),
            ("GET", "/workbench.css", _) => Response::ok("text/css", include_str!("workbench.css")),
            ("GET", "/workbench.js", _) => {
                Response::ok("text/javascript", include_str!("workbench.js"))
            }
            ("GET", "/api/info", _) => {
                let grammar = self.service.grammar_version().ok();
                Response::ok(
                    JSON,
                    json!({"version": env!("CARGO_PKG_VERSION"), "grammar": grammar}).to_string(),
                )
            }
            ("POST", _, Some(task))
                if request.header("content-type").is_some_and(|kind| kind.starts_with(JSON)) =>
            {
                self.call(
                    task,
                    serde_json::from_slice(&body).map_err(Response::bad_request)?,
                    connection,
                )?
            }
            ("POST", _, Some(_)) => {
                return Err(Response::error("415 Unsupported Media Type", "send application/json"));
            }
            (_, _, Some(_)) => return Err(Response::error("405 Method Not Allowed", "use POST")),
            _ => return Err(Response::error("404 Not Found", "there is no such page")),
        })
    }

    fn call(
        &self,
        task: Task,
        Call { inputs, mut options }: Call,
        connection: &Connection,
    ) -> Result<Response, Response> {
        let most = self.timeout.as_secs_f64();
        options.timeout = Some(options.timeout.map_or(most, |seconds| seconds.min(most)));
        options.max_memory = Some(options.max_memory.unwrap_or(usize::MAX).min(self.max_memory));
        let n = *options.n.get_or_insert(if options.all { MAX_RESULTS_OF_ALL } else { 1 });
        let cost = if options.details { COST_OF_DETAILS } else { 1 };
        let results = n.saturating_mul(inputs.len()).saturating_mul(cost);
        if results > MAX_RESULTS {
            return Err(too_large(format!("a request may ask for {} results", MAX_RESULTS / cost)));
        }
        let _share = self.results.take(results)?;
        let start = Instant::now();
        let batch = self.service.submit(task, options, inputs).map_err(Response::bad_request)?;
        let has_left = || Response::bad_request("the connection was closed");
        let answers = batch.finish(|| connection.is_open().then_some(()).ok_or_else(has_left))?;
        if start.elapsed() > SLOW {
            memory::return_free_pages();
        }
        Ok(Response::ok(JSON, format!("{{\"answers\":[{}]}}", answers.join(","))))
    }
}

fn too_large(message: String) -> Response {
    Response::error("413 Content Too Large", message)
}
