//! The packed forms, against their definitions.

use super::{Block, Grid, Puzzle};
use crate::generate::{Generator, Pattern};
use crate::{Loader, Simd};

/// Sizes at each side of a block and of a vector, and those that are cut into batches of rows and of columns.
fn sizes() -> impl Iterator<Item = (usize, usize)> {
    let small = [1, 2, 7, 8, 9, 23, 24, 31, 32, 63, 64, 65, 128, 131]
        .into_iter()
        .flat_map(|width| [1, 7, 8, 17].map(|height| (width, height)));
    small.chain([(3, 50_001), (50_001, 3), (16_384, 9), (140_032, 2), (700, 701)])
}

fn text_of(generator: Generator) -> Vec<u8> {
    let mut text = Vec::new();
    generator.write_to(&mut text).unwrap();
    text
}

#[test]
fn blocks_hold_each_tile_and_wall() {
    for (width, height) in sizes() {
        let text = text_of(Generator::new(Puzzle::Beam, width, height).density(0.8));
        let stride = (width + 1).div_ceil(8);
        let mut expected = vec![Block::default(); stride * height.div_ceil(8)];
        for (row, col) in (0..height.next_multiple_of(8)).flat_map(|row| (0..stride * 8).map(move |col| (row, col))) {
            let code = match text.get(row * (width + 1) + col) {
                _ if col >= width => [0, 1, 1],
                None => [1, 0, 1],
                Some(b'-') => [1, 0, 0],
                Some(b'|') => [0, 1, 0],
                Some(b'/') => [1, 1, 0],
                Some(b'\\') => [1, 1, 1],
                Some(_) => [0, 0, 0],
            };
            let block: &mut [u64; 3] = bytemuck::cast_mut(&mut expected[row / 8 * stride + col / 8]);
            block.iter_mut().zip(code).for_each(|(word, bit)| *word |= bit << (row % 8 * 8 + col % 8));
        }
        let count = |tiles: &[u8]| text.iter().filter(|tile| tiles.contains(tile)).count() as u64;
        for &simd in Simd::ALL {
            let grid = Loader::new(Puzzle::Beam).simd(simd).borrow(&text).unwrap();
            assert!(grid.blocks() == expected, "{width}x{height}, {simd}");
            assert_eq!((grid.stride(), grid.mirrors(), grid.splitters()), (stride, count(br"/\"), count(b"|-")));
            assert_eq!(grid.tile(height - 1, width - 1), Some(text[text.len() - 2]));
        }
    }
}

#[test]
fn bit_rows_hold_each_seat() {
    for ((width, height), pattern) in sizes().flat_map(|size| [(size, Pattern::Random), (size, Pattern::Mixed)]) {
        let text = text_of(Generator::new(Puzzle::Seats, width, height).pattern(pattern));
        let bits = |row: &[u8], tiles: &[u8]| -> Vec<u64> {
            let word =
                |cells: &[u8]| cells.iter().rev().fold(0, |word, cell| word << 1 | u64::from(tiles.contains(cell)));
            row[..width].chunks(64).map(word).collect()
        };
        let any_occupied = text.contains(&b'#');
        for &simd in Simd::ALL {
            let grid = Loader::new(Puzzle::Seats).simd(simd).borrow(&text).unwrap();
            for (row, line) in text.chunks(width + 1).enumerate() {
                assert_eq!(grid.seat_row(row), bits(line, b"L#"), "{width}x{height}, {simd}");
                assert_eq!(
                    grid.occupied_words().chunks(width.div_ceil(64)).nth(row),
                    any_occupied.then(|| bits(line, b"#")).as_deref()
                );
                assert_eq!(grid.tile(row, row % width), Some(line[row % width]));
            }
        }
    }
}

#[test]
fn a_recipe_packs_the_words_that_its_text_does() {
    for ((width, height), transposed) in sizes().flat_map(|size| [(size, false), (size, true)]) {
        let [beam, seats] = [Puzzle::Beam, Puzzle::Seats].map(|puzzle| Generator::new(puzzle, width, height).seed(5));
        let beams = [beam, beam.density(0.0), beam.density(1.0), beam.tiles(r"/\\|").density(0.7)];
        let others = [seats, seats.pattern(Pattern::Mixed), seats.tiles("L#").density(0.001)];
        for generator in beams.into_iter().chain(others).map(|generator| generator.transposed(transposed)) {
            let (made, text) = (generator.grid().unwrap(), text_of(generator));
            let read = Loader::new(made.puzzle()).borrow(&text).unwrap();
            if made.puzzle() == Puzzle::Beam {
                assert!(made.blocks() == read.blocks(), "{generator:?}");
                assert_eq!((made.mirrors(), made.splitters()), (read.mirrors(), read.splitters()), "{generator:?}");
                continue;
            }
            for row in 0..height {
                assert_eq!(made.seat_row(row), read.seat_row(row), "{generator:?}");
                assert_eq!(made.occupied_words(), read.occupied_words(), "{generator:?}");
            }
        }
    }
}

#[test]
fn each_kernel_takes_exactly_the_tiles() {
    // Narrow grids, the inside of a wide one and its border each have a kernel.
    for (&puzzle, (width, col)) in
        Puzzle::ALL.iter().flat_map(|puzzle| [(5, 4), (70, 9), (70, 69)].map(|at| (puzzle, at)))
    {
        for byte in 0..=u8::MAX {
            let place = (usize::from(byte % 8), col);
            let grid = Grid::from_fn(puzzle, width, 8, |row, col| if (row, col) == place { byte } else { b'.' });
            assert_eq!(grid.is_ok(), puzzle.tiles().contains(&byte), "{puzzle}, {width} wide, {byte}");
        }
    }
}
