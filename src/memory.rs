//! Large allocations that fail with a message instead of ending the process.

use bytemuck::Zeroable;

use crate::{Error, ErrorKind, Result};

/// Needs below this are not checked: asking the system costs more than solving such a grid.
const UNCHECKED_BYTES: u64 = 32 << 20;

/// Fails unless the process may take `need` more bytes. `what` is the subject of the message, `remedy` its end.
pub(crate) fn ensure(need: u64, what: &str, remedy: &str) -> Result<()> {
    match (need >= UNCHECKED_BYTES).then(available).flatten() {
        Some(free) if need > free => {
            let (need, free) = (amount(need), amount(free));
            let message = format!("{what} needs {need} of memory, but only {free} is available; {remedy}");
            Err(Error::new(ErrorKind::OutOfMemory, message))
        }
        _ => Ok(()),
    }
}

/// The bytes that the process may still take, if the system says.
pub(crate) fn available() -> Option<u64> {
    None
}

/// Zeros whose pages cost nothing until they are touched. For a buffer that is mostly left alone.
pub(crate) fn sparse<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| {
        let need = amount((len as u64).saturating_mul(size_of::<T>() as u64));
        Error::new(ErrorKind::OutOfMemory, format!("cannot allocate {need} of memory; raise the memory limit"))
    })
}

/// Zeros on huge pages where the system has them, which makes the first touch several times cheaper.
pub(crate) fn dense<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    let mut zeros = sparse(len)?;
    advise_huge_pages(&mut zeros);
    Ok(zeros)
}

#[cfg(target_os = "linux")]
fn advise_huge_pages<T>(buffer: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = buffer.as_mut_ptr().cast::<u8>();
    let skip = start.align_offset(HUGE_PAGE);
    let len = size_of_val(buffer).saturating_sub(skip) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range lies inside `buffer`, and this advice changes no contents. A refusal is harmless.
        unsafe { libc::madvise(start.add(skip).cast(), len, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages<T>(_: &mut [T]) {}

/// A count of bytes for people.
pub(crate) fn amount(bytes: u64) -> String {
    match bytes as f64 {
        bytes @ 1e9.. => format!("{:.1} GB", bytes / 1e9),
        bytes => format!("{:.1} MB", bytes / 1e6),
    }
}
