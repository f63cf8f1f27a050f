//! Files as people save them, and the faults that are refused.

mod archives;
mod damage;
mod faults;
mod forms;
mod grids;
mod large;
mod titles;

use std::io::{self, Read, Write};

use gridsolve::generate::Generator;
use gridsolve::{Error, ErrorKind, Grid, Loader, Puzzle, Result, Simd};

const EXAMPLES: [(Puzzle, &str); 2] = [
    (Puzzle::Beam, include_str!("../../../data/beam-example.txt")),
    (Puzzle::Seats, include_str!("../../../data/seats-example.txt")),
];

type Pack = fn(&[u8]) -> Vec<u8>;
const ARCHIVES: &[(&str, Pack)] = &[
    ("gzip", gzip),
    #[cfg(feature = "zstd")]
    ("zstd", zstd),
];

/// A pipe that delivers an odd number of bytes at a time.
struct Dribble<'a>(&'a [u8]);

impl Read for Dribble<'_> {
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let len = out.len().min(if self.0.len() < 2000 { 1 } else { 1009 });
        self.0.read(&mut out[..len])
    }
}

/// The grid from bytes, from a stream, from a mapped file and from a read one.
fn every_way(puzzle: Puzzle, text: &[u8]) -> [Result<Grid>; 4] {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let loader = Loader::new(puzzle);
    [
        loader.borrow(text),
        loader.read(Dribble(text)),
        loader.open(&file),
        loader.mmap(false).simd(Simd::Scalar).open(&file),
    ]
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn gzip(text: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

#[cfg(feature = "zstd")]
fn zstd(text: &[u8]) -> Vec<u8> {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.include_checksum(true).unwrap();
    encoder.write_all(text).unwrap();
    encoder.finish().unwrap()
}

fn generated(puzzle: Puzzle, width: usize, height: usize) -> String {
    let mut text = Vec::new();
    Generator::new(puzzle, width, height).write_to(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

fn summary(error: &Error) -> (ErrorKind, u64, u64) {
    (error.kind(), error.line().unwrap(), error.column().unwrap())
}

/// Checks that `text` is read as `clean` in every way, with so many warnings.
#[track_caller]
fn assert_reads_as(puzzle: Puzzle, text: &[u8], clean: &str, warnings: usize, name: &str) {
    for grid in every_way(puzzle, text) {
        let grid = grid.unwrap_or_else(|error| panic!("{puzzle}, {name}: {error}"));
        assert!(grid.to_string() == clean, "{puzzle}, {name}");
        assert_eq!(grid.warnings().count(), warnings, "{puzzle}, {name}");
    }
}
