//! What the process has used so far.

use std::time::Duration;

/// The CPU time of all its threads together, where the system tells.
#[cfg(unix)]
pub fn cpu_time() -> Option<Duration> {
    // SAFETY: all zeros is a valid `timespec`, and the call only fills it in.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        (libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) == 0).then_some(time)?
    };
    Some(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

#[cfg(not(unix))]
pub fn cpu_time() -> Option<Duration> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

    let (pid, mut system) = (sysinfo::get_current_pid().ok()?, System::new().ok()?);
    let only_cpu = ProcessRefreshKind::nothing().with_cpu();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, only_cpu);
    Some(Duration::from_millis(system.process(pid)?.accumulated_cpu_time()))
}

/// Its peak resident memory, where the system tells.
///
/// On Linux, `getrusage` would report the parent's peak if that is larger, since it survives `exec`.
#[cfg(target_os = "linux")]
pub fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: u64 = line.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024)
}

#[cfg(all(unix, not(target_os = "linux")))]
pub fn peak_bytes() -> Option<u64> {
    // SAFETY: all zeros is a valid `rusage`, and the call only fills it in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_SELF, &mut usage) == 0).then_some(usage)?
    };
    let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
    Some(usage.ru_maxrss as u64 * unit)
}

#[cfg(not(unix))]
pub fn peak_bytes() -> Option<u64> {
    None
}
