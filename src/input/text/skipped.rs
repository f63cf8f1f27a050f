//! Which lines around a grid are skipped.
//!
//! Skipping a row would give the answer for another grid. So a line is skipped only if it is plainly something else,
//! which takes all of these:
//!
//! 1. It has few tiles, does not begin with a run of them, and has no part that could be a row.
//! 2. It lacks a row's shape, which a row in other letters or in a code would have.
//! 3. It is valid text, and either far shorter than a row or of a known kind: words, a comment, markup, numbers or punctuation.
//! 4. It does not say that rows are missing.

use std::collections::BTreeSet;

use super::line::LONGEST_KEPT;
use super::spelling::{QUOTES, SEPARATORS};
use super::tokens::{is_date, is_spreadsheet_error, may_be_encoded, may_be_error};
use crate::Puzzle;
use crate::input::alphabet::Alphabet;

/// Prose never has so many consecutive tiles.
const TILE_RUN: usize = 5;
/// The most characters in a title of no known kind, such as a date or a version.
const LONGEST_WORDLESS: usize = 24;
/// Prose never begins with so many tiles.
const LEADING_RUN: usize = 3;
/// What a rule across the page is drawn with.
const RULES: [char; 8] = ['=', '*', '~', '_', '+', '─', '━', '═'];
/// How terminals, logs and viewers mark the place where they left text out.
const OMISSIONS: [&str; 4] = ["truncated", "omitted", "more line", "more row"];

/// Why a line that is no row is not skipped either.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Doubt {
    /// It is of no known kind, or is mostly tiles.
    Damaged,
    /// It is as wide as a row, or has as many cells.
    RowShaped,
    /// It holds a run of tiles beside other text.
    SharedLine,
    /// It holds what may be a row in a code, such as hex.
    Encoded,
    SpreadsheetError,
    OtherEncoding,
    /// It says that text was left out.
    Omission,
}

/// `None` if `content` may be skipped beside rows of this `width`. Without one, it is judged as beside very wide rows.
pub(super) fn doubt(content: &[u8], alphabet: Alphabet, width: Option<usize>) -> Option<Doubt> {
    let width = width.unwrap_or(usize::MAX);
    let text = &*String::from_utf8_lossy(&content[..content.len().min(LONGEST_KEPT)]);
    let cells: Vec<&str> = text.split(is_separator).filter(|cell| !cell.is_empty()).collect();
    let longest_run = outline(text, alphabet).split(' ').map(str::len).max().unwrap_or(0);
    let in_dates: usize = cells.iter().filter(|cell| is_date(cell)).map(|date| count_tiles(date, alphabet)).sum();
    let tiles = count_tiles(without_marks(text), alphabet).saturating_sub(in_dates);
    // One tile may have turned into a word, as in `L.nanL`.
    let is_nearly_a_row = tiles > 0 && tiles + 1 >= width && !is_phrase(text);
    let has_code = text.contains(['`', '$', '<', '>', ':', '=']) || text.find(['"', '\'']).is_some_and(|at| at > 0);
    // A margin, as in Kotlin's `|"""`, makes the rows' first column something else than tiles.
    let has_margin = alphabet.puzzle == Puzzle::Beam && text.starts_with('|');

    if text.chars().any(|character| is_two_tiles(character, alphabet)) {
        Some(Doubt::OtherEncoding)
    } else if cells.iter().any(|cell| is_spreadsheet_error(cell)) && cells.len() <= width.min(tiles + 1)
        || is_all_errors(text)
    {
        Some(Doubt::SpreadsheetError)
    } else if longest_run >= width.min(TILE_RUN)
        || is_nearly_a_row
        || has_margin
        || holds_part_of_row(text, width, alphabet)
    {
        Some(if has_code || has_word(text) { Doubt::SharedLine } else { Doubt::Damaged })
    } else if is_row_shaped(text, &cells, width, alphabet) {
        Some(Doubt::RowShaped)
    } else if cells.iter().any(|cell| may_be_encoded(cell, width, alphabet)) {
        Some(Doubt::Encoded)
    } else if content.len() > LONGEST_KEPT || !is_other_text(text, tiles, width) {
        Some(if (has_code || is_phrase(text)) && tiles > 0 { Doubt::SharedLine } else { Doubt::Damaged })
    } else {
        let text = text.to_ascii_lowercase();
        OMISSIONS.iter().any(|omission| text.contains(omission)).then_some(Doubt::Omission)
    }
}

/// Whether `content`, right under the last row, may be a row that was cut after a tile or two and has text behind it.
pub(super) fn may_be_cut_row(content: &[u8], alphabet: Alphabet) -> bool {
    let text = &*String::from_utf8_lossy(content);
    let (tiles, rest) = text.split_at(alphabet.leading(content));
    let is_prompt = rest.split(' ').next().is_some_and(|word| word.contains('@')) || rest.ends_with('$');
    // As in `Last line`, `#end` or `//end`.
    let begins_word = matches!(tiles.as_bytes(), [_] | b"//" | b"##") && rest.starts_with(char::is_alphabetic);
    !tiles.is_empty() && !is_marked(text, alphabet) && (is_prompt || !begins_word)
}

