//! Checks before large steps, and the words for a lack of memory.

use std::fmt::{self, Display};

use super::limits::available_memory;
use crate::{Error, ErrorKind, Result};

/// The remedy when no leaner way exists.
pub(crate) const MORE_MEMORY: &str = "raise the memory limit, or use a smaller grid";

/// Needs below this are not checked: reading the limits would take a good part of the time to solve such a grid.
const UNCHECKED_BYTES: u64 = 32 << 20;

/// Fails unless the process may take `need` more bytes. `what` is the subject of the message, `remedy` its end.
pub(crate) fn ensure(need: u64, what: &dyn Display, remedy: &str) -> Result<()> {
    match (need >= UNCHECKED_BYTES).then(available_memory).flatten() {
        Some(free) if need > free => {
            let (need, free) = (ByteCount(need), ByteCount(free));
            let message = format!("{what} needs {need} of memory, but only {free} is available; {remedy}");
            Err(Error::new(ErrorKind::OutOfMemory, message))
        }
        _ => Ok(()),
    }
}

/// A place in a table that is indexed with 32 bits. It is never `u32::MAX`, which is free to mean "none".
#[inline(always)]
pub(crate) fn index(place: usize) -> Result<u32> {
    #[cold]
    fn overflow() -> Error {
        let message = format!("the engine's tables would pass {} entries; try another engine", u32::MAX - 1);
        Error::new(ErrorKind::TooLarge, message)
    }
    u32::try_from(place).ok().filter(|&index| index != u32::MAX).ok_or_else(overflow)
}

/// The error for `len` items that the system did not grant.
pub(super) fn refused<T>(len: usize) -> Error {
    let need = ByteCount((len as u64).saturating_mul(size_of::<T>() as u64));
    Error::new(ErrorKind::OutOfMemory, format!("the system refused {need} more of memory; {MORE_MEMORY}"))
}

/// A number of bytes that displays as in this library's messages: `2.5 MB`, or `1.25 GB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ByteCount(pub u64);

impl Display for ByteCount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 as f64 {
            bytes @ 1e9.. => write!(formatter, "{:.2} GB", bytes / 1e9),
            bytes => write!(formatter, "{:.1} MB", (bytes / 1e6).max(0.1)),
        }
    }
}
