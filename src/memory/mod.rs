//! Large allocations that fail with a message instead of ending the process.
#![allow(dead_code, unused_imports)]

mod buffer;
mod limits;
mod list;

use std::fmt::Display;

use bytemuck::Zeroable;

use crate::{Error, ErrorKind, Result};
pub(crate) use buffer::Buffer;
pub use limits::available_memory;
pub(crate) use list::List;

#[cfg(not(target_pointer_width = "64"))]
compile_error!("gridsolve needs a 64-bit target");

/// The size of a huge page. Threads that fill a fresh buffer in pieces this large seldom wait for each other's faults.
pub(crate) const HUGE_PAGE: usize = 2 << 20;

/// The remedy when no leaner way exists.
pub(crate) const MORE_MEMORY: &str = "raise the memory limit, or use a smaller grid";

/// Needs below this are not checked: asking the system costs a good part of solving such a grid.
const UNCHECKED_BYTES: u64 = 32 << 20;

/// Fails unless the process may take `need` more bytes. `what` is the subject of the message, `remedy` its end.
pub(crate) fn ensure(need: u64, what: &dyn Display, remedy: &str) -> Result<()> {
    match (need >= UNCHECKED_BYTES).then(available_memory).flatten() {
        Some(free) if need > free => {
            let (need, free) = (amount(need), amount(free));
            let message = format!("{what} needs {need} of memory, but only {free} is available; {remedy}");
            Err(Error::new(ErrorKind::OutOfMemory, message))
        }
        _ => Ok(()),
    }
}

pub(crate) fn forget_refusal() {}

/// Zeros on the heap, for items that must be dropped, which a [`Buffer`] cannot hold.
pub(crate) fn zeroed_vec<T: Zeroable>(len: usize) -> Result<Vec<T>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| refused::<T>(len))
}

/// One zeroed item on the heap, for a kind of which a grid may need many.
pub(crate) fn boxed<T: Zeroable>() -> Result<Box<T>> {
    bytemuck::try_zeroed_box().map_err(|()| refused::<T>(1))
}

/// Makes room for `more` items in a list whose final size could not be foreseen.
#[inline(always)]
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    #[cold]
    fn grow<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
        let growth = more.max(items.len()).max(16);
        ensure(growth as u64 * size_of::<T>() as u64, &"the next step", MORE_MEMORY)?;
        reserve_exact(items, growth)
    }
    if items.capacity() - items.len() < more { grow(items, more) } else { Ok(()) }
}

pub(crate) fn reserve_exact<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve_exact(more).map_err(|_| refused::<T>(more))?;
    advise_huge_pages(items);
    Ok(())
}

#[inline(always)]
pub(crate) fn push<T>(items: &mut Vec<T>, item: T) -> Result<()> {
    reserve(items, 1)?;
    items.push(item);
    Ok(())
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

fn refused<T>(len: usize) -> Error {
    let need = amount((len as u64).saturating_mul(size_of::<T>() as u64));
    Error::new(ErrorKind::OutOfMemory, format!("the system refused {need} more of memory; {MORE_MEMORY}"))
}

/// Asks for huge pages under a list that has room for two or more.
#[cfg(target_os = "linux")]
fn advise_huge_pages<T>(items: &mut Vec<T>) {
    const PAGE: usize = 4 << 10;
    let bytes = items.capacity() * size_of::<T>();
    if bytes >= 2 * HUGE_PAGE {
        // Advice on a part would split the allocator's map, and the next growth would copy it instead of moving it.
        let start = items.as_mut_ptr().cast::<u8>();
        let before = start.addr() % PAGE;
        // SAFETY: the range is the pages that `items` lies on, and this advice changes no contents.
        unsafe { libc::madvise(start.wrapping_sub(before).cast(), before + bytes, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn advise_huge_pages<T>(_: &mut Vec<T>) {}

/// A count of bytes for people.
fn amount(bytes: u64) -> String {
    match bytes as f64 {
        bytes @ 1e9.. => format!("{:.1} GB", bytes / 1e9),
        bytes => format!("{:.1} MB", (bytes / 1e6).max(0.1)),
    }
}
