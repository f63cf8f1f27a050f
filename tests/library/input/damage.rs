//! A damaged first or last row never gives another grid.

use super::*;

/// What happens to a row on its way into a file, each by its name. A separated grid has a `gap` between its tiles.
fn damages(row: &str, gap: &str, random: &mut fastrand::Rng) -> Vec<(&'static str, Vec<u8>)> {
    let tiles: Vec<String> = row.chars().map(String::from).collect();
    let line = tiles.join(gap);
    let place = random.usize(..tiles.len());
    let with_cell = |cell: &str| {
        let mut cells = tiles.clone();
        cells[place] = cell.to_owned();
        cells.join(gap)
    };
    let respelled =
        |spell: &dyn Fn(&str) -> String, gap: &str| tiles.iter().map(|tile| spell(tile)).collect::<Vec<_>>().join(gap);
    let either =
        |floor: &'static str, other: &'static str| move |tile: &str| if tile == "." { floor } else { other }.to_owned();
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];

    let mut texts = vec![
        ("an ellipsis", line.replace("...", "…")),
        ("a dash", line.replace("--", "—")),
        (
            "a label",
            pick(&["Input: ", "row 1 ", "grid=", "$ cat my input.txt ", ">>> ", "PS C:> ", "1. ", "> ", "input"])
                .to_owned()
                + &line,
        ),
        ("a label and an ellipsis", format!("My input is {}", line.replace("...", "…"))),
        (
            "a prompt",
            line.clone() + pick(&["user@host:~$ ", " (the end)", " <- last row", " # a comment", "%", "EOF", " 42"]),
        ),
        (
            "code",
            format!(
                "{}{line}{}",
                pick(&["", "grid = \"\"\"", "let rows = [\"", "<pre>"]),
                pick(&["\"\"\"", "\"];", "</pre>", "<br>", "`"])
            ),
        ),
        ("a typo", with_cell(pick(&["x", "O", "1", "0", "I", "?", "_", "é", "│", "\u{200B}", "\u{1B}"]))),
        ("an error in a cell", with_cell(pick(&["#NAME?", "#N/A", "#VALUE!", "Err:510"]))),
        ("an error for the row", pick(&["#NAME?", "#N/A", "#REF!", "#ERROR!", "Err:509"]).to_owned()),
        ("another separator", tiles.join(pick(&[", ", " ", "\t", ";", ":", " , "]))),
        ("a list", format!("[{}]", respelled(&|tile| format!("'{tile}'"), ", "))),
        ("a table", respelled(&|tile| format!("<td class=\"tile\">{tile}</td>"), "")),
        ("quotes", format!("“{line}”")),
        ("other letters", respelled(&either("_", "O"), gap)),
        ("digits", respelled(&either("0", "1"), pick(&["", " ", ","]))),
        ("drawn tiles", respelled(&either("·", "█"), gap)),
        ("colors", respelled(&|tile| format!("\x1B[31m{tile}\x1B[0m"), gap)),
    ];
    if tiles.len() > 2 {
        texts.push(("words", respelled(&either("False", "True"), " ")));
        texts.push(("a word in a cell", with_cell(pick(&["nan", "null"]))));
    }
    let mut damaged: Vec<_> = texts.into_iter().map(|(name, text)| (name, text.into_bytes())).collect();
    damaged.push(("UTF-16", utf16(&line, u16::to_le_bytes)));
    damaged.push((
        "an ellipsis in Windows-1252",
        line.replace("...", "\0").bytes().map(|byte| if byte == 0 { 0x85 } else { byte }).collect(),
    ));
    damaged.push((
        "binary",
        (0..line.len()).map(|_| [0, 0xFF, random.u8(0x80..0xC0), random.u8(1..9)][random.usize(..4)]).collect(),
    ));
    damaged
}

#[test]
fn a_damaged_first_or_last_row_gives_the_clean_grid_or_a_refusal() {
    let mut random = fastrand::Rng::with_seed(23);
    let (mut refusals, mut wrong) = (0, Vec::new());
    for width in (1..=12).flat_map(|width| [width; 12]).chain(13..=70).chain([110, 1000]) {
        for (puzzle, tiles) in [(Puzzle::Beam, &br"......./\|-"[..]), (Puzzle::Seats, b"..LLLL#")] {
            let height = random.usize(3..6);
            let mut row = |_| (0..width).map(|_| char::from(tiles[random.usize(..tiles.len())])).collect();
            let rows: Vec<String> = (0..height).map(&mut row).collect();
            let clean = Grid::from_text(puzzle, rows.join("\n")).unwrap();
            let gap = ["", "", "", " ", ",", "\t"][random.usize(..6)];
            let spell = |row: &String| row.chars().map(String::from).collect::<Vec<_>>().join(gap).into_bytes();
            for place in [0, height - 1] {
                for (name, damaged) in damages(&rows[place], gap, &mut random) {
                    let mut lines: Vec<Vec<u8>> = rows.iter().map(spell).collect();
                    lines[place] = damaged;
                    let text = lines.join(&b'\n');
                    match Grid::from_text(puzzle, &text) {
                        Ok(grid) if grid == clean => {}
                        Err(error) if error.line() == Some(place as u64 + 1) => refusals += 1,
                        // Some damage makes the file look like another kind, or a good grid like a table.
                        Err(error)
                            if error.kind() == ErrorKind::NotAGrid || error.to_string().contains("ambiguous") => {}
                        outcome => {
                            wrong.push(format!("{name}: {:?} gives {outcome:?}", String::from_utf8_lossy(&text)))
                        }
                    }
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{} are wrong:\n{}", wrong.len(), wrong[..wrong.len().min(40)].join("\n"));
    assert!(refusals > 10_000);
}

#[test]
fn rows_that_are_appended_to_utf_16_as_bytes_are_refused() {
    for width in 1..20 {
        let row = "L.LL#".repeat(4)[..width].to_owned() + "\n";
        for appended in 1..4 {
            let text =
                [utf16(&format!("\u{FEFF}{row}{row}"), u16::to_le_bytes), row.repeat(appended).into_bytes()].concat();
            assert_eq!(Grid::from_text(Puzzle::Seats, text).unwrap_err().line(), Some(3), "{width}");
        }
    }
}

#[test]
fn a_file_that_is_cut_inside_a_row_is_refused() {
    let rows = ["#L.LL#L.", "L#.LL.LL", "#.LLL.#L"];
    let spellings =
        [("", "", ""), ("", ",", ""), ("", " ", ""), ("\"", "", "\","), ("\"", "\",\"", "\""), ("'", "", "'")];
    for (opening, gap, closing) in spellings {
        let spell =
            |row: &str| opening.to_owned() + &row.chars().map(String::from).collect::<Vec<_>>().join(gap) + closing;
        let [first, second, last] = rows.map(spell);
        for len in 1..last.trim_end_matches(',').len() {
            let text = format!("{first}\n{second}\n{}", &last[..len]);
            assert_eq!(Grid::from_text(Puzzle::Seats, &text).map_err(|error| error.line()), Err(Some(3)), "{text}");
        }
    }
}
