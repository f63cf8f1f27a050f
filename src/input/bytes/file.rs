//! An open input, which another program may change at any time.

use std::fs::{File, Metadata};
use std::io::{self, Seek, SeekFrom};
use std::path::Path;

use crate::{Error, ErrorKind, Result};

/// An open file, pipe or device.
pub(crate) struct InputFile {
    pub file: File,
    pub opened: Metadata,
    /// Where the input begins. Standard input may have been read in part.
    pub start: usize,
}

impl InputFile {
    pub fn open(path: &Path) -> Result<Self> {
        match File::open(path) {
            Ok(file) => Self::new(file),
            // Windows cannot open a directory at all, and Unix can.
            Err(_) if path.is_dir() => Err(directory()),
            Err(error) => Err(error.into()),
        }
    }

    pub fn stdin() -> Result<Self> {
        #[cfg(not(windows))]
        let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?;
        #[cfg(windows)]
        let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned()?;
        let mut input = Self::new(handle.into())?;
        if input.opened.is_file() {
            input.start = input.file.stream_position()? as usize;
        }
        Ok(input)
    }

    fn new(file: File) -> Result<Self> {
        let opened = file.metadata()?;
        if opened.is_dir() {
            return Err(directory());
        }
        #[cfg(target_os = "linux")]
        if !opened.is_file() {
            // A pipe that holds a megabyte lets its writer go on while a window is packed. Without it, reading takes
            // 1.4 times as long. Anything but a pipe refuses.
            // SAFETY: the descriptor is open, and the call takes no pointer.
            unsafe { libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(&file), libc::F_SETPIPE_SZ, 1 << 20) };
        }
        Ok(Self { file, opened, start: 0 })
    }

    /// The bytes that a regular file has from its `start` on.
    pub fn size(&self) -> Option<usize> {
        self.opened.is_file().then_some((self.opened.len() as usize).saturating_sub(self.start))
    }

    /// Leaves the file as reading it would have, for whoever shares standard input.
    pub fn skip_to_end(&self) -> Result<()> {
        (&self.file).seek(SeekFrom::End(0))?;
        Ok(())
    }

    /// Fails if a regular file has changed since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        if self.opened.is_file() && version(&self.file.metadata()?) != version(&self.opened) {
            return Err(changed());
        }
        Ok(())
    }
}

/// What every write to a file changes. On Unix that includes the status time, which no program can set back.
fn version(metadata: &Metadata) -> impl PartialEq {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;
    #[cfg(unix)]
    let status_time = (metadata.ctime(), metadata.ctime_nsec());
    #[cfg(not(unix))]
    let status_time = ();
    (metadata.len(), metadata.modified().ok(), status_time)
}

pub(crate) fn changed() -> Error {
    io::Error::other("the file changed while it was read; try again once it is written").into()
}

fn directory() -> Error {
    Error::new(ErrorKind::NotAGrid, "this is a directory; name the grid's file")
}
