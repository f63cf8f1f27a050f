//! Each accepted form gives the clean grid.

use super::*;

/// Each form's name, its bytes and its warnings.
fn forms(clean: &str) -> Vec<(&'static str, Vec<u8>, usize)> {
    let each = |before: &str, after: &str| clean.lines().map(|row| format!("{before}{row}{after}")).collect::<String>();
    let rows = |row: &dyn Fn(&str) -> String| clean.lines().map(row).collect::<String>();
    let apart = |separator: &str, end: &str| {
        rows(&|row| row.split_terminator("").skip(1).collect::<Vec<_>>().join(separator) + end)
    };
    let escaped = |quote: char| rows(&|row| format!("  {quote}{}{quote},\n", row.replace('\\', r"\\")));
    let json = format!("[\n{}\n]\n", escaped('"').trim_end_matches([',', '\n']));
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
        ("spaces between", apart(" ", "\n"), 0),
        ("tabs between", apart("\t", "\r\n"), 0),
        ("commas between, with a title", format!("\u{FEFF}My grid,,,\r\n{}", apart(",", "\r\n")), 1),
        ("semicolons between", apart(";", "\n"), 0),
        ("raw quotes", each("\"", "\"\n"), 0),
        ("source code", format!("the_rows = (\n{}) # end\n", escaped('\'')), 2),
        ("commas and spaces between", apart(", ", "\n"), 0),
        ("quoted cells", apart("\",\"", "\"\r\n").lines().map(|row| format!("\"{row}\r\n")).collect(), 0),
        ("JSON on one line", serde_json::json!(clean.lines().collect::<Vec<_>>()).to_string(), 0),
        (
            "JSON lists",
            format!(
                "{:#}",
                serde_json::json!(clean.lines().map(|row| row.chars().collect()).collect::<Vec<Vec<char>>>())
            ),
            0,
        ),
        ("JSON string", serde_json::json!(clean).to_string(), 0),
        (
            "JSON object",
            serde_json::json!({"size": [1, 2], "tags": ["day"], "rows": clean.lines().collect::<Vec<_>>()}).to_string(),
            2,
        ),
        ("JSON", json.replace('\n', "\r\n"), 0),
        ("JSON with escaped slashes", json.replace('/', r"\/"), 0),
    ];
    let mut forms: Vec<_> =
        texts.into_iter().map(|(name, text, warnings)| (name, text.into_bytes(), warnings)).collect();
    forms.push(("UTF-16 LE", utf16(&format!("\u{FEFF}{crlf}"), u16::to_le_bytes), 0));
    forms.push(("UTF-16 BE", utf16(&format!("\u{FEFF}{clean}"), u16::to_be_bytes), 0));
    forms.push(("UTF-16 with Ctrl-Z", utf16(&format!("\u{FEFF}{crlf}\x1A"), u16::to_le_bytes), 0));
    forms.push(("a title in Latin-1", [b"\xDCbung 16\n", clean.as_bytes()].concat(), 1));
    forms
}

fn assert_every_form_reads(puzzle: Puzzle, clean: &str) {
    for (name, text, warnings) in forms(clean) {
        assert_reads_as(puzzle, &text, clean, warnings, name);
    }
}

#[test]
fn every_form_gives_the_clean_grid() {
    EXAMPLES.into_iter().for_each(|(puzzle, clean)| assert_every_form_reads(puzzle, clean));
    // This one is mapped, and as a stream it fills more than one window.
    assert_every_form_reads(Puzzle::Beam, &generated(Puzzle::Beam, 511, 400));
}

#[test]
#[ignore = "slow"]
fn every_form_gives_the_clean_grid_in_any_shape() {
    // The widest outgrows a window.
    let shapes =
        [(Puzzle::Beam, 511, 900), (Puzzle::Beam, 50_000, 10), (Puzzle::Seats, 210_000, 3), (Puzzle::Seats, 2, 70_000)];
    for (puzzle, width, height) in shapes {
        assert_every_form_reads(puzzle, &generated(puzzle, width, height));
    }
}

#[test]
fn every_form_may_be_compressed() {
    for (puzzle, clean) in EXAMPLES {
        for (name, text, warnings) in forms(clean) {
            ARCHIVES.iter().for_each(|(_, pack)| assert_reads_as(puzzle, &pack(&text), clean, warnings, name));
        }
    }
}

