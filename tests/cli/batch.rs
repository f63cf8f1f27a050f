//! Many grids in one command: batches of files, sweeps and `--csv`.

use std::collections::HashMap;

use serde_json::Value;

use crate::Desk;

type Row = HashMap<String, String>;

fn rows(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// The cells of the comma-separated `columns`, joined by commas.
fn cells(row: &Row, columns: &str) -> String {
    columns.split(',').map(|column| row[column].as_str()).collect::<Vec<_>>().join(",")
}

/// The values at these JSON pointers, as [`cells`] gives them.
fn fields(report: &Value, pointers: &str) -> String {
    let field = |pointer| report.pointer(pointer).unwrap().to_string().replace('"', "");
    pointers.split(' ').map(field).collect::<Vec<_>>().join(",")
}

#[test]
fn a_mixed_batch_gives_the_same_output_on_any_number_of_threads() {
    let desk = Desk::new();
    desk.write("bad.txt", "..\n.x\n..\n");
    desk.run("generate beam --size 2100 --pattern dashes -o large.txt").ok();
    desk.run("generate beam --size 2200 --pattern dashes -o large.gz").ok();
    let mut names = Vec::new();
    for side in 1..=60 {
        desk.write(&format!("{side}.txt"), format!("{}\n", ".".repeat(side)).repeat(2));
        names.push(format!("{side}.txt"));
    }
    for (place, name) in
        [(0, "large.gz"), (9, "bad.txt"), (20, "-"), (30, "large.txt"), (31, "none"), (65, "large.txt")]
    {
        names.insert(place, name.into());
    }
    let run = |threads| desk.pipe("...\n", &format!("beam {} -q --part 1 -j {threads}", names.join(" ")));
    let alone = run(1);
    assert!(
        alone.out.starts_with("2200  large.gz\n1  1.txt\n") && alone.out.ends_with("60  60.txt\n2100  large.txt\n")
    );
    assert_eq!((alone.code, alone.out.lines().count(), alone.err.lines().count()), (1, 64, 2));
    for threads in [2, 3, 8] {
        let shared = run(threads);
        assert_eq!((shared.code, &shared.out, &shared.err), (1, &alone.out, &alone.err), "{threads} threads");
    }
}

#[test]
fn each_row_of_a_sweep_equals_the_single_run_of_its_recipe() {
    let desk = Desk::new();
    let recipe =
        ("width,height,pattern,density,seed", "/width /height /generated/pattern /generated/density /generated/seed");
    let beam = (
        "part1,part2,best_row,best_col,best_heading",
        "/part1/energized /part2/energized /part2/start/row /part2/start/col /part2/start/heading",
    );
    let seats = (
        "seats,part1,part1_next,part1_outcome,part1_generation,part2,part2_next,part2_outcome,part2_generation",
        "/seats /part1/occupied /part1/occupied_next /part1/outcome /part1/generation \
         /part2/occupied /part2/occupied_next /part2/outcome /part2/generation",
    );
    for (puzzle, own) in [("beam", beam), ("seats", seats)] {
        let sweep = "--size 40,9x30 --pattern uniform --density 0.1..0.3:0.1 --seed 7..8 -j 3";
        let text = desk.run(&format!("{puzzle} {sweep} --csv -")).ok();
        let header = format!("file,{},{},read_seconds,solve_seconds,error\n", recipe.0, own.0);
        assert!(text.starts_with(&header), "{text}");
        let mut rows = rows(&text).into_iter();
        for size in ["40", "9x30"] {
            for (density, seed) in ["0.1", "0.2", "0.3"].into_iter().flat_map(|density| [(density, 7), (density, 8)]) {
                let single =
                    format!("{puzzle} --size {size} --pattern uniform --density {density} --seed {seed} --json");
                let (report, row) = (desk.run(&single).json().remove(0), rows.next().unwrap());
                assert_eq!(
                    [cells(&row, recipe.0), cells(&row, own.0)],
                    [recipe.1, own.1].map(|at| fields(&report, at))
                );
                assert!(cells(&row, "file,error") == "," && row["solve_seconds"].parse::<f64>().unwrap() > 0.0);
            }
        }
        assert_eq!(rows.next(), None);
    }
}

#[test]
fn a_recipe_is_named_by_the_options_that_make_it() {
    let desk = Desk::new();
    let lines = desk.run("beam --size 3,4x2 --pattern dashes,path --part 1 -q").ok();
    let expected = [
        "3  --size 3 --pattern dashes --seed 0",
        "9  --size 3 --pattern path --seed 0",
        "4  --size 4x2 --pattern dashes --seed 0",
        "8  --size 4x2 --pattern path --seed 0",
    ];
    assert!(lines.lines().eq(expected), "{lines}");
    let reports = desk.run("beam --size 5 --tiles |/ --density 0.5 --seed 1,2 --transpose --json").json();
    assert_eq!(fields(&reports[1], "/file /name"), "null,--size 5 --tiles '|/' --density 0.5 --seed 2 --transpose");
}

#[test]
fn the_phases_of_grids_side_by_side_stay_their_own() {
    let reports = Desk::new().run("seats --size 30,400 --seed 1..20 --json -j 4").json();
    assert_eq!(reports.len(), 40);
    for report in reports {
        let (phases, seconds) = (report["phases"].as_array().unwrap(), &report["seconds"]);
        let sum: f64 = phases.iter().map(|phase| phase["seconds"].as_f64().unwrap()).sum();
        assert!(
            (sum - seconds["read"].as_f64().unwrap() - seconds["solve"].as_f64().unwrap()).abs() < 1e-8,
            "{report}"
        );
        assert!(phases.iter().any(|phase| phase["name"] == "generate"), "{report}");
        assert!(phases.iter().all(|phase| phase["workers"] == 1), "{report}");
    }
}

#[test]
fn csv_has_a_row_for_each_file_also_a_bad_one() {
    let desk = Desk::new();
    desk.write("=bad,\"one\"", "LL\nLx\nLL\n");
    let ran = desk.run("seats seats.txt =bad,\"one\" --part 2 -q --csv out.csv");
    ran.fails(1, "line 2, column 2");
    assert_eq!(ran.out, "26  seats.txt\n");
    let [good, bad] = &rows(&String::from_utf8(desk.read("out.csv")).unwrap())[..] else { panic!("{ran:?}") };
    let columns = "file,width,pattern,density,seed,seats,part1,part2,part2_outcome";
    assert_eq!(
        [cells(good, columns), cells(bad, columns)],
        ["seats.txt,10,,,,71,,26,settled", "./=bad,\"one\",,,,,,,,"]
    );
    assert!(good["error"].is_empty() && bad["error"].starts_with("line 2, column 2: 'x'"), "{bad:?}");
}

#[test]
fn csv_leaves_the_unused_parts_of_a_recipe_empty() {
    let desk = Desk::new();
    for (recipe, expected) in [("--repeat beam.txt", ",,"), ("--pattern path", "path,,"), ("--tiles /", ",0.1,0")] {
        for command in ["beam", "bench beam --runs 1 -j 1"] {
            let row = rows(&desk.run(&format!("{command} --size 9 {recipe} --csv -")).ok()).remove(0);
            assert_eq!(cells(&row, "pattern,density,seed"), expected, "{command} {recipe}");
        }
    }
}

#[test]
fn a_run_of_the_users_choice_has_the_column_result() {
    let desk = Desk::new();
    for (args, columns, expected) in [
        ("beam beam.txt --start 0,3,south", "result", "51"),
        ("seats seats.txt --rule sight", "result,result_next,result_outcome,result_generation", "26,26,settled,6"),
    ] {
        let row = rows(&desk.run(&format!("{args} --csv -")).ok()).remove(0);
        assert_eq!(cells(&row, columns), expected);
        assert!(!row.keys().any(|column| column.starts_with("part")), "{row:?}");
    }
}

#[test]
fn csv_replaces_none_of_the_inputs() {
    let desk = Desk::new();
    desk.write("grid.csv", ".,/\n.,.\n");
    for args in ["beam beam.txt grid.csv beam.txt", "beam --size 4,5 --repeat grid.csv"] {
        desk.run(&format!("{args} --csv grid.csv")).fails(2, "is also the input");
    }
    #[cfg(unix)]
    desk.shell("$0 beam --csv grid.csv < grid.csv").fails(2, "is also the input");
    assert_eq!(desk.read("grid.csv"), b".,/\n.,.\n");
}

#[test]
fn a_wrong_sweep_is_refused_before_any_work() {
    let desk = Desk::new();
    for (args, cause) in [
        ("beam --size 9 --seed 5..4", "backward"),
        ("beam --size 9 --seed 5..", "both its ends"),
        ("beam --size 9 --seed 1,,2", "whole number"),
        ("beam --size 9 --seed 1..9:0", "above 0"),
        ("beam --size 9..19:0", "above 0"),
        ("beam --size 9x5..19x5", "squares"),
        ("beam --size 9 --density 0..1:0.0", "above 0"),
        ("beam --size 9 --density 0..1:1e-30", "decimal places"),
        ("beam --size 9 --density 0.1..0.9", "needs a step"),
        ("beam --size 9 --density 0.5..1.5:0.5", "from 0 to 1"),
        ("beam --size 9 --density 0.5,nan", "from 0 to 1"),
        ("beam --size 9 --seed 0..18446744073709551615", "limit of 100000000"),
        ("beam --size 1..10001 --seed 1..10000", "limit of 100000000"),
        ("beam --size 9 --pattern random,path --density 0.5", "takes no density"),
        ("beam --size 9,10 --image a.png", "--image is for one grid"),
        ("beam --size 9,10 --animate a.gif", "--animate is for one grid"),
        ("beam --size 9,10 --timeline a.json", "--timeline is for one grid"),
        ("beam --size 9,10 --show", "--show is for one grid"),
        ("beam --size 9,10 --all-starts", "--all-starts is for one grid"),
        ("seats --size 9,10 --history", "--history is for one grid"),
    ] {
        let ran = desk.run(args);
        ran.fails(2, cause);
        assert_eq!(ran.out, "", "{args}");
    }
    assert_eq!(desk.others(), [""; 0]);
}

#[test]
fn a_grid_that_is_too_large_fails_alone() {
    let ran = Desk::new().run("beam --size 5,400000,6 --pattern dashes --csv - -j 2");
    ran.fails(1, "gridsolve: --size 400000 --pattern dashes --seed 0: ");
    let rows = rows(&ran.out);
    assert_eq!(rows.iter().map(|row| cells(row, "width,part1")).collect::<Vec<_>>(), ["5,5", "400000,", "6,6"]);
    assert!(!rows[1]["error"].is_empty());
}

/// The cap is too low for the grid itself, so any later refusal would have other words.
#[cfg(target_os = "linux")]
#[test]
fn a_need_that_follows_from_the_size_is_refused_before_the_grid_is_made() {
    let desk = Desk::new();
    let run = |args| desk.shell(&format!("ulimit -v 500000; $0 {args} --json -j 2"));
    let ran = run("beam --size 5,1x2000000000,400000,6");
    ran.fails(1, "counting the edge starts of a 1x2000000000 grid needs");
    let kinds: Vec<_> = ran.json().iter().map(|report| report["error"]["kind"].clone()).collect();
    assert_eq!(kinds, [Value::Null, "out-of-memory".into(), "too-large".into(), Value::Null]);
    // Part 1 needs no count for each start.
    run("beam --size 1x40000000 --density 0").fails(1, "counting the edge starts");
    run("beam --size 1x40000000 --density 0 --part 1").ok();
}

#[cfg(target_os = "linux")]
#[test]
fn a_grid_that_does_not_fit_in_memory_leaves_the_small_ones_solved() {
    let sweep = "seats --size 50,60,5000,70,80 --seed 1,2 --engine csr --csv - -j 2";
    let ran = Desk::new().shell(&format!("ulimit -v 300000; $0 {sweep}"));
    ran.fails(1, "of memory");
    let rows = rows(&ran.out);
    assert_eq!(rows.len(), 10);
    assert!(rows.iter().all(|row| row["part2"].is_empty() == (row["width"] == "5000")), "{ran:?}");
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_stops_the_work_unless_a_file_is_still_wanted() {
    let desk = Desk::new();
    for options in ["-q", "--csv -", "--json -j 1"] {
        let ran = desk.shell(&format!("$0 seats --size 99 --seed 1..100000000 {options} | head -n 3"));
        assert_eq!((ran.code, ran.out.lines().count(), ran.err.as_str()), (0, 3, ""));
    }
    desk.shell("$0 beam --size 5 --seed 1..3000 --csv all.csv | head -n 1").ok();
    assert_eq!(rows(&String::from_utf8(desk.read("all.csv")).unwrap()).len(), 3000);
}

/// The second input gets its grid only once the first one's answer has been read.
#[cfg(unix)]
#[test]
fn a_result_comes_before_later_inputs_are_read() {
    let script =
        "mkfifo late; $0 beam beam.txt late -q -j 2 | { read -r first; cat beam.txt > late; echo $first; cat; }";
    assert_eq!(Desk::new().shell(script).ok(), "46 51 beam.txt\n46 51  late\n");
}

/// `script` gives the command a terminal. The last input comes only once the bar has been seen.
#[cfg(target_os = "linux")]
#[test]
fn on_a_terminal_one_bar_counts_the_grids() {
    let script = r#"
        mkfifo late; touch screen
        { for _ in $(seq 600); do grep -q '2/3 grids' screen && break; sleep 0.1; done; cat beam.txt > late; } &
        TERM=xterm script -qefc "$0 beam beam.txt beam.txt late -q -j 2" screen"#;
    let screen = Desk::new().shell(script).ok();
    assert!(screen.contains("2/3 grids") && screen.contains("46 51  late") && !screen.contains("reading"), "{screen}");
}
