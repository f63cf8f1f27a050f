//! Some rows of a grid that stays in its file. Only plain text will do, since there a row's place follows from its number.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::decode::{self, Peeked};
use super::file::{Input, MappedText};
use super::format::Format;
use super::meter::Meter;
use super::plain::{Layout, WholeText};
use super::scanner::Scanner;
use super::{Loader, stream};
use crate::grid::packed::Packed;
use crate::phase::phase;
use crate::progress::ProgressRef;
use crate::{Error, ErrorKind, Grid, Remedy, Result, grid, memory, parallel};

/// The bytes that are read at a time in search of the first row's end, and the last's.
const PROBE: usize = 64 << 10;
/// The bytes of rows that are read at a time, where the file is not mapped.
const SLAB: usize = 4 << 20;

pub(crate) struct Stored {
    loader: Loader,
    input: Input,
    /// The layout that the file's two ends imply, if any.
    layout: Option<Layout>,
}

impl Stored {
    pub fn open(loader: &Loader, path: &Path) -> Result<Self> {
        refuse_streams(path)?;
        let mut stored = Self { loader: *loader, input: Input::open(path)?, layout: None };
        let alphabet = loader.alphabet();
        let start = decode::after_marks(&stored.read(0..PROBE)?);
        let mut first_end = start;
        loop {
            let tiles = alphabet.leading(&stored.read(first_end..first_end + PROBE)?);
            first_end += tiles;
            if tiles < PROBE {
                break;
            }
        }
        let tail = stored.len().saturating_sub(PROBE);
        let end = tail + stored.read(tail..tail + PROBE)?.trim_ascii_end().len();
        stored.layout = Layout::fitting(start..first_end, &stored.read(first_end..first_end + 2)?, end);
        Ok(stored)
    }

    /// The width and the height, unless the file surely is not plain.
    pub fn size(&self) -> Option<(usize, usize)> {
        self.layout.map(|layout| (layout.width, layout.height))
    }

    /// At least one row, as a grid of its own, or `None` if their text is not plain.
    pub fn rows(&self, rows: Range<usize>) -> Result<Option<Grid>> {
        let Some(whole) = self.layout else { return Ok(None) };
        phase!("read");
        grid::check_size(1, whole.height)?;
        let mut packed = Packed::new(self.loader.puzzle, whole.width, rows.len())?;
        let strip_rows = self.loader.puzzle.strip_rows();
        let slab_rows =
            if self.loader.mmap { rows.len() } else { SLAB.div_ceil(whole.pitch).next_multiple_of(strip_rows) };
        let mut is_plain = true;
        for top in rows.clone().step_by(slab_rows) {
            is_plain =
                is_plain && self.pack(whole, top..rows.end.min(top + slab_rows), &mut packed, top - rows.start)?;
        }
        self.input.check_unchanged()?;
        Ok(is_plain.then(|| Grid::new(packed, Vec::new())))
    }

    /// Packs the file's `rows` into `packed` from its row `top` on, and returns whether they are plain.
    fn pack(&self, whole: Layout, rows: Range<usize>, packed: &mut Packed, top: usize) -> Result<bool> {
        let layout = Layout { start: 0, height: rows.len(), ..whole };
        // Each row's line end is checked, but for the file's last, which may have none.
        let is_last = rows.end == whole.height;
        let end = if is_last { whole.offset(rows.end - 1, whole.width) } else { whole.offset(rows.end, 0) };
        let bytes = whole.offset(rows.start, 0)..end;
        let (threads, level) = (parallel::threads_for(bytes.len() as u64), self.loader.simd.level());
        let mut pack = |text: &dyn WholeText| {
            let is_whole = text.bytes().len() == bytes.len()
                && (is_last || layout.lines_end(text.bytes(), layout.height - 1..layout.height));
            Ok(is_whole && layout.pack(text, packed, top, threads, level, |_| Ok(()))?)
        };
        match self.loader.mmap.then(|| MappedText::new(&self.input.file, bytes.clone()).ok()).flatten() {
            Some(text) => pack(&text),
            None => pack(&&self.read(bytes.clone())?[..]),
        }
    }

    /// Why the file is not plain: the fault that one machine would name, or else its form.
    pub fn fault(&self) -> Error {
        match self.form() {
            Err(fault) => fault,
            Ok(form) => {
                let cause = format!("ranks cannot share this grid because of {form}");
                Error::new(ErrorKind::BadOption, cause).with_remedy(Remedy::PlainCopy)
            }
        }
    }

    /// What keeps the text from being plain, if one machine would accept it.
    fn form(&self) -> Result<&'static str> {
        let head = self.read(0..PROBE)?;
        let peeked = Peeked::new(Box::new(&head[..]))?;
        if peeked.archive().is_some() {
            return Ok("its compression");
        } else if peeked.utf16().is_some() {
            return Ok("UTF-16");
        }
        let mut file = &self.input.file;
        file.rewind()?;
        let mut scanner = Scanner::new(self.loader.alphabet());
        stream::scan(&mut scanner, &mut file, &Meter::new(ProgressRef::default(), Some(self.len())))?;
        let format = scanner.format();
        let has_notes = scanner.finish()?.warnings().next().is_some();

        let tail = self.len().saturating_sub(PROBE);
        let end = tail + self.read(tail..tail + PROBE)?.trim_ascii_end().len();
        Ok(match format {
            _ if has_notes => "a title, comment or code fence",
            Some(Format::Quoted) => "quotes around its rows",
            Some(Format::Separated(_)) => "separators between its tiles",
            _ if self.holds(end.saturating_sub(1)..end, b"\x1A")? => "a final Ctrl-Z",
            _ if matches!(head[decode::after_marks(&head)..], [b'\n' | b'\r', ..]) => "a leading blank line",
            _ if self.holds(0..end, b" \t\x0C\xA0")? => "an indent or trailing spaces",
            _ if self.holds(0..end, b"l")? => "`l` for `L`",
            _ => "line ends that are not all LF or all CRLF",
        })
    }

    /// Whether one of the bytes in `range` is among `wanted`.
    fn holds(&self, range: Range<usize>, wanted: &[u8]) -> Result<bool> {
        for start in range.clone().step_by(SLAB) {
            let slab = self.read(start..range.end.min(start + SLAB))?;
            if wanted.iter().any(|&byte| memchr::memchr(byte, &slab).is_some()) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn len(&self) -> usize {
        self.input.size().unwrap_or(0)
    }

    /// The part of `range` that is in the file.
    fn read(&self, range: Range<usize>) -> Result<Vec<u8>> {
        let (mut bytes, len) = (Vec::new(), range.end.min(self.len()).saturating_sub(range.start));
        memory::ensure(len as u64, &"reading a band", "use more machines")?;
        memory::reserve_exact(&mut bytes, len)?;
        let mut file = &self.input.file;
        file.seek(SeekFrom::Start(range.start as u64))?;
        file.take(len as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Fails for a pipe or a device, before opening it could block: each byte would reach only one of the ranks.
pub(crate) fn refuse_streams(path: &Path) -> Result<()> {
    if path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir()) {
        return Err(Error::new(ErrorKind::BadOption, "ranks cannot share a pipe or a device; save the grid to a file"));
    }
    Ok(())
}
