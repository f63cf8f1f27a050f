//! Which bytes are tiles.

use fearless_simd::{Level, prelude::*, u8x64};

use crate::Puzzle;
use crate::simd::dispatch;

/// The bytes that stand for a puzzle's tiles.
#[derive(Clone, Copy)]
pub(crate) struct Alphabet {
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
    ///
    /// With a plain loop for the compiler to vectorize, text that is not plain takes up to 1.3 times as long to read.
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
