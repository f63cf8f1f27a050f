//! Which lines beside a grid are skipped, and which may hide a row.

use super::*;
use Puzzle::{Beam, Seats};

fn rows(puzzle: Puzzle, width: usize) -> String {
    (if puzzle == Beam { "..|.." } else { "LL.LL" }.repeat(width)[..width].to_owned() + "\n").repeat(2)
}

#[track_caller]
fn assert_refused(puzzle: Puzzle, text: &str, line: u64, cause: &str) {
    let outcome = Grid::from_text(puzzle, text);
    let is_right = |error: &Error| error.line() == Some(line) && error.to_string().contains(cause);
    assert!(outcome.as_ref().is_err_and(is_right), "{text:?} gives {outcome:?}");
}

#[track_caller]
fn assert_refused_at_both_ends(puzzle: Puzzle, width: usize, line: &str, cause: &str) {
    assert_refused(puzzle, &format!("{line}\n{}", rows(puzzle, width)), 1, cause);
    assert_refused(puzzle, &format!("{}{line}\n", rows(puzzle, width)), 3, cause);
}

#[test]
fn a_cut_or_damaged_row_beside_a_word_is_refused() {
    for width in [10, 110] {
        for (puzzle, row) in [(Seats, "L.L.L"), (Seats, ".#LL."), (Beam, r".\.|."), (Beam, "/.-..")] {
            for len in 1..=row.len() {
                for text in ["user@host:~$ ", " [truncated]"] {
                    assert_refused(puzzle, &(rows(puzzle, width) + &row[..len] + text), 3, "");
                }
            }
        }
        for line in ["L.L. [truncated]", "L . L [truncated]", "# L . [truncated]", "Input: L.L."] {
            assert_refused_at_both_ends(Seats, width, line, "share this line");
        }
    }
    for line in ["Row 1: LxLL.L", "Row 1 LxLL.L", "Row 1: L x L L x L", "the row=LxLx.L"] {
        assert_refused_at_both_ends(Seats, 6, line, "share this line");
    }
    for line in [r"Input: \.—.", r"My input \.–."] {
        assert_refused_at_both_ends(Beam, 5, line, "share this line");
    }
}

#[test]
fn a_line_that_says_that_rows_are_missing_is_refused() {
    let notices = ["[truncated]", "# [truncated]", "<Output Truncated>", "(42 more lines)", "# 3 rows omitted"];
    for (puzzle, width) in [(Beam, 10), (Seats, 10), (Beam, 110), (Seats, 110)] {
        notices.iter().for_each(|line| assert_refused_at_both_ends(puzzle, width, line, "text was left out"));
    }
}

#[test]
fn a_title_as_wide_as_the_rows_is_named_as_the_cause() {
    assert_refused(Seats, &format!("Layout\n{}", rows(Seats, 6)), 1, "a title or header");
}

#[test]
fn a_line_of_errors_is_refused_in_any_language() {
    let errors = "#NAME?;#NAME?|#NV|#Name?|#name?|#名前?|#Error|Err :510|Fehler:510|Ошибка:510|NaN|null|nan,nan";
    for (puzzle, width) in [(Beam, 5), (Beam, 10), (Seats, 11), (Seats, 110)] {
        errors.split('|').for_each(|line| assert_refused_at_both_ends(puzzle, width, line, "spreadsheet"));
    }
}

#[test]
fn a_row_in_a_code_is_refused() {
    let codes = ["%4C%2E%4C%4C%2E%4C", "L%23L.%23%23", "4c2e4c4c2e4c", "232323232323", "TC5MTC5M", "TExMTExM"];
    for line in codes.into_iter().chain([&r"\u004c\u002e".repeat(3), "row: 010110", "row: OO_OOO"]) {
        assert_refused_at_both_ends(Seats, 6, line, "");
    }
    for line in ["2e7c".repeat(54), "Li4uLnwu".repeat(18), format!("row: {}", "01".repeat(54))] {
        assert_refused_at_both_ends(Beam, 108, &line, "a code such as hex");
    }
}

#[test]
fn what_opens_above_the_grid_must_close() {
    let pairs = [
        ("s = \"\"\"\\", "\"\"\""),
        ("let s = \"\\", "\";"),
        ("grid = [ # rows", "] # end"),
        ("grid = { // Bob's rows", "};"),
        ("<code>", "</code>"),
        ("<grid id=\"a\">", "</grid>"),
        ("[code]", "[/code]"),
        ("cat <<EOF", "EOF"),
        ("cat << 'END' > grid", "END"),
        ("~~~~~~", "~~~~~~"),
    ];
    for (puzzle, clean) in EXAMPLES {
        for (above, below) in pairs {
            assert_refused(puzzle, &format!("{above}\n{clean}"), 1, "never closed");
            assert_reads_as(puzzle, format!("{above}\n{clean}{below}").as_bytes(), clean, 2, above);
        }
        assert_refused(puzzle, &format!("Day 11\n~~~\n{clean}"), 2, "never closed");
    }
}

#[test]
fn markup_that_may_be_tiles_is_ambiguous() {
    assert_refused(Beam, "grid:\n  - . . /\n  - . | .\n", 2, "YAML list");
    assert_reads_as(Beam, b"- . . /\n- . | .\n", "-../\n-.|.\n", 0, "no key");
    assert_reads_as(Beam, b"grid:\n- . . /\n. . | .\n", "-../\n..|.\n", 1, "not all dashes");

    let json = "[\n\"..\\/\",\n\"\\/..\"\n]\n";
    assert_reads_as(Beam, json.as_bytes(), "../\n/..\n", 0, "JSON alone");
    assert_refused(Beam, &format!("```json\n{json}```\n"), 3, "ambiguous");
    assert_refused(Beam, &format!("{json}\x1A"), 2, "ambiguous");
}

#[test]
fn plain_comments_are_skipped() {
    let comments = [
        "# 2023-12-16",
        "# 16/12/2023",
        "2023-12-16 10:00",
        "2023-12-16T10:00:00Z",
        "# ex. 1/2",
        "# ==========",
        "/**********/",
        "────────────────────",
        "# Bob's input for 'part 2'",
        "Day 11\n~~~~~~~~~",
        "---Day 16---",
        "### Last line",
        "Last line",
        "//end",
        "#Day 11",
        "Answer: 510",
        "AoC 2020, Day16Part2.txt, 1000x1000, seed 1702684800",
    ];
    for (puzzle, width) in [(Beam, 10), (Seats, 10), (Beam, 110), (Seats, 110)] {
        let clean = rows(puzzle, width);
        for comment in comments {
            for text in [format!("{comment}\n{clean}"), format!("{clean}{comment}")] {
                assert_reads_as(puzzle, text.as_bytes(), &clean, comment.lines().count(), comment);
            }
        }
    }
}
