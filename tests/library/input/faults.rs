//! Each fault is refused with its place and cause.

use super::*;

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
        (Beam, b"L.LL\nLLLL\nL...\n", (WrongPuzzle, 1, 1), "a seats grid"),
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
        // A row beside code, however narrow.
        (Seats, b"# from the site\nL\n.\n", (BadTile, 1, 2), "if it is only a title"),
        (Seats, b"grid = \"\"\"L.LL\nLLL.\n\"\"\"\n", (BadTile, 1, 1), "code or markup"),
        (Seats, b"grid = \"\"\"L.LL.LL.L\nLLL.LLLLL\n", (BadTile, 1, 1), "code or markup"),
        (Seats, b"L\n.\nL`; // the end\n", (BadTile, 3, 2), "code or markup"),
        (Seats, b"grid = \'\'\'L L .\nL L L\n", (BadTile, 1, 1), "code or markup"),
        (Seats, b"rows = [\"LL\",\n\"L.\",\n]\n", (BadTile, 1, 1), "code or markup"),
        (Seats, b"[\n\"LL\",\n\"L.\"] # the end\n", (BadTile, 3, 5), "code or markup"),
        (Seats, b"\"LL\",\nL.\n", (BadTile, 2, 1), "the first row (line 1) is tiles in quotes"),
        (Seats, "my input is “L.\nLL\n".as_bytes(), (BadTile, 1, 1), "code or markup"),
        (Seats, b"auto grid = R\"(L.LL\nLLL.\n", (BadTile, 1, 1), "code or markup"),
        (Seats, b"LL\nL.)\"; // the end\n", (BadTile, 2, 3), "code or markup"),
        (Seats, b"<![CDATA[L.\nLL\n", (BadTile, 1, 1), "code or markup"),
        (Seats, b"LL\nL.]]></grid>\n", (BadTile, 2, 3), "code or markup"),
        (Seats, b"<!-- L.\nLL\n", (BadTile, 1, 1), "code or markup"),
        (Beam, b"<pre><code>..\\.\n.|..\n", (BadTile, 1, 1), "code or markup"),
        (Beam, b".|\n-.</code></pre>\n", (BadTile, 2, 3), "code or markup"),
        (Beam, b"[code].|\n-.\n", (BadTile, 1, 1), "code or markup"),
        // Separators and quotes, at the column that the user sees.
        (Seats, b"L,L,L\nL,x,L\n", (BadTile, 2, 3), "'x' is no seats tile"),
        (Seats, b"L x L L\nL L L L\n", (BadTile, 1, 3), "'x' is no seats tile"),
        (Seats, b"L L L L\nL x L\n", (BadTile, 2, 3), "'x' is no seats tile"),
        (Seats, b"L,L,L\nL;L;L\n", (BadTile, 2, 1), "with \";\" between them, but"),
        (Seats, b"L,L,L\nLLL\n", (BadTile, 2, 1), "bare tiles, but"),
        (Seats, b"L,L,L\nL,L,\n", (BadTile, 2, 5), "no tile follows"),
        (Seats, b"a,b,c\nL,L,L\n", (BadTile, 1, 1), "as wide as the rows"),
        (Seats, b"L,L\nL,L,L\n", (BadWidth, 2, 5), "3 wide, but the first row (line 1) is 2 wide"),
        (Beam, b"L L . L\nL L L L\n", (WrongPuzzle, 1, 1), "a seats grid"),
        (Beam, b"[\n \"L.LL\"\n]\n", (WrongPuzzle, 2, 2), "a seats grid"),
        (Seats, b"'LLLL',\n'LxL',\n", (BadTile, 2, 3), "'x'"),
        (Seats, b"'LL',\n'xy',\n", (BadTile, 2, 2), "as wide as the rows"),
        (Seats, b"'LLLL'\n'LLLL'\nLLLL\n", (BadTile, 3, 1), "is tiles in quotes"),
        (Seats, b"'LLLL'\n'LLLL\n", (BadTile, 2, 6), "no closing quote"),
        (Beam, b"'\\\\.'\n'..'\n'\\\\..'\n", (BadWidth, 3, 5), "3 wide"),
        (Beam, b"'.\\\\'\n'\\\\.'\n", (BadWidth, 1, 3), "ambiguous"),
        (Beam, b"[\n\".\\\\\",\n\"\\\\.\",\n]\n", (BadWidth, 2, 3), "ambiguous"),
        (Beam, b"\"\\/.\"\n\"..\"\n", (BadWidth, 2, 4), "2 wide"),
        // Where the rows below agree, the first is the bad one.
        (Beam, b"...\n....\n....\n", (BadWidth, 1, 4), "3 wide, but the next row (line 2) is 4 wide"),
        (Beam, b"....\n ....\n ....\n", (BadIndent, 1, 1), "indented"),
        (Seats, b"L L\nLL\nLL\n", (BadTile, 1, 1), "but the next row (line 2) is bare tiles"),
        // What may be cut short.
        (Seats, b"grid = \"\"\"\nLLL\n", (NotAGrid, 1, 1), "never closed"),
        (Seats, b"rows = [\n'LLL',\n", (NotAGrid, 1, 1), "never closed"),
        (Seats, b"'LLL',\n]\n", (NotAGrid, 2, 1), "never opened"),
        (Seats, b"[\"LL\", \"L", (NotAGrid, 1, 1), "JSON is cut short"),
        // JSON skips no item.
        (Seats, b"[\n\"LL\",\n\"LL\",\nnull\n]", (BadTile, 1, 1), "row 3 of the JSON"),
        (Seats, b"{\"rows\": [\"L\",\n\"LLLL\",\n\"LLLL\"\n]}", (BadWidth, 1, 11), "1 wide, but row 2 is 4 wide"),
        (Seats, b"{\"a\": [\"LL\"], \"b\": [\"L.\"]}", (NotAGrid, 1, 1), "several lists"),
        (Seats, b"[]", (NotAGrid, 1, 1), "no list of rows"),
        // Other kinds of file.
        (Beam, b"{\"message\": \"Not Found\"}", (NotAGrid, 1, 1), "server's error reply"),
        (Beam, b"404: Not Found", (NotAGrid, 1, 1), "server's error reply"),
        (Beam, b"PK\x03\x04\x14\0[Content_Types].xml", (NotAGrid, 1, 1), "save it as CSV"),
        (Beam, b".\0.\0\n\0", (NotAGrid, 1, 1), "UTF-16 with no byte order mark"),
        (Seats, b"| L | . |\n| L | L |\n", (BadTile, 1, 1), "Markdown table"),
        (Seats, b"1 LLL\n2 LLL\n", (BadTile, 1, 1), "line numbers"),
        (Seats, b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", (NotAGrid, 1, 1), "git lfs pull"),
        (Beam, b"\0GITCRYPT\0\x82\x83", (NotAGrid, 1, 1), "git-crypt unlock"),
        (Beam, b"BZh91AY&SY", (NotAGrid, 1, 1), "(bzip2)"),
        (Beam, b"\xFD7zXZ\0\0", (NotAGrid, 1, 1), "(xz)"),
        (Beam, b"7z\xBC\xAF\x27\x1C", (NotAGrid, 1, 1), "(7z)"),
        (Beam, b"%PDF-1.7\n", (NotAGrid, 1, 1), "binary"),
        (Beam, b"\x89PNG\r\n\x1A\n\0\0\0", (NotAGrid, 1, 1), "binary"),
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
    let mut wrong = Vec::new();
    for &(puzzle, text, expected, cause) in faults {
        let is_right = |error: &Error| {
            let message = error.to_string();
            summary(error) == expected && message.contains(cause) && !message.contains(char::is_control)
        };
        let outcome = every_way(puzzle, text).into_iter().find(|outcome| !outcome.as_ref().is_err_and(is_right));
        wrong.extend(outcome.map(|outcome| format!("{}: {outcome:?}", text.escape_ascii())));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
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
        ("....\n\x1A", " "),
        ("....", " "),
        ("\"", "x"),
        (".,.\n", ".,"),
        ("", "\u{A0}"),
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

#[test]
fn a_remedy_and_an_io_source_are_the_callers_to_use() {
    let error = Grid::from_text(Puzzle::Beam, "L.").unwrap_err();
    assert_eq!(error.remedy(), Some(gridsolve::Remedy::OtherPuzzle(Puzzle::Seats)));
    assert!(std::error::Error::source(&error).is_none());
    assert_eq!(
        error.with_advice(", so turn").to_string(),
        "'L' is no beam tile; this looks like a seats grid, so turn: \"L.\""
    );

    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::new(io::ErrorKind::TimedOut, "too slow"))
        }
    }
    // The reader's own failure comes through any decoder.
    let text = generated(Puzzle::Beam, 2000, 1000).into_bytes();
    for start in [Vec::new(), gzip(&text), text] {
        let error = Loader::new(Puzzle::Beam).read(start[..start.len() * 9 / 10].chain(Broken)).unwrap_err();
        let source = std::error::Error::source(&error).and_then(|source| source.downcast_ref::<io::Error>());
        assert_eq!(
            (error.to_string(), source.map(io::Error::kind)),
            ("too slow".into(), Some(io::ErrorKind::TimedOut))
        );
    }
}
