//! Any bytes are either a grid that loses no row of them, or a short error with a place.

#![no_main]

use gridsolve::{Loader, Puzzle, Simd};

/// A stream is first checked at this length.
const FIRST_READ: usize = 128 << 10;

type Reading = Result<Vec<Vec<u8>>, ()>;

fn rows(grid: gridsolve::Result<gridsolve::Grid>) -> Reading {
    let grid = grid.map_err(|error| {
        let message = error.to_string();
        assert!(error.line().is_some() && message.len() < 1000 && !message.contains(char::is_control), "{message}");
    })?;
    Ok((0..grid.height()).map(|row| grid.row(row).to_vec()).collect())
}

fn check(puzzle: Puzzle, tiles: &[u8], text: &[u8]) {
    let loader = Loader::new(puzzle);
    let reading = rows(loader.borrow(text));
    assert_eq!(reading, rows(loader.simd(Simd::Scalar).read(text)));
    let Ok(found) = &reading else { return };
    assert!(found.iter().flatten().all(|tile| tiles.contains(tile)));
    if !text.is_ascii() || text.contains(&0) {
        return;
    }
    // The rows are exactly the lines that hold only tiles.
    let lines = text.split(|byte| b"\r\n\x1A".contains(byte)).map(<[u8]>::trim_ascii);
    let lines = lines.map(|line| line.iter().map(|&byte| if byte == b'l' { b'L' } else { byte }).collect::<Vec<_>>());
    assert!(lines.filter(|line| !line.is_empty() && line.iter().all(|byte| tiles.contains(byte))).eq(found.clone()));
    // Wherever the first check of a stream cuts the text, it must let it pass.
    let cut = text.iter().map(|&byte| usize::from(byte)).sum::<usize>() % text.len();
    let padded = [&vec![b' '; FIRST_READ - 1 - cut][..], b"\n", text].concat();
    assert_eq!(reading, rows(loader.read(&padded[..])));
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    check(Puzzle::Beam, br"./\|-", text);
    check(Puzzle::Seats, b".L#", text);
});
