//! The progress of one load, in bytes of its input.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::Result;
use crate::progress::ProgressRef;

/// Counts each byte once, also where text that proved not to be plain is read again from its start.
pub(super) struct Meter<'a> {
    watch: ProgressRef<'a>,
    size: Option<usize>,
    counted: AtomicUsize,
}

impl<'a> Meter<'a> {
    pub fn new(watch: ProgressRef<'a>, size: Option<usize>) -> Self {
        watch.expect(size.unwrap_or(0) as u64);
        Self { watch, size, counted: AtomicUsize::new(0) }
    }

    /// The input's size, where that is known beforehand.
    pub fn size(&self) -> Option<usize> {
        self.size
    }

    /// Counts so many more bytes, and fails once the caller has cancelled.
    pub fn add(&self, bytes: usize) -> Result<()> {
        self.counted.fetch_add(bytes, Relaxed);
        self.watch.advance(bytes as u64)
    }

    /// Counts the bytes before `position`, and fails once the caller has cancelled.
    pub fn reach(&self, position: usize) -> Result<()> {
        self.watch.advance(position.saturating_sub(self.counted.fetch_max(position, Relaxed)) as u64)
    }

    /// Fails once the caller has cancelled.
    pub fn check(&self) -> Result<()> {
        self.watch.check()
    }
}