/// Whether `text` begins with tiles, or is at least half tiles after a label, or in a word as long as a row.
fn holds_part_of_row(text: &str, width: usize, alphabet: Alphabet) -> bool {
    let is_half_tiles = |part: &str, least: usize| {
        let len = part.chars().filter(|&character| !is_separator(character)).count();
        len >= least && 2 * count_tiles(part, alphabet) >= len
    };
    let leading = outline(text, alphabet).split(' ').next().map_or(0, str::len);
    let mut words = without_marks(text).split(|character| is_separator(character) || ":=".contains(character));
    leading >= LEADING_RUN && !is_marked(text, alphabet)
        || text.rsplit_once(": ").is_some_and(|(_, value)| is_half_tiles(value, LEADING_RUN))
        || words.any(|word| is_half_tiles(word, width))
}

/// Whether `text` begins with the mark of a heading or a comment, which is not the first of several spaced tiles.
fn is_marked(text: &str, alphabet: Alphabet) -> bool {
    let rest = without_marks(text);
    rest.len() < text.len() && !matches!(rest.as_bytes(), [tile, b' ', ..] if alphabet.holds(*tile))
}

/// Whether each cell of `text` may be an error. French puts a space before the colon of `Err :510`.
fn is_all_errors(text: &str) -> bool {
    let text = text.replace(['\u{A0}', '\u{202F}'], " ").replace(" :", ":");
    let mut cells = text.split(is_separator).filter(|cell| !cell.is_empty()).peekable();
    cells.peek().is_some() && cells.all(may_be_error)
}

/// Whether `text` has as many characters as a row has tiles, or as many `cells` that are not the words of a phrase.
fn is_row_shaped(text: &str, cells: &[&str], width: usize, alphabet: Alphabet) -> bool {
    let unseparated = cells.iter().map(|cell| cell.chars().count()).sum();
    let is_as_wide = [text.chars().count(), unseparated].contains(&width) && !is_phrase(text) && !is_markup(text);
    let tile_cells = cells.iter().filter(|cell| matches!(cell.as_bytes(), [byte] if alphabet.holds(*byte))).count();
    let repeats = 2 * cells.iter().collect::<BTreeSet<_>>().len() <= cells.len() + 1;
    is_as_wide || cells.len() == width && width > 1 && (!has_word(text) || 2 * tile_cells >= width || repeats)
}

/// Whether `text` is valid, is less than half `tiles`, and is of a known kind or at most half as long as a row.
fn is_other_text(text: &str, tiles: usize, width: usize) -> bool {
    let characters = text.chars().filter(|&character| !is_separator(character)).count();
    // A phrase from an old editor may have a few letters that are not UTF-8.
    let invalid = text.matches(char::REPLACEMENT_CHARACTER).count();
    let is_valid = invalid == 0 || is_phrase(text) && 5 * invalid <= characters;
    let has_control = text.contains(|character: char| character.is_control() && !matches!(character, '\t' | '\x0C'));
    let is_numbers_or_punctuation =
        tiles == 0 && text.is_ascii() && (text.contains(char::is_numeric) || !text.contains(char::is_alphabetic));
    let is_comment = text.starts_with(['#', '/']) && without_marks(text).len() < text.len();
    let is_known = has_word(text) || is_comment || is_markup(text) || is_rule(text) || is_numbers_or_punctuation;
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

fn is_rule(text: &str) -> bool {
    RULES.iter().any(|&rule| text.chars().all(|character| character == rule))
}

fn count_tiles(text: &str, alphabet: Alphabet) -> usize {
    outline(text, alphabet).matches('.').count()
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
/// further dots of an ellipsis or hyphens of a dash.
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
            '–' | '—' if alphabet.puzzle == Puzzle::Beam => ".?",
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
    if let Some(comment) = text.strip_prefix("/*").and_then(|rest| rest.strip_suffix("*/")) {
        return comment;
    }
    let Some(first) = text.chars().next().filter(|first| ['#', '/', '-'].contains(first)) else {
        return text.strip_prefix("\"#").unwrap_or(text);
    };
    let (mark, rest) = text.split_at(text.len() - text.trim_start_matches(first).len());
    let inner = rest.strip_suffix(mark);
    let title = inner.unwrap_or(rest).trim_matches(' ');
    let is_apart = rest.starts_with(' ') || mark.len() > 1 && inner.is_some() && has_word(title);
    if is_apart && (title.contains(char::is_alphanumeric) || title.len() > 2 && is_rule(title)) { title } else { text }
}

/// Whether `character` is what UTF-16 makes of two bytes of a row.
fn is_two_tiles(character: char, alphabet: Alphabet) -> bool {
    let Ok(bytes) = u16::try_from(u32::from(character)).map(u16::to_le_bytes) else { return false };
    bytes.iter().any(|&byte| alphabet.holds(byte))
        && bytes.iter().all(|&byte| alphabet.holds(byte) || b"\r\n,;".contains(&byte))
}
