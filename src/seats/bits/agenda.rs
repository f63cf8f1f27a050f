//! The tiles of a band that must be computed in the next generation.

use super::kernel::TILE_ROWS;

/// A word for each strip, in which bit `t + 1` stands for tile `t`, and a list of the words that are not zero.
///
/// Strip `s` has word `s + 1`. The spare words and bits all round take the wake-ups that fall outside the band.
pub(super) struct Agenda {
    woken: Vec<u64>,
    /// The tiles that may still change.
    open: Vec<u64>,
    /// With one spare place, since `wake` writes before it decides.
    listed: Vec<u32>,
    len: usize,
}

impl Agenda {
    pub fn new(strips: usize, tiles: usize) -> Self {
        let mut open = vec![((1 << tiles) - 1) << 1; strips + 2];
        (open[0], open[strips + 1]) = (0, 0);
        Self { woken: vec![0; strips + 2], open, listed: vec![0; strips + 1], len: 0 }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn wake_all(&mut self) {
        (1..self.woken.len() - 1).for_each(|word| self.wake(word, !0));
    }

    #[inline(always)]
    pub fn wake_tile(&mut self, strip: usize, tile: usize) {
        self.wake(strip + 1, 2 << tile);
    }

    /// Wakes tiles in the strip to the left, in `strip`, and in the strip to the right.
    #[inline(always)]
    pub fn wake_around(&mut self, strip: usize, tiles: [u64; 3]) {
        for (side, tiles) in tiles.into_iter().enumerate() {
            self.wake(strip + side, tiles);
        }
    }

    /// Promises that these tiles of `strip` never change again.
    #[inline(always)]
    pub fn close(&mut self, strip: usize, tiles: u64) {
        self.open[strip + 1] &= !tiles;
    }

    /// Moves the agenda into `due`, as strips and their tiles, where bit `t` stands for tile `t`.
    #[inline(always)]
    pub fn take(&mut self, due: &mut Vec<(usize, u64)>) {
        due.clear();
        due.extend(self.listed[..self.len].iter().map(|&word| {
            let word = word as usize;
            (word - 1, (std::mem::take(&mut self.woken[word]) & self.open[word]) >> 1)
        }));
        self.len = 0;
    }

    #[inline(always)]
    fn wake(&mut self, word: usize, tiles: u64) {
        let (old, tiles) = (self.woken[word], tiles & self.open[word]);
        self.woken[word] = old | tiles;
        self.listed[self.len] = word as u32;
        self.len += usize::from((old == 0) & (tiles != 0));
    }
}

/// For each set of changed rows of tile 0, the agenda's bits of the tiles within `reach` of them: above, itself, below.
pub(super) const fn ripples(reach: usize) -> [u8; 256] {
    let mut ripples = [0; 256];
    let mut rows = 1;
    while rows < 256 {
        ripples[rows] = (rows % (1 << reach) != 0) as u8 | 2 | ((rows >> (TILE_ROWS - reach) != 0) as u8) << 2;
        rows += 1;
    }
    ripples
}
