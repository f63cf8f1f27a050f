//! Any bytes are either a grid that loses no row of them, or a short error with a place, however they arrive.

#![no_main]

use gridsolve::{Loader, Puzzle, Simd};

/// A stream's first window ends here.
const FIRST_WINDOW: usize = 192 << 10;

type Reading = Result<String, ()>;

fn text_of(grid: gridsolve::Result<gridsolve::Grid>) -> Reading {
    let grid = grid.map_err(|error| {
        let message = error.to_string();
        assert!(error.line().is_some() && message.len() < 1000 && !message.contains(char::is_control), "{message}");
    })?;
    Ok(grid.to_string())
}

/// The tiles of `line` but its backslashes, which may be escapes, if it holds only tiles, separators and pairs of quotes.
fn tiles_of_row(line: &[u8], tiles: &[u8]) -> Option<Vec<u8>> {
    let row = line.trim_ascii().iter().filter(|byte| !b" \t,;\"'".contains(byte)).map(u8::to_ascii_uppercase);
    let are_paired = b"\"'".iter().all(|quote| line.iter().filter(|&byte| byte == quote).count() % 2 == 0);
    let is_row = are_paired && row.clone().next().is_some() && row.clone().all(|byte| tiles.contains(&byte));
    is_row.then(|| row.filter(|&byte| byte != b'\\').collect())
}

fn check(puzzle: Puzzle, tiles: &[u8], text: &[u8]) {
    let loader = Loader::new(puzzle);
    let reading = text_of(loader.borrow(text));
    assert_eq!(reading, text_of(loader.simd(Simd::Scalar).read(text)));
    let Ok(found) = &reading else { return };
    assert_eq!(reading, text_of(loader.borrow(found.as_bytes())));
    let is_json = serde_json::from_slice::<serde_json::Value>(text).is_ok();
    if is_json || !text.is_ascii() || text.starts_with(b"\x1F") {
        return;
    }

    // The rows are exactly the lines that hold only tiles.
    let expected = text.split(|byte| b"\r\n\x1A".contains(byte)).filter_map(|line| tiles_of_row(line, tiles));
    assert!(expected.eq(found.lines().filter_map(|row| tiles_of_row(row.as_bytes(), tiles))));

    // Wherever a window cuts the text, it reads the same.
    let cut = text.iter().map(|&byte| usize::from(byte)).sum::<usize>() % text.len();
    let padded = [&vec![b' '; FIRST_WINDOW - 1 - cut][..], b"\n", text].concat();
    assert_eq!(reading, text_of(loader.read(&padded[..])));
}

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    check(Puzzle::Beam, br"./\|-", text);
    check(Puzzle::Seats, b".L#", text);
});
