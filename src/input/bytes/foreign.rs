//! The kinds of file that people bring in place of a grid.

use crate::{Error, ErrorKind, Result};

/// The bytes that are looked at.
const HEAD: usize = 1024;
/// How each kind of archive begins. gzip and zstd get here only from inside another archive.
const ARCHIVES: [(&[u8], &str); 8] = [
    (b"PK\x03\x04", "zip"),
    (b"BZh9", "bzip2"),
    (b"\xFD7zXZ", "xz"),
    (b"7z\xBC\xAF", "7z"),
    (b"Rar!\x1A", "rar"),
    (b"\x04\x22\x4D\x18", "lz4"),
    (b"\x1F\x8B", "gzip"),
    (b"\x28\xB5\x2F\xFD", "zstd"),
];
/// What the first entries in the zip archive of a workbook hold.
const WORKBOOK_MARKS: [&str; 4] = ["[content_types].xml", "docprops/", "xl/", "opendocument.spreadsheet"];
/// Only whole pages count, since a title may be in markup too.
const PAGE_TAGS: [&str; 5] = ["<!doctype", "<html", "<head", "<body", "<?xml"];
const LOG_IN_NOTICES: [&str; 3] = ["puzzle inputs differ by user", "please log in", "please don't repeatedly"];

pub(crate) const ERROR_REPLY: &str = "this is a server's error reply, not a grid; download the input again";

/// Fails if `head` is the beginning of such a file.
pub(crate) fn refuse(head: &[u8]) -> Result<()> {
    match cause(&head[..head.len().min(HEAD)]) {
        Some(cause) => Err(Error::new(ErrorKind::NotAGrid, cause).at(1, 1)),
        None => Ok(()),
    }
}

/// Whether the first `line` of a text with no grid in it is what a server answers to a failed request.
pub(crate) fn is_error_reply(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line).to_lowercase();
    matches!(line.as_bytes(), [b'4' | b'5', b'0'..=b'9', b'0'..=b'9', b' ' | b':', ..])
        || ["http/", "error", "not found", "forbidden", "unauthorized", "bad "].iter().any(|word| line.contains(word))
}

fn cause(head: &[u8]) -> Option<String> {
    let words = String::from_utf8_lossy(head.trim_ascii_start()).to_lowercase();
    let is_tar = head.get(257..262) == Some(b"ustar");
    let archive = ARCHIVES.iter().find(|(magic, _)| head.starts_with(magic)).map(|&(_, name)| name);
    let is_workbook = archive == Some("zip") && WORKBOOK_MARKS.iter().any(|mark| words.contains(mark));
    // A zero after lines of text is a damaged grid, and its place is worth telling.
    let has_early_zero =
        memchr::memchr(0, head).is_some_and(|zero| !head[..zero].is_ascii() || !head[..zero].contains(&b'\n'));

    let cause = if head.starts_with(b"\0GITCRYPT\0") {
        "this file is locked by git-crypt; run `git-crypt unlock` in its repository"
    } else if words.starts_with("version https://git-lfs.github.com/spec/") {
        "this is a Git LFS pointer, not the grid that it stands for; run `git lfs pull` in its repository"
    } else if is_workbook || head.starts_with(b"\xD0\xCF\x11\xE0") {
        "this is a workbook or another office document; save it as CSV, or as plain text"
    } else if let Some(name) = archive.or(is_tar.then_some("tar")) {
        return Some(format!("this is an archive ({name}), not a grid; unpack it first, or pipe the unpacked text in"));
    } else if has_early_zero || head.starts_with(b"%PDF") {
        "this is a binary file, or UTF-16 with no byte order mark, or UTF-32; save the grid as UTF-8 text"
    } else if words.starts_with("{\\rtf") {
        "this is a rich text document; save the grid as plain text"
    } else if PAGE_TAGS.iter().any(|tag| words.starts_with(tag)) {
        "this is a saved web page, not a grid; save the puzzle input as plain text"
    } else if LOG_IN_NOTICES.iter().any(|notice| words.starts_with(notice)) {
        "this is a web site's log-in or error page, not a grid; log in and download the input again"
    } else {
        return None;
    };
    Some(cause.to_owned())
}
