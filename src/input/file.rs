//! Opening and mapping a file, which another program may change at any time.

use std::fs::{File, Metadata};
use std::io;
use std::ops::Range;
use std::path::Path;

use memmap2::{Mmap, MmapOptions};

use super::plain::WholeText;
use crate::{Error, ErrorKind, Result};

/// Unmapping interrupts the other threads, so fewer bytes than this are left for the end.
#[cfg(unix)]
const SMALLEST_RELEASE: usize = 192 << 10;

/// An open file, pipe or device.
pub(super) struct Input {
    pub file: File,
    opened: Metadata,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        // Windows cannot open a directory at all, and Unix can.
        match File::open(path).and_then(|file| Ok(Self { opened: file.metadata()?, file })) {
            Ok(input) if !input.opened.is_dir() => Ok(input),
            Err(error) if !path.is_dir() => Err(error.into()),
            _ => Err(Error::new(ErrorKind::NotAGrid, "this is a directory; name the grid's file")),
        }
    }

    /// The size of a regular file.
    pub fn size(&self) -> Option<usize> {
        self.opened.is_file().then_some(self.opened.len() as usize)
    }

    /// Lets a pipe hold a megabyte, so that its writer goes on while a window is packed. Anything else refuses.
    pub fn widen_pipe(&self) {
        #[cfg(target_os = "linux")]
        // SAFETY: the descriptor is open, and the call takes no pointer.
        unsafe {
            libc::fcntl(std::os::fd::AsRawFd::as_raw_fd(&self.file), libc::F_SETPIPE_SZ, 1 << 20);
        }
    }

    /// Fails if a regular file's size or time has changed since it was opened.
    pub fn check_unchanged(&self) -> Result<()> {
        let stamp = |metadata: &Metadata| (metadata.len(), metadata.modified().ok());
        if self.opened.is_file() && stamp(&self.file.metadata()?) != stamp(&self.opened) {
            return Err(io::Error::other("the file changed while it was read; try again once it is written").into());
        }
        Ok(())
    }
}

/// A part of a file, mapped into memory. Its pages are left to fault in, which is faster than `MADV_POPULATE_READ`.
pub(super) struct MappedText(Mmap);

impl MappedText {
    pub fn new(file: &File, bytes: Range<usize>) -> io::Result<Self> {
        // SAFETY: this cannot be proved, since another process may write to the file, against the rule that the bytes
        // behind a shared reference stay as they are. What holds is that only `plain` reads them, and only while the
        // grid is loaded. It compares them, and draws no conclusion about one read from another: each length that it
        // derives is checked where it is used, and any mix of old and new bytes packs into valid tiles or fails. A file
        // that is cut short raises SIGBUS. `Loader::mmap` says so, and how to opt out.
        unsafe { MmapOptions::new().offset(bytes.start as u64).len(bytes.len()).map(file) }.map(Self)
    }
}

impl WholeText for MappedText {
    fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// The pages then do not count as resident, and the threads share the work of unmapping them.
    #[cfg(unix)]
    fn release(&self, bytes: Range<usize>) {
        if bytes.len() < SMALLEST_RELEASE {
            return;
        }
        // SAFETY: the map is of a file and is never written, so a page that is touched again is read from the file.
        let _ = unsafe { self.0.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, bytes.start, bytes.len()) };
    }
}
