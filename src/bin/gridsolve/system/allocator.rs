//! The last resort when memory runs out: one whole message and exit code 1, where Rust would abort.
//!
//! What grows with a grid is mapped by the library, whose refusal is an error that lets a batch go on. This catches the
//! rest.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::{Cursor, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

#[global_allocator]
static ALLOCATOR: ExitOnOom = ExitOnOom;

/// An allocator cannot tell whether its caller would survive a refusal, so every refusal ends the process.
struct ExitOnOom;

#[inline]
fn or_exit(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() { exit(size) } else { block }
}

#[cold]
fn exit(size: usize) -> ! {
    static EXITING: AtomicBool = AtomicBool::new(false);
    if EXITING.swap(true, Relaxed) {
        // Another thread was refused first. Ending the process here would cut off its message.
        std::thread::sleep(Duration::from_secs(1));
    } else {
        let mut line = Cursor::new([0; 128]);
        let _ = writeln!(
            line,
            "gridsolve: the system refused {} MB more of memory; raise the memory limit, or use fewer threads",
            size.div_ceil(1_000_000)
        );
        let _ = std::io::stderr().write_all(&line.get_ref()[..line.position() as usize]);
    }
    #[cfg(unix)]
    // SAFETY: `_exit` may be called at any time. It skips the exit handlers, which may allocate.
    unsafe {
        libc::_exit(1)
    }
    #[cfg(not(unix))]
    std::process::exit(1)
}

// SAFETY: every call goes to the system's allocator with its arguments unchanged, and returns what that does.
unsafe impl GlobalAlloc for ExitOnOom {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// The lower of `ulimit -v` and `ulimit -d`, if either is set.
#[cfg(unix)]
fn cap() -> Option<u64> {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current).min()
}

#[cfg(not(unix))]
fn cap() -> Option<u64> {
    None
}

pub fn is_capped() -> bool {
    cap().is_some()
}

/// Tunes `malloc` and the stack, before any thread starts.
pub fn tune() {
    let capped = is_capped();
    if capped {
        grow_stack();
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: these calls only set numbers that `malloc` reads.
    unsafe {
        // Once a large block is freed, glibc would take the next from its heap, which seldom gives memory back.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 512 << 10);
        // The heap would otherwise shrink after each step, and fault its pages in again for the next.
        libc::mallopt(libc::M_TRIM_THRESHOLD, if capped { 512 << 10 } else { 4 << 20 });
        if capped {
            // Each thread's own heap would take 64 MB of what `ulimit -v` allows.
            libc::mallopt(libc::M_ARENA_MAX, 1);
        }
    }
}

/// Under a cap, lets threads have heaps of their own, up to an eighth of the cap. Call it before any thread starts.
///
/// Small grids that are solved side by side allocate all the time. In a batch of seats grids of 110², two threads
/// have a speedup of 1.25 on one shared heap, and 1.8 on two heaps.
pub fn allow_thread_heaps() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    if let Some(cap) = cap() {
        const HEAP: u64 = 64 << 20;
        let heaps = 1 + cap / 8 / HEAP;
        // SAFETY: the call only sets a number that `malloc` reads.
        unsafe { libc::mallopt(libc::M_ARENA_MAX, heaps.try_into().unwrap_or(libc::c_int::MAX)) };
    }
}

/// The main thread's stack grows on demand, and a refusal then is a crash. This grows it before the cap is near.
#[inline(never)]
fn grow_stack() {
    std::hint::black_box(&mut [0u8; 384 << 10]);
}
