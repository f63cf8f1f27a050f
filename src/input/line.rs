//! Cutting text into lines.

use crate::Error;

/// A line without its line end.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: u64,
    pub indent: &'a [u8],
    /// What follows the indent, without the spaces at its end.
    pub content: &'a [u8],
}

impl<'a> Line<'a> {
    pub fn new(number: u64, text: &'a [u8]) -> Self {
        // Web pages and mail turn spaces into no-break spaces, which are C2 A0. A form feed is as invisible.
        let mut content = text;
        while let [b' ' | b'\t' | b'\x0C', after @ ..] | [0xC2, 0xA0, after @ ..] = content {
            content = after;
        }
        let indent = &text[..text.len() - content.len()];
        while let [before @ .., b' ' | b'\t' | b'\x0C'] | [before @ .., 0xC2, 0xA0] = content {
            content = before;
        }
        Self { number, indent, content }
    }

    /// Places `error` so many bytes into the content.
    pub fn blame(&self, error: Error, offset: usize) -> Error {
        error.at(self.number, (characters(self.indent) + characters(&self.content[..offset]) + 1) as u64)
    }
}

/// A line that outlives the window that it was read through.
pub(super) struct KeptLine {
    number: u64,
    indent: Vec<u8>,
    content: Vec<u8>,
}

impl KeptLine {
    pub fn new(line: &Line) -> Self {
        Self { number: line.number, indent: line.indent.to_vec(), content: line.content.to_vec() }
    }

    pub fn line(&self) -> Line<'_> {
        Line { number: self.number, indent: &self.indent, content: &self.content }
    }
}

/// The first line of a text.
pub(super) struct Split<'a> {
    pub line: &'a [u8],
    /// LF, CRLF, CR CR LF or CR. It is empty if the text ends first, or after a zero byte, which no text holds.
    pub end: &'a [u8],
    pub rest: &'a [u8],
}

impl<'a> Split<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        let found = memchr::memchr3(b'\n', b'\r', 0, text).unwrap_or(text.len());
        let (line_len, end_len) = match text[found..] {
            [] => (found, 0),
            [0, ..] => (found + 1, 0),
            [b'\r', b'\r', b'\n', ..] => (found, 3),
            [b'\r', b'\n', ..] => (found, 2),
            _ => (found, 1),
        };
        let (line, after) = text.split_at(line_len);
        let (end, rest) = after.split_at(end_len);
        Self { line, end, rest }
    }

    /// Whether more text could change the line or its end.
    pub fn is_open(&self) -> bool {
        match self.end {
            b"" => !self.line.ends_with(b"\0"),
            b"\r" => matches!(self.rest, b"" | b"\r"),
            _ => false,
        }
    }
}

/// The characters in `text`, if it is UTF-8.
pub(super) fn characters(text: &[u8]) -> usize {
    text.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}
