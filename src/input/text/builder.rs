//! A grid that grows as its rows arrive.

use fearless_simd::Level;

use crate::grid::packed::{Packed, Stop};
use crate::input::plain::Layout;
use crate::memory::List;
use crate::{Puzzle, Result, parallel};

/// The tiles that are gathered before they are packed. Row by row, a thin grid takes 3 times as long to read.
const GATHERED: usize = 32 << 10;
/// Fewer tiles than this are still in the reading thread's cache, so it packs them alone. Always using the pool makes a
/// square grid 15% slower to read, and never using it makes a wide one 10% slower.
const SHARED: usize = 2 << 20;

pub(super) struct Builder {
    /// Whole block rows only.
    packed: Packed,
    /// The tiles of the rows below those, with nothing between the rows.
    gathered: List<u8>,
    level: Level,
}

impl Builder {
    pub fn new(puzzle: Puzzle, width: usize, level: Level) -> Result<Self> {
        Ok(Self { packed: Packed::new(puzzle, width, 0)?, gathered: List::default(), level })
    }

    pub fn width(&self) -> usize {
        self.packed.width
    }

    /// Adds a row of valid tiles, with `l` still among them.
    pub fn push(&mut self, row: &[u8]) -> Result<()> {
        debug_assert_eq!(row.len(), self.width());
        self.gathered.extend_from_slice(row)?;
        if self.gathered.len() >= GATHERED && self.is_between_block_rows() { self.pack_gathered() } else { Ok(()) }
    }

    /// Whether the next row begins a block row.
    pub fn is_between_block_rows(&self) -> bool {
        self.gathered.len().is_multiple_of(self.width() * self.packed.puzzle.block_height())
    }

    /// Adds the rows that `layout` expects in `text`, if they are plain. It returns whether they are.
    pub fn push_plain(&mut self, text: &[u8], layout: Layout) -> Result<bool> {
        self.pack_gathered()?;
        let top = self.packed.height;
        self.packed.grow_to(top + layout.height)?;
        let is_plain = layout.pack(&text, &mut self.packed, top, threads(text.len()), self.level, |_| Ok(()))?;
        if !is_plain {
            self.packed.truncate(top);
        }
        Ok(is_plain)
    }

    /// Whether no row has more than `.`.
    pub fn is_all_floor(&self) -> bool {
        self.gathered.iter().all(|&tile| tile == b'.') && self.packed.is_all_floor()
    }

    /// Makes room for `factor` times the rows so far, or fails if those would be past a limit.
    pub fn reserve(&mut self, factor: f64) -> Result<()> {
        let rows = self.packed.height + self.gathered.len() / self.width();
        self.packed.reserve((rows as f64 * factor) as usize)
    }

    pub fn finish(mut self) -> Result<Packed> {
        self.pack_gathered()?;
        self.packed.shrink_to_fit()?;
        Ok(self.packed)
    }

    fn pack_gathered(&mut self) -> Result<()> {
        let (width, top) = (self.width(), self.packed.height);
        let rows = top..top + self.gathered.len() / width;
        if rows.is_empty() {
            return Ok(());
        }
        self.gathered.iter_mut().for_each(|tile| *tile = if *tile == b'l' { b'L' } else { *tile });
        self.packed.grow_to(rows.end)?;
        let outcome = self.packed.fill(rows, threads(self.gathered.len()), |batch| {
            let first = (batch.region.row - top) * width + batch.region.col;
            batch.pack(&self.gathered[first..], width, self.level)
        });
        self.gathered.clear();
        outcome.map_err(|stop| match stop {
            Stop::Failed(error) => error,
            Stop::BadTile { .. } => unreachable!("only valid tiles are gathered"),
        })
    }
}

fn threads(tiles: usize) -> usize {
    if tiles < SHARED { 1 } else { parallel::threads_for(tiles as u64) }
}
