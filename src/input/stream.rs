//! Reading a stream through a window, which holds a few lines of the text and not the whole.

use std::io::Read;

use super::alphabet::Alphabet;
use super::bytes::decode::Decoded;
use super::bytes::foreign;
use super::bytes::meter::Meter;
use super::text::json;
use super::text::line::after_marks;
use super::text::scanner::Scanner;
use crate::memory::{self, Buffer};
use crate::{Error, ErrorKind, Grid, Result};

/// The window's first size. Its text is still in the second-level cache when it is packed.
const WINDOW: usize = 192 << 10;
/// After so many bytes of a file, its height is estimated from its size, and the memory for that is checked.
const FORECAST_AFTER: usize = 16 << 20;
/// The limit on the forms that are read whole.
const LARGEST_WHOLE: usize = 1_000_000_000;

pub(super) fn load(alphabet: Alphabet, reader: &mut dyn Read, meter: &Meter) -> Result<Grid> {
    let text = Decoded::new(reader, meter)?;
    let mut window = Window { text, buffer: Buffer::dense(WINDOW)?, len: 0, is_last: false };
    read(alphabet, &mut window).map_err(|error| window.text.damage_behind(&error).unwrap_or(error))
}

fn read(alphabet: Alphabet, window: &mut Window) -> Result<Grid> {
    window.fill()?;
    window.discard(after_marks(window.bytes()));
    foreign::refuse(window.bytes())?;
    if !json::may_begin(window.bytes()) {
        return scan(alphabet, window);
    }
    window.take_in_all()?;
    json::load(window.bytes(), alphabet)?.map_or_else(|| scan(alphabet, window), Ok)
}

fn scan(alphabet: Alphabet, window: &mut Window) -> Result<Grid> {
    let (mut scanner, mut has_forecast) = (Scanner::new(alphabet), false);
    loop {
        window.discard(scanner.feed(window.bytes(), window.is_last)?);
        if scanner.needs_whole_text {
            window.take_in_all()?;
            continue;
        } else if window.is_last {
            return scanner.finish();
        }
        if window.len > window.buffer.len() / 2 {
            scanner.check_unfinished(window.bytes())?;
            window.grow(2 * window.len, &format!("a line of over {} bytes", window.len))?;
        }
        // The text that is still in the window has given no rows yet.
        if let Some((size, position)) = window.text.size_and_position()
            && !has_forecast
            && position >= FORECAST_AFTER + window.len
        {
            scanner.reserve(size as f64 / (position - window.len) as f64)?;
            has_forecast = true;
        }
        window.fill()?;
    }
}

struct Window<'s> {
    text: Decoded<'s>,
    buffer: Buffer<u8>,
    len: usize,
    /// Whether the text ends in the window.
    is_last: bool,
}

impl Window<'_> {
    fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    fn fill(&mut self) -> Result<()> {
        self.len += self.text.read_fully(&mut self.buffer[self.len..])?;
        self.is_last = self.len < self.buffer.len();
        Ok(())
    }

    fn discard(&mut self, len: usize) {
        self.buffer.copy_within(len..self.len, 0);
        self.len -= len;
    }

    /// `what` is the subject of the message if there is too little memory.
    fn grow(&mut self, len: usize, what: &dyn std::fmt::Display) -> Result<()> {
        memory::ensure((len - self.buffer.len()) as u64, what, memory::MORE_MEMORY)?;
        self.buffer.resize(len)
    }

    /// Reads the rest of the text into the window.
    fn take_in_all(&mut self) -> Result<()> {
        let size = self.text.size_and_position().map_or(0, |(size, _)| size);
        while !self.is_last {
            if self.len.max(size) > LARGEST_WHOLE {
                let cause = "JSON, and a beam grid in quotes, may have at most 1 GB; save the grid as plain rows";
                return Err(Error::new(ErrorKind::TooLarge, cause));
            }
            let wanted = if size > self.buffer.len() { size } else { 2 * self.buffer.len() };
            self.grow(wanted.min(LARGEST_WHOLE) + 1, &"reading this text whole")?;
            self.fill()?;
        }
        Ok(())
    }
}
