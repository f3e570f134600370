//! How long a search may run, and how it talks to whoever waits for it.
//!
//! Work is counted in units of roughly a nanosecond on one core, and never measured, so that every
//! machine returns the same rows. The clock only serves `time_limit`.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::error::{Error, Result, ensure};

/// The keywords that every search takes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Search {
    pub seed: u64,
    pub effort: Option<f64>,
    /// In seconds.
    pub time_limit: Option<f64>,
}

impl Search {
    /// `None` if only the clock ends the search.
    pub fn bounded_effort(&self) -> Option<f64> {
        self.effort.or(self.time_limit.is_none().then_some(1.0))
    }
}

/// Carries cancellation to a job and its progress back.
///
/// After `cancel`, any step may give up with a wrong answer, so every entry point ends with `check`.
#[derive(Debug, Default)]
pub struct Monitor {
    cancelled: AtomicBool,
    share: AtomicU64,
    rows: AtomicUsize,
}

impl Monitor {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// The share of the work done, and the fewest rows so far.
    pub fn progress(&self) -> (f64, usize) {
        (f64::from_bits(self.share.load(Relaxed)), self.rows.load(Relaxed))
    }
}

/// The work that follows a search.
#[derive(Clone, Copy, Default)]
pub struct Closing {
    pub fixed: f64,
    pub per_row: f64,
    /// It stands in until there is a result.
    pub expected_rows: usize,
}

/// The work and time left to one call.
pub struct Budget<'a> {
    monitor: &'a Monitor,
    usual: u64,
    allowed: u64,
    spent: u64,
    /// The best size so far, and the work spent when it was reached.
    best: (usize, u64),
    started: Instant,
    time_limit: Option<Duration>,
    closing: Closing,
    /// For a part of a budget, where it starts in the whole and how much of that it is.
    part: Option<(f64, f64)>,
}

impl<'a> Budget<'a> {
    /// `usual` is the work that this job gets at an effort of 1.
    pub fn new(search: &Search, usual: u64, monitor: &'a Monitor) -> Result<Self> {
        for (name, value) in [("effort", search.effort), ("time_limit", search.time_limit)] {
            let value = value.unwrap_or(0.0);
            ensure!(value.is_finite() && value >= 0.0, "{name}={value} must be a finite number, 0 or more.");
        }
        let effort = search.bounded_effort().unwrap_or(f64::INFINITY);
        Ok(Self {
            monitor,
            usual,
            allowed: (usual.max(1) as f64 * effort) as u64,
            spent: 0,
            best: (usize::MAX, 0),
            started: Instant::now(),
            time_limit: search.time_limit.map(|s| Duration::try_from_secs_f64(s).unwrap_or(Duration::MAX)),
            closing: Closing::default(),
            part: None,
        })
    }

    /// Runs a step on a share of what is left, and charges what it spends.
    pub fn within<T>(&mut self, share: f64, step: impl FnOnce(&mut Budget<'a>) -> T) -> T {
        let ((start, length), used) = (self.part.unwrap_or((0.0, 1.0)), self.share());
        let mut part = Self {
            allowed: if self.allowed == u64::MAX { u64::MAX } else { (self.left() as f64 * share) as u64 },
            spent: 0,
            best: (usize::MAX, 0),
            started: Instant::now(),
            time_limit: self.time_left().map(|left| left.mul_f64(share)),
            closing: Closing::default(),
            part: Some((start + length * used, length * (1.0 - used) * share)),
            ..*self
        };
        let result = step(&mut part);
        self.spend(part.spent);
        result
    }

    /// Ends the search early enough for the work that follows it to meet the time limit.
    pub fn leave_time_for(&mut self, closing: Closing) {
        self.closing = closing;
    }

    fn search_time(&self) -> Option<Duration> {
        let rows = if self.best.0 == usize::MAX { self.closing.expected_rows } else { self.best.0 };
        let closing = Duration::from_nanos((self.closing.fixed + self.closing.per_row * rows as f64) as u64);
        self.time_limit.map(|limit| limit.saturating_sub(closing))
    }

    fn time_left(&self) -> Option<Duration> {
        self.search_time().map(|limit| limit.saturating_sub(self.started.elapsed()))
    }

    /// Whether a step that never looks at the clock should end in time.
    pub fn has_time_for(&self, work: f64) -> bool {
        self.time_left().is_none_or(|left| work < left.as_nanos() as f64)
    }

    pub fn monitor(&self) -> &'a Monitor {
        self.monitor
    }

    pub fn is_cancelled(&self) -> bool {
        self.monitor.is_cancelled()
    }

    /// The work at an effort of 1.
    pub fn usual(&self) -> u64 {
        self.usual
    }

    pub fn allowed(&self) -> u64 {
        self.allowed
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn left(&self) -> u64 {
        self.allowed.saturating_sub(self.spent)
    }

    /// The work left until this share of the budget is used.
    pub fn left_before(&self, share: f64) -> u64 {
        ((self.allowed as f64 * share).ceil() as u64).saturating_sub(self.spent)
    }

    pub fn remains(&self) -> bool {
        self.left() > 0 && !self.must_stop()
    }

    /// Whether the clock or the user ends the search.
    pub fn must_stop(&self) -> bool {
        self.monitor.is_cancelled() || !self.has_time_for(0.0)
    }

    /// How much of the work or of the time is used, whichever is more.
    pub fn share(&self) -> f64 {
        let of_time = self.search_time().map_or(0.0, |limit| self.started.elapsed().div_duration_f64(limit));
        (self.spent as f64 / self.allowed as f64).max(of_time).min(1.0)
    }

    pub fn spend(&mut self, work: u64) {
        self.spent += work;
        let (start, length) = self.part.unwrap_or((0.0, 1.0));
        self.monitor.share.store((start + length * self.share()).to_bits(), Relaxed);
    }

    /// Notes the size of a complete result.
    pub fn improve(&mut self, size: usize) {
        if size < self.best.0 {
            self.best = (size, self.spent);
            if self.part.is_none() {
                self.monitor.rows.store(size, Relaxed);
            }
        }
    }

    /// Whether this share of the work has brought no better result.
    pub fn has_idled(&self, share: f64) -> bool {
        (self.spent - self.best.1) as f64 > share * self.allowed as f64
    }

    /// Whether the best result came so early, and so long ago, that a better one is unlikely.
    pub fn has_stalled(&self) -> bool {
        self.spent > self.allowed / 2 && self.spent / 100 > self.best.1
    }
}
