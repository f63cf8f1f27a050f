//! A rectangle with a byte for each tile, as the packing kernels read it.

use fearless_simd::{prelude::*, u8x64, u64x8};

/// The tiles in a vector, and the bits in a word.
pub(crate) const LANES: usize = 64;
/// Eight `.` in a word.
pub(crate) const FLOOR: u64 = u64::from_le_bytes([b'.'; 8]);

/// Rows of bytes that are yet to be validated.
#[derive(Clone, Copy)]
pub(crate) struct TileRows<'t> {
    /// From the first tile on. It may go on past the last.
    pub bytes: &'t [u8],
    /// The bytes from one row to the next.
    pub pitch: usize,
    pub width: usize,
    pub height: usize,
}

impl TileRows<'_> {
    /// The bytes from `offset` on, with zeros for those past the end.
    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S, offset: usize) -> u8x64<S> {
        #[cold]
        fn padded(rest: &[u8]) -> [u8; LANES] {
            let mut bytes = [0; LANES];
            bytes[..rest.len()].copy_from_slice(rest);
            bytes
        }
        match self.bytes.get(offset..offset + LANES) {
            Some(bytes) => u8x64::from_slice(simd, bytes),
            None => u8x64::from_slice(simd, &padded(self.bytes.get(offset..).unwrap_or_default())),
        }
    }

    /// Eight bytes from each of eight rows, the first at `offset`, with zeros for those past the end.
    #[inline(always)]
    pub fn load_square<S: Simd>(self, simd: S, offset: usize) -> u8x64<S> {
        let mut rows = [0; 8];
        if let Some(bytes) = self.bytes.get(offset..offset + 7 * self.pitch + 8) {
            for (index, row) in rows.iter_mut().enumerate() {
                *row = bytemuck::pod_read_unaligned(&bytes[index * self.pitch..][..8]);
            }
        } else {
            for (index, row) in rows.iter_mut().enumerate() {
                *row = bytemuck::pod_read_unaligned(&self.load(simd, offset + index * self.pitch).to_array()[..8]);
            }
        }
        u64x8::from_slice(simd, &rows).bitcast()
    }
}

/// A word with its lowest `count` bits set, or all.
#[inline(always)]
pub(crate) fn low_bits(count: usize) -> u64 {
    if count < LANES { (1 << count) - 1 } else { !0 }
}

/// A word whose byte `i` is bit `i` of `bits`.
#[inline(always)]
pub(crate) fn spread(bits: u8) -> u64 {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let own_bits = (u64::from(bits) * EACH_BYTE) & 0x8040_2010_0804_0201;
    (own_bits + 0x7F * EACH_BYTE) >> 7 & EACH_BYTE
}
