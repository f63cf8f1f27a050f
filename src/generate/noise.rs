//! Random numbers by position, so that any part of a grid can be made alone, on any thread.
//!
//! These functions fix the bytes of every generated grid, and must never change.

use fearless_simd::{prelude::*, u8x16, u8x64, u32x16};

use crate::Puzzle;

/// The finalizer of SplitMix64.
pub(super) fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let value = (value ^ value >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let value = (value ^ value >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    value ^ value >> 31
}

/// The random numbers of one row.
#[derive(Clone, Copy)]
pub(super) struct Noise(u64);

impl Noise {
    #[inline(always)]
    pub fn new(seed: u64, row: usize) -> Self {
        Self(mix(mix(seed).wrapping_add(row as u64)))
    }

    /// A multiplicative hash of the column, then the 32-bit finalizer of MurmurHash3 (`fmix32`) with the row's upper
    /// half mixed in. It is in 32 bits throughout, so that it vectorizes.
    #[inline(always)]
    pub fn at(self, col: u32) -> u32 {
        let value = col.wrapping_add(self.0 as u32).wrapping_mul(0x9E37_79B1);
        let value = (value ^ value >> 16 ^ (self.0 >> 32) as u32).wrapping_mul(0x85EB_CA6B);
        let value = (value ^ value >> 13).wrapping_mul(0xC2B2_AE35);
        value ^ value >> 16
    }
}

/// How random numbers become tiles.
pub(super) trait Chooser: Copy {
    /// The four tiles that it chooses from.
    fn tiles(self) -> [u8; 4];

    /// For each random number, the index of its tile, or [`FLOOR`].
    fn choose<S: Simd>(self, random: u32x16<S>) -> u32x16<S>;

    /// The tile for each random number.
    #[inline(always)]
    fn paint<S: Simd>(self, simd: S, random: &[u32; 64]) -> [u8; 64] {
        let quarters = random.as_chunks::<16>().0;
        let first = self.choose(u32x16::from_slice(simd, &quarters[0]));
        let second = self.choose(u32x16::from_slice(simd, &quarters[1]));
        let third = self.choose(u32x16::from_slice(simd, &quarters[2]));
        let fourth = self.choose(u32x16::from_slice(simd, &quarters[3]));
        let indices = first.relaxed_narrow(second).relaxed_narrow(third.relaxed_narrow(fourth));
        let mut table = [[b'.'; 4]; 4];
        table[0] = self.tiles();
        u8x64::block_splat(u8x16::from_slice(simd, table.as_flattened())).swizzle_dyn_within_blocks(indices).to_array()
    }
}

/// The choice of `.`.
const FLOOR: u32 = 4;

/// Random cells: each is one of four `tiles` with some probability, and else `.`.
#[derive(Clone, Copy)]
pub(super) struct Scatter {
    /// The probability, in 30 bits.
    threshold: u32,
    tiles: [u8; 4],
}

impl Scatter {
    pub fn new(density: f64, tiles: [u8; 4]) -> Self {
        Self { threshold: threshold(density), tiles }
    }

    /// Whether this random number gives another tile than `.`.
    pub fn is_tile(self, random: u32) -> bool {
        random >> 2 < self.threshold
    }
}

impl Chooser for Scatter {
    #[inline(always)]
    fn tiles(self) -> [u8; 4] {
        self.tiles
    }

    #[inline(always)]
    fn choose<S: Simd>(self, random: u32x16<S>) -> u32x16<S> {
        (random >> 2).simd_lt(self.threshold).select(random & 3, u32x16::splat(random.simd, FLOOR))
    }
}

/// Random cells, with a probability of its own for each tile.
#[derive(Clone, Copy)]
pub(super) struct Mixture {
    tiles: [u8; 4],
    /// The probability of each tile or one before it, in 30 bits.
    thresholds: [u32; 4],
}

impl Mixture {
    /// Each occurrence of a tile in `chosen` is equally likely. Their order does not matter.
    pub fn new(puzzle: Puzzle, density: f64, chosen: &[u8]) -> Self {
        let (mut mixture, mut count) = (Self { tiles: [b'.'; 4], thresholds: [0; 4] }, 0);
        for (index, &tile) in puzzle.tiles()[1..].iter().enumerate() {
            count += chosen.iter().filter(|&&other| other == tile).count();
            mixture.tiles[index] = tile;
            mixture.thresholds[index] = threshold(density * (count as f64 / chosen.len() as f64));
        }
        mixture
    }
}

impl Chooser for Mixture {
    #[inline(always)]
    fn tiles(self) -> [u8; 4] {
        self.tiles
    }

    #[inline(always)]
    fn choose<S: Simd>(self, random: u32x16<S>) -> u32x16<S> {
        let mut choice = u32x16::splat(random.simd, FLOOR);
        for index in (0..4).rev() {
            choice =
                (random >> 2).simd_lt(self.thresholds[index]).select(u32x16::splat(random.simd, index as u32), choice);
        }
        choice
    }
}

/// A probability in 30 bits.
fn threshold(probability: f64) -> u32 {
    (probability * f64::from(1 << 30)).round() as u32
}
