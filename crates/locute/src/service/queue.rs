//! Hands out the inputs of all batches in turn, so that a long batch delays no short one.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, mpsc};

use super::{Options, Task};
use crate::Search;

const UNPOISONED: &str = "nothing panics under the lock";

pub(super) struct Job {
    pub(super) task: Task,
    pub(super) search: Search,
    pub(super) options: Options,
    pub(super) inputs: Vec<String>,
    answers: Mutex<Vec<String>>,
    started: AtomicUsize,
    finished: AtomicUsize,
    done: mpsc::Sender<()>,
}

impl Job {
    pub(super) fn new(
        task: Task,
        search: Search,
        options: Options,
        inputs: Vec<String>,
        done: mpsc::Sender<()>,
    ) -> Self {
        let answers = Mutex::new(vec![String::new(); inputs.len()]);
        Self { task, search, options, inputs, answers, started: 0.into(), finished: 0.into(), done }
    }

    pub(super) fn answer(&self, index: usize, answer: String) {
        self.answers.lock().expect(UNPOISONED)[index] = answer;
        if self.finished.fetch_add(1, SeqCst) + 1 == self.inputs.len() {
            let _ = self.done.send(());
        }
    }

    pub(super) fn take_answers(&self) -> Vec<String> {
        std::mem::take(&mut self.answers.lock().expect(UNPOISONED))
    }

    pub(super) fn cancel(&self) {
        self.started.fetch_max(self.inputs.len(), SeqCst);
    }
}

#[derive(Default)]
struct State {
    jobs: VecDeque<Arc<Job>>,
    is_closed: bool,
}

pub(super) struct Queue {
    state: Mutex<State>,
    has_work: Condvar,
    /// How many inputs of one job may run at once.
    width: usize,
}

impl Queue {
    pub(super) fn new(width: usize) -> Self {
        Self { state: Mutex::default(), has_work: Condvar::new(), width }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect(UNPOISONED)
    }

    pub(super) fn push(&self, job: &Arc<Job>) {
        self.lock().jobs.push_back(job.clone());
        (0..self.width.min(job.inputs.len())).for_each(|_| self.has_work.notify_one());
    }

    /// The workers end when they have served what is queued.
    pub(super) fn close(&self) {
        self.lock().is_closed = true;
        self.has_work.notify_all();
    }

    /// Waits for a job, and the position of its next input.
    pub(super) fn next(&self) -> Option<(Arc<Job>, usize)> {
        let mut state = self.lock();
        loop {
            state.jobs.retain(|job| job.started.load(SeqCst) < job.inputs.len());
            let has_room =
                |job: &Arc<Job>| job.started.load(SeqCst) < job.finished.load(SeqCst) + self.width;
            if let Some(job) =
                state.jobs.iter().position(has_room).and_then(|at| state.jobs.remove(at))
            {
                let index = job.started.fetch_add(1, SeqCst);
                if index + 1 < job.inputs.len() {
                    state.jobs.push_back(job.clone());
                }
                if state.jobs.iter().any(has_room) {
                    self.has_work.notify_one();
                }
                if index < job.inputs.len() {
                    return Some((job, index));
                }
            } else if state.is_closed {
                return None;
            } else {
                state = self.has_work.wait(state).expect(UNPOISONED);
            }
        }
    }
}
