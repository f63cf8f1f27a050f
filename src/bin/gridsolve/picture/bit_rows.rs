//! Reading the rows of a bitmap of tiles.

use std::ops::Range;
use std::sync::LazyLock;

use gridsolve::Tiles;

/// Adds `amount` to `kinds[i]` if `tiles` has the tile at `row`, `first_col + i`. No sum may pass 255.
pub fn add_where_set(kinds: &mut [u8], amount: u8, tiles: &Tiles, row: usize, first_col: usize) {
    /// For each byte, the word whose bytes are its bits.
    static BITS_AS_BYTES: LazyLock<[u64; 256]> =
        LazyLock::new(|| std::array::from_fn(|bits| (0..8).map(|bit| (bits as u64 >> bit & 1) << (8 * bit)).sum()));
    let (bits_as_bytes, words) = (&*BITS_AS_BYTES, tiles.row_words(row));
    let (groups, rest) = kinds.as_chunks_mut::<8>();
    for (groups, col) in groups.chunks_mut(8).zip((first_col..).step_by(64)) {
        let two_words = u128::from(words[col / 64]) | u128::from(words.get(col / 64 + 1).copied().unwrap_or(0)) << 64;
        for (group, bits) in groups.iter_mut().zip((two_words >> (col % 64)).to_le_bytes()) {
            *group = (u64::from_le_bytes(*group) + bits_as_bytes[usize::from(bits)] * u64::from(amount)).to_le_bytes();
        }
    }
    for (kind, col) in rest.iter_mut().zip(first_col + 8 * groups.len()..) {
        *kind += amount * u8::from(tiles.contains(row, col));
    }
}

/// The number of set bits of a row's `words` within `cols`.
pub fn count_bits(words: &[u64], cols: &Range<usize>) -> u64 {
    column_masks(cols).map(|(word, mask)| u64::from((words[word] & mask).count_ones())).sum()
}

/// The words of a row that hold `cols`, each as its index and the mask of those columns.
#[inline(always)]
pub fn column_masks(cols: &Range<usize>) -> impl Iterator<Item = (usize, u64)> {
    (cols.start / 64..cols.end.div_ceil(64)).map(|word| {
        let unused_low = cols.start.saturating_sub(word * 64);
        let unused_high = (word * 64 + 64).saturating_sub(cols.end);
        (word, (u64::MAX << unused_low) & (u64::MAX >> unused_high))
    })
}
