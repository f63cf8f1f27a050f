//! Between a block row of 64 blocks and its eight rows. Byte `r` of a block is its row `r`, so only bytes move.

use fearless_simd::{prelude::*, u8x64, u64x8};

use super::rows::{Lanes, vector};
use super::sector::WIDTH;

/// Transposes 64 blocks of 8 bytes into 8 rows of 64 bytes, by three perfect unshuffles.
#[inline(always)]
pub(super) fn blocks_to_rows<S: Simd>(simd: S, blocks: &[u64; WIDTH]) -> [Lanes; 8] {
    let mut vectors = to_bytes(simd, blocks.as_chunks().0);
    for _ in 0..3 {
        let before = vectors;
        for pair in 0..4 {
            (vectors[pair], vectors[pair + 4]) = before[2 * pair].deinterleave(before[2 * pair + 1]);
        }
    }
    from_bytes(vectors)
}

/// The inverse of [`blocks_to_rows`].
#[inline(always)]
pub(super) fn rows_to_blocks<S: Simd>(simd: S, rows: &[Lanes; 8]) -> [Lanes; 8] {
    let mut vectors = to_bytes(simd, rows);
    for _ in 0..3 {
        let before = vectors;
        for pair in 0..4 {
            (vectors[2 * pair], vectors[2 * pair + 1]) = before[pair].interleave(before[pair + 4]);
        }
    }
    from_bytes(vectors)
}

#[inline(always)]
fn to_bytes<S: Simd>(simd: S, words: &[Lanes]) -> [u8x64<S>; 8] {
    let mut vectors = [u8x64::splat(simd, 0); 8];
    for (bytes, lanes) in vectors.iter_mut().zip(words) {
        *bytes = little_endian(vector(simd, lanes)).bitcast();
    }
    vectors
}

#[inline(always)]
fn from_bytes<S: Simd>(vectors: [u8x64<S>; 8]) -> [Lanes; 8] {
    let mut words = [[0; 8]; 8];
    for (lanes, bytes) in words.iter_mut().zip(vectors) {
        *lanes = little_endian(bytes.bitcast()).to_array();
    }
    words
}

#[inline(always)]
fn little_endian<S: Simd>(words: u64x8<S>) -> u64x8<S> {
    if cfg!(target_endian = "big") { words.swap_bytes() } else { words }
}
