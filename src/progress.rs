//! Progress and cancellation, shared between a solver and whoever watches it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::{Error, ErrorKind, Result};

/// A handle through which another thread watches long work, or cancels it.
///
/// The unit is edge starts for beam, generations for seats, bytes of input for a loader and rows for the generator.
/// Counts add up over all the calls that share a handle.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// A handle with nothing done.
    pub fn new() -> Self {
        Self::default()
    }

    /// The units finished so far.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// The units in all, if known. A seats run does not know its length.
    pub fn total(&self) -> Option<u64> {
        Some(self.total.load(Relaxed)).filter(|&total| total > 0)
    }

    /// Makes the work end soon with [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }
}

/// The working side of an optional [`Progress`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ProgressRef<'a>(pub Option<&'a Progress>);

impl ProgressRef<'_> {
    /// Announces `units` more of work.
    pub fn expect(self, units: u64) {
        if let Some(progress) = self.0 {
            progress.total.fetch_add(units, Relaxed);
        }
    }

    /// Records finished work, and fails once the caller has cancelled.
    pub fn advance(self, units: u64) -> Result<()> {
        if let Some(progress) = self.0 {
            progress.done.fetch_add(units, Relaxed);
        }
        self.check()
    }

    /// Fails once the caller has cancelled.
    pub fn check(self) -> Result<()> {
        match self.0 {
            Some(progress) if progress.cancelled.load(Relaxed) => Err(Error::new(ErrorKind::Cancelled, "cancelled")),
            _ => Ok(()),
        }
    }
}
