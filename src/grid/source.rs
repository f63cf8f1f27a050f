//! Getting a grid's bytes: mapped, read or borrowed.

use std::fs::File;
use std::io::Read;
use std::ops::Deref;
use std::path::Path;

use memmap2::{Mmap, MmapOptions};

use super::{Grid, Puzzle, Shape, encoding, lines};
use crate::{Error, ErrorKind, Result, Simd, memory};

/// Files below this size are read, which costs less than a map and its page faults.
const SMALL_FILE: u64 = 128 << 10;
/// The most that a stream's buffer grows at once.
const LARGEST_READ: usize = 256 << 20;

pub(super) enum Text<'a> {
    Borrowed(&'a [u8]),
    Owned(Vec<u8>),
    Mapped(Mmap),
}

impl Deref for Text<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match self {
            Self::Borrowed(bytes) => bytes,
            Self::Owned(bytes) => bytes,
            Self::Mapped(map) => map,
        }
    }
}

/// The options for reading a [`Grid`]. A large grid is validated in the caller's rayon pool.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Loader {
    pub(crate) puzzle: Puzzle,
    pub(super) mmap: bool,
    pub(crate) simd: Simd,
}

impl Loader {
    /// A loader with the default options.
    pub fn new(puzzle: Puzzle) -> Self {
        Self { puzzle, mmap: true, simd: Simd::Auto }
    }

    /// Whether files of 128 KiB and more are mapped into memory, as they are by default, or read.
    ///
    /// A mapped file must not change while its grid lives. If it is cut short, the system ends the process (`SIGBUS`).
    pub fn mmap(self, mmap: bool) -> Self {
        Self { mmap, ..self }
    }

    /// Caps the vector instructions that validation uses.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// Opens a file, which may also be a pipe or a device.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Grid<'static>> {
        let (file, size) = open_file(path.as_ref())?;
        // What cannot be mapped may still be read.
        if let Some(size) = size.filter(|&size| self.mmap && size >= SMALL_FILE)
            && let Ok(map) = map(&file, 0, size)
        {
            return self.parse(Text::Mapped(map));
        }
        self.read_expecting(file, size.unwrap_or(0))
    }

    /// Reads a stream to its end. One that cannot become a grid is refused early.
    pub fn read(&self, reader: impl Read) -> Result<Grid<'static>> {
        self.read_expecting(reader, 0)
    }

    /// Borrows a grid from its text.
    pub fn borrow<'a>(&self, text: &'a [u8]) -> Result<Grid<'a>> {
        self.parse(Text::Borrowed(text))
    }

    pub(crate) fn adopt(&self, text: &[u8]) -> Result<Grid<'static>> {
        self.parse(Text::Borrowed(text))
    }

    /// Reads a stream that is likely `size` bytes long, and looks at what has come whenever that has doubled.
    fn read_expecting(&self, mut reader: impl Read, size: u64) -> Result<Grid<'static>> {
        let (mut text, mut checked) = (Vec::new(), 0);
        loop {
            // One byte past the expected end shows that it is the end.
            let step = match size.checked_sub(text.len() as u64) {
                _ if text.is_empty() => SMALL_FILE,
                Some(rest) => rest + 1,
                None => text.len().min(LARGEST_READ) as u64,
            };
            let what = format_args!("reading on past the first {} bytes", text.len());
            memory::ensure(step, &what, memory::MORE_MEMORY)?;
            memory::reserve_exact(&mut text, usize::try_from(step).unwrap_or(usize::MAX))?;
            if (reader.by_ref().take(step).read_to_end(&mut text)? as u64) < step {
                return self.adopt(&text);
            }
            if text.len() >= 2 * checked {
                self.check_start(&text)?;
                checked = text.len();
            }
        }
    }

    fn check_start(&self, text: &[u8]) -> Result<()> {
        let (puzzle, level) = (self.puzzle, self.simd.level());
        let whole_lines = &text[..memchr::memrchr(b'\n', text).unwrap_or(0)];
        if let Some(shape) = Shape::of(whole_lines, 0, puzzle, level)
            && text.len() <= (shape.height + 1) * shape.stride
            && shape.verify(whole_lines, puzzle, level).is_some()
        {
            return super::check_size(shape.width, shape.height);
        }
        let decoded = encoding::from_utf16(text)?;
        let text = decoded.as_deref().unwrap_or(text);
        let text = &text[encoding::after_marks(text)..];
        encoding::refuse_foreign(text)?;
        lines::scan_start(text, puzzle, level)
    }

    /// Finds the first fault of a text, or else what is in it.
    pub(super) fn survey(&self, text: &[u8]) -> Result<lines::Found> {
        encoding::refuse_foreign(text)?;
        lines::scan(text, self.puzzle, self.simd.level(), |_| ())
    }

    fn parse(&self, text: Text) -> Result<Grid<'static>> {
        let (puzzle, level) = (self.puzzle, self.simd.level());
        let text = encoding::from_utf16(&text)?.map_or(text, Text::Owned);
        let start = encoding::after_marks(&text);
        if let Some(shape) = Shape::of(&text, start, puzzle, level)
            && shape.verify(&text, puzzle, level).is_some()
        {
            super::check_size(shape.width, shape.height)?;
            return Grid::pack(puzzle, &text, shape, Vec::new(), level);
        }

        // Faults are looked for first, so that a bad grid is not refused for the memory that its copy would take.
        let lines::Found { width, height, warnings } = self.survey(&text[start..])?;
        memory::ensure((width * height) as u64, &"a tidy copy of the grid", "save it as plain rows with LF line ends")?;
        let mut tiles = Vec::new();
        memory::reserve_exact(&mut tiles, width * height)?;
        lines::scan(&text[start..], puzzle, level, |row| {
            tiles.extend(row.iter().map(|&tile| if tile == b'l' { b'L' } else { tile }));
        })?;
        Grid::pack(puzzle, &tiles, Shape { start: 0, width, height, stride: width }, warnings, level)
    }
}

/// The file, and its size if it is a regular one.
pub(super) fn open_file(path: &Path) -> Result<(File, Option<u64>)> {
    // Windows cannot open a directory at all, and Unix can.
    let opened = File::open(path).and_then(|file| Ok((file.metadata()?, file)));
    match opened {
        Ok((metadata, file)) if !metadata.is_dir() => Ok((file, metadata.is_file().then_some(metadata.len()))),
        Err(error) if !path.is_dir() => Err(error.into()),
        _ => Err(Error::new(ErrorKind::NotAGrid, "this is a directory; name the grid's file")),
    }
}

pub(super) fn map(file: &File, offset: u64, len: u64) -> std::io::Result<Mmap> {
    let len = usize::try_from(len).map_err(std::io::Error::other)?;
    // SAFETY: not provable here, since another process can change the file under the map. The bytes are only ever
    // compared, never trusted as indices or UTF-8, and `Loader::mmap` documents the condition and how to opt out.
    unsafe { MmapOptions::new().offset(offset).len(len).map(file) }
}
