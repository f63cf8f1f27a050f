//! Which lines around a grid are skipped.
//!
//! Skipping a row would give the answer for another grid. So a line is skipped only if it is plainly something else,
//! which takes all of these:
//!
//! 1. It has few tiles, and no run of them that could be a row.
//! 2. It lacks a row's shape, which a row in other letters would have.
//! 3. It is valid text, and either far shorter than a row or of a known kind: words, markup, numbers or punctuation.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::line::{LONGEST_KEPT, Line};
use super::spelling::{QUOTES, SEPARATORS};
use crate::Puzzle;
use crate::input::alphabet::Alphabet;

/// So many tiles in a row stand in no prose.
const TILE_RUN: usize = 5;
/// The most characters in a title of no known kind, such as a date or a version.
const LONGEST_WORDLESS: usize = 24;
/// What opens and what closes a fence, a string or a list.
const PAIRS: [(&str, &str); 10] = [
    ("```", "```"),
    ("~~~", "~~~"),
    ("'''", "'''"),
    ("`", "`"),
    ("\"", "\""),
    ("'", "'"),
    ("[", "]"),
    ("(", ")"),
    ("{", "}"),
    ("<pre", "</pre"),
];

/// Why a line that is no row is not skipped either.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    /// It is of no known kind, or is mostly tiles.
    Damaged,
    /// It is as wide as a row, or has as many cells.
    RowShaped,
    /// It holds a run of tiles beside other text.
    SharedLine,
    SpreadsheetError,
    OtherEncoding,
}

/// `None` if `content` may be skipped beside rows of this `width`. Without one, it is judged as beside very wide rows.
pub(super) fn doubt(content: &[u8], alphabet: Alphabet, width: Option<usize>) -> Option<Doubt> {
    let width = width.unwrap_or(usize::MAX);
    let text = &*String::from_utf8_lossy(&content[..content.len().min(LONGEST_KEPT)]);
    let cells: Vec<&str> = text.split(is_separator).filter(|cell| !cell.is_empty()).collect();
    let longest_run = outline(text, alphabet).split(' ').map(str::len).max().unwrap_or(0);
    let tiles = outline(without_marks(text), alphabet).matches('.').count();
    // One tile may have turned into a word, as in `L.nanL`.
    let is_nearly_a_row = tiles > 0 && tiles + 1 >= width && !is_phrase(text);
    let has_code = text.contains(['`', '$', '<', '>', ':', '=']) || text.find(['"', '\'']).is_some_and(|at| at > 0);
    // A margin, as in Kotlin's `|"""`, makes the rows' first column something else than tiles.
    let has_margin = alphabet.puzzle == Puzzle::Beam && text.starts_with('|');

    if text.chars().any(|character| is_two_tiles(character, alphabet)) {
        Some(Doubt::OtherEncoding)
    } else if cells.iter().any(|cell| is_spreadsheet_error(cell)) && cells.len() <= width.min(tiles + 1) {
        Some(Doubt::SpreadsheetError)
    } else if longest_run >= width.min(TILE_RUN) || is_nearly_a_row || has_margin {
        Some(if has_code || has_word(text) { Doubt::SharedLine } else { Doubt::Damaged })
    } else if is_row_shaped(text, &cells, width, alphabet) {
        Some(Doubt::RowShaped)
    } else if content.len() > LONGEST_KEPT || !is_other_text(text, tiles, width) {
        Some(if has_code && tiles > 0 { Doubt::SharedLine } else { Doubt::Damaged })
    } else {
        None
    }
}

/// Whether `text` has as many characters as a row has tiles, or as many `cells` that are not the words of a phrase.
fn is_row_shaped(text: &str, cells: &[&str], width: usize, alphabet: Alphabet) -> bool {
    let unseparated = cells.iter().map(|cell| cell.chars().count()).sum();
    let is_as_wide = [text.chars().count(), unseparated].contains(&width) && !is_phrase(text) && !is_markup(text);
    let tile_cells = cells.iter().filter(|cell| matches!(cell.as_bytes(), [byte] if alphabet.holds(*byte))).count();
    let repeats = 2 * cells.iter().collect::<BTreeSet<_>>().len() <= cells.len() + 1;
    is_as_wide || cells.len() == width && width > 1 && (!has_word(text) || 2 * tile_cells >= width || repeats)
}

/// Whether `text` is valid, outweighs its `tiles`, and is of a known kind or at most half as long as a row.
fn is_other_text(text: &str, tiles: usize, width: usize) -> bool {
    let characters = text.chars().filter(|&character| !is_separator(character)).count();
    // A phrase from an old editor may have a few letters that are not UTF-8.
    let invalid = text.matches(char::REPLACEMENT_CHARACTER).count();
    let is_valid = invalid == 0 || is_phrase(text) && 5 * invalid <= characters;
    let has_control = text.contains(|character: char| character.is_control() && !matches!(character, '\t' | '\x0C'));
    let is_numbers_or_punctuation =
        tiles == 0 && text.is_ascii() && (text.contains(char::is_numeric) || !text.contains(char::is_alphabetic));
    let is_known = has_word(text) || is_markup(text) || is_numbers_or_punctuation;
    is_valid
        && !has_control
        && 2 * tiles < characters.max(1)
        && (is_known || characters <= LONGEST_WORDLESS.min(width / 2))
}

