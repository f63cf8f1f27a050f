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

/// The tiles of `line` but its backslashes, which may be escapes, if the line can only be a row.
fn tiles_of_row(line: &[u8], tiles: &[u8]) -> Option<Vec<u8>> {
    let line: Vec<u8> = line.trim_ascii().iter().map(|&byte| if byte == b'l' { b'L' } else { byte }).collect();
    let inside = match line.strip_suffix(b",").unwrap_or(&line) {
        [opening @ (b'"' | b'\''), inside @ .., closing] if opening == closing => inside.to_vec(),
        [_, separator @ (b' ' | b'\t' | b',' | b';'), ..]
            if line.len() % 2 == 1 && line.iter().skip(1).step_by(2).all(|byte| byte == separator) =>
        {
            line.iter().copied().step_by(2).collect()
        }
        _ => line,
    };
    let is_row = !inside.is_empty() && inside.iter().all(|byte| tiles.contains(byte));
    is_row.then(|| inside.into_iter().filter(|&byte| byte != b'\\').collect())
}

fn check(puzzle: Puzzle, tiles: &[u8], text: &[u8]) {
    let loader = Loader::new(puzzle);
    let reading = text_of(loader.borrow(text));
    assert_eq!(reading, text_of(loader.simd(Simd::Scalar).read(text)));
    let Ok(found) = &reading else { return };
    assert_eq!(reading, text_of(loader.borrow(found.as_bytes())));
    if !text.is_ascii() || text.contains(&0) || text.starts_with(b"\x1F") {
        return;
    }

    // The rows are exactly the lines that hold only tiles. Beside rows with no quotes, a short one in quotes is a title.
    let lines = || text.split(|byte| b"\r\n\x1A".contains(byte));
    let is_quoted = |line: &&[u8]| matches!(line.trim_ascii(), [b'"' | b'\'', ..]);
    let all_quoted = lines().filter(|line| tiles_of_row(line, tiles).is_some()).all(|line| is_quoted(&line));
    let expected = lines().filter(|line| all_quoted || !is_quoted(line)).filter_map(|line| tiles_of_row(line, tiles));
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
