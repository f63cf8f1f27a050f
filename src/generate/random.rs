//! Random tiles, 64 at a time: as the text of a line, or straight into a packed grid.

use fearless_simd::prelude::*;

use super::chooser::Chooser;
use super::noise::{Cells, Noise};
use super::painter::{Line, Painter};
use super::patterns;
use crate::grid::Groups;
use crate::simd::dispatch;

impl Painter<'_> {
    /// Writes the cells of `line` from the one at `first` on.
    pub(super) fn fill_random(&self, chooser: impl Chooser, line: Line, first: usize, out: &mut [u8]) {
        let (seed, table) = (self.seed, chooser.tiles().map(|tile| tile ^ b'.'));
        let (Line::Row(index) | Line::Column(index)) = line;
        dispatch!(self.level, simd => {
            let (chooser, table, row) = (chooser, table, Noise::new(seed, index));
            let mut cells = Cells::new(simd, #[inline(always)] |cell| (row, first + cell));
            for (out, along) in out.chunks_mut(64).zip((first..).step_by(64)) {
                if let Line::Column(col) = line {
                    cells = Cells::new(simd, #[inline(always)] |cell| (Noise::new(seed, along + cell), col));
                }
                let tiles = (chooser.choose(table, cells.hashes()) ^ b'.').to_array();
                cells.move_right(64);
                match out.first_chunk_mut() {
                    Some(whole) => *whole = tiles,
                    None => out.copy_from_slice(&tiles[..out.len()]),
                }
            }
        });
    }

    /// Fills `groups`, whose first tile lies at `row` and `col` of the generated grid.
    ///
    /// It goes along the rows of the source, since their noise costs more than a cell's: down, if the grid is transposed.
    pub(super) fn pack_random(&self, chooser: impl Chooser, row: usize, col: usize, groups: &mut Groups) {
        let Self { seed, transposed, .. } = *self;
        let table =
            chooser.tiles().map(|tile| Groups::code(if transposed { patterns::transposed(tile) } else { tile }));
        let turn = |(a, b): (usize, usize)| if transposed { (b, a) } else { (a, b) };
        let ((top, left), (rows, cols), (lines, _)) = (turn((row, col)), turn(groups.shape()), turn(groups.counts()));
        let places: [_; 64] = std::array::from_fn(|cell| turn((cell / groups.shape().1, cell % groups.shape().1)));
        let mut noises = [Noise::new(seed, 0); 64];
        dispatch!(self.level, simd => {
            // Copies stay in registers.
            let (chooser, table, cols) = (chooser, table, cols);
            for line in 0..lines {
                for (row, noise) in noises[..rows].iter_mut().enumerate() {
                    *noise = Noise::new(seed, top + line * rows + row);
                }
                let mut cells = match rows {
                    1 => Cells::new(simd, #[inline(always)] |cell| (noises[0], left + cell)),
                    _ => Cells::new(simd, #[inline(always)] |cell| (noises[places[cell].0 % 64], left + places[cell].1)),
                };
                groups.fill_line(line, transposed, #[inline(always)] || {
                    let hashes = cells.hashes();
                    cells.move_right(cols);
                    chooser.choose(table, hashes)
                });
            }
        });
    }
}
