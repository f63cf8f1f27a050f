//! Telling a *note*, which is a title, comment or code fence, from a damaged row.
//!
//! Skipping a row would give a wrong answer, so a line is a note only if nothing about it suggests a row.

use super::format::{self, Alphabet, Format, QUOTES, SEPARATORS};
use super::line::characters;

/// The longest note, in bytes.
pub(super) const LONGEST_NOTE: usize = 16 << 10;
/// So many tiles in a row stand in no prose.
const TILE_RUN: usize = 5;
/// What opens or closes a string or a block of markup: C++'s raw strings, quotes, a word processor's quotes, and the
/// halves of tags that span lines. One that begins with another comes first.
const DELIMITERS: [&str; 13] = ["\"(", ")\"", "\"", "'", "`", "‘", "’", "“", "”", "<![CDATA[", "]]>", "<!--", "-->"];

/// Why prose is taken for a row all the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Suspicion {
    AsWide,
    BesideCode,
    /// It is no prose once the rows' separators or quotes are left out.
    Damaged,
}

/// Whether `text` is short, is mostly not tiles, and has no long run of them.
pub(super) fn is_prose(text: &[u8], alphabet: Alphabet) -> bool {
    let is_control = |&byte: &u8| byte < b' ' && !b"\t\x0C".contains(&byte);
    text.len() <= LONGEST_NOTE
        && !text.iter().any(is_control)
        && !is_mostly_tiles(text, alphabet)
        && longest_run(text, alphabet) < TILE_RUN
}

/// What speaks against skipping the prose in `text`, beside rows of this format and of one of these widths.
pub(super) fn suspect(text: &[u8], alphabet: Alphabet, format: Format, widths: [usize; 2]) -> Option<Suspicion> {
    let bare = without(text, SEPARATORS);
    let (as_wide, is_shaped_like_a_row) = match format {
        Format::Bare => (widths.contains(&characters(text)), false),
        Format::Separated(separator) => {
            let fields = || text.split(|&byte| byte == separator);
            let as_wide = widths.contains(&fields().count()) && fields().all(|field| characters(field) == 1);
            (as_wide, 3 * (text.len() - bare.len()) >= text.len())
        }
        Format::Quoted => {
            let as_wide = format::unquote(text).is_some_and(|inside| widths.contains(&characters(inside)));
            (as_wide, text.iter().take(2).any(|byte| QUOTES.contains(byte)))
        }
    };
    let is_damaged = is_shaped_like_a_row && is_mostly_tiles(&without(&bare, QUOTES), alphabet)
        || matches!(format, Format::Separated(_)) && longest_run(&bare, alphabet) >= TILE_RUN;
    if as_wide {
        Some(Suspicion::AsWide)
    } else if run_beside_code(text, alphabet) >= widths[0].min(widths[1]) {
        Some(Suspicion::BesideCode)
    } else {
        is_damaged.then_some(Suspicion::Damaged)
    }
}

/// The longest run of tiles that touches a quote, a backtick or a tag, separators aside.
pub(super) fn run_beside_code(text: &[u8], alphabet: Alphabet) -> usize {
    let (mut longest, mut run, mut after_code) = (0, 0, false);
    let mut rest = text;
    while let [byte, ..] = rest {
        let delimiter = || DELIMITERS.iter().find(|delimiter| rest.starts_with(delimiter.as_bytes()));
        let code_len = tag_len(rest).or_else(|| delimiter().map(|delimiter| delimiter.len())).unwrap_or(0);
        if code_len > 0 {
            (longest, run, after_code) = (longest.max(run), 0, true);
        } else if alphabet.holds(*byte) {
            run += 1;
            longest = longest.max(if after_code { run } else { 0 });
        } else if !SEPARATORS.contains(byte) {
            (run, after_code) = (0, false);
        }
        rest = &rest[code_len.max(1)..];
    }
    longest
}

/// The length of the tag that `text` begins with, as in HTML or in a forum's `[code]`.
fn tag_len(text: &[u8]) -> Option<usize> {
    /// Without a bound, a line of opening brackets would take quadratic time.
    const LONGEST_TAG: usize = 1 << 10;
    let text = &text[..text.len().min(LONGEST_TAG)];
    match text {
        [b'<', b'/', first, ..] | [b'<', first, ..] if first.is_ascii_alphabetic() || *first == b'!' => {
            memchr::memchr(b'>', text).map(|end| end + 1)
        }
        [b'[', ..] => {
            let is_tag =
                |tag: &&&str| text.get(..tag.len()).is_some_and(|head| head.eq_ignore_ascii_case(tag.as_bytes()));
            ["[code]", "[/code]"].iter().find(is_tag).map(|tag| tag.len())
        }
        _ => None,
    }
}

/// Whether `text` only opens or closes a list, such as a JSON array.
pub(super) fn is_bracket(text: &[u8]) -> bool {
    matches!(text, b"[" | b"]" | b"]," | b"];")
}

fn is_mostly_tiles(text: &[u8], alphabet: Alphabet) -> bool {
    let tiles = text.iter().filter(|&&byte| alphabet.holds(byte)).count();
    tiles > 0 && 2 * tiles >= characters(text)
}

pub(super) fn longest_run(text: &[u8], alphabet: Alphabet) -> usize {
    text.split(|&byte| !alphabet.holds(byte)).map(<[u8]>::len).max().unwrap_or(0)
}

fn without(text: &[u8], bytes: &[u8]) -> Vec<u8> {
    text.iter().copied().filter(|byte| !bytes.contains(byte)).collect()
}
