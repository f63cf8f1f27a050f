//! Reading a stream through a window, so that its text is never held whole.

use std::cell::Cell;
use std::io::{self, Read};

use super::decode::{Archive, Peeked};
use super::meter::Meter;
use super::scanner::{LONGEST_GAP, Scanner};
use super::{Loader, foreign};
use crate::memory::{self, Buffer};
use crate::{Error, ErrorKind, Grid, Result};

/// The window's first size. Its text is still in the second-level cache when it is packed.
const WINDOW: usize = 192 << 10;
/// The most that is read at a time, so that cancelling is prompt however long the lines are.
const LARGEST_READ: usize = 4 << 20;
/// How far an archive is unpacked past a fault in its text, to see whether the archive's damage is the cause.
const DAMAGE_SEARCH: u64 = 16 << 20;
/// The bytes after which a file's need for memory is worked out from the share that has been read.
const FORECAST_AFTER: usize = 16 << 20;

pub(super) fn load(loader: &Loader, reader: &mut dyn Read, meter: &Meter) -> Result<Grid> {
    let mut scanner = Scanner::new(loader.alphabet());
    scan(&mut scanner, reader, meter)?;
    scanner.finish()
}

/// Feeds all the text in `reader` to `scanner`.
pub(super) fn scan(scanner: &mut Scanner, reader: &mut dyn Read, meter: &Meter) -> Result<()> {
    let tally = Tally::default();
    let source = Source { reader, meter, tally: &tally, ended: false };
    let bytes = Peeked::new(Box::new(source)).map_err(|error| tally.explain(error, None))?;
    bytes.check_room()?;
    let archive = bytes.archive();
    let text = bytes.into_text().map_err(|error| tally.explain(error, archive))?;
    foreign::refuse(&text.head)?;

    let mut text = Text { reader: text.into_reader(), archive, meter, tally: &tally };
    scan_windows(scanner, &mut text).map_err(|error| text.damage_behind(&error).unwrap_or(error))
}

fn scan_windows(scanner: &mut Scanner, text: &mut Text) -> Result<()> {
    // Only text that has no known end needs a limit on what is read in vain.
    let known_size = text.meter.size().filter(|_| text.archive.is_none());
    let mut forecast_size = known_size;
    let (mut window, mut len) = (Buffer::<u8>::dense(WINDOW)?, 0);
    loop {
        len += text.read_fully(&mut window[len..])?;
        if len < window.len() {
            return scanner.feed_last(&window[..len]);
        }
        let taken = scanner.feed(&window)?;
        window.copy_within(taken.., 0);
        len -= taken;
        if len > window.len() / 2 {
            scanner.check_unfinished(&window[..len])?;
            memory::ensure(len as u64, &format_args!("a line of over {len} bytes"), memory::MORE_MEMORY)?;
            window.resize(2 * len)?;
        }
        if known_size.is_none() {
            scanner.check_gap(&window[..len])?;
        }
        // The text that is still in the window has given no rows yet.
        let position = text.tally.position.get().saturating_sub(len);
        if let Some(size) = forecast_size.take_if(|_| position >= FORECAST_AFTER) {
            scanner.reserve(size as f64 / position as f64)?;
        }
    }
}

/// What a [`Source`] tells past the decoders that own it.
#[derive(Default)]
struct Tally {
    /// The bytes read.
    position: Cell<usize>,
    /// The position when text last came out.
    fruitful_position: Cell<usize>,
    failure: Cell<Option<Error>>,
}

impl Tally {
    /// The source's own failure if it has one, and else the decoder's `error`.
    fn explain(&self, error: io::Error, archive: Option<Archive>) -> Error {
        match (self.failure.take(), archive) {
            (Some(failure), _) => failure,
            (None, Some(archive)) => {
                let cause =
                    format!("this {archive} archive cannot be unpacked, and may be cut short or damaged ({error})");
                Error::new(ErrorKind::NotAGrid, cause).at(1, 1)
            }
            (None, None) => error.into(),
        }
    }
}

/// The input's own bytes, counted. It is not asked again once it has ended, since a terminal would wait for more.
struct Source<'s> {
    reader: &'s mut dyn Read,
    meter: &'s Meter<'s>,
    tally: &'s Tally,
    ended: bool,
}

impl Source<'_> {
    fn try_read(&mut self, out: &mut [u8]) -> Result<usize> {
        let len = loop {
            match self.reader.read(out) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => self.meter.check()?,
                outcome => break outcome?,
            }
        };
        self.ended = len == 0;
        let position = self.tally.position.get() + len;
        self.tally.position.set(position);
        self.meter.reach(position)?;
        if position - self.tally.fruitful_position.get() > LONGEST_GAP {
            let cause = format!("{} MB of this archive hold no text", LONGEST_GAP >> 20);
            return Err(Error::new(ErrorKind::NotAGrid, cause).at(1, 1));
        }
        Ok(len)
    }
}

impl Read for Source<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.ended || out.is_empty() {
            return Ok(0);
        }
        self.try_read(out).map_err(|failure| {
            self.tally.failure.set(Some(failure));
            io::ErrorKind::Other.into()
        })
    }
}

/// The decoded text.
struct Text<'s> {
    reader: Box<dyn Read + 's>,
    archive: Option<Archive>,
    meter: &'s Meter<'s>,
    tally: &'s Tally,
}

impl Text<'_> {
    /// Fills `out`, unless the text ends first. Returns the bytes read.
    fn read_fully(&mut self, out: &mut [u8]) -> Result<usize> {
        let mut len = 0;
        while len < out.len() {
            let end = out.len().min(len + LARGEST_READ);
            match self.reader.read(&mut out[len..end]) {
                Ok(0) => break,
                Ok(read) => len += read,
                Err(error) => return Err(self.tally.explain(error, self.archive.take())),
            }
            self.tally.fruitful_position.set(self.tally.position.get());
            self.meter.check()?;
        }
        Ok(len)
    }

    /// The damage to an archive that may have caused `fault` in its text. Checksums come after the text that they cover.
    fn damage_behind(&mut self, fault: &Error) -> Option<Error> {
        let archive = self.archive.filter(|_| fault.line().is_some())?;
        let error = io::copy(&mut self.reader.by_ref().take(DAMAGE_SEARCH), &mut io::sink()).err()?;
        Some(self.tally.explain(error, Some(archive)))
    }
}
