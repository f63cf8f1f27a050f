//! Random numbers by position, so that any part of a grid can be made alone, on any thread.
//!
//! These functions fix the bytes of every generated grid, and must never change.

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

    /// In 32 bits throughout, so that it vectorizes.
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
        Self { threshold: (density * f64::from(1 << 30)).round() as u32, tiles: u32::from_le_bytes(tiles) }
    }

    #[inline(always)]
    pub fn tile(self, random: u32) -> u8 {
        if random >> 2 < self.threshold { (self.tiles >> (random % 4 * 8)) as u8 } else { b'.' }
    }
}
