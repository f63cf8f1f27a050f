//! What a file is, by its first bytes: UTF-8, UTF-16, or no grid at all.

use crate::{Error, ErrorKind, Result, memory};

pub(super) const BOM: &[u8] = b"\xEF\xBB\xBF";

/// Where the text begins after its byte order marks. Joining files or saving twice can leave several.
pub(super) fn after_marks(text: &[u8]) -> usize {
    text.as_chunks::<3>().0.iter().take_while(|&mark| mark == BOM).count() * BOM.len()
}

/// The text as UTF-8, if it is UTF-16. A grid's characters are ASCII, so even without a mark its zeros give it away.
pub(super) fn from_utf16(text: &[u8]) -> Result<Option<Vec<u8>>> {
    let unit = match text {
        [0xFF, 0xFE, ..] | [1..0x80, 0, 1..0x80, 0, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] | [0, 1..0x80, 0, 1..0x80, ..] => u16::from_be_bytes,
        _ => return Ok(None),
    };
    let (units, odd) = text.as_chunks();
    let characters = char::decode_utf16(units.iter().map(|&pair| unit(pair)));
    let characters = characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER));
    // Half a character is a fault like any other, unless it is a Ctrl-Z or a line end that a byte-wise tool added.
    let odd = odd.iter().map(|&byte| if b"\x1A\n".contains(&byte) { byte.into() } else { char::REPLACEMENT_CHARACTER });
    let mut utf8 = Vec::new();
    for character in characters.chain(odd) {
        memory::reserve(&mut utf8, 4)?;
        utf8.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        // This will be refused, and what follows may be a hole of terabytes.
        if character == '\0' {
            break;
        }
    }
    Ok(Some(utf8))
}

/// Refuses the kinds of file that people bring in place of a grid.
pub(super) fn refuse_foreign(text: &[u8]) -> Result<()> {
    const PACKED: [(&[u8], &str); 7] = [
        (b"\x1F\x8B", "gzip"),
        (b"\x28\xB5\x2F\xFD", "zstd"),
        (b"\xFD7zXZ", "xz"),
        (b"BZh", "bzip2"),
        (b"\x04\x22\x4D\x18", "lz4"),
        (b"PK\x03\x04", "zip"),
        (b"7z\xBC\xAF", "7z"),
    ];
    const MARKUP: [&str; 5] = ["<!doctype", "<html", "<head", "<body", "<?xml"];
    const NOTICES: [&str; 4] =
        ["puzzle inputs differ by user", "please log in", "please don't repeatedly", "404 not found"];

    let head = &text[..text.len().min(1024)];
    let words = String::from_utf8_lossy(head.trim_ascii_start()).to_lowercase();
    // A zero after lines of text is a damaged grid, and its place is worth telling.
    let has_early_zero =
        memchr::memchr(0, head).is_some_and(|zero| !head[..zero].is_ascii() || !head[..zero].contains(&b'\n'));
    let cause = if let Some((_, name)) = PACKED.iter().find(|(magic, _)| head.starts_with(magic)) {
        format!("this is a compressed file ({name}), not a grid; unpack it first, or pipe the unpacked text in")
    } else if has_early_zero || head.starts_with(b"%PDF-") {
        "this is a binary file, not the text of a grid".to_owned()
    } else if words.starts_with("{\\rtf") {
        "this is a rich text document; save the grid as plain text".to_owned()
    } else if MARKUP.iter().any(|tag| words.starts_with(tag)) {
        "this is a saved web page, not a grid; save the puzzle input as plain text".to_owned()
    } else if NOTICES.iter().any(|notice| words.starts_with(notice)) {
        "this is a web site's log-in or error page, not a grid; log in and download the input again".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::NotAGrid, cause).at(1, 1))
}
