//! Surviving a file that is cut short while it is mapped.
//!
//! Touching a page past the file's new end raises `SIGBUS`. The handler maps zeros over the whole map and returns, so
//! the reader goes on, meets a byte that is no tile, and finds that the file has changed.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use memmap2::Mmap;

/// The maps that can be guarded at once. Further files are read instead.
const SLOTS: usize = 256;

/// A handler may neither lock nor allocate, so the maps stand in a fixed table.
static MAPS: [Slot; SLOTS] = [const { Slot { start: AtomicUsize::new(0), end: AtomicUsize::new(0) } }; SLOTS];
static PREVIOUS: OnceLock<libc::sigaction> = OnceLock::new();

/// The addresses of a map's pages. `start` is 0 in a free slot, and `end` is set after it and cleared before it.
struct Slot {
    start: AtomicUsize,
    end: AtomicUsize,
}

/// Keeps one map in the table.
pub(super) struct Guard(&'static Slot);

impl Guard {
    /// `None` if the table is full.
    ///
    /// # Safety
    ///
    /// The guard must be dropped before `map` is.
    pub unsafe fn new(map: &Mmap) -> Option<Self> {
        PREVIOUS.get_or_init(install);
        // SAFETY: the call has no preconditions.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let first = map.as_ptr().addr();
        let slot =
            MAPS.iter().find(|slot| slot.start.compare_exchange(0, first / page * page, SeqCst, SeqCst).is_ok())?;
        slot.end.store((first + map.len()).next_multiple_of(page), SeqCst);
        Some(Self(slot))
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        self.0.end.store(0, SeqCst);
        self.0.start.store(0, SeqCst);
    }
}

/// Returns the action that was there before.
fn install() -> libc::sigaction {
    // SAFETY: all zeros is a valid `sigaction`, and `on_sigbus` has the signature that `SA_SIGINFO` asks for.
    unsafe {
        let (mut action, mut previous): (libc::sigaction, libc::sigaction) = std::mem::zeroed();
        action.sa_sigaction = on_sigbus as Handler as libc::sighandler_t;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        libc::sigaction(libc::SIGBUS, &action, &mut previous);
        previous
    }
}

type Handler = unsafe extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

unsafe extern "C" fn on_sigbus(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the system passes a valid `info`.
    let address = unsafe { (*info).si_addr() }.addr();
    for slot in &MAPS {
        // Reading `start` twice tells whether another thread has reused the slot meanwhile.
        let (start, end) = (slot.start.load(SeqCst), slot.end.load(SeqCst));
        if start != 0 && (start..end).contains(&address) && slot.start.load(SeqCst) == start {
            let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANON;
            // SAFETY: these pages are a guarded map, which this thread is reading. `mmap` is a bare system call.
            if unsafe { libc::mmap(start as _, end - start, libc::PROT_READ, flags, -1, 0) } != libc::MAP_FAILED {
                return;
            }
        }
    }
    let (handler, flags) = PREVIOUS.get().map_or((libc::SIG_DFL, 0), |action| (action.sa_sigaction, action.sa_flags));
    // SAFETY: the previous handler is called with the signature that its flags state, and the rest is async-signal-safe.
    unsafe {
        if handler == libc::SIG_DFL || handler == libc::SIG_IGN {
            libc::signal(signal, handler);
            libc::raise(signal);
        } else if flags & libc::SA_SIGINFO != 0 {
            std::mem::transmute::<libc::sighandler_t, Handler>(handler)(signal, info, context);
        } else {
            std::mem::transmute::<libc::sighandler_t, unsafe extern "C" fn(c_int)>(handler)(signal);
        }
    }
}
