//! The progress of one load, in bytes of its input, and the caller's limit on it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::progress::ProgressRef;
use crate::{Error, ErrorKind, Result};

/// Counts each byte once, also where text that proved not to be plain is read again from its start.
pub(crate) struct Meter<'a> {
    progress: ProgressRef<'a>,
    size: Option<usize>,
    max_bytes: usize,
    counted: AtomicUsize,
}

impl<'a> Meter<'a> {
    pub fn new(progress: ProgressRef<'a>, size: Option<usize>, max_bytes: usize) -> Self {
        progress.expect(size.unwrap_or(0) as u64);
        Self { progress, size, max_bytes, counted: AtomicUsize::new(0) }
    }

    /// The input's size, where that is known beforehand.
    pub fn size(&self) -> Option<usize> {
        self.size
    }

    /// Counts so many more bytes, and fails once the caller has cancelled.
    pub fn add(&self, bytes: usize) -> Result<()> {
        self.counted.fetch_add(bytes, Relaxed);
        self.progress.advance(bytes as u64)
    }

    /// Counts the bytes before `position`, and fails once the caller has cancelled.
    pub fn reach(&self, position: usize) -> Result<()> {
        self.progress.advance(position.saturating_sub(self.counted.fetch_max(position, Relaxed)) as u64)
    }

    /// Fails if so many bytes of text are more than the caller allows.
    pub fn check_length(&self, bytes: usize) -> Result<()> {
        if bytes > self.max_bytes {
            return Err(Error::new(ErrorKind::TooLarge, format!("the text has more than {} bytes", self.max_bytes)));
        }
        Ok(())
    }

    /// Fails once the caller has cancelled.
    pub fn check(&self) -> Result<()> {
        self.progress.check()
    }
}
