//! Making a grid with no text, and getting its tiles back.

use gridsolve::{Region, beam};

use super::*;

#[test]
fn tiles_come_back_in_every_way() {
    for (puzzle, width, height) in [(Puzzle::Beam, 77, 2100), (Puzzle::Seats, 131, 1100), (Puzzle::Beam, 70_001, 2)] {
        let text = generated(puzzle, width, height).replacen("LL", "L#", 500);
        let lines: Vec<&[u8]> = text.lines().map(str::as_bytes).collect();
        let grid = Grid::from_fn(puzzle, width, height, |row, col| lines[row][col]).unwrap();
        assert_eq!(grid, Grid::from_text(puzzle, text.clone()).unwrap());
        assert!(crate::agree::rows(&grid) == lines[..height]);

        let mut written = Vec::new();
        grid.write_to(&mut written).unwrap();
        assert!(written == text.as_bytes());
        for (col, len) in (0..20).flat_map(|col| (0..20).map(move |len| (col, len))).chain([(width - 9, 9), (width, 0)])
        {
            let mut part = vec![0; len];
            grid.copy_row(1, col, &mut part);
            assert_eq!(part, lines[1][col..col + len]);
        }
        let corners = [(height - 1, width - 1), (height, 0), (0, width)].map(|(row, col)| grid.tile(row, col));
        assert_eq!(corners, [lines[height - 1].last().copied(), None, None]);
    }
}

#[test]
fn grids_differ_by_any_tile() {
    let grid = |puzzle, text| Grid::from_text(puzzle, text).unwrap();
    for other in ["L#", "L.", "LL.", "LL\n.."] {
        assert_ne!(grid(Puzzle::Seats, "LL"), grid(Puzzle::Seats, other));
    }
    assert_ne!(grid(Puzzle::Seats, "."), grid(Puzzle::Beam, "."));
}

#[test]
fn a_function_that_gives_no_tile_is_refused_at_the_first() {
    let tile = |row, col| if (row, col) == (3, 299_000) || row > 4 { b'\n' } else { b'.' };
    assert_eq!(summary(&Grid::from_fn(Puzzle::Beam, 300_000, 9, tile).unwrap_err()), (ErrorKind::BadTile, 4, 299_001));
    for (width, kind) in [(0, ErrorKind::BadOption), (usize::MAX, ErrorKind::TooLarge)] {
        assert_eq!(Grid::from_fn(Puzzle::Beam, width, 9, tile).unwrap_err().kind(), kind);
    }
}

#[test]
fn a_region_is_cut_to_the_grid() {
    let grid = Grid::from_text(Puzzle::Beam, "....\n....\n....").unwrap();
    let region = |row, col, side| Region { row, col, height: side, width: side }.cut_to(&grid);
    assert_eq!(region(1, 3, usize::MAX).unwrap(), Region { row: 1, col: 3, height: 2, width: 1 });
    assert_eq!(region(0, 0, 9).unwrap(), grid.region());
    for refused in [region(3, 0, 1), region(0, 4, 1), region(0, 0, 0)] {
        assert_eq!(refused.unwrap_err().kind(), ErrorKind::BadOption);
    }
}

#[test]
fn a_set_of_tiles_has_a_size_and_an_order() {
    let grid = Grid::from_fn(Puzzle::Beam, 66, 3, |row, col| if (row, col) == (0, 64) { b'\\' } else { b'.' }).unwrap();
    let lit = beam::Solver::new(&grid).energized(beam::Start::PART1).unwrap();
    let expected: Vec<_> = (0..65).map(|col| (0, col)).chain([(1, 64), (2, 64)]).collect();
    assert_eq!((lit.width(), lit.height(), lit.iter().collect()), (66, 3, expected));
    assert_eq!([0, 2, 3].map(|row| lit.row_words(row)), [&[!0, 1][..], &[0, 1], &[]]);
}

#[cfg(feature = "serde")]
#[test]
fn values_are_stored_by_their_names() {
    let values = (Puzzle::Seats, Simd::Sse4_2, ErrorKind::NotAGrid, Region { row: 1, col: 2, height: 3, width: 4 });
    let json = r#"["seats","sse4.2","not-a-grid",{"row":1,"col":2,"height":3,"width":4}]"#;
    assert_eq!(serde_json::to_string(&values).unwrap(), json);
    assert_eq!(serde_json::from_str::<(_, _, _, _)>(json).ok(), Some(values));
    assert!(serde_json::from_str::<Puzzle>("\"chess\"").unwrap_err().to_string().contains("choose from beam, seats"));
}
