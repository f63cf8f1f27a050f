//! From bytes to a packed grid, in one pass.
//!
//! Text that is all at hand, in a slice or a mapped [`file`], is first taken for a [`plain`] rectangle, and packed in
//! parallel. Everything else is a [`stream`]: it is [`decode`]d, cut into [`line`]s and judged by the [`scanner`], which
//! knows each [`format`] of a row, the [`notes`] around a grid, and the words for its [`faults`]. A stream's runs of plain
//! rows bypass the scanner.

mod builder;
mod decode;
mod faults;
mod file;
mod foreign;
mod format;
mod line;
mod meter;
mod notes;
mod plain;
mod readings;
mod scanner;
#[cfg(feature = "mpi")]
pub(crate) mod stored;
mod stream;

use std::io::Read;
use std::path::Path;

use crate::grid::{Grid, Puzzle};
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::{ErrorKind, Progress, Result, Simd, memory};
use file::{Input, MappedText};
use format::Alphabet;
use meter::Meter;

/// Input below this size is read whole, which costs less than a map and its page faults.
const SMALL_INPUT: usize = 128 << 10;

/// The options for reading a [`Grid`]. A large grid is validated and packed in the caller's rayon pool.
///
/// Besides plain rows, it takes any line ends, byte order marks, UTF-16, gzip and zstd, indents and trailing spaces,
/// separators between the tiles, rows in quotes, and titles or code fences around the grid.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Loader {
    pub(crate) puzzle: Puzzle,
    mmap: bool,
    pub(crate) simd: Simd,
}

impl Loader {
    /// A loader with the default options.
    pub fn new(puzzle: Puzzle) -> Self {
        Self { puzzle, mmap: true, simd: Simd::Auto }
    }

    /// Whether files of 128 KiB and more are mapped into memory, as they are by default, or read.
    ///
    /// Either way, a file whose size or time changes while it is loaded is an error, and the grid no longer depends on
    /// the file afterwards. But if a mapped file is cut short while it is loaded, the system may end the process
    /// (`SIGBUS`).
    pub fn mmap(self, mmap: bool) -> Self {
        Self { mmap, ..self }
    }

    /// Caps the vector instructions that validating and packing use.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Counts the input's bytes in `progress`, and lets it cancel the work.
    pub fn progress(self, progress: &Progress) -> WatchedLoader<'_> {
        WatchedLoader { loader: self, watch: ProgressRef(Some(progress)) }
    }

    /// Opens a file, which may also be a pipe or a device.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Grid> {
        self.unwatched().open(path)
    }

    /// Reads a stream to its end. One that cannot become a grid is refused early.
    pub fn read(&self, reader: impl Read) -> Result<Grid> {
        self.unwatched().read(reader)
    }

    /// Reads a grid from its text.
    pub fn borrow(&self, text: &[u8]) -> Result<Grid> {
        self.unwatched().borrow(text)
    }

    fn alphabet(&self) -> Alphabet {
        Alphabet { puzzle: self.puzzle, level: self.simd.level() }
    }

    pub(crate) fn unwatched(self) -> WatchedLoader<'static> {
        WatchedLoader { loader: self, watch: ProgressRef::default() }
    }
}

/// A [`Loader`] that reports to a [`Progress`].
///
/// The total is known for a regular file and for a slice. A cancelled load that waits for a pipe ends when the pipe
/// next delivers or closes.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct WatchedLoader<'a> {
    loader: Loader,
    watch: ProgressRef<'a>,
}

impl WatchedLoader<'_> {
    /// As [`Loader::open`].
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Grid> {
        phase!("read");
        memory::forget_refusal();
        let input = Input::open(path.as_ref())?;
        let grid = self.load_file(&input, &Meter::new(self.watch, input.size()));
        // A change may also be the cause of a fault.
        input.check_unchanged()?;
        grid
    }

    /// As [`Loader::read`].
    pub fn read(&self, mut reader: impl Read) -> Result<Grid> {
        phase!("read");
        memory::forget_refusal();
        self.load_stream(&mut reader, &Meter::new(self.watch, None))
    }

    /// As [`Loader::borrow`].
    pub fn borrow(&self, text: &[u8]) -> Result<Grid> {
        phase!("read");
        memory::forget_refusal();
        self.load_slice(text, &Meter::new(self.watch, Some(text.len())))
    }

    fn load_file(&self, input: &Input, meter: &Meter) -> Result<Grid> {
        let mut file = &input.file;
        if input.size().is_none() {
            input.widen_pipe();
        }
        let Some(size) = input.size().filter(|&size| size >= SMALL_INPUT) else {
            return self.load_stream(&mut file, meter);
        };
        // What cannot be mapped may still be read. So may a grid for which its map leaves no room under a cap.
        if self.loader.mmap
            && let Ok(text) = MappedText::new(file, 0..size)
        {
            match plain::load(&self.loader, &text, meter) {
                Ok(Some(grid)) => return Ok(grid),
                Err(error) if error.kind() != ErrorKind::OutOfMemory => return Err(error),
                _ => {}
            }
        }
        stream::load(&self.loader, &mut file, meter)
    }

    fn load_stream(&self, reader: &mut dyn Read, meter: &Meter) -> Result<Grid> {
        // With room for one byte more, a file's end is seen without growing.
        let mut head = Vec::with_capacity(meter.size().map_or(SMALL_INPUT, |size| size + 1));
        if reader.take(SMALL_INPUT as u64).read_to_end(&mut head)? < SMALL_INPUT {
            return self.load_slice(&head, meter);
        }
        stream::load(&self.loader, &mut head.chain(reader), meter)
    }

    fn load_slice(&self, text: &[u8], meter: &Meter) -> Result<Grid> {
        match plain::load(&self.loader, &text, meter)? {
            Some(grid) => Ok(grid),
            None => stream::load(&self.loader, &mut { text }, meter),
        }
    }
}
