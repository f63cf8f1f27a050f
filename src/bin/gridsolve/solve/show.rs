//! Grids as text, for `--show`.

use std::io::{self, Write};

use gridsolve::seats::Snapshot;
use gridsolve::{Grid, Tiles};

use crate::system::console::{self, Out};

/// Terminal styles. Yellow against blue is a pair that color-blind readers tell apart.
const DIM: &str = "\x1B[0;2m";
const PLAIN: &str = "\x1B[0m";
const YELLOW: &str = "\x1B[0;1;33m";
const BLUE: &str = "\x1B[0;1;34m";

pub fn energized(out: &mut Out, grid: &Grid, lit: &Tiles) -> io::Result<()> {
    let fill = |row, text: &mut [u8]| {
        text.fill(b'.');
        lit.columns(row).for_each(|col| text[col] = b'#');
    };
    draw(out, grid, fill, |_, _, shown| if shown == b'#' { YELLOW } else { DIM })
}

/// `headings` has a byte for each tile, with a bit for each heading that a beam enters it with.
pub fn path(out: &mut Out, grid: &Grid, headings: &[u8]) -> io::Result<()> {
    let fill = |row: usize, text: &mut [u8]| {
        for (tile, headings) in text.iter_mut().zip(&headings[row * grid.width()..]).filter(|(tile, _)| **tile == b'.')
        {
            *tile = match headings.count_ones() {
                0 => b'.',
                1 => b"^>v<"[headings.trailing_zeros() as usize],
                several => b'0' + several as u8,
            };
        }
    };
    draw(out, grid, fill, |row, col, _| match (headings[row * grid.width() + col], grid.row(row)[col]) {
        (0, _) => DIM,
        (_, b'.') => YELLOW,
        _ => BLUE,
    })
}

pub fn seats(out: &mut Out, grid: &Grid, Snapshot { occupied, occupied_next, .. }: &Snapshot) -> io::Result<()> {
    let fill = |row, text: &mut [u8]| {
        text.iter_mut().for_each(|cell| *cell = if *cell == b'.' { b'.' } else { b'L' });
        occupied.columns(row).for_each(|col| text[col] = b'#');
    };
    draw(out, grid, fill, |row, col, shown| match (shown, occupied_next.contains(row, col)) {
        (b'.', _) => DIM,
        (b'#', true) => BLUE,
        (b'L', false) => PLAIN,
        _ => YELLOW,
    })
}

/// `fill` turns a copy of a row into what is shown. `style` is asked only where there is color.
fn draw(
    out: &mut Out,
    grid: &Grid,
    fill: impl Fn(usize, &mut [u8]),
    style: impl Fn(usize, usize, u8) -> &'static str,
) -> io::Result<()> {
    let (color, mut text) = (console::has_color(), vec![0; grid.width()]);
    for row in 0..grid.height() {
        text.copy_from_slice(grid.row(row));
        fill(row, &mut text);
        if color {
            let mut current = PLAIN;
            for (col, &shown) in text.iter().enumerate() {
                let wanted = style(row, col, shown);
                if std::mem::replace(&mut current, wanted) != wanted {
                    out.write_all(wanted.as_bytes())?;
                }
                out.write_all(&[shown])?;
            }
            out.write_all(PLAIN.as_bytes())?;
        } else {
            out.write_all(&text)?;
        }
        out.write_all(b"\n")?;
    }
    Ok(())
}
