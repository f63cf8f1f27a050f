//! Memory that fails with an error instead of ending the process.
//!
//! A large step first calls [`ensure`] with its need. What grows with the grid is a [`Buffer`] or a [`List`], whose
//! refusal is an error too. All else is a plain `Vec`.
#![allow(dead_code, unused_imports)]

mod buffer;
mod checks;
mod heap;
mod limits;
mod list;

use bytemuck::Zeroable;

use crate::Result;
pub(crate) use buffer::{Buffer, HUGE_PAGE};
pub use checks::ByteCount;
use checks::refused;
pub(crate) use checks::{MORE_MEMORY, ensure, index};
pub use limits::available_memory;
pub(crate) use list::List;

#[cfg(not(target_pointer_width = "64"))]
compile_error!("gridsolve needs a 64-bit target");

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
