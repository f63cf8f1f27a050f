//! The last resort when memory runs out: a message and exit code 1, where Rust would abort.
//!
//! The library checks its large needs beforehand and fails with a better message. This catches the rest.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

/// The library asks for blocks this large in a way that may fail, so their refusal is left for it to report.
const RECOVERABLE: usize = 1 << 20;

#[global_allocator]
static ALLOCATOR: Polite = Polite;

struct Polite;

fn checked(block: *mut u8, size: usize) -> *mut u8 {
    if block.is_null() && size < RECOVERABLE {
        let _ =
            std::io::stderr().write_all(b"gridsolve: out of memory; raise the memory limit, or use fewer threads\n");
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

/// Keeps large blocks coming fresh from the system. Once one is freed, glibc would take the next from its heap and clear
/// all of it, though a visited set that a beam barely touches should cost next to nothing.
pub fn tune() {
    // SAFETY: this only sets a number that `malloc` reads.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 512 << 10)
    };
}

/// A large buffer of the command's own.
pub fn zeros(len: usize) -> std::io::Result<Vec<u8>> {
    bytemuck::try_zeroed_vec(len).map_err(|()| {
        let message =
            format!("the system refused {} MB more of memory; raise the memory limit", len.div_ceil(1_000_000));
        std::io::Error::new(std::io::ErrorKind::OutOfMemory, message)
    })
}
