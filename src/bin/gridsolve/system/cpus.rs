//! Lists of CPUs, and binding threads to them.

use std::io;
use std::str::FromStr;
use std::thread::JoinHandle;

use anyhow::{Context, Result};
use serde::Serialize;

/// The argument of `--cpus`: at least one CPU, each of which the process may use. Worker i runs on the ith.
#[derive(Clone, Serialize)]
pub struct CpuList(Vec<usize>);

impl CpuList {
    pub fn as_slice(&self) -> &[usize] {
        &self.0
    }

    /// A list with only this `worker`'s CPU.
    pub fn only(&self, worker: usize) -> Self {
        Self(vec![self.0[worker]])
    }

    /// Binds the calling thread to the CPU of this `worker`.
    pub fn pin_this_thread(&self, worker: usize) -> Result<()> {
        let cpu = self.0[worker];
        affinity::set(None, &[cpu]).with_context(|| format!("cannot run a thread on CPU {cpu}"))
    }

    pub(super) fn pin(&self, thread: &JoinHandle<()>, worker: usize) -> io::Result<()> {
        affinity::set(Some(thread), &self.0[worker..=worker])
    }
}

impl FromStr for CpuList {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let allowed = allowed().ok_or("this system cannot bind a thread to a CPU")?;
        parse(text, &allowed).map(Self)
    }
}

/// Reads numbers and ranges as `taskset -c` does, such as `0,2,8-15:2`, but keeps their order and their repeats.
fn parse(text: &str, allowed: &[usize]) -> Result<Vec<usize>, String> {
    let mut cpus = Vec::new();
    for item in text.split(',') {
        let malformed = || format!("{item:?} is no CPU or range of them; write a list such as 0,2,4-7 or 0-14:2");
        let number = |text: &str| text.trim().parse::<usize>().map_err(|_| malformed());
        let (first, rest) = item.split_once('-').unwrap_or((item, item));
        let (last, step) = rest.split_once(':').unwrap_or((rest, "1"));
        let (first, last, step) = (number(first)?, number(last)?, number(step)?);
        if first > last || step == 0 {
            return Err(malformed());
        }
        for cpu in (first..=last).step_by(step) {
            if !allowed.contains(&cpu) {
                return Err(format!("this process may not use CPU {cpu}, only {}", describe(allowed)));
            }
            cpus.push(cpu);
        }
    }
    Ok(cpus)
}

/// With consecutive CPUs as ranges, such as `0-3,8`.
pub fn describe(cpus: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    cpus.chunk_by(|&cpu, &next| cpu.checked_add(1) == Some(next)).map(range).collect::<Vec<_>>().join(",")
}

/// The CPUs that the calling thread may use, on a system that has affinity.
pub fn allowed() -> Option<Vec<usize>> {
    affinity::get()
}

/// Linux may queue a new thread behind its parent, and take ten milliseconds to move it to an idle core. This moves it
/// at once, and leaves it free to run anywhere.
pub(super) fn move_off_this_cpu(thread: &JoinHandle<()>) {
    if let Some((allowed, here)) = allowed().zip(affinity::current()) {
        let others: Vec<usize> = allowed.iter().copied().filter(|&cpu| cpu != here).collect();
        // With no other CPU the first call fails, and the thread stays where it is.
        let _ = affinity::set(Some(thread), &others).and_then(|()| affinity::set(Some(thread), &allowed));
    }
}

#[cfg(target_os = "linux")]
mod affinity {
    use std::io;
    use std::os::unix::thread::JoinHandleExt;
    use std::thread::JoinHandle;

    const BYTES: usize = size_of::<libc::cpu_set_t>();

    pub fn get() -> Option<Vec<usize>> {
        // SAFETY: zeros are an empty set, `BYTES` is its size, and no CPU past its end is looked up.
        unsafe {
            let mut set: libc::cpu_set_t = std::mem::zeroed();
            let is_known = libc::sched_getaffinity(0, BYTES, &mut set) == 0;
            is_known.then(|| (0..8 * BYTES).filter(|&cpu| libc::CPU_ISSET(cpu, &set)).collect())
        }
    }

    pub fn current() -> Option<usize> {
        // SAFETY: the call has no preconditions.
        unsafe { libc::sched_getcpu() }.try_into().ok()
    }

    /// Binds `thread`, or else the calling one, to `cpus`, which must be among those that [`get`] returns.
    pub fn set(thread: Option<&JoinHandle<()>>, cpus: &[usize]) -> io::Result<()> {
        // SAFETY: zeros are an empty set, `BYTES` is its size, and the handle keeps the thread's id valid.
        let code = unsafe {
            let mut set: libc::cpu_set_t = std::mem::zeroed();
            cpus.iter().for_each(|&cpu| libc::CPU_SET(cpu, &mut set));
            let thread = thread.map_or_else(|| libc::pthread_self(), |thread| thread.as_pthread_t() as _);
            libc::pthread_setaffinity_np(thread, BYTES, &set)
        };
        if code == 0 { Ok(()) } else { Err(io::Error::from_raw_os_error(code)) }
    }
}

#[cfg(not(target_os = "linux"))]
mod affinity {
    pub fn get() -> Option<Vec<usize>> {
        None
    }

    pub fn current() -> Option<usize> {
        None
    }

    pub fn set(_: Option<&std::thread::JoinHandle<()>>, _: &[usize]) -> std::io::Result<()> {
        Err(std::io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_its_order_and_repeats() {
        let allowed: Vec<usize> = (0..8).chain([12]).collect();
        assert_eq!(parse("12,0,0,2-7:2, 1-2", &allowed), Ok(vec![12, 0, 0, 2, 4, 6, 1, 2]));
        assert_eq!(parse("0-99999999999", &allowed).unwrap_err(), "this process may not use CPU 8, only 0-7,12");
        for malformed in ["", "0,", "3-1", "0-4:0", "1:2", "-1", "0..3", "a"] {
            assert!(parse(malformed, &allowed).unwrap_err().contains("is no CPU or range"), "{malformed}");
        }
    }
}
