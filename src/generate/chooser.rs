//! How random numbers become tiles. The results must never change, since they fix the bytes of every generated grid.

use fearless_simd::{i32x16, prelude::*, u8x16, u8x64, u16x32, u32x16, u64x8};

use super::noise::Hashes;
use crate::Puzzle;

/// A way to choose one of four tiles, or `.`, for each cell.
pub(super) trait Chooser: Copy {
    /// The tiles that it chooses from.
    fn tiles(self) -> [u8; 4];

    /// For each random number, the index of its tile, or [`FLOOR`].
    fn indices<S: Simd>(self, random: u32x16<S>) -> u32x16<S>;

    /// [`choose`](Self::choose) for levels below AVX-512. It narrows the hashes to bytes early, to use fewer registers.
    fn choose_narrowed<S: Simd>(self, table: [u8; 4], hashes: Hashes<S>) -> u8x64<S>;

    /// For each cell, the entry of `table` at the index of its tile, or 0 for `.`.
    #[inline(always)]
    fn choose<S: Simd>(self, table: [u8; 4], [a, b, c, d]: Hashes<S>) -> u8x64<S> {
        // Only AVX-512 has masks, which make the selects on 32-bit lanes free.
        if S::u8s::LEN < 64 {
            return self.choose_narrowed(table, [a, b, c, d]);
        }
        let (a, b) = (self.indices(a ^ a >> 16), self.indices(b ^ b >> 16));
        let (c, d) = (self.indices(c ^ c >> 16), self.indices(d ^ d >> 16));
        look_up(table, bytes_of(a | b << 8 | c << 16 | d << 24))
    }
}

/// The index that stands for `.`.
const FLOOR: u32 = 4;

/// Random cells: each is one of four `tiles` with some probability, and else `.`.
#[derive(Clone, Copy)]
pub(super) struct Scatter {
    threshold: Threshold,
    tiles: [u8; 4],
}

impl Scatter {
    pub fn new(density: f64, tiles: [u8; 4]) -> Self {
        match Threshold::new(density) {
            Some(threshold) => Self { threshold, tiles },
            None => Self { threshold: Threshold::ALL, tiles: [b'.'; 4] },
        }
    }

    /// The tile of every cell, if they are all the same.
    pub fn only_tile(self) -> Option<u8> {
        (self.threshold.last == u32::MAX && self.tiles == [self.tiles[0]; 4]).then_some(self.tiles[0])
    }

    /// The tile for one random number.
    pub fn tile(self, random: u32) -> u8 {
        if random <= self.threshold.last { self.tiles[random as usize % 4] } else { b'.' }
    }
}

impl Chooser for Scatter {
    fn tiles(self) -> [u8; 4] {
        self.tiles
    }

    #[inline(always)]
    fn indices<S: Simd>(self, random: u32x16<S>) -> u32x16<S> {
        random.simd_le(self.threshold.last).select(random & 3, u32x16::splat(random.simd, FLOOR))
    }

    #[inline(always)]
    fn choose_narrowed<S: Simd>(self, table: [u8; 4], [a, b, c, d]: Hashes<S>) -> u8x64<S> {
        let tiles = if table == [table[0]; 4] {
            u8x64::splat(a.simd, table[0])
        } else {
            let odd: u16x32<S> = lower_halves(b, d).bitcast();
            look_up(table, alternate(lower_halves(a, c), (odd << 8).bitcast()) & 3)
        };
        tiles & !self.threshold.passed([a, b, c, d])
    }
}

/// Random cells, with a probability of its own for each tile.
#[derive(Clone, Copy)]
pub(super) struct Mixture {
    tiles: [u8; 4],
    /// The cumulative probabilities of the tiles.
    thresholds: [Threshold; 4],
}

impl Mixture {
    /// Each occurrence of a tile in `chosen` is equally likely. Their order does not matter.
    pub fn new(puzzle: Puzzle, density: f64, chosen: &[u8]) -> Self {
        let (mut mixture, mut count) = (Self { tiles: [b'.'; 4], thresholds: [Threshold::ALL; 4] }, 0);
        let possible = puzzle.tiles()[1..].iter().filter_map(|&tile| {
            count += chosen.iter().filter(|&&other| other == tile).count();
            Some((tile, Threshold::new(density * (count as f64 / chosen.len() as f64))?))
        });
        for (index, choice) in possible.enumerate() {
            (mixture.tiles[index], mixture.thresholds[index]) = choice;
        }
        mixture
    }
}

impl Chooser for Mixture {
    fn tiles(self) -> [u8; 4] {
        self.tiles
    }

    #[inline(always)]
    fn indices<S: Simd>(self, random: u32x16<S>) -> u32x16<S> {
        let mut indices = u32x16::splat(random.simd, FLOOR);
        for threshold in self.thresholds {
            indices = random.simd_le(threshold.last).select(indices - 1, indices);
        }
        indices
    }

    #[inline(always)]
    fn choose_narrowed<S: Simd>(self, table: [u8; 4], hashes: Hashes<S>) -> u8x64<S> {
        // For each threshold that a number exceeds, the XOR replaces one entry of the table by the next.
        let mut chosen = u8x64::splat(hashes[0].simd, table[0]);
        for index in 0..4 {
            chosen ^= self.thresholds[index].passed(hashes) & (table[index] ^ table.get(index + 1).unwrap_or(&0));
        }
        chosen
    }
}

/// A probability above 0, in steps of 2⁻³⁰.
#[derive(Clone, Copy)]
struct Threshold {
    /// The largest random number that counts as a hit.
    last: u32,
}

