//! The public ways to read a grid, and the choice between the two readers.

use std::io::Read;
use std::path::Path;

use super::alphabet::Alphabet;
use super::bytes::file::InputFile;
use super::bytes::mapped::MappedText;
use super::bytes::meter::Meter;
use super::{plain, stream};
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::{ErrorKind, Grid, Progress, Puzzle, Result, Simd};

/// Input below this size is read whole. The puzzle's own grids take 1.3 times as long to read from a map, and 2.5 times
/// as a stream.
const SMALL_INPUT: usize = 128 << 10;

/// The options for reading a [`Grid`]. A large grid is validated and packed in the caller's rayon pool.
///
/// Besides plain rows, it takes any line ends, byte order marks, UTF-16, gzip, zstd (with the feature `zstd`), indents
/// and trailing spaces, CSV, JSON, rows in quotes, and titles or code fences around the grid.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Loader<'a> {
    puzzle: Puzzle,
    pub(crate) mmap: bool,
    pub(crate) simd: Simd,
    max_bytes: usize,
    progress: ProgressRef<'a>,
}

impl Loader<'_> {
    /// A loader with the default options.
    pub fn new(puzzle: Puzzle) -> Self {
        Self { puzzle, mmap: true, simd: Simd::Auto, max_bytes: usize::MAX, progress: ProgressRef::default() }
    }

    /// Whether files of 128 KiB and more are mapped into memory, as they are by default, or read.
    ///
    /// Either way, a file that changes while it is loaded is an error, and the grid does not depend on the file
    /// afterwards. On Unix, the first map installs a handler for `SIGBUS`, which the system raises when a mapped file
    /// is cut short. It passes every other `SIGBUS` on to the handler that was there before.
    pub fn mmap(self, mmap: bool) -> Self {
        Self { mmap, ..self }
    }

    /// Caps the vector instructions that validating and packing use.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Fails with [`ErrorKind::TooLarge`] once the text, after unpacking, is seen to be longer than this.
    pub fn max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// Counts the input's bytes in `progress`, and lets it cancel the work.
    ///
    /// The total is known for a regular file and for a slice. A cancelled load that waits for a pipe ends when the pipe
    /// next delivers or closes.
    pub fn progress(self, progress: &Progress) -> Loader<'_> {
        let Self { puzzle, mmap, simd, max_bytes, .. } = self;
        Loader { puzzle, mmap, simd, max_bytes, progress: ProgressRef(Some(progress)) }
    }

    /// Opens a file, which may also be a pipe or a device.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Grid> {
        phase!("read");
        self.load_file(&InputFile::open(path.as_ref())?)
    }

    /// Reads standard input to its end, past the buffer of [`std::io::stdin`]. A redirected file is treated as by
    /// [`open`](Self::open).
    pub fn stdin(&self) -> Result<Grid> {
        phase!("read");
        self.load_file(&InputFile::stdin()?)
    }

    /// Reads a stream to its end. One that cannot become a grid is refused early.
    pub fn read(&self, mut reader: impl Read) -> Result<Grid> {
        phase!("read");
        self.load_stream(&mut reader, &self.meter(None))
    }

    /// Reads a grid from its text.
    pub fn borrow(&self, text: &[u8]) -> Result<Grid> {
        phase!("read");
        self.load_slice(text, &self.meter(Some(text.len())))
    }

    pub(crate) fn alphabet(&self) -> Alphabet {
        Alphabet { puzzle: self.puzzle, level: self.simd.level() }
    }

    pub(crate) fn load_file(&self, input: &InputFile) -> Result<Grid> {
        let (mut file, meter) = (&input.file, self.meter(input.size()));
        let grid = match input.size().filter(|&size| size >= SMALL_INPUT) {
            None => self.load_stream(&mut file, &meter),
            Some(size) => match self.load_mapped(input, size, &meter).transpose() {
                Some(outcome) => outcome,
                None => stream::load(self.alphabet(), &mut file, &meter),
            },
        };
        // A change may also be the cause of a fault.
        input.check_unchanged()?;
        grid
    }

    /// The grid, or `None` if the file has to be read instead.
    fn load_mapped(&self, input: &InputFile, size: usize, meter: &Meter) -> Result<Option<Grid>> {
        let Some(text) = self.mmap.then(|| MappedText::new(&input.file, input.start..input.start + size)).flatten()
        else {
            return Ok(None);
        };
        match plain::load(self.alphabet(), &text, meter) {
            Ok(Some(grid)) => input.skip_to_end().map(|()| Some(grid)),
            // Under a cap on addresses, the grid may still fit without the map.
            Err(error) if error.kind() != ErrorKind::OutOfMemory => Err(error),
            _ => input.check_unchanged().map(|()| None),
        }
    }

    fn load_stream(&self, reader: &mut dyn Read, meter: &Meter) -> Result<Grid> {
        // With room for one byte more, a file's end is seen without growing.
        let mut head = Vec::with_capacity(meter.size().map_or(SMALL_INPUT, |size| size + 1));
        if reader.take(SMALL_INPUT as u64).read_to_end(&mut head)? < SMALL_INPUT {
            return self.load_slice(&head, meter);
        }
        stream::load(self.alphabet(), &mut head.chain(reader), meter)
    }

    fn load_slice(&self, text: &[u8], meter: &Meter) -> Result<Grid> {
        match plain::load(self.alphabet(), &text, meter)? {
            Some(grid) => Ok(grid),
            None => stream::load(self.alphabet(), &mut { text }, meter),
        }
    }

    fn meter(&self, size: Option<usize>) -> Meter<'_> {
        Meter::new(self.progress, size, self.max_bytes)
    }
}

impl Grid {
    /// Opens a file with the defaults of [`Loader`], which maps a large one into memory.
    pub fn open(puzzle: Puzzle, path: impl AsRef<Path>) -> Result<Self> {
        Loader::new(puzzle).open(path)
    }

    /// Reads a grid from its text, owned or borrowed. The grid does not hold on to it.
    pub fn from_text(puzzle: Puzzle, text: impl AsRef<[u8]>) -> Result<Self> {
        Self::from_bytes(puzzle, text.as_ref())
    }

    /// Reads a grid from its text.
    pub fn from_bytes(puzzle: Puzzle, text: &[u8]) -> Result<Self> {
        Loader::new(puzzle).borrow(text)
    }
}
