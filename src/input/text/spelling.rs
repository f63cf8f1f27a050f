//! The ways in which a row's tiles stand on a line.

use std::fmt;

use super::line::excerpt;
use crate::input::alphabet::Alphabet;

pub(super) const SEPARATORS: &[u8] = b" \t,;";
pub(super) const QUOTES: &[u8] = b"\"'";
const LONGEST_GAP: usize = 4;

/// A row is its tiles with the same *gap* between each two, perhaps in quotes, which a comma may follow.
///
/// | Row | `quoted` | Gap |
/// | --- | --- | --- |
/// | `L.L` | no | none |
/// | `L, ., L` | no | `, ` |
/// | `'L.L',` | yes | none |
/// | `"L",".","L"` | yes | `","` |
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Spelling {
    pub quoted: bool,
    gap: [u8; LONGEST_GAP],
    gap_len: usize,
}

impl Spelling {
    /// The row is one string, in which `\\` may stand for one backslash.
    pub const STRING: Self = Self { quoted: true, gap: [0; LONGEST_GAP], gap_len: 0 };

    /// The only spelling in which `content`, which is not empty, could be a row.
    pub fn guess(content: &[u8]) -> Self {
        let mut spelling = Self { quoted: QUOTES.contains(&content[0]), ..Self::default() };
        let rest = content.get(spelling.start() + 1..).unwrap_or_default();
        let is_quote = |byte: &u8| spelling.quoted && *byte == content[0];
        let len = rest.iter().take_while(|byte| SEPARATORS.contains(byte) || is_quote(byte)).count();
        let (gap, after) = rest.split_at(len);
        let repeats = after.len() <= 1 + len + spelling.start() || after[1..].starts_with(gap);
        let quotes_pair_up = gap.iter().filter(|byte| is_quote(byte)).count() % 2 == 0;
        if len <= LONGEST_GAP && !after.is_empty() && repeats && quotes_pair_up && !gap.iter().all(is_quote) {
            spelling.gap[..len].copy_from_slice(gap);
            spelling.gap_len = len;
        }
        spelling
    }

    pub fn gap(&self) -> &[u8] {
        &self.gap[..self.gap_len]
    }

    /// Whether the line is its tiles and nothing else.
    pub fn is_bare(self) -> bool {
        self == Self::default()
    }

    /// The bytes from one tile to the next.
    pub fn pitch(self) -> usize {
        1 + self.gap_len
    }

    fn start(self) -> usize {
        self.quoted.into()
    }

    /// Whether `content` is a row in this spelling.
    pub fn is_row(self, content: &[u8], alphabet: Alphabet) -> bool {
        !content.is_empty() && Self::guess(content) == self && self.fault(content, alphabet).is_none()
    }

    /// The first offset at which `content` stops being a row, which may be its end. It is `None` for a row.
    pub fn fault(self, content: &[u8], alphabet: Alphabet) -> Option<usize> {
        let (opening, body) = content.split_at(self.start());
        let len = if self.gap_len == 0 {
            alphabet.leading(body)
        } else {
            let expected = std::iter::once(None).chain(self.gap().iter().map(Some)).cycle();
            let fits = |&(byte, gap): &(&u8, Option<&u8>)| gap.map_or(alphabet.holds(*byte), |gap| gap == byte);
            body.iter().zip(expected).take_while(fits).count()
        };
        if len.is_multiple_of(self.pitch()) && (len == 0 || self.gap_len > 0) {
            return Some(opening.len() + len);
        }
        // What follows the last tile may have looked like the beginning of a gap.
        let tiles_end = (len - 1) / self.pitch() * self.pitch() + 1;
        let closing = [opening, &b","[..opening.len()]].into_iter().flatten();
        let closed = body[tiles_end..].iter().zip(closing).take_while(|(byte, wanted)| byte == wanted).count();
        let is_row = closed >= opening.len() && tiles_end + closed == body.len();
        (!is_row).then_some(opening.len() + len.max(tiles_end + closed))
    }

    /// The offset of each tile in a row that has no [fault](Self::fault). If `escaped`, each `\\` is one tile.
    pub fn offsets(self, row: &[u8], escaped: bool) -> impl Iterator<Item = usize> {
        let end = row.len() - if self.quoted { 1 + usize::from(row.ends_with(b",")) } else { 0 };
        let escaped = escaped && self == Self::STRING;
        let next = move |&offset: &usize| {
            Some(offset + self.pitch() + usize::from(escaped && row[offset.min(end)..].starts_with(br"\\")))
        };
        std::iter::successors(Some(self.start()), next).take_while(move |&offset| offset < end)
    }
}

impl fmt::Display for Spelling {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.quoted, self.gap()) {
            (false, []) => formatter.write_str("bare tiles"),
            (true, []) => formatter.write_str("tiles in quotes"),
            (_, gap) => write!(formatter, "tiles with {} between them", excerpt(gap, 0)),
        }
    }
}
