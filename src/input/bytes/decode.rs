//! From a stream's bytes to its text: gzip or zstd is unpacked, and UTF-16 becomes UTF-8.

use std::cell::Cell;
use std::io::{self, BufReader, Cursor, Read};
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::meter::Meter;
use crate::{Error, ErrorKind, Result, memory};

/// The bytes of an archive, or of UTF-16, that are read at a time.
const READ_AHEAD: usize = 64 << 10;
/// The most text that is asked for at a time, so that cancelling is prompt however long the lines are.
const LARGEST_READ: usize = 4 << 20;
/// How far an archive is unpacked past a fault in its text, to see whether the archive's damage is the cause.
const DAMAGE_SEARCH: usize = 16 << 20;
/// The most bytes of gzip that may give no text. zstd may have one skippable frame more, which holds up to 4 GiB.
const LONGEST_WITHOUT_TEXT: usize = 16 << 20;

/// The text in a stream.
pub(crate) struct Decoded<'s> {
    reader: Box<dyn Read + 's>,
    archive: Option<Archive>,
    meter: &'s Meter<'s>,
    position: Rc<Position>,
    /// The bytes of text so far.
    len: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Archive {
    Gzip,
    Zstd,
}

/// How far [`CountedBytes`] has read. It is shared, since the decoders own that reader.
#[derive(Default)]
struct Position {
    read: Cell<usize>,
    /// The bytes read when text last came out.
    at_last_text: Cell<usize>,
}

impl<'s> Decoded<'s> {
    pub fn new(bytes: &'s mut dyn Read, meter: &'s Meter<'s>) -> Result<Self> {
        let mut magic = Vec::new();
        bytes.take(4).read_to_end(&mut magic)?;
        let archive = match magic[..] {
            [0x1F, 0x8B, ..] => Some(Archive::Gzip),
            [0x28, 0xB5, 0x2F, 0xFD] | [0x50..=0x5F, 0x2A, 0x4D, 0x18] => Some(Archive::Zstd),
            _ => None,
        };
        let position = Rc::new(Position::default());
        let patience = LONGEST_WITHOUT_TEXT + if archive == Some(Archive::Zstd) { 4 << 30 } else { 0 };
        let bytes = Box::new(Cursor::new(magic).chain(bytes));
        let source = CountedBytes { bytes, meter, position: position.clone(), patience, has_ended: false };
        let unpacked: Box<dyn Read> = match archive {
            None => Box::new(source),
            Some(Archive::Gzip) => Box::new(MultiGzDecoder::new(BufReader::with_capacity(READ_AHEAD, source))),
            #[cfg(feature = "zstd")]
            Some(Archive::Zstd) => Box::new(zstd::Decoder::new(source)?),
            #[cfg(not(feature = "zstd"))]
            Some(Archive::Zstd) => {
                let cause = "this is a zstd archive, which needs a build with the feature `zstd`; or unpack it first";
                return Err(Error::new(ErrorKind::NotAGrid, cause).at(1, 1));
            }
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        let reader = decoder.utf8_passthru(true).strip_bom(true).build_with_buffer(unpacked, vec![0; READ_AHEAD])?;
        Ok(Self { reader: Box::new(reader), archive, meter, position, len: 0 })
    }

    /// The size of an input that is no archive, where it is known, and the bytes of it that have been read.
    pub fn size_and_position(&self) -> Option<(usize, usize)> {
        self.meter.size().filter(|_| self.archive.is_none()).map(|size| (size, self.position.read.get()))
    }

    /// Fills `out`, unless the text ends first. Returns the bytes read.
    pub fn read_fully(&mut self, out: &mut [u8]) -> Result<usize> {
        let mut len = 0;
        while len < out.len() {
            let end = out.len().min(len + LARGEST_READ);
            match self.read(&mut out[len..end])? {
                0 => break,
                read => len += read,
            }
            self.meter.check()?;
        }
        self.len += len;
        self.meter.check_length(self.len).map(|()| len)
    }

    /// The damage to an archive that may have caused `fault` in its text. Checksums come after the text that they cover.
    pub fn damage_behind(&mut self, fault: &Error) -> Option<Error> {
        self.archive.filter(|_| fault.line().is_some())?;
        let (mut text, mut searched) = (vec![0; READ_AHEAD], 0);
        while searched < DAMAGE_SEARCH {
            match self.read(&mut text) {
                Ok(0) => break,
                Ok(len) => searched += len,
                Err(damage) => return Some(damage),
            }
        }
        None
    }

    fn read(&mut self, out: &mut [u8]) -> Result<usize> {
        let len = self.reader.read(out).map_err(|error| self.explain(error))?;
        self.position.at_last_text.set(self.position.read.get());
        Ok(len)
    }

    /// The source's own failure if `error` is that, and else the decoder's, in the user's words.
    fn explain(&mut self, error: io::Error) -> Error {
        let (error, archive) = match (error.downcast::<Error>(), self.archive.take()) {
            (Ok(failure), _) => return failure,
            (Err(error), None) => return error.into(),
            (Err(error), Some(archive)) => (error, archive),
        };
        // The `zstd` crate tells its errors apart by libzstd's names for them alone.
        let cause = match error.to_string() {
            _ if error.kind() == io::ErrorKind::UnexpectedEof => "is cut short, or has something after its end",
            name if name.starts_with("Dictionary") => {
                "needs a dictionary; unpack it first, with `zstd -d -D DICTIONARY`"
            }
            name if name.starts_with("Frame requires too much memory") => {
                "needs a window of more than 128 MiB; unpack it first, with `zstd -d --long=31`"
            }
            name if name.starts_with("Allocation error") => {
                let cause = format!("the system refused the memory to unpack this archive; {}", memory::MORE_MEMORY);
                return Error::new(ErrorKind::OutOfMemory, cause);
            }
            _ => "is damaged, and cannot be unpacked",
        };
        Error::new(ErrorKind::NotAGrid, format!("this {archive} archive {cause}")).at(1, 1)
    }
}

/// The input's own bytes, counted. Its failures pass through the decoders as an [`Error`] inside an [`io::Error`].
struct CountedBytes<'s> {
    bytes: Box<dyn Read + 's>,
    meter: &'s Meter<'s>,
    position: Rc<Position>,
    /// The most bytes that may give no text.
    patience: usize,
    /// It is not asked again once it has ended, since a terminal would wait for more.
    has_ended: bool,
}

