//! Counter-based random numbers: each is a hash of the seed, the row and the column. So any part of a grid can be made
//! alone, on any thread.
//!
//! These functions fix the bytes of every generated grid, and must never change.

use fearless_simd::{prelude::*, u32x16};

/// The factors of a multiplicative hash, and of the 32-bit finalizer of MurmurHash3 (`fmix32`).
const FACTORS: [u32; 3] = [0x9E37_79B1, 0x85EB_CA6B, 0xC2B2_AE35];

/// The finalizer of SplitMix64.
#[inline(always)]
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

    /// A hash of the column, keyed by the row's 64-bit hash. It is in 32 bits throughout, so that it vectorizes.
    pub fn at(self, col: u32) -> u32 {
        let value = self.start(col);
        let value = (value ^ value >> 16 ^ self.key()).wrapping_mul(FACTORS[1]);
        let value = (value ^ value >> 13).wrapping_mul(FACTORS[2]);
        value ^ value >> 16
    }

    #[inline(always)]
    fn start(self, col: u32) -> u32 {
        col.wrapping_add(self.0 as u32).wrapping_mul(FACTORS[0])
    }

    #[inline(always)]
    fn key(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// The random numbers of 64 cells, before the last step of [`Noise::at`], which is cheaper once they are narrowed.
///
/// Cell `i` is in lane `i / 4` of vector `i % 4`, so that narrowing to bytes moves nothing between lanes.
pub(super) type Hashes<S> = [u32x16<S>; 4];

/// The hash inputs of any 64 cells. The hash's first step is linear in the column, so moving right is one addition.
pub(super) struct Cells<S: Simd> {
    starts: [[u32; 16]; 4],
    keys: [[u32; 16]; 4],
    /// What moving has added to each of `starts`.
    moved: u32x16<S>,
}

impl<S: Simd> Cells<S> {
    /// `cell(i)` gives the row's noise and the column of cell `i`.
    #[inline(always)]
    pub fn new(simd: S, cell: impl Fn(usize) -> (Noise, usize)) -> Self {
        let (mut starts, mut keys) = ([[0; 16]; 4], [[0; 16]; 4]);
        for vector in 0..4 {
            for lane in 0..16 {
                let (noise, col) = cell(4 * lane + vector);
                (starts[vector][lane], keys[vector][lane]) = (noise.start(col as u32), noise.key());
            }
        }
        Self { starts, keys, moved: u32x16::splat(simd, 0) }
    }

    #[inline(always)]
    pub fn move_right(&mut self, cols: usize) {
        self.moved += (cols as u32).wrapping_mul(FACTORS[0]);
    }

    #[inline(always)]
    pub fn hashes(&self) -> Hashes<S> {
        [self.hash(0), self.hash(1), self.hash(2), self.hash(3)]
    }

    #[inline(always)]
    fn hash(&self, vector: usize) -> u32x16<S> {
        let simd = self.moved.simd;
        let value = u32x16::load_array_ref(simd, &self.starts[vector]) + self.moved;
        let value = (value ^ value >> 16 ^ u32x16::load_array_ref(simd, &self.keys[vector])) * FACTORS[1];
        (value ^ value >> 13) * FACTORS[2]
    }
}
