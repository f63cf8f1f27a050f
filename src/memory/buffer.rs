//! Zeroed buffers. They come straight from the system, so a refusal is an error whatever the global allocator does.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use bytemuck::Zeroable;
use memmap2::{MmapMut, MmapOptions};

use super::checks::{MORE_MEMORY, ensure, refused};
use super::heap::HeapBlock;
use crate::Result;

/// The size of a huge page. Threads that fill a fresh buffer in pieces this large seldom wait for each other's faults.
pub(crate) const HUGE_PAGE: usize = 2 << 20;
/// Fewer bytes than this come from the heap, so that a small grid costs no system call.
const SMALLEST_MAP: usize = 256 << 10;
/// From so many bytes up, faulting in small pages takes several times as long as clearing one huge page.
const WORTH_A_HUGE_PAGE: usize = 512 << 10;
/// Every buffer begins on a cache line, so that no vector of the widest kind straddles two.
const CACHE_LINE: usize = 64;
/// A map's length is a multiple of this, so that cutting it short leaves no part of a page behind on any system.
const LARGEST_SMALL_PAGE: usize = 64 << 10;

/// A slice of `T` that begins as zeros, on a cache line.
pub(crate) struct Buffer<T> {
    /// The first item. It lies in `allocation`, which has room for `len` items from there.
    first: NonNull<T>,
    len: usize,
    /// The items from here to the end of the allocation are still zeros. It is at least `len`.
    zeros_from: usize,
    pages: Pages,
    allocation: Allocation,
    items: PhantomData<T>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pages {
    Huge,
    Small,
}

enum Allocation {
    Empty,
    Heap(HeapBlock),
    Map(MmapMut),
}

// SAFETY: the buffer owns its items as a `Vec` does, and hands them out only as slices.
unsafe impl<T: Send> Send for Buffer<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Buffer<T> {}

impl<T: Zeroable> Buffer<T> {
    /// For a buffer that is written all over. From 512 KB up it lies on huge pages where the system has them, which
    /// makes the first touch several times cheaper.
    pub fn dense(len: usize) -> Result<Self> {
        Self::new(len, Pages::Huge)
    }

    /// For a buffer that is mostly left alone: its pages cost nothing until they are touched.
    pub fn sparse(len: usize) -> Result<Self> {
        Self::new(len, Pages::Small)
    }

    fn new(len: usize, pages: Pages) -> Result<Self> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= CACHE_LINE && !std::mem::needs_drop::<T>()) };
        let allocated = Self::bytes(len).and_then(|bytes| Allocation::new(bytes, pages));
        let (mut allocation, offset) = allocated.ok_or_else(|| refused::<T>(len))?;
        Ok(Self { first: allocation.at(offset), len, zeros_from: len, pages, allocation, items: PhantomData })
    }

    /// Grows with zeros, or shrinks and gives the memory back. After an error the buffer is as it was.
    ///
    /// Linux moves a large buffer's pages. Elsewhere, and while it is small, the items are copied: grow by a factor.
    pub fn resize(&mut self, len: usize) -> Result<()> {
        let growth = len.saturating_sub(self.len);
        let bytes = Self::bytes(len).ok_or_else(|| refused::<T>(growth))?;
        ensure((growth * size_of::<T>()) as u64, &"the next step", MORE_MEMORY)?;

        match &mut self.allocation {
            Allocation::Map(map) if cfg!(target_os = "linux") => {
                let offset = self.first.addr().get() - map.as_ptr().addr();
                let length = map_length(bytes, self.pages);
                if remap(map, offset + length) {
                    self.first = self.allocation.at(offset);
                    self.zeros_from = self.zeros_from.min(length.div_ceil(size_of::<T>()));
                } else if growth > 0 {
                    return Err(refused::<T>(growth));
                }
            }
            _ if growth > 0 => {
                let mut larger = Self::new(len, self.pages)?;
                larger[..self.len].swap_with_slice(self);
                *self = larger;
                return Ok(());
            }
            _ => {}
        }

        let stale = self.len..self.zeros_from.min(len).max(self.len);
        self.len = len;
        self.zeros_from = self.zeros_from.max(len);
        if growth > 0 {
            bytemuck::fill_zeroes(&mut self[stale]);
        }
        Ok(())
    }

    /// The size of `len` items, unless no address space could hold them.
    fn bytes(len: usize) -> Option<usize> {
        len.checked_mul(size_of::<T>()).filter(|&bytes| bytes < isize::MAX as usize / 2)
    }
}

impl Allocation {
    /// Allocates zeros, and returns them with the aligned offset from which there is room for `bytes`.
    fn new(bytes: usize, pages: Pages) -> Option<(Self, usize)> {
        if bytes < SMALLEST_MAP {
            let mut heap = HeapBlock::zeroed(bytes + CACHE_LINE)?;
            let offset = heap.bytes().as_ptr().align_offset(CACHE_LINE);
            return Some((Self::Heap(heap), offset));
        }
        let length = map_length(bytes, pages);
        if pages == Pages::Small {
            return Some((Self::Map(MmapOptions::new().len(length).no_reserve_swap().map_anon().ok()?), 0));
        }
        let (map, offset) = if length < HUGE_PAGE {
            (MmapOptions::new().len(length).populate().map_anon().ok()?, 0)
        } else if !cfg!(target_os = "linux") {
            (MmapMut::map_anon(length).ok()?, 0)
        } else {
            let mut padded = MmapMut::map_anon(padded_length(length)).ok()?;
            let offset = padded.as_ptr().align_offset(HUGE_PAGE);
            remap(&mut padded, offset + length);
            (padded, offset)
        };
        // Advice on only a part would split the map, and `mremap` could then not move it. A refusal is harmless.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Some((Self::Map(map), offset))
    }

