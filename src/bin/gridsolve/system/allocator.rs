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

/// An allocator cannot tell whether its caller would survive a refusal, so none is passed on.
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

/// Whether `ulimit -v` or `ulimit -d` is set.
#[cfg(unix)]
pub fn is_capped() -> bool {
    use rustix::process::{Resource, getrlimit};
    [Resource::As, Resource::Data].into_iter().any(|resource| getrlimit(resource).current.is_some())
}

#[cfg(not(unix))]
pub fn is_capped() -> bool {
    false
}

/// Prepares the process's memory, before any thread starts.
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

/// The main thread's stack grows on demand, and a refusal then is a crash. This takes the room while there is some.
#[inline(never)]
fn grow_stack() {
    std::hint::black_box(&mut [0u8; 384 << 10]);
}
