//! Progress and interruption of long work.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::util::Result;
use crate::util::error::fail;

type Report<'a> = &'a (dyn Fn(usize, usize) -> bool + Sync);

/// Tells a caller how far a fit has come, and lets the caller stop it.
///
/// `Watch::default()` reports to no one.
#[derive(Default)]
pub struct Watch<'a> {
    report: Option<Report<'a>>,
    done: AtomicUsize,
    total: AtomicUsize,
    stopped: AtomicBool,
}

impl<'a> Watch<'a> {
    /// A watch that reports to no one and never stops the work.
    pub(crate) const fn idle() -> Self {
        let (done, total) = (AtomicUsize::new(0), AtomicUsize::new(0));
        Self { report: None, done, total, stopped: AtomicBool::new(false) }
    }

    /// `report(done, total)` is called often and from any thread; `false` stops the work.
    pub fn new(report: Report<'a>) -> Self {
        Self { report: Some(report), ..Self::default() }
    }

    /// Adds steps to the total.
    pub(crate) fn expect(&self, steps: usize) {
        self.total.fetch_add(steps, Relaxed);
    }

    /// Counts one step as done.
    pub(crate) fn advance(&self) {
        self.done.fetch_add(1, Relaxed);
    }

    /// Reports, and fails with [`ErrorKind::Interrupted`](crate::ErrorKind) once asked to stop.
    pub fn check(&self) -> Result<()> {
        let go_on = |report: Report| report(self.done.load(Relaxed), self.total.load(Relaxed));
        if self.stopped.load(Relaxed) || !self.report.is_none_or(go_on) {
            self.stopped.store(true, Relaxed);
            fail!(Interrupted, "the work was interrupted");
        }
        Ok(())
    }
}
