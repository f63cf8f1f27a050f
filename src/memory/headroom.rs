//! Keeping a little memory free under a cap.
//!
//! Small allocations cannot fail gracefully, and a global allocator may end the process even on one that could. So under
//! a cap, what grows with the grid is first checked to fit, with some headroom. The error then comes from
//! here, while there is still room to report it and go on.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use memmap2::MmapOptions;

use super::buffer::SMALLEST_MAP;
use super::limits;

/// Room for the heap to grow a few times.
const HEADROOM: usize = 2 << 20;
/// The bytes that may be taken between two checks, so that small allocations make no system call.
const CHECK_EVERY: usize = 512 << 10;

/// The bytes asked for since the last check that passed. After a refusal they stay at `CHECK_EVERY` or more, so that
/// the threads still at work on that grid cannot use up the headroom.
static UNCHECKED: AtomicUsize = AtomicUsize::new(0);

/// Lets a new grid begin as the first one did, so that a small one is not refused because the one before it was.
pub(crate) fn forget_refusal() {
    if UNCHECKED.load(Relaxed) >= CHECK_EVERY {
        UNCHECKED.store(0, Relaxed);
    }
}

/// Calls `allocate`, which takes about `bytes`, unless that would leave no headroom.
pub(super) fn keep<T>(bytes: usize, allocate: impl FnOnce() -> Option<T>) -> Option<T> {
    /// Two threads must not count on the same room.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

    if bytes < CHECK_EVERY && UNCHECKED.fetch_add(bytes, Relaxed) + bytes < CHECK_EVERY {
        return allocate();
    }
    if !limits::may_refuse() {
        UNCHECKED.store(0, Relaxed);
        return allocate();
    }
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    // A trial map that only just fits leaves other threads nothing while it lasts, so it is for systems that do not tell.
    let fits = match limits::caps() {
        Some(room) => {
            let need = bytes.saturating_add(HEADROOM) as u64;
            // The free heap may lie in pieces that are too small, so it stands for at most half of the headroom.
            need <= room || bytes < SMALLEST_MAP && need <= room + free_heap().min(HEADROOM as u64 / 2)
        }
        None => MmapOptions::new().len(bytes.checked_add(HEADROOM)?).no_reserve_swap().map_anon().is_ok(),
    };
    if !fits {
        UNCHECKED.store(CHECK_EVERY, Relaxed);
        return None;
    }
    UNCHECKED.store(0, Relaxed);
    allocate()
}

/// What the heap has kept of freed memory. A cap counts it as used, but it serves small allocations.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn free_heap() -> u64 {
    // SAFETY: the call only reads the allocator's statistics.
    u64::from(unsafe { libc::mallinfo() }.fordblks.cast_unsigned())
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
fn free_heap() -> u64 {
    0
}