/// Whether `content` is words, and not the opening of a fence, a string or a list.
pub(super) fn is_title(content: &[u8]) -> bool {
    let text = String::from_utf8_lossy(content);
    has_word(&text) && !text.starts_with(['`', '~']) && !text.ends_with(['`', '"', '\'', '[', '(', '{', '>', ']'])
}

/// A line that opens or closes something whose other end is missing, so that rows may be missing too.
pub(super) fn unmatched<'a>(lines: &[Line<'a>]) -> Option<(Line<'a>, &'static str)> {
    let texts: Vec<Cow<str>> = lines.iter().map(|line| String::from_utf8_lossy(line.content)).collect();
    let count = |mark: &str| texts.iter().map(|text| text.matches(mark).count()).sum::<usize>();
    PAIRS.into_iter().find_map(|(open, close)| {
        let is_balanced = if open == close { count(open) % 2 == 0 } else { count(open) == count(close) };
        // Within prose, a single character need not pair up: `1) first` or `a 5" disk`.
        let opens = |text: &Cow<str>| text.ends_with(open) || open.len() > 1 && text.contains(open);
        let index = texts.iter().position(|text| opens(text) || text.starts_with(close)).filter(|_| !is_balanced)?;
        Some((lines[index], if opens(&texts[index]) { open } else { close }))
    })
}

fn is_separator(character: char) -> bool {
    u8::try_from(character).is_ok_and(|byte| SEPARATORS.contains(&byte) || QUOTES.contains(&byte) || byte == 0xA0)
}

/// Whether `text` has three letters in a row that are not all alike.
fn has_word(text: &str) -> bool {
    let characters: Vec<char> = text.chars().map(|character| character.to_ascii_lowercase()).collect();
    let is_word = |three: &[char]| three.iter().all(|letter| letter.is_alphabetic()) && three[1..] != three[..2];
    characters.windows(3).any(is_word)
}

fn is_phrase(text: &str) -> bool {
    has_word(text) && text.contains([' ', '\t'])
}

/// Whether `text` is a fence, a tag or a bracket.
fn is_markup(text: &str) -> bool {
    let has_fence = ["```", "~~~", "\"\"\"", "'''"].iter().any(|fence| text.contains(fence));
    let is_named_or_bare = has_word(text) || !text.contains(char::is_alphanumeric);
    text.is_ascii() && (has_fence || text.starts_with(['`', '<', '[', ']', '{', '}']) && is_named_or_bare)
}

/// `text` with a `.` for each tile, nothing for separators and tags, and a space for everything else.
///
/// A `?` extends a run of tiles, but is not counted as one. It stands for `l`, which is likelier a letter, and for the
/// further dots of an ellipsis.
fn outline(text: &str, alphabet: Alphabet) -> String {
    let (mut outline, mut rest) = (String::new(), text);
    while let Some(first) = rest.chars().next() {
        let tag = (first == '<').then(|| tag_len(rest)).flatten();
        outline += match first {
            _ if tag.is_some() || is_separator(first) => "",
            'l' if alphabet.holds(b'l') => "?",
            _ if first.is_ascii() && alphabet.holds(first as u8) => ".",
            // Editors make these of `...` and `--`.
            '…' => ".??",
            '–' | '—' if alphabet.puzzle == Puzzle::Beam => ".",
            _ => " ",
        };
        rest = &rest[tag.unwrap_or(first.len_utf8())..];
    }
    outline
}

/// The length of the HTML tag that `text` begins with.
fn tag_len(text: &str) -> Option<usize> {
    let inside = text[1..].strip_prefix('/').unwrap_or(&text[1..]);
    let end = inside.find(['<', '>']).filter(|&end| inside[end..].starts_with('>'))?;
    let is_named = inside.starts_with(|first: char| first.is_ascii_alphabetic() && first != 'L');
    is_named.then_some(text.len() - inside.len() + end + 1)
}

/// `text` without the marks of a heading, a comment or a raw string: `## Title`, `// note`, `--- Title ---`, `"#;`.
fn without_marks(text: &str) -> &str {
    let Some((mark, rest)) = text.split_once(' ') else { return text.strip_prefix("\"#").unwrap_or(text) };
    let is_mark = ['#', '/', '-'].iter().any(|&one| mark.chars().all(|each| each == one));
    if is_mark && rest.contains(char::is_alphanumeric) { rest.strip_suffix(mark).unwrap_or(rest) } else { text }
}

/// Whether `cell` is what a spreadsheet leaves of a row that it took for a formula, such as `#NAME?` or `Err:510`.
fn is_spreadsheet_error(cell: &str) -> bool {
    let Some(code) = cell.strip_prefix('#') else { return cell.starts_with("Err:") };
    let is_capitals =
        code.contains(|letter: char| letter.is_uppercase() && letter != 'L') && !code.contains(char::is_lowercase);
    is_capitals && (code.ends_with(['?', '!']) || code.starts_with("N/"))
}

/// Whether `character` is what UTF-16 makes of two bytes of a row.
fn is_two_tiles(character: char, alphabet: Alphabet) -> bool {
    let Ok(bytes) = u16::try_from(u32::from(character)).map(u16::to_le_bytes) else { return false };
    bytes.iter().any(|&byte| alphabet.holds(byte))
        && bytes.iter().all(|&byte| alphabet.holds(byte) || b"\r\n,;".contains(&byte))
}
