//! A grid's text again, for callers who ask for it.

use std::sync::OnceLock;

use super::packed::Packed;

/// The bytes that are unpacked at a time.
const PIECE: usize = 64 << 10;

/// The rows that have been asked for, in groups of a power of two.
#[derive(Default)]
pub(super) struct RowCache(OnceLock<Box<[Group]>>);

type Group = OnceLock<Box<[u8]>>;

impl RowCache {
    #[inline]
    pub fn row(&self, packed: &Packed, row: usize) -> &[u8] {
        let Packed { width, height, .. } = *packed;
        let shift = PIECE.ilog2().saturating_sub(width.ilog2());
        let top = row >> shift << shift;
        let groups = self.0.get_or_init(|| (0..height.div_ceil(1 << shift)).map(|_| Group::new()).collect());
        let text = groups[row >> shift].get_or_init(|| {
            let mut text = vec![0; width * (height - top).min(1 << shift)];
            text.chunks_exact_mut(width).zip(top..).for_each(|(out, row)| packed.unpack(row, 0, out));
            text.into()
        });
        &text[(row - top) * width..][..width]
    }
}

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
