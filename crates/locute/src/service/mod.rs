//! Text in, JSON out, on threads that stay warm from one call to the next. The HTTP API and the
//! Python package are this, and nothing more.
//!
//! ```
//! use locute::service::{Options, Resources, Service, Task};
//!
//! let service = Service::start(Resources::default(), 2, 2);
//! let rain = "[ TOP: h0 INDEX: e2 RELS: < [ _rain_v_1 LBL: h1 ARG0: e2 ] > HCONS: < h0 qeq h1 > ]";
//! let batch = service.submit(Task::Generate, Options::default(), vec![rain.to_owned()])?;
//! let answers = batch.finish(|| Ok::<(), locute::Error>(()))?;
//! assert!(answers[0].contains(r#""surface":"It rains.""#));
//! # Ok::<(), locute::Error>(())
//! ```

mod details;
mod queue;
mod request;
mod resources;
mod worker;

use std::sync::{Arc, mpsc};
use std::time::Duration;

use self::queue::{Job, Queue};
pub use self::request::{Options, Task};
use self::resources::Loaded;
pub use self::resources::Resources;
use crate::Result;

/// How often a waiting caller is asked whether to go on.
const PULSE: Duration = Duration::from_millis(50);

/// Grammars and models, each opened when first needed, and the threads that use them.
pub struct Service {
    loaded: Arc<Loaded>,
    queue: Arc<Queue>,
}

impl Service {
    /// Starts `workers` threads, of which one batch gets at most `threads`. Batches take turns.
    pub fn start(resources: Resources, threads: usize, workers: usize) -> Self {
        let service = Self {
            loaded: Arc::new(Loaded::new(resources)),
            queue: Arc::new(Queue::new(threads.max(1))),
        };
        for _ in 0..workers.max(1) {
            let (loaded, queue) = (service.loaded.clone(), service.queue.clone());
            let thread = std::thread::Builder::new().stack_size(crate::batch::STACK_BYTES);
            thread.spawn(move || worker::serve(&loaded, &queue)).expect("a thread starts");
        }
        service
    }

    /// Opens what a task needs, and fails if that or the options are unusable.
    pub fn prepare(&self, task: Task, options: &Options) -> Result<()> {
        self.loaded.prepare(task, &options.search()?)
    }

    /// Opens all that the resources name, so that a mistake shows at once.
    pub fn open_named(&self) -> Result<()> {
        self.loaded.open_named()
    }

    /// The name and version of the grammar.
    pub fn grammar_version(&self) -> Result<&str> {
        Ok(self.loaded.grammar()?.version())
    }

    /// Queues some inputs.
    pub fn submit(&self, task: Task, options: Options, inputs: Vec<String>) -> Result<Batch> {
        self.prepare(task, &options)?;
        let (done, finished) = mpsc::channel();
        let job = Arc::new(Job::new(task, options.search()?, options, inputs, done));
        self.queue.push(&job);
        Ok(Batch { job, finished })
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        self.queue.close();
    }
}

/// Inputs that are being served. Dropping it cancels those that have not been started.
pub struct Batch {
    job: Arc<Job>,
    finished: mpsc::Receiver<()>,
}

impl Batch {
    /// Waits for each input's answer, a JSON object. Meanwhile it calls `pulse`, and gives up if that
    /// fails.
    pub fn finish<E>(
        self,
        mut pulse: impl FnMut() -> std::result::Result<(), E>,
    ) -> std::result::Result<Vec<String>, E> {
        while !self.job.inputs.is_empty() && self.finished.recv_timeout(PULSE).is_err() {
            pulse()?;
        }
        Ok(self.job.take_answers())
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.job.cancel();
    }
}