    fn at<T>(&mut self, offset: usize) -> NonNull<T> {
        let bytes: &mut [u8] = match self {
            Self::Empty => &mut [],
            Self::Heap(heap) => heap.bytes(),
            Self::Map(map) => map,
        };
        NonNull::from(&mut bytes[offset..]).cast()
    }
}

/// The length to map for `bytes`. A last huge page is taken whole if enough of it is used.
fn map_length(bytes: usize, pages: Pages) -> usize {
    let fills_huge_page = pages == Pages::Huge && bytes % HUGE_PAGE >= WORTH_A_HUGE_PAGE;
    bytes.max(1).next_multiple_of(if fills_huge_page { HUGE_PAGE } else { LARGEST_SMALL_PAGE })
}

/// A length that holds `length` from the start of a huge page, wherever it is mapped.
fn padded_length(length: usize) -> usize {
    length.next_multiple_of(HUGE_PAGE) + HUGE_PAGE
}

/// Returns whether the map now has this length.
#[cfg(target_os = "linux")]
fn remap(map: &mut MmapMut, length: usize) -> bool {
    // SAFETY: the map is anonymous, so there is no file whose end it could pass.
    map.len() == length || unsafe { map.remap(length, memmap2::RemapOptions::new().may_move(true)) }.is_ok()
}

#[cfg(not(target_os = "linux"))]
fn remap(_: &mut MmapMut, _: usize) -> bool {
    false
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: `first` is aligned, and the allocation holds `len` items from there, each zeros or written as a `T`.
        unsafe { std::slice::from_raw_parts(self.first.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Buffer<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and nothing else refers to the allocation.
        unsafe { std::slice::from_raw_parts_mut(self.first.as_ptr(), self.len) }
    }
}

impl<T> Default for Buffer<T> {
    fn default() -> Self {
        let allocation = Allocation::Empty;
        Self { first: NonNull::dangling(), len: 0, zeros_from: 0, pages: Pages::Huge, allocation, items: PhantomData }
    }
}

impl<T: std::panic::UnwindSafe> std::panic::UnwindSafe for Buffer<T> {}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Buffer").field("len", &self.len).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{RefUnwindSafe, UnwindSafe};
    use std::sync::atomic::{AtomicU32, AtomicU64};

    use super::*;
    use crate::ErrorKind;

    #[test]
    fn resizing_keeps_the_items_and_adds_zeros() {
        // Items of three bytes straddle the ends of pages.
        let lens = [0, 5, 2, 9, 87_000, 88_000, 400_000, 30_000, 21_845, 21_846, 900_000, 0, 700_000, 699_999, 1 << 20];
        let starts = [Buffer::dense(3), Buffer::sparse(3), Buffer::dense(800_000), Ok(Buffer::default())];
        for buffer in starts {
            let mut buffer: Buffer<[u8; 3]> = buffer.unwrap();
            let mut expected = vec![[0; 3]; buffer.len()];
            for (step, len) in (1..).zip(lens) {
                buffer.resize(len).unwrap();
                expected.resize(len, [0; 3]);
                assert!(*buffer == *expected, "at {len} items");
                buffer.fill([step; 3]);
                expected.fill([step; 3]);
            }
        }
    }

    #[test]
    fn buffers_are_aligned() {
        for len in [0, 1, SMALLEST_MAP - 1, SMALLEST_MAP, WORTH_A_HUGE_PAGE, 3 * HUGE_PAGE + 1] {
            let huge = cfg!(target_os = "linux") && len >= WORTH_A_HUGE_PAGE;
            let dense = Buffer::<u8>::dense(len).unwrap();
            assert_eq!(dense.as_ptr().addr() % if huge { HUGE_PAGE } else { CACHE_LINE }, 0);
            assert_eq!(Buffer::<u8>::sparse(len).unwrap().as_ptr().addr() % CACHE_LINE, 0);
        }
    }

    #[test]
    fn a_refusal_is_an_error_that_leaves_the_buffer_alone() {
        for len in [1 << 57, usize::MAX] {
            assert_eq!(Buffer::<AtomicU64>::dense(len).unwrap_err().kind(), ErrorKind::OutOfMemory);
            assert_eq!(Buffer::<AtomicU32>::sparse(len).unwrap_err().kind(), ErrorKind::OutOfMemory);
            let mut buffer = Buffer::<u64>::dense(100_000).unwrap();
            buffer[99_999] = 7;
            assert_eq!(buffer.resize(len).unwrap_err().kind(), ErrorKind::OutOfMemory);
            assert_eq!(buffer.last(), Some(&7));
        }
    }

    const _: fn() = {
        fn like_a_vec<T: Send + Sync + UnwindSafe + RefUnwindSafe>() {}
        like_a_vec::<Buffer<AtomicU64>>
    };
}
