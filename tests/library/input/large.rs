//! Input large enough for many batches, huge pages and a growing buffer.

use std::fs::File;
use std::time::SystemTime;

use gridsolve::Progress;

use super::*;

/// Text made with no help from the library. Its tiles repeat with no period that a batch could have.
fn formula(puzzle: Puzzle, width: usize, height: usize) -> String {
    let tiles: &[u8] = if puzzle == Puzzle::Beam { br"./\|-.." } else { b"L.LLLL#" };
    // The upper rows of seats have no `#`, so that plane is touched late.
    let kinds = |row: usize| if puzzle == Puzzle::Seats && row < height / 2 { 6 } else { 7 };
    let line = |row| (0..width).map(move |col| tiles[((row * 31 + col) * (col + 7) / 5 + row) % kinds(row)]);
    String::from_utf8((0..height).flat_map(|row| line(row).chain([b'\n'])).collect()).unwrap()
}

#[test]
fn every_batch_lands_in_its_place() {
    let beam = [(3001, 2003), (3, 700_001), (2_100_001, 3), (270_016, 17)].map(|size| (Puzzle::Beam, size));
    let seats = [(6007, 3001), (1, 300_000), (2_200_000, 2)].map(|size| (Puzzle::Seats, size));
    let pools = [1, 5].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for (puzzle, (width, height)) in beam.into_iter().chain(seats) {
        let (text, name) = (formula(puzzle, width, height), format!("{width}x{height}"));
        pools[0].install(|| assert!(Grid::from_text(puzzle, &text).unwrap().to_string() == text, "{name}"));
        pools[1].install(|| assert_reads_as(puzzle, text.as_bytes(), &text, 0, &name));
    }
}

#[test]
fn a_late_fault_has_its_line_and_column() {
    for (puzzle, width, height) in [(Puzzle::Beam, 1000, 3000), (Puzzle::Seats, 5, 500_000), (Puzzle::Beam, 300_000, 9)]
    {
        let clean = formula(puzzle, width, height).into_bytes();
        let last = height - 1;
        for (row, col) in [(last, width - 1), (last / 2, 0), (last * 2 / 3, width / 2), (last - 5, width)] {
            let mut text = clean.clone();
            text[row * (width + 1) + col] = b'x';
            for outcome in every_way(puzzle, &text) {
                assert_eq!(summary(&outcome.unwrap_err()), (ErrorKind::BadTile, row as u64 + 1, col as u64 + 1));
            }
        }
    }
}

#[test]
fn plain_rows_go_on_after_one_that_is_not() {
    // Rows that are shifted by the odd line ends must leave no `#` behind in their first packing.
    let clean = formula(Puzzle::Seats, 999, 2000);
    let ends = |row: usize| [" \n", "\r\n"].get(row % 333).unwrap_or(&"\n");
    let text: String = clean.lines().zip(0..).flat_map(|(line, row)| [line, ends(row)]).collect();
    let expected = Grid::from_text(Puzzle::Seats, &clean).unwrap();
    assert!(every_way(Puzzle::Seats, text.as_bytes()).into_iter().all(|grid| grid.unwrap() == expected));
}

#[test]
fn progress_counts_each_byte_once_and_cancels() {
    let plain = formula(Puzzle::Beam, 1000, 1000);
    let late_space = format!("{} \n{}", &plain[..900_899], &plain[900_900..plain.len() - 1]);
    let file = tempfile::NamedTempFile::new().unwrap();
    for text in [b"./\n".to_vec(), gzip(plain.as_bytes()), plain.into_bytes(), late_space.into_bytes()] {
        std::fs::write(&file, &text).unwrap();
        let (progress, len) = (Progress::new(), text.len() as u64);
        let loader = Loader::new(Puzzle::Beam).progress(&progress);
        let loads = || [loader.open(&file), loader.borrow(&text), loader.read(&text[..])];
        assert!(loads().iter().all(Result::is_ok));
        assert_eq!((progress.done(), progress.total()), (3 * len, Some(2 * len)));
        progress.cancel();
        assert_eq!(loads().map(|grid| grid.unwrap_err().kind()), [ErrorKind::Cancelled; 3]);
        let recipe = Generator::new(Puzzle::Beam, 9, 9).progress(&progress);
        assert_eq!(recipe.grid().unwrap_err().kind(), ErrorKind::Cancelled);
    }
}

#[test]
fn a_grid_does_not_depend_on_its_file() {
    let (text, file) = (formula(Puzzle::Beam, 600, 600), tempfile::NamedTempFile::new().unwrap());
    std::fs::write(&file, &text).unwrap();
    let grid = Grid::open(Puzzle::Beam, &file).unwrap();
    std::fs::write(&file, "").unwrap();
    assert!(grid.to_string() == text);
}

#[test]
fn a_file_that_changes_while_it_is_read_is_an_error() {
    let changes: [fn(&File); 2] =
        [|file| file.set_modified(SystemTime::UNIX_EPOCH).unwrap(), |mut file| file.write_all(b"\n").unwrap()];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("grid.txt");
    let text = formula(Puzzle::Beam, 2000, 2000);
    for (change, mmap) in changes.into_iter().flat_map(|change| [(change, true), (change, false)]) {
        // The total is set once the file is open. A change is in time if some bytes are still to be read after it.
        let try_in_time = || {
            std::fs::write(&path, &text).unwrap();
            let (file, progress) = (File::options().append(true).open(&path).unwrap(), Progress::new());
            std::thread::scope(|scope| {
                let load = scope.spawn(|| Loader::new(Puzzle::Beam).mmap(mmap).progress(&progress).open(&path));
                while progress.total().is_none() {
                    std::thread::yield_now();
                }
                change(&file);
                (progress.done() < text.len() as u64).then(|| load.join().unwrap())
            })
        };
        let outcome = (0..2000).find_map(|_| try_in_time()).expect("no change came in time");
        assert!(outcome.unwrap_err().to_string().contains("changed while it was read"));
    }
}

#[test]
fn text_past_the_callers_limit_is_refused() {
    let text = formula(Puzzle::Beam, 999, 1000).into_bytes();
    for bytes in [gzip(&text), text] {
        let load = |limit| Loader::new(Puzzle::Beam).max_bytes(limit).borrow(&bytes).map_err(|error| error.kind());
        assert_eq!([1_000_000, 999_999].map(|limit| load(limit).map(drop)), [Ok(()), Err(ErrorKind::TooLarge)]);
    }
}

#[test]
fn a_file_past_the_limit_of_its_form_is_refused_by_its_size() {
    for row in ["'..'\n", "[\"..\","] {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all((row.to_owned() + &row.trim_start_matches('[').repeat(100_000)).as_bytes()).unwrap();
        file.as_file().set_len(1_000_000_001).unwrap();
        let progress = Progress::new();
        let error = Loader::new(Puzzle::Beam).progress(&progress).open(&file).unwrap_err();
        assert!(error.kind() == ErrorKind::TooLarge && progress.done() < 1 << 20, "{error}");
    }
}
