//! Ending the process at once, on a signal or from the allocator, without leaving a draft of an output file behind.
//!
//! The handler runs on whichever thread the signal finds, so it needs no thread of its own, takes no lock and allocates
//! nothing.

use std::path::Path;
use std::sync::{Once, OnceLock};

pub use platform::{exit_now, survive_file_limit};

/// The exit code after `kill` or a hang-up: what a shell shows after Ctrl-C.
const INTERRUPTED: i32 = 130;

/// A list that only grows, so that a handler can read it while it does. A finished draft has another name by then.
static DRAFTS: OnceLock<Box<Entry>> = OnceLock::new();

struct Entry {
    path: platform::Name,
    next: OnceLock<Box<Entry>>,
}

/// Has the file deleted if a signal or [`exit_now`] ends the process.
pub fn delete_if_interrupted(path: &Path) {
    static HANDLED: Once = Once::new();
    HANDLED.call_once(platform::handle_signals);

    let mut entry = Box::new(Entry { path: platform::name(path), next: OnceLock::new() });
    let mut link = &DRAFTS;
    while let Err(refused) = link.set(entry) {
        entry = refused;
        link = &link.wait().next;
    }
}

fn delete_drafts() {
    for entry in std::iter::successors(DRAFTS.get(), |entry| entry.next.get()) {
        platform::delete(&entry.path);
    }
}

#[cfg(unix)]
mod platform {
    use std::ffi::{CString, c_int};
    use std::os::unix::ffi::OsStrExt;
    use std::path::Path;

    use libc::{SIGABRT, SIGALRM, SIGHUP, SIGINT, SIGPROF, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU};

    /// The signals that a user, a limit or a scheduler sends, and that end a process unless it handles them.
    const FATAL: [c_int; 11] =
        [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU, SIGABRT, SIGALRM, SIGVTALRM, SIGPROF, SIGUSR1, SIGUSR2];

    pub type Name = CString;

    pub fn name(path: &Path) -> Name {
        // No file has a name with a zero byte.
        CString::new(path.as_os_str().as_bytes()).unwrap_or_default()
    }

    pub fn delete(name: &Name) {
        // SAFETY: `name` ends in a zero byte.
        unsafe { libc::unlink(name.as_ptr()) };
    }

    /// Makes a write past `ulimit -f` fail like any other, instead of ending the process.
    pub fn survive_file_limit() {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    }

    /// Deletes the drafts and ends the process. Exit handlers are skipped, since they may allocate.
    pub fn exit_now(code: i32) -> ! {
        super::delete_drafts();
        // SAFETY: `_exit` may be called at any time.
        unsafe { libc::_exit(code) }
    }

    /// A signal that is being ignored, as under `nohup`, or that something else handles, is left as it is.
    pub fn handle_signals() {
        for signal in FATAL {
            // SAFETY: all zeros is a valid `sigaction`, and `on_signal` makes only async-signal-safe calls.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                if libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL {
                    action.sa_sigaction = on_signal as extern "C" fn(c_int) as libc::sighandler_t;
                    action.sa_flags = libc::SA_NODEFER;
                    libc::sigaction(signal, &action, std::ptr::null_mut());
                }
            }
        }
    }

    extern "C" fn on_signal(signal: c_int) {
        if signal == SIGTERM || signal == SIGHUP {
            exit_now(super::INTERRUPTED);
        }
        super::delete_drafts();
        // A shell stops its loop only if the command died of the signal.
        // SAFETY: both calls are async-signal-safe, and the default action runs no code.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
        // A container's first process cannot die of a signal that it does not handle.
        exit_now(128 + signal);
    }
}

#[cfg(not(unix))]
mod platform {
    use std::path::{Path, PathBuf};

    pub type Name = PathBuf;

    pub fn name(path: &Path) -> Name {
        path.to_owned()
    }

    pub fn delete(name: &Path) {
        let _ = std::fs::remove_file(name);
    }

    /// Only Unix limits the size of files with a signal.
    pub fn survive_file_limit() {}

    /// Deletes the drafts and ends the process.
    pub fn exit_now(code: i32) -> ! {
        super::delete_drafts();
        std::process::exit(code)
    }

    pub fn handle_signals() {
        // The work matters more than tidying up after it, should the system refuse the handler.
        let _ = ctrlc::set_handler(|| exit_now(super::INTERRUPTED));
    }
}
