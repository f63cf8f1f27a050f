//! Files as people save them, and the faults that are refused.

mod reference;

use std::io::{self, Read};

use gridsolve::generate::Generator;
use gridsolve::{Error, ErrorKind, Grid, Loader, Puzzle, Result, Simd};

const EXAMPLES: [(Puzzle, &str); 2] = [
    (Puzzle::Beam, include_str!("../data/beam-example.txt")),
    (Puzzle::Seats, include_str!("../data/seats-example.txt")),
];

/// The grid from bytes, from a stream, from a mapped file and from a read one.
fn every_way(puzzle: Puzzle, text: &[u8]) -> [Result<Grid<'_>>; 4] {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let loader = Loader::new(puzzle);
    [loader.borrow(text), loader.read(text), loader.open(&file), loader.mmap(false).simd(Simd::Scalar).open(&file)]
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

/// Each form's name, its bytes and its warnings.
fn forms(clean: &str) -> Vec<(&'static str, Vec<u8>, usize)> {
    let each = |before: &str, after: &str| clean.lines().map(|row| format!("{before}{row}{after}")).collect::<String>();
    let crlf = each("", "\r\n");
    let mixed = clean.lines().zip(["\n", "\r\n", "\r", "\r\r\n"].iter().cycle()).flat_map(|(row, end)| [row, end]);
    let texts = [
        ("LF", clean.to_owned(), 0),
        ("CRLF", crlf.clone(), 0),
        ("CR", each("", "\r"), 0),
        ("CR CR LF", each("", "\r\r\n"), 0),
        ("mixed line ends", mixed.collect(), 0),
        ("no final newline", clean.trim_end().to_owned(), 0),
        ("CRLF, no final newline", crlf.trim_end().to_owned(), 0),
        ("Ctrl-Z", format!("{crlf}\x1A"), 0),
        ("Ctrl-Z on the last row", format!("{}\x1A", clean.trim_end()), 0),
        ("blank lines around", format!("\n \r\n{clean}\n\t\n"), 0),
        ("byte order mark", format!("\u{FEFF}{crlf}"), 0),
        ("trailing spaces", each("", " \t\n"), 0),
        ("one trailing space", clean.replacen('\n', " \n", 1), 0),
        ("form feeds", format!("\x0C\n{}", each("", "\x0C\n")), 0),
        ("indent", each("    ", "\n"), 0),
        ("tab indent", each("\t", "\r\n"), 0),
        ("no-break spaces", each("\u{A0}\u{A0}", "\u{A0}\n"), 0),
        ("lower case", clean.replace('L', "l"), 0),
        ("title", format!("Day 16: my input\n\n{clean}"), 1),
        ("comments", format!("# from the site\n{clean}// end of grid\n"), 2),
        ("code fence", format!("```text\n{clean}```\n"), 2),
    ];
    let mut forms: Vec<_> =
        texts.into_iter().map(|(name, text, warnings)| (name, text.into_bytes(), warnings)).collect();
    forms.push(("UTF-16 LE", utf16(&format!("\u{FEFF}{crlf}"), u16::to_le_bytes), 0));
    forms.push(("UTF-16 BE", utf16(&format!("\u{FEFF}{clean}"), u16::to_be_bytes), 0));
    forms.push(("UTF-16 with no mark", utf16(&crlf, u16::to_le_bytes), 0));
    forms
}

fn generated(puzzle: Puzzle, width: usize, height: usize) -> String {
    let mut text = Vec::new();
    Generator::new(puzzle, width, height).write_to(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn every_form_gives_the_clean_grid() {
    // The larger grids are mapped, and their streams are checked several times before they end.
    let large = [(Puzzle::Beam, 511, 600), (Puzzle::Seats, 70_000, 4), (Puzzle::Seats, 1, 70_000)];
    let large = large.map(|(puzzle, width, height)| (puzzle, generated(puzzle, width, height)));
    for (puzzle, clean) in EXAMPLES.into_iter().chain(large.iter().map(|(puzzle, text)| (*puzzle, text.as_str()))) {
        let expected = reference::parse(clean.as_bytes());
        for (name, text, warnings) in forms(clean) {
            for grid in every_way(puzzle, &text) {
                let grid = grid.unwrap_or_else(|error| panic!("{puzzle}, {name}: {error}"));
                assert!((0..grid.height()).map(|row| grid.row(row)).eq(&expected), "{puzzle}, {name}");
                assert_eq!(grid.warnings().count(), warnings, "{puzzle}, {name}");
            }
        }
    }
}

fn summary(error: &Error) -> (ErrorKind, u64, u64) {
    (error.kind(), error.line().unwrap(), error.column().unwrap())
}

#[test]
fn faults_name_their_place_and_cause() {
    use ErrorKind::*;
    use Puzzle::{Beam, Seats};
    let faults: &[(Puzzle, &[u8], _, &str)] = &[
        (Beam, b"", (Empty, 1, 1), "empty"),
        (Beam, b"\xEF\xBB\xBF \r\n\n", (Empty, 1, 1), "empty"),
        (Beam, b"....\n...\n....\n", (BadWidth, 2, 4), "3 wide, but the first row (line 1) is 4 wide"),
        (Beam, b"...\n....\n..\n", (BadWidth, 2, 4), "4 wide"),
        (Beam, b"....\n.\\\\..\n", (BadWidth, 2, 5), "doubled"),
        (Beam, b".\\\\..\n....\n", (BadWidth, 2, 5), "doubled"),
        (Beam, b"....\r\n.....\n....\r\n", (BadWidth, 2, 5), "5 wide"),
        (Seats, b"LLLL\nLLLL\nLL", (BadWidth, 3, 3), "2 wide"),
        (Beam, b"  ....\n ....\n", (BadIndent, 2, 2), "indented"),
        (Beam, b"....\n..x.\n", (BadTile, 2, 3), "'x' is no beam tile"),
        (Beam, b" ....\n .. .\n", (BadTile, 2, 4), "' '"),
        (Beam, "....\n.–..\n".as_bytes(), (BadTile, 2, 2), "U+2013"),
        (Beam, b"....\n.\xFF..\n", (BadTile, 2, 2), "0xFF"),
        (Beam, b"....\n.\x1B[0m\n", (BadTile, 2, 2), "\\u{1b}[0m"),
        (Seats, b"L.L.\nL/L.\n", (BadTile, 2, 2), "'/' is no seats tile"),
        (Beam, b"....\nL.LL\n", (WrongPuzzle, 2, 1), "a seats grid"),
        (Seats, b".|..\\\n", (WrongPuzzle, 1, 2), "a beam grid"),
        (Beam, b"....\n\n....\n", (BlankLine, 2, 1), "blank line"),
        // Lines that might be damaged rows are not taken for notes.
        (Beam, b"abcd\n....\n", (BadTile, 1, 1), "as wide as the rows"),
        (Beam, b"....\nabcd\n", (BadTile, 2, 1), "as wide as the rows"),
        (Beam, b"..\t\t\x0C\n.\n", (BadWidth, 2, 2), "1 wide"),
        (Beam, b"....\n..x\n", (BadTile, 2, 3), "'x'"),
        (Beam, b"a long title ----- of mine\n....\n", (BadTile, 1, 1), "'a'"),
        (Beam, b"....\nin between\n....\n", (BadTile, 2, 1), "'i'"),
        (Beam, b"only words\n", (BadTile, 1, 1), "'o'"),
        (Beam, b"\x1F\x8B\x08\0\0\0", (NotAGrid, 1, 1), "gzip"),
        (Beam, b"....\n..\0\0\0", (NotAGrid, 2, 3), "zero byte"),
        (Beam, b"PK\x03\x04", (NotAGrid, 1, 1), "zip"),
        (Seats, b"\x7FELF\x02\x01\x01\0", (NotAGrid, 1, 1), "binary"),
        (Seats, b"{\\rtf1\\ansi\nLLLL\\\n", (NotAGrid, 1, 1), "rich text"),
        (Beam, b"\n<!DOCTYPE html>\n<pre>\n....\n", (NotAGrid, 1, 1), "web page"),
        (
            Seats,
            b"Puzzle inputs differ by user.  Please log in to get your puzzle input.\n",
            (NotAGrid, 1, 1),
            "log in",
        ),
    ];
    for &(puzzle, text, expected, cause) in faults {
        for outcome in every_way(puzzle, text) {
            let error = outcome.expect_err(&String::from_utf8_lossy(text));
            assert_eq!(summary(&error), expected, "{error}");
            assert!(error.to_string().contains(cause) && !error.to_string().contains(char::is_control), "{error}");
        }
    }
}

#[test]
fn a_fault_is_found_at_every_place_in_a_vector() {
    let clean = generated(Puzzle::Beam, 67, 3).into_bytes();
    for place in (0..clean.len()).filter(|place| place % 68 != 67) {
        let mut text = clean.clone();
        text[place] = b'?';
        for &level in Simd::ALL {
            let error = Loader::new(Puzzle::Beam).simd(level).borrow(&text).unwrap_err();
            assert_eq!(summary(&error), (ErrorKind::BadTile, place as u64 / 68 + 1, place as u64 % 68 + 1));
        }
    }
}

#[test]
fn a_very_long_line_gets_a_short_excerpt() {
    let mut text = generated(Puzzle::Seats, 1_500_000, 2).into_bytes();
    text[2_900_000] = b'x';
    for outcome in every_way(Puzzle::Seats, &text) {
        let error = outcome.unwrap_err();
        assert_eq!(summary(&error), (ErrorKind::BadTile, 2, 1_400_000));
        assert!(error.to_string().len() < 150, "{error}");
    }
}

#[test]
fn a_directory_and_a_missing_file_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(Grid::open(Puzzle::Beam, &folder).unwrap_err().kind(), ErrorKind::NotAGrid);
    assert_eq!(
        Grid::open(Puzzle::Beam, folder.path().join("none")).unwrap_err().io_kind(),
        Some(io::ErrorKind::NotFound)
    );
}

#[test]
fn endless_garbage_is_refused_early() {
    const PLENTY: usize = 80 << 20;
    let streams = [
        ("", "y\n"),
        ("", "\0"),
        ("", "x"),
        ("", " "),
        ("....\n", "."),
        ("....\n", "more words\n"),
        ("..\n", " \t \t \t \r\n"),
    ];
    for (start, endless) in streams {
        let text = start.to_owned() + &endless.repeat(PLENTY / endless.len());
        let mut stream = text.as_bytes().take(u64::MAX);
        let error = Loader::new(Puzzle::Beam).read(&mut stream).unwrap_err();
        assert!(stream.get_ref().len() > PLENTY / 2, "{endless:?} was read to its end: {error}");
    }
}