#[test]
fn a_backslash_in_quotes_means_what_gives_a_rectangle() {
    let cases = [
        // Only one meaning gives a rectangle.
        (r#"'\\.'~'...'"#, r"\\.~...~", 0),
        (r#"'\\.'~'..'"#, r"\.~..~", 0),
        (r#"'\\\'~'..'"#, r"\\~..~", 0),
        (r#"[~"\\.",~"..."~]"#, r"\\.~...~", 0),
        (r#"[~"\/.",~"..."~]"#, r"\/.~...~", 0),
        // The meanings agree, and the file is not JSON.
        (r#""\/."~"\/.""#, r"\/.~\/.~", 0),
        // The file is JSON.
        (r#"[~"\\.",~".\\"~]"#, r"\.~.\~", 0),
        (r#"[~"\/.",~".\/"~]"#, r"/.~./~", 0),
        (r#"{"grid": [~"\\.",~".\\"~]}"#, r"\.~.\~", 0),
        (r#""\\.""#, r"\.~", 0),
    ];
    for (text, clean, warnings) in cases {
        assert_reads_as(Puzzle::Beam, text.replace('~', "\n").as_bytes(), &clean.replace('~', "\n"), warnings, text);
    }
}

#[test]
fn real_titles_are_skipped_on_narrow_grids_too() {
    let titles = [
        "Day 11: L.L and more",
        "# it's \"my\" input",
        "<h2>Seats</h2>",
        "BMW",
        "## Small layout",
        "--- Day 11 ---",
        "Level 1",
        "Input:",
        "input.txt",
        "#comment",
        "// see https://example.org/2020/day/11",
        "# a small hall, from https://example.org/2023/day/16/input - saved on 2023-12-16",
        "4 2",
        "4x2",
        "[grid]",
        "========",
        "1) first try",
        "Übung",
        "第十一天的座位",
    ];
    for (puzzle, clean) in [(Puzzle::Seats, "L.LL\nLLL.\n"), (Puzzle::Beam, "..\\.../.\n.|...-..\n")] {
        // The second grid is as wide as two of the titles, which are no prose.
        for title in titles.into_iter().filter(|title| puzzle == Puzzle::Seats || title.len() != 8) {
            assert_reads_as(puzzle, format!("{title}\n{clean}").as_bytes(), clean, 1, title);
            assert_reads_as(puzzle, format!("{clean}\n{title}").as_bytes(), clean, 1, title);
        }
    }
    for (above, below) in [("grid = \"\"\"", "\"\"\""), ("```", "```"), ("const grid = `", "`;"), ("[code]", "[/code]")]
    {
        assert_reads_as(Puzzle::Seats, format!("{above}\nL.L\nLLL\n{below}").as_bytes(), "L.L\nLLL\n", 2, above);
    }
    for (above, below) in [("s = \"\"\"\\", "\"\"\""), ("let s = r#\"", "\"#;")] {
        for (puzzle, clean) in EXAMPLES {
            assert_reads_as(puzzle, format!("{above}\n{clean}{below}").as_bytes(), clean, 2, above);
        }
    }
    assert_reads_as(Puzzle::Beam, b"<pre><code>\n/\n-\n</code><br/></pre>\n", "/\n-\n", 2, "slashes in tags");
    assert_reads_as(Puzzle::Beam, b"```text\n---\n...\n```", "---\n...\n", 2, "dashes under a fence");
    assert_reads_as(Puzzle::Beam, b"My grid\n\n---\n...", "---\n...\n", 1, "dashes apart from the title");
    assert_reads_as(Puzzle::Beam, b"My grid\n..\n", "..\n", 1, "one row of floor");
    assert_reads_as(Puzzle::Seats, b"Day 11\nL\n.\n", "L\n.\n", 1, "one column");
}

#[test]
fn a_line_far_shorter_than_a_row_needs_no_word() {
    for puzzle in [Puzzle::Beam, Puzzle::Seats] {
        let clean = generated(puzzle, 20, 3);
        for title in ["A", "OK", "No. 1", "2023-12-16", "v1.2.3", "Title…", "第16天"] {
            assert_reads_as(puzzle, format!("{title}\n{clean}{title}").as_bytes(), &clean, 2, title);
        }
    }
}
