//! Reading a block one register at a time, with the rows above and below.
//!
//! A block is one vector of AVX-512, but two of AVX2 and four of NEON. Counting all of them in step would run out of
//! registers, so the kernel finishes one *part* before it begins the next.

use fearless_simd::{prelude::*, u32x16};

use crate::seats::bits::block::{BLOCK_HEIGHT, Plane, REACH};

/// As many rows of a block as a register holds.
pub(crate) type Rows<S> = <S as Simd>::u32s;

#[inline(always)]
pub(crate) fn load<S: Simd>(simd: S, plane: &Plane) -> u32x16<S> {
    u32x16::load_array_ref(simd, plane)
}

#[inline(always)]
pub(crate) fn is_empty<S: Simd>(cells: u32x16<S>) -> bool {
    cells.simd_eq(0).all_true()
}

/// A block, with those above and below it.
#[derive(Clone, Copy)]
pub(crate) struct Window<'a> {
    pub above: &'a Plane,
    pub own: &'a Plane,
    pub below: &'a Plane,
}

impl<'a> Window<'a> {
    #[inline(always)]
    pub fn new([above, own, below]: [&'a Plane; 3]) -> Self {
        Self { above, own, below }
    }
}

/// The [`Rows`] from `first` on.
#[derive(Clone, Copy)]
pub(crate) struct Part<S> {
    simd: S,
    first: usize,
}

impl<S: Simd> Part<S> {
    const LEN: usize = <Rows<S> as SimdBase<S>>::LEN;

    #[inline(always)]
    pub fn load(self, plane: &Plane) -> Rows<S> {
        self.load_from(plane, self.first)
    }

    #[inline(always)]
    pub fn none(self) -> Rows<S> {
        Rows::<S>::splat(self.simd, 0)
    }

    #[inline(always)]
    fn load_from(self, plane: &Plane, first: usize) -> Rows<S> {
        Rows::<S>::from_slice(self.simd, &plane[first..first + Self::LEN])
    }

    #[inline(always)]
    fn load_four(self, plane: &Plane, firsts: [usize; REACH]) -> [Rows<S>; REACH] {
        let [a, b, c, d] = firsts;
        [self.load_from(plane, a), self.load_from(plane, b), self.load_from(plane, c), self.load_from(plane, d)]
    }

    /// For each row, the rows 1 to [`REACH`] above it.
    #[inline(always)]
    pub fn rows_above(self, window: Window) -> [Rows<S>; REACH] {
        let first = self.first;
        if first > 0 {
            // Inside the block, a load at an offset brings them.
            return self.load_four(window.own, [first - 1, first - 2, first - 3, first - 4]);
        }
        let (above, own) = (self.load_from(window.above, BLOCK_HEIGHT - Self::LEN), self.load(window.own));
        match Self::LEN {
            16 => [above.slide::<15>(own), above.slide::<14>(own), above.slide::<13>(own), above.slide::<12>(own)],
            8 => [above.slide::<7>(own), above.slide::<6>(own), above.slide::<5>(own), above.slide::<4>(own)],
            _ => [above.slide::<3>(own), above.slide::<2>(own), above.slide::<1>(own), above],
        }
    }

    /// For each row, the rows 1 to [`REACH`] below it.
    #[inline(always)]
    pub fn rows_below(self, window: Window) -> [Rows<S>; REACH] {
        let first = self.first;
        if first + Self::LEN < BLOCK_HEIGHT {
            return self.load_four(window.own, [first + 1, first + 2, first + 3, first + 4]);
        }
        let (own, below) = (self.load(window.own), self.load_from(window.below, 0));
        [own.slide::<1>(below), own.slide::<2>(below), own.slide::<3>(below), own.slide::<4>(below)]
    }
}

/// Does `work` on each part of a block in turn, and puts each of its results together.
#[inline(always)]
pub(crate) fn by_parts<S: Simd, const N: usize>(simd: S, work: impl Fn(Part<S>) -> [Rows<S>; N]) -> [u32x16<S>; N] {
    #[inline(always)]
    fn store<S: Simd, const N: usize>(part: Part<S>, results: [Rows<S>; N], planes: &mut [Plane; N]) {
        for index in 0..N {
            results[index].store_slice(&mut planes[index][part.first..part.first + Part::<S>::LEN]);
        }
    }
    const { assert!(matches!(Part::<S>::LEN, 4 | 8 | 16)) };
    // A loop would not be unrolled, and each part reads its neighbors in a way of its own.
    let (mut planes, part) = ([[0; BLOCK_HEIGHT]; N], |first| Part { simd, first });
    store(part(0), work(part(0)), &mut planes);
    if const { Part::<S>::LEN <= 8 } {
        store(part(8), work(part(8)), &mut planes);
    }
    if const { Part::<S>::LEN == 4 } {
        store(part(4), work(part(4)), &mut planes);
        store(part(12), work(part(12)), &mut planes);
    }
    let mut whole = [u32x16::splat(simd, 0); N];
    for index in 0..N {
        whole[index] = load(simd, &planes[index]);
    }
    whole
}
