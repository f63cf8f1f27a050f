//! A window as text, for `--show`.

use std::io::{self, Write};

use gridsolve::seats::Snapshot;
use gridsolve::{Grid, Region, Tiles};

use super::beam::Headings;
use super::bit_rows::add_where_set;
use crate::system::console::{self, Out};

/// Terminal styles. Yellow against blue is a pair that color-blind readers tell apart.
const DIM: &str = "\x1B[0;2m";
const PLAIN: &str = "\x1B[0m";
const YELLOW: &str = "\x1B[0;1;33m";
const BLUE: &str = "\x1B[0;1;34m";

/// What an empty tile shows for each set of [`Headings`]: an arrow for one beam, and the count for several.
const BEAMS: &[u8; 16] = b".^>2v223<2232334";

pub fn energized(out: &mut Out, region: Region, lit: &Tiles) -> io::Result<()> {
    let fill = |row, text: &mut [u8]| {
        text.fill(0);
        add_where_set(text, 1, lit, row, region.col);
        text.iter_mut().for_each(|shown| *shown = if *shown == 1 { b'#' } else { b'.' });
    };
    write(out, region, fill, |_, _, shown| if shown == b'#' { YELLOW } else { DIM })
}

pub fn path(out: &mut Out, grid: &Grid, region: Region, headings: &Headings) -> io::Result<()> {
    let mut sets = vec![0; region.width];
    let fill = |row, text: &mut [u8]| {
        grid.copy_row(row, region.col, text);
        headings.copy_row(row, region.col, &mut sets);
        for (shown, &entering) in text.iter_mut().zip(&sets) {
            let beams = BEAMS[usize::from(entering) % BEAMS.len()];
            *shown = std::hint::select_unpredictable(*shown == b'.', beams, *shown);
        }
    };
    write(out, region, fill, |row, col, shown| match headings.get(row, col) {
        0 => DIM,
        _ if BEAMS.contains(&shown) => YELLOW,
        _ => BLUE,
    })
}

/// `window` holds the seats of `region` alone.
pub fn seats(out: &mut Out, grid: &Grid, region: Region, window: &Snapshot) -> io::Result<()> {
    let fill = |row, text: &mut [u8]| {
        grid.copy_row(row, region.col, text);
        text.iter_mut().for_each(|shown| *shown = if *shown == b'.' { b'.' } else { b'L' });
        add_where_set(text, 1, &window.occupied, row - region.row, 0);
        text.iter_mut().for_each(|shown| *shown = if *shown == b'L' + 1 { b'#' } else { *shown });
    };
    write(out, region, fill, |row, col, shown| {
        match (shown, window.occupied_next.contains(row - region.row, col - region.col)) {
            (b'.', _) => DIM,
            (b'#', true) => BLUE,
            (b'L', false) => PLAIN,
            _ => YELLOW,
        }
    })
}

/// `fill` writes one row of the window. `style` is called only if the output is in color.
fn write(
    out: &mut Out,
    region: Region,
    mut fill: impl FnMut(usize, &mut [u8]),
    style: impl Fn(usize, usize, u8) -> &'static str,
) -> io::Result<()> {
    let (has_color, mut text) = (console::has_color(), vec![0; region.width]);
    for row in region.rows() {
        fill(row, &mut text);
        if has_color {
            let mut current = PLAIN;
            for (col, &shown) in region.cols().zip(&text) {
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
