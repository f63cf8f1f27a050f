//! A window as text, for `--show`.

use std::io::{self, Write};

use gridsolve::seats::Snapshot;
use gridsolve::{Grid, Region, Tiles};

use super::beam::Headings;
use super::row_bits;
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
        for (shown, is_lit) in text.iter_mut().zip(row_bits(lit, row, region.cols())) {
            *shown = if is_lit { b'#' } else { b'.' };
        }
    };
    write(out, region, fill, |_, _, shown| if shown == b'#' { YELLOW } else { DIM })
}

pub fn path(out: &mut Out, grid: &Grid, headings: &Headings) -> io::Result<()> {
    let region = headings.region();
    let fill = |row, text: &mut [u8]| {
        grid.copy_row(row, region.col, text);
        for (shown, &entering) in text.iter_mut().zip(headings.row(row)) {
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

pub fn seats(out: &mut Out, grid: &Grid, region: Region, snapshot: &Snapshot) -> io::Result<()> {
    let fill = |row, text: &mut [u8]| {
        grid.copy_row(row, region.col, text);
        for (shown, is_occupied) in text.iter_mut().zip(row_bits(&snapshot.occupied, row, region.cols())) {
            // Only a seat can be occupied, so this counts up from floor.
            *shown = b".L#"[usize::from(*shown != b'.') + usize::from(is_occupied)];
        }
    };
    write(out, region, fill, |row, col, shown| match (shown, snapshot.occupied_next.contains(row, col)) {
        (b'.', _) => DIM,
        (b'#', true) => BLUE,
        (b'L', false) => PLAIN,
        _ => YELLOW,
    })
}

/// `fill` writes what the window shows of a row. `style` is asked only where there is color.
fn write(
    out: &mut Out,
    region: Region,
    fill: impl Fn(usize, &mut [u8]),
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
