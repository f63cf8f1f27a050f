//! The fast check for text that is already a plain rectangle.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fearless_simd::{Level, dispatch, prelude::*, u8x64};

use super::Puzzle;
use crate::parallel;

/// The bytes that a thread checks at a time.
const BATCH: usize = 1 << 20;

/// Where the rows lie in a text.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub start: usize,
    pub width: usize,
    pub height: usize,
    /// The bytes from one row to the next.
    pub stride: usize,
}

impl Shape {
    /// The shape of rows that fill `start..end`, given the first one's width and the bytes after it.
    pub fn guess(start: usize, end: usize, width: usize, after: &[u8]) -> Option<Self> {
        let stride = width + if after.starts_with(b"\r\n") { 2 } else { 1 };
        let below = end.checked_sub(start + width)?;
        (width > 0 && below % stride == 0).then_some(Self { start, width, height: below / stride + 1, stride })
    }

    /// The shape that `text` has if it is clean from `start` on, apart from blank lines at its end.
    pub fn of(text: &[u8], start: usize, puzzle: Puzzle, level: Level) -> Option<Self> {
        let width = leading_tiles(&text[start..], puzzle, level);
        Self::guess(start, text.trim_ascii_end().len(), width, &text[start + width..])
    }

    /// If all the rows are tiles and all the line ends alike, whether they hold no `#`.
    pub fn verify(self, text: &[u8], puzzle: Puzzle, level: Level) -> Option<bool> {
        let body = &text[self.start..][..(self.height - 1) * self.stride + self.width];
        let (clean, empty) = (AtomicBool::new(true), AtomicBool::new(true));
        let batches = body.chunks(BATCH.next_multiple_of(self.stride)).take_while(|_| clean.load(Relaxed));
        parallel::for_each(parallel::threads_for(body.len() as u64), batches, |_, rows| {
            let (tiles, occupied) = dispatch!(level, simd => match puzzle {
                Puzzle::Beam => count_tiles(simd, rows, Puzzle::Beam),
                Puzzle::Seats => count_tiles(simd, rows, Puzzle::Seats),
            });
            // If the line ends are in their places and everything else adds up to tiles, it is all tiles.
            let (line_end, lines) = (self.stride - self.width, rows.chunks_exact(self.stride));
            let ended = |line: &[u8]| line[self.stride - 1] == b'\n' && (line_end == 1 || line[self.width] == b'\r');
            clean.fetch_and(tiles == rows.len() - lines.len() * line_end && lines.clone().all(ended), Relaxed);
            empty.fetch_and(!occupied, Relaxed);
            Ok(())
        })
        .ok()?;
        clean.into_inner().then(|| empty.into_inner())
    }
}

/// How many bytes at the start of `text` are tiles.
pub(super) fn leading_tiles(text: &[u8], puzzle: Puzzle, level: Level) -> usize {
    #[inline(always)]
    fn whole_chunks<S: Simd>(simd: S, text: &[u8], puzzle: Puzzle) -> usize {
        let mut len = 0;
        while text.len() - len >= 64 && tile_bits(u8x64::from_slice(simd, &text[len..len + 64]), puzzle) == !0 {
            len += 64;
        }
        len
    }
    let len = dispatch!(level, simd => whole_chunks(simd, text, puzzle));
    len + text[len..].iter().take_while(|byte| puzzle.tiles().contains(byte)).count()
}

/// The number of tiles, and whether one is an occupied seat.
#[inline(always)]
fn count_tiles<S: Simd>(simd: S, text: &[u8], puzzle: Puzzle) -> (usize, bool) {
    let (chunks, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let (mut tiles, mut occupied) = (0, u8x64::splat(simd, 0).simd_eq(b'#'));
    for chunk in chunks.iter().chain([&last]) {
        let bytes = u8x64::from_slice(simd, chunk);
        tiles += tile_bits(bytes, puzzle).count_ones() as usize;
        occupied |= bytes.simd_eq(b'#');
    }
    (tiles, puzzle == Puzzle::Seats && occupied.any_true())
}

#[inline(always)]
fn tile_bits<S: Simd>(bytes: u8x64<S>, puzzle: Puzzle) -> u64 {
    let mut tiles = bytes.simd_eq(b'.');
    for &tile in &puzzle.tiles()[1..] {
        tiles |= bytes.simd_eq(tile);
    }
    tiles.to_bitmask()
}
