//! The tiles of any part of a generated grid.
//!
//! Every source of tiles can write a row or a column, so a transposed or a narrow grid is still made in long lines.

use fearless_simd::Level;

use super::chooser::{Mixture, Scatter};
use super::lead_in::LeadIn;
use super::line::Line;
use super::patterns::{self, Pattern};
use super::random;
use super::settling::Rooms;
use crate::grid::Groups;
use crate::simd::dispatch;
use crate::{Grid, Region};

/// Below this width, a row is too short for a vector, and a region is painted column by column.
const NARROW: usize = 32;
/// The cells of a column that are painted at a time.
const COLUMN_PIECE: usize = 2 << 10;

/// Where the tiles come from, before any transposition.
pub(super) enum TileSource<'a> {
    Constant(u8),
    Random(Scatter),
    Mixture(Mixture),
    Designed { pattern: Pattern, width: usize, height: usize },
    Repeated(&'a Grid),
    Rooms(Rooms),
}

pub(super) struct GridPainter<'a> {
    pub source: TileSource<'a>,
    pub lead_in: LeadIn,
    pub seed: u64,
    pub transposed: bool,
    pub level: Level,
}

impl GridPainter<'_> {
    /// Writes the tiles of `region` into `out`, with its rows `pitch` apart. What lies between the rows is left alone.
    pub fn paint(&self, region: Region, out: &mut [u8], pitch: usize) {
        self.paint_source(region, out, pitch);
        self.lead_in.plant(region, |row, col, tile| out[(row - region.row) * pitch + col - region.col] = tile);
    }

    fn paint_source(&self, region: Region, out: &mut [u8], pitch: usize) {
        if region.width >= NARROW || region.height < NARROW {
            for (row, out) in region.rows().zip(out.chunks_mut(pitch)) {
                let line = if self.transposed { Line::Column(row) } else { Line::Row(row) };
                self.fill(line, region.col, &mut out[..region.width]);
            }
            return;
        }
        let mut column = [0; COLUMN_PIECE];
        for (top, out) in region.rows().step_by(COLUMN_PIECE).zip(out.chunks_mut(pitch * COLUMN_PIECE)) {
            let column = &mut column[..COLUMN_PIECE.min(region.rows().end - top)];
            for (offset, col) in region.cols().enumerate() {
                self.fill(if self.transposed { Line::Row(col) } else { Line::Column(col) }, top, column);
                for (row, &tile) in column.iter().enumerate() {
                    out[row * pitch + offset] = tile;
                }
            }
        }
    }

    /// Writes the cells of `line` from the one at `first` on.
    fn fill(&self, line: Line, first: usize, out: &mut [u8]) {
        match self.source {
            TileSource::Constant(tile) => out.fill(tile),
            TileSource::Random(scatter) => random::fill(self.level, scatter, self.seed, line, first, out),
            TileSource::Mixture(mixture) => random::fill(self.level, mixture, self.seed, line, first, out),
            TileSource::Designed { pattern, width, height } => pattern.fill(line, first, out, width, height),
            TileSource::Repeated(motif) => fill_repeated(motif, line, first, out),
            TileSource::Rooms(ref rooms) => match line {
                Line::Row(row) => rooms.fill(row, first, out),
                Line::Column(col) => out.chunks_mut(1).zip(first..).for_each(|(out, row)| rooms.fill(row, col, out)),
            },
        }
        if self.transposed {
            dispatch!(self.level, _simd => out.iter_mut().for_each(|tile| *tile = patterns::transposed(*tile)));
        }
    }

    /// Whether a grid of this width is best [packed](Self::pack) without its text.
    pub fn packs(&self, width: usize) -> bool {
        matches!(self.source, TileSource::Random(_) | TileSource::Mixture(_)) && width >= NARROW
    }

    /// Fills `groups` of a packed grid whose first row is the generated grid's row `top`.
    pub fn pack(&self, top: usize, groups: &mut Groups) {
        let Self { level, seed, transposed, .. } = *self;
        let region = Region { row: top + groups.region().row, ..groups.region() };
        match self.source {
            TileSource::Random(scatter) => random::pack(level, scatter, seed, transposed, region, groups),
            TileSource::Mixture(mixture) => random::pack(level, mixture, seed, transposed, region, groups),
            _ => unreachable!("only random tiles are packed without text"),
        }
        self.lead_in.plant(region, |row, col, tile| groups.replace(row - top, col, tile));
    }
}

fn fill_repeated(motif: &Grid, line: Line, first: usize, out: &mut [u8]) {
    match line {
        Line::Row(row) => patterns::fill_periodic(out, motif.width(), |period| {
            let (row, col) = (row % motif.height(), first % motif.width());
            let (to_edge, wrapped) = period.split_at_mut(period.len().min(motif.width() - col));
            motif.copy_row(row, col, to_edge);
            motif.copy_row(row, 0, wrapped);
        }),
        Line::Column(col) => patterns::fill_periodic(out, motif.height(), |period| {
            let rows = (first % motif.height()..motif.height()).chain(0..);
            let col = col % motif.width();
            period.chunks_mut(1).zip(rows).for_each(|(out, row)| motif.copy_row(row, col, out));
        }),
    }
}
