//! Random numbers by position, so that any part of a grid can be made alone, on any thread.
//!
//! These functions fix the bytes of every generated grid, and must never change.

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

/// Random cells: each is one of four `tiles` with some probability, and else `.`.
#[derive(Clone, Copy)]
pub(super) struct Scatter {
    /// The probability, in 30 bits.
    threshold: u32,
    tiles: u32,
}

impl Scatter {
    pub fn new(density: f64, tiles: [u8; 4]) -> Self {
        Self { threshold: threshold(density), tiles: u32::from_le_bytes(tiles) }
    }

    #[inline(always)]
    pub fn tile(self, random: u32) -> u8 {
        if random >> 2 < self.threshold { (self.tiles >> (random % 4 * 8)) as u8 } else { b'.' }
    }
}

/// Random cells, with a probability of its own for each tile.
#[derive(Clone, Copy)]
pub(super) struct Mixture {
    /// Each tile with the probability of it or one before it, in 30 bits.
    steps: [(u8, u32); 4],
}

impl Mixture {
    /// Each occurrence of a tile in `tiles` is equally likely. Their order does not matter.
    pub fn new(puzzle: Puzzle, density: f64, tiles: &[u8]) -> Self {
        let (mut steps, mut count) = ([(b'.', 0); 4], 0);
        for (step, &tile) in steps.iter_mut().zip(&puzzle.tiles()[1..]) {
            count += tiles.iter().filter(|&&other| other == tile).count();
            *step = (tile, threshold(density * (count as f64 / tiles.len() as f64)));
        }
        Self { steps }
    }

    #[inline(always)]
    pub fn tile(self, random: u32) -> u8 {
        self.steps
            .iter()
            .rev()
            .fold(b'.', |later, &(tile, threshold)| if random >> 2 < threshold { tile } else { later })
    }
}

/// A probability in 30 bits.
fn threshold(probability: f64) -> u32 {
    (probability * f64::from(1 << 30)).round() as u32
}
