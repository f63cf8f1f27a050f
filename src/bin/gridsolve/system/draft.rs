//! A file that is written under a temporary name beside its target, and takes the target's name once it is on disk.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{console, signals};

/// Dropping it deletes the file, and leaves the target as it was.
pub struct Draft {
    file: NamedTempFile,
    target: PathBuf,
    /// What the new file could not keep of the old one's owner and group.
    lost: Option<&'static str>,
}

impl Draft {
    /// `old` is the file that is at `path` now, if any. Fails if it could not be replaced in the end.
    pub fn create(path: &Path, old: Option<&File>) -> io::Result<Self> {
        // A link stays a link: it is the file at its end that is replaced.
        let mut target = std::path::absolute(path)?;
        while let Ok(next) = fs::read_link(&target) {
            target.pop();
            target.push(next);
        }
        let (Some(folder), Some(name)) = (target.parent(), target.file_name()) else {
            return Err(ErrorKind::NotFound.into());
        };
        let folder = folder.canonicalize()?;
        if let Some(old) = old {
            check_replaceable(old, &folder)?;
        }

        let create = |path: &Path| {
            signals::delete_if_interrupted(path);
            File::create_new(path)
        };
        let file = tempfile::Builder::new().prefix(".gridsolve-").make_in(&folder, create).map_err(|error| {
            if error.kind() == ErrorKind::PermissionDenied && old.is_some() {
                return io::Error::new(
                    error.kind(),
                    format!("its folder is read-only, so it cannot be replaced: {error}"),
                );
            }
            error
        })?;
        let mut lost = None;
        if let Some(old) = old.map(File::metadata).transpose()? {
            // In this order, because a change of owner clears some permissions.
            lost = copy_owner(&old, file.as_file())?;
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { file, target: folder.join(name), lost })
    }

    pub fn file(&mut self) -> &mut File {
        self.file.as_file_mut()
    }

    pub fn target(&self) -> &Path {
        &self.target
    }

    /// Replaces the target. A network or a quota may report a failed write only when the file is synced or closed.
    pub fn commit(self) -> io::Result<()> {
        let (file, path) = self.file.into_parts();
        match file.sync_all() {
            // The file system has no way to sync.
            Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::Unsupported) => {}
            synced => synced?,
        }
        close(file)?;
        path.persist(&self.target)?;
        if let Some(lost) = self.lost {
            let name = console::name(&self.target);
            console::note(format_args!("gridsolve: warning: {name}: the new file could not keep the old one's {lost}"));
        }
        Ok(())
    }
}

/// Fails for a file that may be written to, but not renamed over.
#[cfg(unix)]
fn check_replaceable(old: &File, folder: &Path) -> io::Result<()> {
    use std::os::unix::fs::MetadataExt;
    const STICKY: u32 = 0o1000;
    const ROOT: u32 = 0;

    let folder = folder.metadata()?;
    // SAFETY: the call has no preconditions.
    let user = unsafe { libc::geteuid() };
    let cause = if folder.mode() & STICKY != 0 && ![ROOT, folder.uid(), old.metadata()?.uid()].contains(&user) {
        "it is another user's file in a sticky folder"
    } else if is_mount_point(old) {
        "it is a mount point"
    } else {
        return Ok(());
    };
    Err(io::Error::new(ErrorKind::PermissionDenied, format!("{cause}, so it cannot be replaced; choose another name")))
}

#[cfg(not(unix))]
fn check_replaceable(_: &File, _: &Path) -> io::Result<()> {
    Ok(())
}

/// A single file that is mounted into a container is one.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn is_mount_point(file: &File) -> bool {
    use std::os::fd::AsRawFd;

    // SAFETY: all zeros is a valid `statx`, and the call only fills it in.
    unsafe {
        let mut status: libc::statx = std::mem::zeroed();
        libc::statx(file.as_raw_fd(), c"".as_ptr(), libc::AT_EMPTY_PATH, 0, &mut status) == 0
            && status.stx_attributes & libc::STATX_ATTR_MOUNT_ROOT as u64 != 0
    }
}

#[cfg(all(unix, not(all(target_os = "linux", target_env = "gnu"))))]
fn is_mount_point(_: &File) -> bool {
    false
}

/// Gives `new` the owner and the group of `old`, each if permitted. Returns the words for what it could not.
#[cfg(unix)]
fn copy_owner(old: &Metadata, new: &File) -> io::Result<Option<&'static str>> {
    use std::os::unix::fs::{MetadataExt, fchown};

    let now = new.metadata()?;
    let group_kept = now.gid() == old.gid() || fchown(new, None, Some(old.gid())).is_ok();
    let owner_kept = now.uid() == old.uid() || fchown(new, Some(old.uid()), None).is_ok();
    Ok(match (owner_kept, group_kept) {
        (true, true) => None,
        (true, false) => Some("group"),
        (false, true) => Some("owner"),
        (false, false) => Some("owner and group"),
    })
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) -> io::Result<Option<&'static str>> {
    Ok(None)
}

/// Dropping a file would hide a failure.
#[cfg(unix)]
fn close(file: File) -> io::Result<()> {
    use std::os::fd::IntoRawFd;

    // SAFETY: the descriptor is open, and nothing else owns it.
    if unsafe { libc::close(file.into_raw_fd()) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(not(unix))]
fn close(_: File) -> io::Result<()> {
    Ok(())
}
