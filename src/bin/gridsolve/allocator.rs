//! The last resort when memory runs out: a message and exit code 1, where Rust would abort.
//!
//! The library checks its large needs beforehand and fails with a better message. This catches the rest.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[global_allocator]
static ALLOCATOR: Polite = Polite;

struct Polite;

/// An allocator cannot tell whether its caller would survive a refusal, so none is passed on.
fn checked(block: *mut u8, size: usize) -> *mut u8 {
    static REPORTED: AtomicBool = AtomicBool::new(false);
    if block.is_null() {
        if !REPORTED.swap(true, Relaxed) {
            let _ = writeln!(
                std::io::stderr(),
                "gridsolve: the system refused {} MB more of memory; raise the memory limit, or use fewer threads",
                size.div_ceil(1_000_000)
            );
        }
        crate::output::abandon_and_exit(1);
    }
    block
}

// SAFETY: every call goes to the system's allocator with its arguments unchanged, and returns what that does.
unsafe impl GlobalAlloc for Polite {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        checked(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Sets up glibc's allocator, before any thread starts.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn tune() {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
    // SAFETY: these calls only fill in `limit`, and set numbers that `malloc` reads.
    unsafe {
        // Once a large block is freed, glibc would take the next from its heap and clear all of it, though a visited
        // set that a beam barely touches should cost next to nothing.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 512 << 10);
        // Each thread's own heap would take 64 MB of what `ulimit -v` allows.
        libc::getrlimit(libc::RLIMIT_AS, &mut limit);
        if limit.rlim_cur != libc::RLIM_INFINITY {
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn tune() {}
