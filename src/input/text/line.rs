//! Cutting text into lines.

use crate::{Error, ErrorKind};

const BOM: &[u8] = b"\xEF\xBB\xBF";
/// The bytes that an excerpt shows to either side of its place.
const CONTEXT: usize = 24;
/// The most bytes that are kept of a line. A longer line is never skipped as a title.
pub(super) const LONGEST_KEPT: usize = 16 << 10;

/// A line without its line end.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: u64,
    pub indent: &'a [u8],
    /// What follows the indent, without the blanks at its end.
    pub content: &'a [u8],
}

impl<'a> Line<'a> {
    pub fn new(number: u64, text: &'a [u8]) -> Self {
        // Web pages and mail turn spaces into no-break spaces, which are C2 A0. DOS ends a file with Ctrl-Z, which is 1A.
        let mut content = text;
        while let [b' ' | b'\t' | b'\x0C', after @ ..] | [0xC2, 0xA0, after @ ..] = content {
            content = after;
        }
        let indent = &text[..text.len() - content.len()];
        while let [before @ .., b' ' | b'\t' | b'\x0C' | 0x1A] | [before @ .., 0xC2, 0xA0] = content {
            content = before;
        }
        Self { number, indent, content }
    }

    /// The lines of `text`, counted from `first`.
    pub fn all(text: &'a [u8], first: u64) -> impl Iterator<Item = Self> {
        let next = |split: &Split<'a>| (!split.rest.is_empty()).then(|| Split::new(split.rest));
        let splits = std::iter::successors(Some(Split::new(text)), next);
        splits.zip(first..).map(|(split, number)| Self::new(number, split.line))
    }

    /// The first of the `lines` that holds `needle`, and its offset there.
    pub fn find(mut lines: impl Iterator<Item = Self>, needle: &[u8]) -> Option<(Self, usize)> {
        lines.find_map(|line| Some((line, memchr::memmem::find(line.content, needle)?)))
    }

    /// Places `error` so many bytes into the content.
    pub fn place(&self, error: Error, offset: usize) -> Error {
        let characters = |text: &[u8]| text.iter().filter(|&&byte| byte & 0xC0 != 0x80).count();
        error.at(self.number, (characters(self.indent) + characters(&self.content[..offset]) + 1) as u64)
    }

    /// An error at `offset`, which shows the text around it.
    pub fn fault(&self, kind: ErrorKind, offset: usize, cause: impl Into<String>) -> Error {
        self.place(Error::new(kind, cause).with_excerpt(excerpt(self.content, offset)), offset)
    }
}

/// A line, or the beginning of a long one, that outlives the window that it was read through.
pub(super) struct KeptLine {
    number: u64,
    indent: Vec<u8>,
    content: Vec<u8>,
}

impl KeptLine {
    pub fn new(line: &Line) -> Self {
        let content = line.content[..line.content.len().min(LONGEST_KEPT)].to_vec();
        Self { number: line.number, indent: line.indent.to_vec(), content }
    }

    pub fn line(&self) -> Line<'_> {
        Line { number: self.number, indent: &self.indent, content: &self.content }
    }
}

/// The first line of a text.
pub(super) struct Split<'a> {
    pub line: &'a [u8],
    /// LF, CRLF, CR CR LF or CR. It is empty if the text ends first.
    pub end: &'a [u8],
    pub rest: &'a [u8],
}

impl<'a> Split<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let (line, after) = text.split_at(memchr::memchr2(b'\n', b'\r', text).unwrap_or(text.len()));
        let (end, rest) = after.split_at(match after {
            [] => 0,
            [b'\r', b'\r', b'\n', ..] => 3,
            [b'\r', b'\n', ..] => 2,
            _ => 1,
        });
        Self { line, end, rest }
    }

    /// Whether more text could change the line or its end.
    pub fn is_open(&self) -> bool {
        matches!((self.end, self.rest), (b"", _) | (b"\r", b"" | b"\r"))
    }
}

/// Where the text begins after its byte order marks. Joining files or saving twice can leave several.
pub(crate) fn after_marks(text: &[u8]) -> usize {
    text.as_chunks::<3>().0.iter().take_while(|&mark| mark == BOM).count() * BOM.len()
}

/// The text around `offset`, in quotes, with nothing in it that a terminal would act on.
pub(super) fn excerpt(text: &[u8], offset: usize) -> String {
    let start = offset.saturating_sub(CONTEXT);
    let end = text.len().min(start + 2 * CONTEXT);
    let mut shown = String::from(if start > 0 { "…\"" } else { "\"" });
    for character in String::from_utf8_lossy(&text[start..end]).chars() {
        match character {
            '\\' | '\'' | '"' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown + if end < text.len() { "\"…" } else { "\"" }
}
