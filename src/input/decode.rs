//! From a stream's bytes to its text: gzip or zstd is unpacked, and UTF-16 becomes UTF-8.

use std::io::{self, BufReader, Cursor, Read};

use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use structured_zstd::decoding::{
    ContentChecksum, MAXIMUM_ALLOWED_WINDOW_SIZE, StreamingDecoder, read_frame_header_info,
};

use crate::{Result, memory};

/// The bytes by which a stream is known.
const HEAD: usize = 4 << 10;
/// The bytes of an archive, or of UTF-16, that are read at a time.
const READ_AHEAD: usize = 64 << 10;
const BOM: &[u8] = b"\xEF\xBB\xBF";

type Reader<'r> = Box<dyn Read + 'r>;

/// The first bytes of a stream, and the rest.
pub(super) struct Peeked<'r> {
    pub head: Vec<u8>,
    rest: Reader<'r>,
}

impl<'r> Peeked<'r> {
    pub fn new(mut rest: Reader<'r>) -> io::Result<Self> {
        let mut head = Vec::with_capacity(HEAD);
        rest.by_ref().take(HEAD as u64).read_to_end(&mut head)?;
        Ok(Self { head, rest })
    }

    /// The whole stream.
    pub fn into_reader(self) -> Reader<'r> {
        Box::new(Cursor::new(self.head).chain(self.rest))
    }

    /// The kind of archive that the stream is, if it can be unpacked.
    pub fn archive(&self) -> Option<Archive> {
        let gzip = infer::archive::is_gz(&self.head).then_some(Archive::Gzip);
        gzip.or_else(|| infer::archive::is_zst(&self.head).then_some(Archive::Zstd))
    }

    /// Fails if the window of a first zstd frame does not fit in memory. The decoder would end the process for it.
    pub fn check_room(&self) -> Result<()> {
        let window = read_frame_header_info(&self.head, false).map_or(0, |header| header.window_size);
        memory::ensure(window.min(MAXIMUM_ALLOWED_WINDOW_SIZE), &"unpacking this zstd archive", memory::MORE_MEMORY)
    }

    /// The stream's encoding, if that is UTF-16. A grid's characters are ASCII, so even without a mark its zeros give
    /// it away.
    pub fn utf16(&self) -> Option<&'static encoding_rs::Encoding> {
        match self.head[..] {
            [0xFF, 0xFE, ..] | [1..0x80, 0, 1..0x80, 0, ..] => Some(UTF_16LE),
            [0xFE, 0xFF, ..] | [0, 1..0x80, 0, 1..0x80, ..] => Some(UTF_16BE),
            _ => None,
        }
    }

    /// The text in the stream, as UTF-8 with no byte order mark.
    pub fn into_text(mut self) -> io::Result<Self> {
        if let Some(archive) = self.archive() {
            self = Self::new(archive.unpack(self.into_reader()))?;
        }
        if let Some(encoding) = self.utf16() {
            let units = BufReader::with_capacity(READ_AHEAD, WholeUnits { bytes: self.into_reader(), odd: None });
            self = Self::new(Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(units)))?;
        }
        self.head.drain(..after_marks(&self.head));
        Ok(self)
    }
}

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Archive {
    Gzip,
    Zstd,
}

impl Archive {
    /// All the members or frames in a row, each held to its checksum.
    fn unpack(self, packed: Reader) -> Reader {
        let packed = BufReader::with_capacity(READ_AHEAD, packed);
        match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(packed)),
            Self::Zstd => {
                let mut frames = StreamingDecoder::new(packed);
                frames.decoder_mut().set_content_checksum(ContentChecksum::Verify);
                Box::new(frames)
            }
        }
    }
}

/// Where the text begins after its byte order marks. Joining files or saving twice can leave several.
pub(super) fn after_marks(text: &[u8]) -> usize {
    text.as_chunks::<3>().0.iter().take_while(|&mark| mark == BOM).count() * BOM.len()
}

/// UTF-16 without a last odd byte that is a Ctrl-Z or a line end, which a byte-wise tool has added.
struct WholeUnits<R> {
    bytes: R,
    /// The first half of a unit.
    odd: Option<u8>,
}

impl<R: Read> Read for WholeUnits<R> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        debug_assert!(out.len() >= 2);
        loop {
            let held = usize::from(self.odd.is_some());
            out[0] = self.odd.unwrap_or(0);
            let len = held + self.bytes.read(&mut out[held..])?;
            if len == held {
                return Ok(usize::from(self.odd.take().is_some_and(|byte| !b"\x1A\n".contains(&byte))));
            }
            self.odd = (len % 2 == 1).then(|| out[len - 1]);
            if len >= 2 {
                return Ok(len - len % 2);
            }
        }
    }
}
