//! Going along a row of bits, a vector or a word at a time.

use std::ops::{Shl, Shr};

use fearless_simd::{prelude::*, u64x8};

use crate::seats::bits::kernel::neighbors::Bits;

/// Some words of a row, side by side.
pub(super) trait Words: Bits + Shl<u32, Output = Self> + Shr<u32, Output = Self> {
    const LEN: usize;

    /// As many words as `self` has, from `row[first]` on.
    fn load(self, row: &[u64], first: usize) -> Self;
    fn store(self, row: &mut [u64], first: usize);
    /// As many copies of `word`.
    fn repeat(self, word: u64) -> Self;
    fn plus(self, other: Self) -> Self;
}

impl Words for u64 {
    const LEN: usize = 1;

    #[inline(always)]
    fn load(self, row: &[u64], first: usize) -> Self {
        row[first]
    }

    #[inline(always)]
    fn store(self, row: &mut [u64], first: usize) {
        row[first] = self;
    }

    #[inline(always)]
    fn repeat(self, word: u64) -> Self {
        word
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
}

impl<S: Simd> Words for u64x8<S> {
    const LEN: usize = 8;

    #[inline(always)]
    fn load(self, row: &[u64], first: usize) -> Self {
        Self::from_slice(self.simd, &row[first..first + 8])
    }

    #[inline(always)]
    fn store(self, row: &mut [u64], first: usize) {
        self.store_slice(&mut row[first..first + 8]);
    }

    #[inline(always)]
    fn repeat(self, word: u64) -> Self {
        Self::splat(self.simd, word)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        self + other
    }
}

/// Where each `W` of a row of `len` words begins. The last may overlap the one before.
#[inline(always)]
pub(super) fn firsts<W: Words>(len: usize) -> impl Iterator<Item = usize> {
    (0..len.div_ceil(W::LEN)).map(move |number| (number * W::LEN).min(len - W::LEN))
}
