//! Signals that would otherwise end the process with a file half written.

use std::sync::Once;

/// Makes a write past `ulimit -f` fail like any other, instead of ending the process.
pub fn survive_file_limit() {
    #[cfg(unix)]
    ignore(libc::SIGXFSZ);
}

/// Calls `end` on Ctrl-C, `kill` and a hang-up. Only the first handler given counts.
pub fn on_interrupt(end: fn()) {
    static HANDLED: Once = Once::new();
    HANDLED.call_once(|| {
        // A signal that is being ignored, as under `nohup`, stays so.
        #[cfg(unix)]
        let ignored: Vec<_> =
            [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(|&signal| is_ignored(signal)).collect();
        // The work matters more than tidying up after it, should the system refuse the handler's thread.
        let _ = ctrlc::set_handler(end);
        #[cfg(unix)]
        ignored.into_iter().for_each(ignore);
    });
}

#[cfg(unix)]
fn ignore(signal: libc::c_int) {
    // SAFETY: ignoring a signal runs no code.
    unsafe { libc::signal(signal, libc::SIG_IGN) };
}

#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads the present one into it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
