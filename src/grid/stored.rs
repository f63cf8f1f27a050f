//! Some rows of a grid that stays in its file. Only clean text will do, since there a row's place follows from its number.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use super::source::{self, Text};
use super::{Grid, Loader, Shape, clean, encoding};
use crate::{Error, ErrorKind, Result, memory};

/// The bytes read at a time in search of the first row's end, and the last's.
const PROBE: u64 = 64 << 10;

pub(crate) struct Stored {
    loader: Loader,
    file: File,
    size: u64,
    /// The shape that the file's two ends imply, if any.
    shape: Option<Shape>,
}

impl Stored {
    pub fn open(loader: &Loader, path: &Path) -> Result<Self> {
        refuse_streams(path)?;
        let (file, size) = source::open_file(path)?;
        let mut stored = Self { loader: *loader, file, size: size.unwrap_or(0), shape: None };
        let start = encoding::after_marks(&stored.read(0..PROBE)?) as u64;
        let mut first_end = start;
        loop {
            let tiles =
                clean::leading_tiles(&stored.read(first_end..first_end + PROBE)?, loader.puzzle, loader.simd.level());
            first_end += tiles as u64;
            if (tiles as u64) < PROBE {
                break;
            }
        }
        let tail = stored.size.saturating_sub(PROBE);
        let end = tail + stored.read(tail..stored.size)?.trim_ascii_end().len() as u64;
        let after = stored.read(first_end..first_end + 2)?;
        stored.shape = Shape::guess(start as usize, end as usize, (first_end - start) as usize, &after);
        Ok(stored)
    }

    /// The width and the height, unless the file surely is not clean.
    pub fn size(&self) -> Option<(usize, usize)> {
        self.shape.map(|shape| (shape.width, shape.height))
    }

    /// At least one row, as a grid of its own, or `None` if their text is not clean.
    pub fn rows(&self, rows: Range<usize>) -> Result<Option<Grid<'static>>> {
        let Some(whole) = self.shape else { return Ok(None) };
        super::check_size(whole.width, rows.len()).and(super::check_size(1, whole.height))?;
        let shape = Shape { start: 0, height: rows.len(), ..whole };
        let first = (whole.start + rows.start * whole.stride) as u64;
        let len = ((shape.height - 1) * shape.stride + shape.width) as u64;
        let mapped = self.loader.mmap.then(|| source::map(&self.file, first, len).ok()).flatten();
        let text = match mapped {
            Some(map) => Text::Mapped(map),
            None => Text::Owned(self.read(first..first + len)?),
        };
        if (text.len() as u64) < len {
            return Ok(None);
        }
        let Loader { puzzle, simd, .. } = self.loader;
        let verdict = shape.verify(&text, puzzle, simd.level());
        verdict.map(|_| Grid::pack(puzzle, &text, shape, Vec::new(), simd.level())).transpose()
    }

    /// Why the file is not clean: the fault that one machine would name, or else its form.
    pub fn fault(&self) -> Error {
        let text = source::map(&self.file, 0, self.size);
        match text.map_or(Ok("its form"), |text| self.form(&text)) {
            Err(fault) => fault,
            Ok(form) => {
                let cause = format!("ranks cannot share this grid because of {form}");
                Error::new(ErrorKind::BadOption, cause).with_remedy(crate::Remedy::PlainCopy)
            }
        }
    }

    /// What keeps a text from being clean, if one machine would accept it.
    fn form(&self, text: &[u8]) -> Result<&'static str> {
        if encoding::from_utf16(&text[..text.len().min(4)])?.is_some() {
            return Ok("UTF-16");
        }
        let text = text[encoding::after_marks(text)..].trim_ascii_end();
        Ok(match text {
            _ if !self.loader.survey(text)?.warnings.is_empty() => "a title, comment or code fence",
            [.., 0x1A] => "a final Ctrl-Z",
            [b'\n' | b'\r', ..] => "a leading blank line",
            _ if memchr::memchr3(b' ', b'\t', 0xA0, text).is_some() => "an indent or trailing spaces",
            _ if memchr::memchr(b'l', text).is_some() => "`l` for `L`",
            _ => "line ends that are not all LF or all CRLF",
        })
    }

    /// The part of `range` that is in the file.
    fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
        let (mut bytes, len) = (Vec::new(), range.end.min(self.size).saturating_sub(range.start));
        memory::ensure(len, &"reading a band", "use more machines")?;
        memory::reserve_exact(&mut bytes, len as usize)?;
        (&self.file).seek(SeekFrom::Start(range.start))?;
        (&self.file).take(len).read_to_end(&mut bytes)?;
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