impl CountedBytes<'_> {
    fn try_read(&mut self, out: &mut [u8]) -> Result<usize> {
        let len = loop {
            match self.bytes.read(out) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => self.meter.check()?,
                outcome => break outcome?,
            }
        };
        self.has_ended = len == 0;
        let read = self.position.read.get() + len;
        self.position.read.set(read);
        self.meter.reach(read)?;
        if read - self.position.at_last_text.get() > self.patience {
            let cause = format!("{} MB of this archive hold no text", self.patience >> 20);
            return Err(Error::new(ErrorKind::NotAGrid, cause).at(1, 1));
        }
        Ok(len)
    }
}

impl Read for CountedBytes<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        if self.has_ended || out.is_empty() { Ok(0) } else { self.try_read(out).map_err(io::Error::other) }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::Compression;
    use flate2::write::GzEncoder;

    use super::*;
    use crate::progress::ProgressRef;

    #[test]
    fn an_archive_that_is_larger_than_its_text_is_not_damaged() {
        let mut member = GzEncoder::new(Vec::new(), Compression::none());
        member.write_all(&[b'L'; 1000]).unwrap();
        let archive = member.finish().unwrap().repeat(DAMAGE_SEARCH / 1000 + 1000);
        let (mut bytes, meter) = (&archive[..], Meter::new(ProgressRef::default(), None, usize::MAX));
        let fault = Error::new(ErrorKind::BadTile, "no tile").at(1, 1);
        assert!(Decoded::new(&mut bytes, &meter).unwrap().damage_behind(&fault).is_none());
    }
}
