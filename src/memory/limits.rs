//! How much more memory the process may have, as Linux tells it. Other systems refuse an allocation outright.

use std::fs::read_to_string;
use std::path::Path;

/// How many more bytes the process may take: the least that the machine, the process's control groups, `ulimit -v` and
/// `ulimit -d` leave. It is `None` on systems other than Linux.
pub fn available_memory() -> Option<u64> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    let groups = read_to_string("/proc/self/cgroup").unwrap_or_default();
    [machine(), caps(), control_groups(&groups, Path::new("/sys/fs/cgroup"))].into_iter().flatten().min()
}

fn machine() -> Option<u64> {
    let info = read_to_string("/proc/meminfo").ok()?;
    Some((field(&info, "MemAvailable:")? + field(&info, "SwapFree:").unwrap_or(0)) * 1024)
}

/// What `ulimit -v` and `ulimit -d` leave.
fn caps() -> Option<u64> {
    let (limits, status) = (read_to_string("/proc/self/limits").ok()?, read_to_string("/proc/self/status").ok()?);
    let room = |(limit, used)| Some(field(&limits, limit)?.saturating_sub(field(&status, used)? * 1024));
    [("Max address space", "VmSize:"), ("Max data size", "VmData:")].into_iter().filter_map(room).min()
}

/// The least room in the process's groups and their ancestors. Cached files count as room, since they can be dropped,
/// but those in shared memory cannot.
fn control_groups(groups: &str, root: &Path) -> Option<u64> {
    let rooms = groups.lines().filter_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let (mount, limit, used) = match controllers {
            "" => (root.to_owned(), "memory.max", ["anon ", "shmem "]),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), "memory.limit_in_bytes", ["total_rss ", "total_shmem "])
            }
            _ => return None,
        };
        let room = |group: &Path| {
            let read = |name| read_to_string(mount.join(group).join(name)).ok();
            let limit = field(&read(limit)?, "")?;
            let stat = read("memory.stat").unwrap_or_default();
            Some(limit.saturating_sub(used.iter().filter_map(|label| field(&stat, label)).sum()))
        };
        Path::new(path.trim_start_matches('/')).ancestors().filter_map(room).min()
    });
    rooms.min()
}

/// The number after `label` on the first line that begins with it. `max` and `unlimited` are no numbers.
fn field(text: &str, label: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(label))?.split_whitespace().next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_group_or_ancestor_decides() {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in [
            ("jobs/memory.max", "1000\n"),
            ("jobs/memory.stat", "anon 300\nfile 600\nshmem 150\nshmem_thp 7\n"),
            ("jobs/one/memory.max", "max\n"),
            ("memory/old/memory.limit_in_bytes", "500\n"),
            ("memory/old/memory.stat", "rss 1\ntotal_rss 100\nshmem 1\ntotal_shmem 30\n"),
        ] {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        assert_eq!(control_groups("0::/jobs/one\n", root.path()), Some(550));
        assert_eq!(control_groups("3:cpu:/jobs\n2:memory:/old\n0::/jobs/one\n", root.path()), Some(370));
        assert_eq!(control_groups("0::/\n", root.path()), None);
    }
}
