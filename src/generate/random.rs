//! Random tiles, 64 at a time: as the text of a line, or straight into a packed grid.

use fearless_simd::{Level, prelude::*};

use super::chooser::Chooser;
use super::line::Line;
use super::noise::{Cells, Noise};
use super::patterns;
use crate::Region;
use crate::grid::Groups;
use crate::simd::dispatch;

/// Writes the cells of `line` from the one at `first` on.
pub(super) fn fill(level: Level, chooser: impl Chooser, seed: u64, line: Line, first: usize, out: &mut [u8]) {
    let table = chooser.tiles().map(|tile| tile ^ b'.');
    let (Line::Row(index) | Line::Column(index)) = line;
    dispatch!(level, simd => {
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

/// Fills `groups`, which cover `region` of the generated grid.
///
/// A row's [`Noise`] costs more than a cell's hash, so this follows the pattern's rows. In a transposed grid, those
/// are the columns.
pub(super) fn pack(
    level: Level,
    chooser: impl Chooser,
    seed: u64,
    transposed: bool,
    region: Region,
    groups: &mut Groups,
) {
    let table = chooser.tiles().map(|tile| Groups::code(if transposed { patterns::transposed(tile) } else { tile }));
    let turn = |(a, b): (usize, usize)| if transposed { (b, a) } else { (a, b) };
    let ((top, left), (rows, cols), (lines, _)) =
        (turn((region.row, region.col)), turn(groups.shape()), turn(groups.counts()));
    let places: [_; 64] = std::array::from_fn(|cell| turn((cell / groups.shape().1, cell % groups.shape().1)));
    let mut noises = [Noise::new(seed, 0); 64];
    dispatch!(level, simd => {
        // Local copies stay in registers, where captured values would be loaded each time.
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
