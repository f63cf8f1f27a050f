//! A file that every rank has open, and from which each reads its own rows.
//!
//! Only plain text can be read in part, since there a row's offset follows from its number.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use flate2::Crc;

use crate::grid::check_size;
use crate::grid::packed::Packed;
use crate::input::bytes::file::InputFile;
use crate::input::bytes::mapped::MappedText;
use crate::input::plain::{Layout, WholeText};
use crate::input::text::line::after_marks;
use crate::memory::Buffer;
use crate::phase::phase;
use crate::{Error, ErrorKind, Grid, Loader, Result, memory, parallel};

/// The bytes that are read at a time in search of the first row's end, and the last's.
const PROBE: usize = 64 << 10;
/// The bytes that are read at a time, where the file is not mapped.
const SLAB: usize = 4 << 20;

pub(super) struct SharedFile<'a> {
    loader: Loader<'a>,
    pub input: InputFile,
    /// The layout that the file's two ends imply, if any.
    layout: Option<Layout>,
}

impl<'a> SharedFile<'a> {
    pub fn open(loader: &Loader<'a>, path: &Path) -> Result<Self> {
        // Each byte of a pipe would reach only one of the ranks, and even opening it could block.
        if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
            let cause = "ranks cannot share a pipe or a device; save the grid to a file";
            return Err(Error::new(ErrorKind::BadOption, cause));
        }
        let mut file = Self { loader: *loader, input: InputFile::open(path)?, layout: None };
        let start = after_marks(&file.read(0..PROBE)?);
        let mut first_end = start;
        loop {
            let tiles = loader.alphabet().leading(&file.read(first_end..first_end + PROBE)?);
            first_end += tiles;
            if tiles < PROBE {
                break;
            }
        }
        let tail = file.len().saturating_sub(PROBE);
        let end = tail + file.read(tail..tail + PROBE)?.trim_ascii_end().len();
        file.layout = Layout::fitting(start..first_end, &file.read(first_end..first_end + 2)?, end);
        file.input.check_unchanged().map(|()| file)
    }

    /// The number of rows, or 0 if the file surely is not plain.
    pub fn height(&self) -> usize {
        self.layout.map_or(0, |layout| layout.height)
    }

    /// The file's length, and the CRC-32 of its bytes.
    pub fn checksum(&self) -> Result<[u64; 2]> {
        phase!("read");
        let mut crc = Crc::new();
        for start in (0..self.len()).step_by(SLAB) {
            crc.update(&self.read(start..start + SLAB)?);
        }
        self.input.check_unchanged().map(|()| [self.len() as u64, crc.sum().into()])
    }

    /// The whole grid, in any form that one machine accepts.
    pub fn whole(&self) -> Result<Grid> {
        phase!("read");
        (&self.input.file).rewind()?;
        self.loader.load_file(&self.input)
    }

    /// The `rows` as a grid of their own, or `None` if their text is not plain. There must be at least one.
    pub fn rows(&self, rows: Range<usize>) -> Result<Option<Grid>> {
        let Some(whole) = self.layout else { return Ok(None) };
        phase!("read");
        check_size(1, whole.height)?;
        let puzzle = self.loader.alphabet().puzzle;
        let mut packed = Packed::new(puzzle, whole.width, rows.len())?;
        let slab_rows = SLAB.div_ceil(whole.pitch).next_multiple_of(puzzle.block_height());
        let step = if self.loader.mmap { rows.len() } else { slab_rows };
        let mut is_plain = true;
        for top in rows.clone().step_by(step) {
            is_plain = is_plain && self.pack(whole, top..rows.end.min(top + step), &mut packed, top - rows.start)?;
        }
        self.input.check_unchanged()?;
        Ok(is_plain.then(|| Grid::new(packed)))
    }

    /// Packs the file's `rows` into `packed` from its row `top` on, and returns whether they are plain.
    fn pack(&self, whole: Layout, rows: Range<usize>, packed: &mut Packed, top: usize) -> Result<bool> {
        let layout = Layout { start: 0, height: rows.len(), ..whole };
        // Each row's line end is checked, except that of the file's last row, which may have none.
        let is_last = rows.end == whole.height;
        let end = if is_last { whole.offset(rows.end - 1, whole.width) } else { whole.offset(rows.end, 0) };
        let bytes = whole.offset(rows.start, 0)..end;
        let (threads, level) = (parallel::threads_for(bytes.len() as u64), self.loader.simd.level());
        let mut pack = |text: &dyn WholeText| {
            let is_whole = text.bytes().len() == bytes.len()
                && (is_last || layout.lines_end(text.bytes(), layout.height - 1..layout.height));
            Ok(is_whole && layout.pack(text, packed, top, threads, level, |_| Ok(()))?)
        };
        match self.loader.mmap.then(|| MappedText::new(&self.input.file, bytes.clone())).flatten() {
            Some(text) => pack(&text),
            None => pack(&&self.read(bytes.clone())?[..]),
        }
    }

    fn len(&self) -> usize {
        self.input.size().unwrap_or(0)
    }

    /// The part of `range` that was in the file when it was opened.
    fn read(&self, range: Range<usize>) -> Result<Buffer<u8>> {
        let len = range.end.min(self.len()).saturating_sub(range.start);
        memory::ensure(len as u64, &"reading a band", "use more machines")?;
        let (mut file, mut bytes) = (&self.input.file, Buffer::dense(len)?);
        file.seek(SeekFrom::Start(range.start as u64))?;
        file.read_exact(&mut bytes).or_else(|error| self.input.check_unchanged().and(Err(error.into())))?;
        Ok(bytes)
    }
}
