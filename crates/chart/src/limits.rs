//! What one input may cost.

use std::fmt;
use std::time::{Duration, Instant};

/// A limit that ended a search early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The time limit.
    Time,
    /// The memory limit.
    Memory,
    /// The number of steps that the default search may take.
    Effort,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Time => "the time limit",
            Self::Memory => "the memory limit",
            Self::Effort => "the limit on effort",
        })
    }
}

/// The limits of one phase of a search.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    deadline: Option<Instant>,
    bytes: usize,
    ticks: u32,
    pub(crate) reached: Option<Limit>,
}

impl Budget {
    /// Reading the clock costs as much as a short unification.
    const TICKS_PER_CHECK: u32 = 64;

    pub(crate) fn new(start: Instant, time: Option<Duration>, bytes: usize) -> Self {
        Self {
            deadline: time.and_then(|time| start.checked_add(time)),
            bytes,
            ticks: 0,
            reached: None,
        }
    }

    /// For a last, short piece of work that must be done even if time is up.
    pub(crate) fn without_deadline(self) -> Self {
        Self { deadline: None, bytes: usize::MAX, reached: None, ..self }
    }

    /// Whether the work may go on.
    #[inline]
    pub(crate) fn allows(&mut self, bytes_used: impl FnOnce() -> usize) -> bool {
        self.ticks += 1;
        if self.ticks == Self::TICKS_PER_CHECK {
            self.ticks = 0;
            if bytes_used() > self.bytes {
                self.reached = Some(Limit::Memory);
            } else if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
                self.reached = Some(Limit::Time);
            }
        }
        self.reached.is_none()
    }
}