impl Threshold {
    const ALL: Self = Self { last: u32::MAX };

    fn new(probability: f64) -> Option<Self> {
        let steps = (probability * f64::from(1 << 30)).round() as u32;
        Some(Self { last: 4 * steps.checked_sub(1)? + 3 })
    }

    /// A byte of ones for each cell whose random number is above `last`.
    #[inline(always)]
    fn passed<S: Simd>(self, [a, b, c, d]: Hashes<S>) -> u8x64<S> {
        alternate(halves(self.lanes(a), self.lanes(c)), halves(self.lanes(b), self.lanes(d)))
    }

    /// The same for one vector, lane by lane.
    #[inline(always)]
    fn lanes<S: Simd>(self, hashes: u32x16<S>) -> u32x16<S> {
        // The hash's last step, `x ^ x >> 16`, changes only the lower half. That half decides the comparison only if
        // the upper halves are equal, so `last >> 16` can stand in for `x >> 16`. Signed compares are faster on x86.
        const SIGN: u32 = 1 << 31;
        let random: i32x16<S> = (hashes ^ (self.last >> 16 ^ SIGN)).bitcast();
        let (ones, zeros) = (u32x16::splat(hashes.simd, !0), u32x16::splat(hashes.simd, 0));
        random.simd_gt((self.last ^ SIGN).cast_signed()).select(ones, zeros)
    }
}

/// In each lane, the lower half of one vector and the upper half of another.
#[inline(always)]
fn halves<S: Simd>(lower: u32x16<S>, upper: u32x16<S>) -> u32x16<S> {
    let is_lower: u16x32<S> = u32x16::splat(lower.simd, 0xFFFF).bitcast();
    let (lower, upper): (u16x32<S>, u16x32<S>) = (lower.bitcast(), upper.bitcast());
    is_lower.simd_gt(0).select(lower, upper).bitcast()
}

/// The lower halves of the random numbers for two vectors of hashes, side by side.
#[inline(always)]
fn lower_halves<S: Simd>(lower: u32x16<S>, upper: u32x16<S>) -> u32x16<S> {
    const SWAP: [u8; 16] = [2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13];
    let others: u8x64<S> = halves(upper, lower).bitcast();
    let swapped = others.swizzle_dyn_within_blocks(u8x64::block_splat(u8x16::from_slice(lower.simd, &SWAP)));
    halves(lower, upper) ^ swapped.bitcast::<u32x16<S>>()
}

/// The bytes of each lane, lowest first, taken from the two vectors by turns.
#[inline(always)]
fn alternate<S: Simd>(even: u32x16<S>, odd: u32x16<S>) -> u8x64<S> {
    let is_even: u8x64<S> = u32x16::splat(even.simd, 0x00FF_00FF).bitcast();
    let (even, odd): (u8x64<S>, u8x64<S>) = (even.bitcast(), odd.bitcast());
    bytes_of(is_even.simd_gt(0).select(even, odd).bitcast())
}

/// The bytes of each lane, lowest first.
#[inline(always)]
fn bytes_of<S: Simd>(lanes: u32x16<S>) -> u8x64<S> {
    if cfg!(target_endian = "little") { lanes } else { lanes.swap_bytes() }.bitcast()
}

/// The entries of `table`, and 0 for [`FLOOR`].
#[inline(always)]
fn look_up<S: Simd>([a, b, c, d]: [u8; 4], indices: u8x64<S>) -> u8x64<S> {
    let table: u8x64<S> = u64x8::splat(indices.simd, u64::from_ne_bytes([a, b, c, d, 0, 0, 0, 0])).bitcast();
    table.swizzle_dyn_within_blocks(indices)
}

#[cfg(test)]
mod tests {
    use super::super::noise::{Cells, Noise};
    use super::*;
    use crate::simd::dispatch;

    /// The tiles of 64 cells from column 100 on, which must be the same at every level.
    fn chosen(chooser: impl Chooser, noise: Noise) -> Vec<u8> {
        let table = chooser.tiles().map(|tile| tile ^ b'.');
        let mut all: Vec<_> = crate::Simd::ALL
            .iter()
            .map(|simd| {
                dispatch!(simd.level(), simd => {
                    (chooser.choose(table, Cells::new(simd, |col| (noise, 100 + col)).hashes()) ^ b'.').to_array()
                })
            })
            .collect();
        all.dedup();
        all.concat()
    }

    #[test]
    fn a_vector_has_the_tiles_of_its_cells_also_right_at_a_threshold() {
        let noise = Noise::new(7, 3);
        let numbers = || (100..164).map(|col| noise.at(col));
        for last in numbers().flat_map(|random| [random - 1, random]).chain([0, u32::MAX]) {
            for tiles in [*br"/\|-", *b"LLLL"] {
                let scatter = Scatter { threshold: Threshold { last }, tiles };
                let expected: Vec<u8> = numbers().map(|random| scatter.tile(random)).collect();
                assert_eq!(chosen(scatter, noise), expected, "up to {last}");
            }
            let lasts = [last / 2, last / 2, last, last.saturating_add(1 << 29)];
            let mixture = Mixture { tiles: *br"/\|-", thresholds: lasts.map(|last| Threshold { last }) };
            let tile = |random| br"/\|-."[lasts.iter().filter(|&&last| random > last).count()];
            assert_eq!(chosen(mixture, noise), numbers().map(tile).collect::<Vec<_>>(), "up to {last}");
        }
    }
}
