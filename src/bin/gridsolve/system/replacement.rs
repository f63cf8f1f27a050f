//! Opening the file that will take an output's name once it is whole.
//!
//! `atomic-write-file` does the writing, the syncing and the renaming. This covers the three limits that it states: it
//! replaces a symbolic link itself, finds out only at the end that it may not rename, and drops an ACL.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// File systems allow names of 255 bytes, and the temporary name is 8 longer than the final one.
const LONGEST_NAME: usize = 247;

/// `path` with its symbolic links resolved. The file at their end need not exist.
pub fn target(path: &Path) -> io::Result<PathBuf> {
    let mut target = std::path::absolute(path)?;
    while let Ok(next) = fs::read_link(&target) {
        target.pop();
        target.push(next);
    }
    match (target.parent(), target.file_name()) {
        (_, Some(name)) if name.len() > LONGEST_NAME => Err(ErrorKind::InvalidFilename.into()),
        (Some(folder), Some(name)) => Ok(folder.canonicalize()?.join(name)),
        _ => Err(ErrorKind::NotFound.into()),
    }
}

/// Opens a replacement for `old`, the file at `target`. Fails now if it could not be renamed in the end.
#[cfg(unix)]
pub fn replace(target: &Path, old: &File) -> io::Result<AtomicWriteFile> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt as _};

    use atomic_write_file::unix::OpenOptionsExt as _;

    const STICKY: u32 = 0o1000;
    const ROOT: u32 = 0;
    let refusal = |cause| io::Error::new(ErrorKind::PermissionDenied, format!("{cause}, so it cannot be replaced"));

    let folder = target.parent().unwrap_or(target).metadata()?;
    let user = rustix::process::geteuid().as_raw();
    if folder.mode() & STICKY != 0 && ![ROOT, folder.uid(), old.metadata()?.uid()].contains(&user) {
        return Err(refusal("it is another user's file in a sticky folder"));
    }
    #[cfg(target_os = "linux")]
    if linux::is_mount_point(old) {
        return Err(refusal("it is a mount point"));
    }

    let private = AtomicWriteFile::options().mode(0o600).preserve_mode(false).preserve_owner(false).open(target);
    let new = private.map_err(|error| match error.kind() {
        ErrorKind::PermissionDenied => refusal("its folder is read-only"),
        _ => error,
    })?;
    if let Some(lost) = copy_access(old, &new)? {
        let name = super::console::name(target);
        super::console::note(format_args!("gridsolve: warning: {name}: the new file cannot keep the old one's {lost}"));
    }
    Ok(new)
}

#[cfg(not(unix))]
pub fn replace(target: &Path, _old: &File) -> io::Result<AtomicWriteFile> {
    AtomicWriteFile::open(target)
}

/// Gives `new` the owner, group and permissions of `old`, or narrower permissions. Returns what it could not keep.
#[cfg(unix)]
fn copy_access(old: &File, new: &File) -> io::Result<Option<&'static str>> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};

    let before = old.metadata()?;
    let group_kept = fchown(new, None, Some(before.gid())).is_ok() || new.metadata()?.gid() == before.gid();
    #[cfg(target_os = "linux")]
    let acl_lost = !linux::copy_acl(old, new, group_kept)?;
    #[cfg(not(target_os = "linux"))]
    let acl_lost = false;

    let mut mode = before.mode() & 0o777;
    if !group_kept {
        // With a new group, users move between "group" and "other". So both get only the permissions that both had.
        let common = if acl_lost { 0 } else { mode >> 3 & mode & 0o7 };
        mode = mode & 0o700 | common << 3 | common;
    }
    new.set_permissions(PermissionsExt::from_mode(mode))?;
    let owner_kept = fchown(new, Some(before.uid()), None).is_ok() || new.metadata()?.uid() == before.uid();
    Ok(match (owner_kept, group_kept) {
        (true, true) => None,
        (true, false) => Some("group"),
        (false, true) => Some("owner"),
        (false, false) => Some("owner and group"),
    })
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::File;
    use std::io;

    use rustix::fs::{AtFlags, StatxAttributes, StatxFlags, XattrFlags, fgetxattr, fremovexattr, fsetxattr, statx};
    use rustix::io::Errno;

    const ACL: &str = "system.posix_acl_access";
    const LARGEST_ATTRIBUTE: usize = 64 << 10;

    /// Such as a single file that is bind-mounted into a container.
    pub fn is_mount_point(file: &File) -> bool {
        statx(file, "", AtFlags::EMPTY_PATH, StatxFlags::empty())
            .is_ok_and(|status| status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT))
    }

    /// Gives `new` the ACL of `old`, in place of any that it inherited from its folder. An ACL refers to the file's
    /// group, so it is left out for another group. Returns whether the two files now have the same.
    pub fn copy_acl(old: &File, new: &File, same_group: bool) -> io::Result<bool> {
        let mut acl = vec![0; LARGEST_ATTRIBUTE];
        let len = match fgetxattr(old, ACL, &mut acl[..]) {
            Err(Errno::NOTSUP) => return Ok(true),
            Err(Errno::NODATA) => 0,
            len => len?,
        };
        if len > 0 && same_group {
            fsetxattr(new, ACL, &acl[..len], XattrFlags::empty())?;
            return Ok(true);
        }
        match fremovexattr(new, ACL) {
            Ok(()) | Err(Errno::NODATA) => Ok(len == 0),
            Err(error) => Err(error.into()),
        }
    }
}
