//! The kinds of file that people bring in place of a grid.

use crate::{Error, ErrorKind, Result};

/// The bytes that are looked at.
const HEAD: usize = 1024;
const ARCHIVE_ENDINGS: [&str; 12] = ["7z", "Z", "bz2", "bz3", "gz", "lz", "lz4", "rar", "tar", "xz", "zip", "zst"];
/// Only whole pages count, since a title may be in markup too.
const PAGE_TAGS: [&str; 5] = ["<!doctype", "<html", "<head", "<body", "<?xml"];
const NOTICES: [&str; 4] =
    ["puzzle inputs differ by user", "please log in", "please don't repeatedly", "404 not found"];

/// Fails if a text that begins with `head` is one of them.
pub(super) fn refuse(head: &[u8]) -> Result<()> {
    match cause(&head[..head.len().min(HEAD)]) {
        Some(cause) => Err(Error::new(ErrorKind::NotAGrid, cause).at(1, 1)),
        None => Ok(()),
    }
}

fn cause(head: &[u8]) -> Option<String> {
    let words = String::from_utf8_lossy(head.trim_ascii_start()).to_lowercase();
    // Some magic numbers are two letters, with which a title may begin as well.
    let has_control = head.iter().any(|byte| *byte < b' ' && !b"\t\n\x0C\r\x1A".contains(byte));
    let kind = infer::get(head).filter(|kind| has_control || ["bz2", "pdf", "zst"].contains(&kind.extension()));
    let ending = kind.map_or("", |kind| kind.extension());
    // A zero after lines of text is a damaged grid, and its place is worth telling.
    let has_early_zero =
        memchr::memchr(0, head).is_some_and(|zero| !head[..zero].is_ascii() || !head[..zero].contains(&b'\n'));

    let cause = if head.starts_with(b"\0GITCRYPT\0") {
        "this file is locked by git-crypt; run `git-crypt unlock` in its repository"
    } else if words.starts_with("version https://git-lfs.github.com/spec/") {
        "this is a Git LFS pointer, not the grid that it stands for; run `git lfs pull` in its repository"
    } else if ARCHIVE_ENDINGS.contains(&ending) {
        let name =
            kind?.mime_type().rsplit(['/', '.']).next()?.trim_start_matches("x-").trim_end_matches("-compressed");
        return Some(format!(
            "this is a compressed file ({name}), not a grid; unpack it first, or pipe the unpacked text in"
        ));
    } else if has_early_zero || ending == "pdf" {
        let guess = kind.map(|kind| format!("; it looks like {}", kind.mime_type())).unwrap_or_default();
        return Some(format!("this is a binary file, not the text of a grid{guess}"));
    } else if words.starts_with("{\\rtf") {
        "this is a rich text document; save the grid as plain text"
    } else if PAGE_TAGS.iter().any(|tag| words.starts_with(tag)) {
        "this is a saved web page, not a grid; save the puzzle input as plain text"
    } else if NOTICES.iter().any(|notice| words.starts_with(notice)) {
        "this is a web site's log-in or error page, not a grid; log in and download the input again"
    } else {
        return None;
    };
    Some(cause.to_owned())
}
