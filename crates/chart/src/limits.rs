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

    /// For work that is bounded in steps, and must be done even if the search has filled the memory.
    pub(crate) fn of_time_alone(self) -> Self {
        Self { bytes: usize::MAX, reached: None, ..self }
    }

    /// The same, but with at least this much time from now.
    pub(crate) fn with_at_least(self, time: Duration) -> Self {
        Self { deadline: self.deadline.map(|deadline| deadline.max(Instant::now() + time)), ..self }
    }

    /// Whether time is up. Unlike [`allows`](Self::allows), this always reads the clock.
    pub(crate) fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() > deadline)
    }

    /// Whether the work may go on.
    #[inline]
    pub(crate) fn allows(&mut self, bytes_used: impl FnOnce() -> usize) -> bool {
        self.ticks += 1;
        if self.ticks == Self::TICKS_PER_CHECK {
            self.ticks = 0;
            if bytes_used() > self.bytes {
                self.reached = Some(Limit::Memory);
            } else if self.is_late() {
                self.reached = Some(Limit::Time);
            }
        }
        self.reached.is_none()
    }
}
