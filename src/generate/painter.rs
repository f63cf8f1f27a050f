//! The text of any part of a generated grid.
//!
//! Every source can write a line along either of its axes, so neither a transposed grid nor a thin one is made a cell at
//! a time.

use fearless_simd::{Level, Simd, dispatch};

use super::noise::{Chooser, Mixture, Noise, Scatter};
use super::patterns::{self, LeadIn, Pattern};
use super::settling::Rooms;
use crate::{Grid, Region};

/// Below this width, a row is too short for a vector, and a region is painted column by column.
const NARROW: usize = 32;
/// The cells of a column that are painted at a time.
const COLUMN_PIECE: usize = 2 << 10;

/// Where the tiles come from, before any transposition.
pub(super) enum Source<'a> {
    Random(Scatter, Option<LeadIn>),
    Mixture(Mixture),
    Designed { pattern: Pattern, width: usize, height: usize },
    Repeated(&'a Grid<'a>),
    Rooms(Rooms),
}

/// A row or a column of a source.
#[derive(Clone, Copy)]
pub(super) enum Line {
    Row(usize),
    Column(usize),
}

impl Line {
    /// The row and column of the cell so far along the line.
    #[inline(always)]
    pub fn cell(self, along: usize) -> (usize, usize) {
        match self {
            Self::Row(row) => (row, along),
            Self::Column(col) => (along, col),
        }
    }
}

pub(super) struct Painter<'a> {
    pub source: Source<'a>,
    pub seed: u64,
    pub transposed: bool,
    pub level: Level,
}

impl Painter<'_> {
    /// Writes the tiles of `region` into `out`, with its rows `pitch` apart. What lies between the rows is left alone.
    pub fn paint(&self, region: Region, out: &mut [u8], pitch: usize) {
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
            Source::Random(scatter, lead_in) => {
                self.fill_random(scatter, line, first, out);
                if let Some(lead_in) = lead_in {
                    lead_in.plant(line, first, out);
                }
            }
            Source::Mixture(mixture) => self.fill_random(mixture, line, first, out),
            Source::Designed { pattern, width, height } => pattern.fill(line, first, out, width, height),
            Source::Repeated(motif) => fill_repeated(motif, line, first, out),
            Source::Rooms(ref rooms) => match line {
                Line::Row(row) => rooms.fill(row, first, out),
                Line::Column(col) => out.chunks_mut(1).zip(first..).for_each(|(out, row)| rooms.fill(row, col, out)),
            },
        }
        if self.transposed {
            dispatch!(self.level, _simd => out.iter_mut().for_each(|tile| *tile = patterns::transposed(*tile)));
        }
    }

    fn fill_random(&self, chooser: impl Chooser, line: Line, first: usize, out: &mut [u8]) {
        let seed = self.seed;
        match line {
            Line::Row(row) => {
                let noise = Noise::new(seed, row);
                let random = |index: usize| noise.at((first as u32).wrapping_add(index as u32));
                dispatch!(self.level, simd => fill_chosen(simd, chooser, random, out));
            }
            Line::Column(col) => {
                let random = |index: usize| Noise::new(seed, first + index).at(col as u32);
                dispatch!(self.level, simd => fill_chosen(simd, chooser, random, out));
            }
        }
    }
}

/// Fills `out` with the tiles for `random(0)`, `random(1)` and so on.
#[inline(always)]
fn fill_chosen<S: Simd>(simd: S, chooser: impl Chooser, random: impl Fn(usize) -> u32, out: &mut [u8]) {
    let mut numbers = [0; 64];
    for (out, start) in out.chunks_mut(64).zip((0..).step_by(64)) {
        for (index, number) in numbers.iter_mut().enumerate() {
            *number = random(start + index);
        }
        let tiles = chooser.paint(simd, &numbers);
        match out.first_chunk_mut() {
            Some(whole) => *whole = tiles,
            None => out.copy_from_slice(&tiles[..out.len()]),
        }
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
