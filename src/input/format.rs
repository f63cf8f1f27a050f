//! The ways in which a row's tiles stand on a line.

use fearless_simd::{Level, prelude::*, u8x64};

use crate::Puzzle;
use crate::simd::dispatch;

pub(super) const SEPARATORS: &[u8] = b" \t,;";
pub(super) const QUOTES: &[u8] = b"\"'";

/// The bytes that stand for a puzzle's tiles.
#[derive(Clone, Copy)]
pub(super) struct Alphabet {
    pub puzzle: Puzzle,
    pub level: Level,
}

impl Alphabet {
    /// Whether `byte` is a tile, or the `l` that people type for `L`.
    pub fn holds(self, byte: u8) -> bool {
        match self.puzzle {
            Puzzle::Beam => matches!(byte, b'.' | b'/' | b'\\' | b'|' | b'-'),
            Puzzle::Seats => matches!(byte, b'.' | b'L' | b'#' | b'l'),
        }
    }

    /// How many bytes at the start of `text` it holds.
    pub fn leading(self, text: &[u8]) -> usize {
        #[inline(always)]
        fn whole_vectors<S: Simd>(simd: S, text: &[u8], tiles: [u8; 5]) -> usize {
            let mut len = 0;
            for bytes in text.as_chunks::<64>().0 {
                let bytes = u8x64::from_slice(simd, bytes);
                let mut held = bytes.simd_eq(tiles[0]);
                for &tile in &tiles[1..] {
                    held |= bytes.simd_eq(tile);
                }
                if !held.all_true() {
                    break;
                }
                len += 64;
            }
            len
        }
        let tiles = if self.puzzle == Puzzle::Beam { br"./\|-" } else { b".L#ll" };
        let len = if text.len() < 64 { 0 } else { dispatch!(self.level, simd => whole_vectors(simd, text, *tiles)) };
        len + text[len..].iter().take_while(|&&byte| self.holds(byte)).count()
    }
}

/// The first row sets the format for all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Format {
    Bare,
    /// With this byte between each two tiles.
    Separated(u8),
    /// In either kind of quote, with or without a comma after it.
    Quoted,
}

impl Format {
    /// The only format in which `content` could be a row.
    pub fn guess(content: &[u8]) -> Self {
        match *content {
            [first, ..] if QUOTES.contains(&first) => Self::Quoted,
            [_, first, _] if SEPARATORS.contains(&first) => Self::Separated(first),
            [_, first, _, second, ..] if SEPARATORS.contains(&first) && first == second => Self::Separated(first),
            _ => Self::Bare,
        }
    }

    /// The first byte that is out of place, or `None` for a row. `content` is not empty.
    pub fn fault(self, content: &[u8], alphabet: Alphabet) -> Option<usize> {
        let len = self.valid_len(content, alphabet);
        match self {
            _ if len < content.len() => Some(len),
            Self::Separated(_) if len.is_multiple_of(2) => Some(len - 1),
            Self::Quoted if unquote(content).is_none() => Some(0),
            _ => None,
        }
    }

    /// How many bytes of `content` a row could begin with.
    pub fn valid_len(self, content: &[u8], alphabet: Alphabet) -> usize {
        match (self, content) {
            (Self::Bare, _) => alphabet.leading(content),
            (Self::Separated(separator), _) => {
                let fits = |(place, &byte): (usize, &u8)| {
                    if place % 2 == 0 { alphabet.holds(byte) } else { byte == separator }
                };
                content.iter().enumerate().take_while(|&each| fits(each)).count()
            }
            (Self::Quoted, [quote, rest @ ..]) if QUOTES.contains(quote) => match rest.split_at(alphabet.leading(rest))
            {
                ([], [closing, ..]) if closing == quote => 0,
                (tiles, [closing, b',', ..]) if closing == quote => tiles.len() + 3,
                (tiles, [closing, ..]) if closing == quote => tiles.len() + 2,
                (tiles, _) => tiles.len() + 1,
            },
            (Self::Quoted, _) => 0,
        }
    }

    /// The fewest tiles that the first `len` bytes of a row can hold.
    pub fn fewest_tiles(self, len: usize) -> usize {
        match self {
            Self::Bare => len,
            Self::Separated(_) => len.div_ceil(2),
            Self::Quoted => len.saturating_sub(3) / 2,
        }
    }
}

/// What stands between the quotes, if `content` is in quotes with at most a comma after them.
pub(super) fn unquote(content: &[u8]) -> Option<&[u8]> {
    match content.strip_suffix(b",").unwrap_or(content) {
        [opening, inside @ .., closing] if opening == closing && QUOTES.contains(opening) => Some(inside),
        _ => None,
    }
}

/// What a backslash in quotes means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Escapes {
    /// Each is a tile, as in a raw string.
    None,
    /// `\\` is one tile, and so is a backslash alone.
    Doubled,
    /// `\\` and `\/` are one tile each, and a backslash stands nowhere else.
    Json,
}

/// A format, and the meaning of a backslash in it.
#[derive(Clone, Copy)]
pub(super) struct Spelling {
    pub format: Format,
    pub escapes: Escapes,
}

impl Spelling {
    /// Appends the tiles of `row`, which has no [fault](Format::fault). Returns whether it can be spelled this way.
    pub fn append_tiles(self, row: &[u8], out: &mut Vec<u8>) -> bool {
        match (self.format, self.escapes) {
            (Format::Bare, _) => out.extend_from_slice(row),
            (Format::Separated(_), _) => out.extend(row.iter().step_by(2)),
            (Format::Quoted, Escapes::None) => out.extend_from_slice(unquote(row).unwrap_or_default()),
            (Format::Quoted, escapes) => {
                let mut is_json = row.starts_with(b"\"");
                for (offset, tile) in self.escaped_tiles(row) {
                    is_json &= row[offset] != b'\\' || matches!(row[offset + 1], b'\\' | b'/');
                    out.push(tile);
                }
                return is_json || escapes != Escapes::Json;
            }
        }
        true
    }

    /// Where in `row` the tile in column `col` stands, or else where its tiles end.
    pub fn offset(self, row: &[u8], col: usize) -> usize {
        match self.format {
            Format::Bare => col.min(row.len()),
            Format::Separated(_) => (2 * col).min(row.len()),
            Format::Quoted => {
                let end = 1 + unquote(row).unwrap_or_default().len();
                self.escaped_tiles(row).nth(col).map_or(end, |(offset, _)| offset)
            }
        }
    }

    /// Each tile of a quoted row, after the offset at which it begins.
    fn escaped_tiles(self, row: &[u8]) -> impl Iterator<Item = (usize, u8)> {
        let (inside, mut offset) = (unquote(row).unwrap_or_default(), 0);
        std::iter::from_fn(move || {
            let (len, tile) = match (&inside[offset..], self.escapes) {
                ([], _) => return None,
                ([b'\\', b'\\', ..], Escapes::Doubled | Escapes::Json) => (2, b'\\'),
                ([b'\\', b'/', ..], Escapes::Json) => (2, b'/'),
                (&[tile, ..], _) => (1, tile),
            };
            offset += len;
            Some((1 + offset - len, tile))
        })
    }
}
