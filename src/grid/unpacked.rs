//! A grid's text again, for callers who ask for it.

use super::packed::Packed;

/// The bytes that are unpacked at a time.
const PIECE: usize = 64 << 10;

/// Hands the text, with LF line ends, to `take` piece by piece.
pub(super) fn for_each_piece<E>(packed: &Packed, mut take: impl FnMut(&[u8]) -> Result<(), E>) -> Result<(), E> {
    let mut text = Vec::new();
    for row in 0..packed.height {
        for left in (0..packed.width).step_by(PIECE) {
            if text.len() >= PIECE {
                take(&text)?;
                text.clear();
            }
            let start = text.len();
            text.resize(start + PIECE.min(packed.width - left), 0);
            packed.unpack(row, left, &mut text[start..]);
        }
        text.push(b'\n');
    }
    take(&text)
}
