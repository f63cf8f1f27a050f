//! The subcommands `beam` and `seats`.

use serde_json::{Value, json};

use crate::{Desk, case};

/// An answer in the words of `cases/answers.tsv`.
fn recorded(part: &Value) -> String {
    let Some(outcome) = part["outcome"].as_str() else { return part["energized"].to_string() };
    let next = if outcome == "oscillating" { format!(",{}", part["occupied_next"]) } else { String::new() };
    format!("{outcome} generation={} occupied={}{next}", part["generation"], part["occupied"])
}

#[test]
fn every_case_gives_its_recorded_answers_on_every_engine() {
    let desk = Desk::new();
    let rows: Vec<Vec<&str>> =
        include_str!("../cases/answers.tsv").lines().map(|row| row.split('\t').collect()).collect();
    assert!(rows.len() > 10);
    for row in &rows[1..] {
        let (puzzle, _) = row[0].split_once('-').unwrap();
        for engine in if puzzle == "beam" { ["auto", "trace", "graph"] } else { ["auto", "csr", "bits"] } {
            let ran = desk.pipe(std::fs::read(case(row[0])).unwrap(), &format!("{puzzle} --json --engine {engine}"));
            let report = &ran.json()[0];
            assert_eq!(format!("{} {}", recorded(&report["part1"]), recorded(&report["part2"])), row[1], "{}", row[0]);
            assert!(engine == "auto" || report["part2"]["engine"] == engine);
        }
    }
}

#[test]
fn json_has_the_promised_fields() {
    let desk = Desk::new();
    let report = |args| {
        let mut report = desk.run(args).json().remove(0);
        let [seconds, phases, _] =
            ["seconds", "phases", "peak_bytes"].map(|field| report.as_object_mut().unwrap().remove(field).unwrap());
        assert!(seconds["read"].is_f64() && seconds["solve"].is_f64() && phases.is_array());
        report
    };
    assert_eq!(
        report("day16 beam.txt --json -j 3 --simd scalar --engine trace --no-mmap"),
        json!({
            "version": 1, "file": "beam.txt", "puzzle": "beam", "width": 10, "height": 10, "threads": 3, "simd": "scalar",
            "warnings": [],
            "part1": { "engine": "trace", "energized": 46, "start": { "row": 0, "col": 0, "heading": "east" } },
            "part2": { "engine": "trace", "energized": 51, "start": { "row": 0, "col": 3, "heading": "south" } },
        })
    );
    assert_eq!(
        report("day11 seats.txt --json -j 1 --simd scalar --engine csr --rule sight --tolerance 4 --generations 1"),
        json!({
            "version": 1, "file": "seats.txt", "puzzle": "seats", "width": 10, "height": 10, "threads": 1, "simd": "scalar",
            "warnings": [], "seats": 71,
            "result": {
                "engine": "csr", "rule": "sight", "tolerance": 4, "outcome": "running", "generation": 1,
                "occupied": 71, "occupied_next": 4,
            },
        })
    );
}

#[test]
fn quiet_prints_the_answers_alone() {
    let desk = Desk::new();
    std::fs::copy(case("seats-blink.txt"), desk.path("blink.txt")).unwrap();
    for (args, expected) in [
        ("beam beam.txt", "46\n51\n"),
        ("beam beam.txt --part 2", "51\n"),
        ("beam beam.txt --start 0,3,south", "51\n"),
        ("seats seats.txt", "37\n26\n"),
        ("seats seats.txt --part 1", "37\n"),
        ("seats seats.txt --rule sight", "26\n"),
        ("seats blink.txt", "0,12\n8\n"),
        ("seats blink.txt --generations 18446744073709551615", "12\n8\n"),
    ] {
        assert_eq!(desk.run(&format!("{args} -q")).ok(), expected, "{args}");
    }
}

#[test]
fn listings_go_to_standard_output_and_the_answer_to_standard_error() {
    let desk = Desk::new();
    for (args, file) in [("", "beam-example.energized"), (" --view path", "beam-example.path")] {
        let ran = desk.run(&format!("beam beam.txt --show{args}"));
        assert_eq!(ran.out, std::fs::read_to_string(case(file)).unwrap());
        assert!(ran.err.starts_with("part 1: 46 tiles") && ran.err.lines().count() == 1, "{ran:?}");
    }
    let third = desk.run("seats seats.txt --generations 3 --show").ok();
    assert_eq!(desk.pipe(third, "seats --part 1 --history").ok(), "generation,occupied\n0,51\n1,30\n2,37\n3,37\n");
    let starts = desk.pipe("\\-", "beam - --all-starts").ok();
    assert_eq!(
        starts,
        "row,col,heading,energized\n0,0,south,2\n0,1,south,2\n0,0,north,1\n0,1,north,2\n0,0,east,1\n0,1,west,2\n"
    );
}

#[test]
fn a_batch_goes_on_past_a_bad_file() {
    let desk = Desk::new();
    desk.write("bad.txt", "..\n.x\n");
    desk.write("titled.txt", "My grid\n..\n");
    let ran = desk.run("beam bad.txt missing.txt titled.txt --json");
    ran.fails(1, "bad.txt, line 2, column 2: 'x' is no beam tile");
    ran.fails(1, "warning: titled.txt: skipped line 1");
    let reports = ran.json();
    let error = &reports[0]["error"];
    assert_eq!(json!([error["kind"], error["line"], error["column"]]), json!(["bad-tile", 2, 2]));
    assert_eq!(reports[1]["error"]["kind"], "io");
    assert_eq!(reports[2]["part1"]["energized"], 2);
    assert_eq!(reports[2]["warnings"].as_array().unwrap().len(), 1);
}

#[test]
fn wrong_usage_exits_with_2() {
    let desk = Desk::new();
    for (args, cause) in [
        ("beam beam.txt --part 1 --start 0,0,east", "--part"),
        ("beam beam.txt --part 1 --all-starts", "--part"),
        ("seats seats.txt --part 1 --rule sight", "--part"),
        ("seats seats.txt --tolerance 3", "--rule"),
        ("seats seats.txt --rule sight --tolerance 10", "1..=9"),
        ("beam beam.txt --json --quiet", "--quiet"),
        ("beam beam.txt --show --all-starts", "--all-starts"),
        ("seats seats.txt --history --json", "--history"),
        ("beam beam.txt --size 10", "--size"),
        ("beam beam.txt --seed 1", "--seed"),
        ("seats --seed 1", "--size"),
        ("beam --size 9 --tiles / --pattern mirrors", "--pattern"),
        ("beam --size 9 --tiles / --repeat beam.txt", "--repeat"),
        ("beam --size 9 --repeat beam.txt --density 0.5", "--density"),
        ("seats --size 9 --repeat seats.txt --settling", "--settling"),
        ("generate seats --size 9 --tiles L --settling", "--settling"),
        ("beam --size 9 --pattern corridor", "no beam pattern"),
        ("seats seats.txt seats.txt --history", "--history is for one file"),
        ("beam beam.txt beam.txt --image a.png", "--image is for one file"),
        ("beam beam.txt --view path", "needs --show"),
        ("beam beam.txt --start 10,0,east", "outside the grid"),
        ("beam beam.txt --start 0,0,up", "north, east, south, west"),
        ("beam beam.txt --engine bits", "trace"),
        ("beam beam.txt --threads 1000000", "limit of 2048"),
        ("generate beam --size 0", "from 1 up"),
        ("generate beam --size 5 --pattern corridor", "no beam pattern"),
        ("generate beam --size 5 --seed 1..2", "writes one grid"),
        ("beam beam.txt --show --csv a.csv", "--csv"),
        ("seats seats.txt --history --csv a.csv", "--csv"),
        #[cfg(not(feature = "mpi"))]
        ("beam beam.txt --mpi", "--features mpi"),
    ] {
        desk.run(args).fails(2, cause);
    }
    assert_eq!(desk.others(), [""; 0]);
}

#[test]
fn generated_grids_solve_from_a_pipe() {
    let desk = Desk::new();
    let report = desk.pipe(desk.run("generate seats --size 500x400 --settling").ok(), "seats --json").json().remove(0);
    let summary = json!([report["width"], report["height"], report["part1"]["outcome"], report["part2"]["outcome"]]);
    assert_eq!(summary, json!([500, 400, "settled", "settled"]));
    assert_eq!(desk.pipe(desk.run("generate beam --size 400 --pattern path").ok(), "beam -q").ok(), "160000\n160000\n");
}

#[test]
fn a_recipe_gives_the_answers_of_its_file() {
    let desk = Desk::new();
    for (puzzle, recipe) in [
        ("beam", "--size 90x70 --seed 3"),
        ("beam", "--size 70 --tiles -//| --density 0.4 --transpose"),
        ("beam", "--size 47x33 --repeat beam.txt"),
        ("beam", "--size 40 --pattern fork"),
        ("seats", "--size 200x150 --settling"),
        ("seats", "--size 50 --tiles LL#"),
        ("seats", "--size 33x47 --repeat seats.txt"),
    ] {
        let text = desk.run(&format!("generate {puzzle} {recipe}")).ok();
        assert_eq!(desk.run(&format!("{puzzle} {recipe} -q")).ok(), desk.pipe(text, &format!("{puzzle} -q")).ok());
    }
    assert_eq!(desk.pipe("\\/\n", "generate beam --size 5x2 --repeat -").ok(), "\\/\\/\\\n".repeat(2));
    desk.run("beam --size 9 --repeat seats.txt").fails(1, "seats.txt");

    let report = desk.run("beam --size 9x4 --seed 5 --tiles / --json").json().remove(0);
    assert_eq!((report.get("file"), &report["width"]), (Some(&Value::Null), &json!(9)));
    let expected = json!({
        "pattern": "random", "seed": 5, "density": 0.1, "transpose": false, "settling": false, "tiles": "/", "repeat": null,
    });
    assert_eq!(report["generated"], expected);
}

#[test]
fn phases_add_up_to_read_plus_solve() {
    let desk = Desk::new();
    for args in
        ["beam --size 1500", "beam --size 100 --engine trace", "seats --size 700", "seats seats.txt --engine csr"]
    {
        let ran = desk.run(&format!("{args} --json --time -j 2"));
        let report = ran.json().remove(0);
        let phases = report["phases"].as_array().unwrap();
        let sum: f64 = phases.iter().map(|phase| phase["seconds"].as_f64().unwrap()).sum();
        let whole = report["seconds"]["read"].as_f64().unwrap() + report["seconds"]["solve"].as_f64().unwrap();
        assert!((sum - whole).abs() < 1e-8, "{report}");
        for phase in phases {
            assert!(
                phase["cpu_seconds"].is_f64() && ran.err.contains(&format!("\n  {} ", phase["name"].as_str().unwrap()))
            );
        }
        assert_eq!(report["peak_bytes"].as_u64().is_some_and(|bytes| bytes > 1 << 20), cfg!(unix));
        assert_eq!(ran.err.contains("peak memory"), cfg!(unix));
    }
}

#[test]
fn a_timeline_has_the_phases_and_the_tasks_of_each_worker() {
    let desk = Desk::new();
    let report = desk.run("beam --size 700 --engine trace -j 2 --json --timeline run.json").json().remove(0);
    let timeline: Value = serde_json::from_slice(&desk.read("run.json")).unwrap();
    let events = timeline["traceEvents"].as_array().unwrap();
    let longest = report["phases"]
        .as_array()
        .unwrap()
        .iter()
        .max_by_key(|phase| (phase["seconds"].as_f64().unwrap() * 1e9) as u64);
    let name = &longest.unwrap()["name"];
    assert!(events.iter().any(|event| event["cat"] == "phase" && event["name"] == *name), "{name}");
    assert!(events.iter().any(|event| event["cat"] == "task"));
    assert!(events.iter().any(|event| event["args"]["name"] == "worker 1"));
}

/// The last input is a pipe, which keeps the command waiting while its threads are looked at.
#[cfg(target_os = "linux")]
#[test]
fn every_thread_of_a_batch_runs_on_the_listed_cpus() {
    let script = r#"
        cpu=$(grep Cpus_allowed_list /proc/self/status | grep -o '[0-9]*$'); echo $cpu; mkfifo late
        $0 beam beam.txt beam.txt late --cpus $cpu,$cpu --json > out.json &
        { grep -h Cpus_allowed_list /proc/$!/task/*/status | cut -f2; cat beam.txt >&3; } 3> late; wait $!"#;
    let desk = Desk::new();
    let out = desk.shell(script).ok();
    let lists: Vec<usize> = out.lines().map(|list| list.parse().unwrap()).collect();
    assert!(lists.len() > 2 && lists.iter().all(|&cpu| cpu == lists[0]), "{out}");
    let report = desk.shell("head -n 1 out.json").json().remove(0);
    assert_eq!([&report["threads"], &report["cpus"]], [&json!(2), &json!([lists[0], lists[0]])]);
}

#[test]
fn quiet_gives_each_of_several_files_a_line() {
    let desk = Desk::new();
    std::fs::copy(case("seats-blink.txt"), desk.path("blink.txt")).unwrap();
    let ran = desk.run("seats seats.txt missing.txt blink.txt -q");
    assert_eq!(ran.out, "37 26  seats.txt\n0,12 8  blink.txt\n");
    ran.fails(1, "missing.txt");
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(Desk::new().run(&format!("completions {shell}")).ok().contains("all-starts"), "{shell}");
    }
}

#[test]
fn each_puzzle_lists_only_its_own_patterns() {
    let desk = Desk::new();
    let completions = desk.run("completions fish").ok();
    for (puzzle, own, other) in [("beam", "stairs", "corridor"), ("seats", "corridor", "stairs")] {
        let entries =
            completions.split("\ncomplete ").filter(|entry| entry.contains(&format!("subcommand {puzzle}\"")));
        let helps = ["-h", "--help"].map(|flag| desk.run(&format!("{puzzle} {flag}")).ok());
        for text in helps.into_iter().chain([entries.collect()]) {
            assert!(text.contains(own) && text.contains("uniform") && !text.contains(other), "{text}");
            assert_eq!(text.contains("--mpi") || text.contains("-l mpi"), cfg!(feature = "mpi"));
        }
        for command in ["generate", "bench"] {
            let condition = format!("subcommand {command}; and __fish_seen_subcommand_from {puzzle}\"");
            let entries = completions.split("\ncomplete ").filter(|entry| entry.contains(&condition));
            for text in [desk.run(&format!("{command} {puzzle} --help")).ok(), entries.collect()] {
                assert!(text.contains(own) && !text.contains(other), "{text}");
            }
        }
    }
}

#[test]
fn the_manual_page_has_every_subcommand() {
    let page = Desk::new().run("man").ok();
    assert_eq!(page.matches(".TH gridsolve 1").count(), 1);
    for part in
        ["GRIDSOLVE BEAM", "GRIDSOLVE SEATS", "GRIDSOLVE BENCH", r"\-\-all\-starts", r"\-\-tolerance", ".SS EXAMPLES"]
    {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn a_bad_file_to_repeat_gets_its_json_error() {
    let desk = Desk::new();
    desk.write("bad.txt", "..\n.x\n..\n");
    for (options, kind, line) in
        [("9 --repeat bad.txt", "bad-tile", json!(2)), ("9,10 --repeat none", "io", json!(null))]
    {
        let ran = desk.run(&format!("beam --json --size {options}"));
        let [report] = &ran.json()[..] else { panic!("{ran:?}") };
        assert_eq!([&report["error"]["kind"], &report["error"]["line"]], [&json!(kind), &line]);
        ran.fails(1, report["generated"]["repeat"].as_str().unwrap());
    }
}

#[test]
fn json_has_the_density_that_was_used() {
    let desk = Desk::new();
    for (recipe, density) in [
        ("beam", json!(0.1)),
        ("seats", json!(0.84)),
        ("seats --density 0.25", json!(0.25)),
        ("beam --pattern path", Value::Null),
        ("beam --repeat beam.txt", Value::Null),
    ] {
        assert_eq!(
            desk.run(&format!("{recipe} --size 9 --json")).json()[0]["generated"]["density"],
            density,
            "{recipe}"
        );
    }
}

#[cfg(unix)]
#[test]
fn fifos_and_process_substitutions_are_read() {
    let ran = Desk::new().shell("mkfifo fifo; cat beam.txt > fifo & $0 beam -q fifo && $0 seats -q <(cat seats.txt)");
    assert_eq!(ran.ok(), "46\n51\n37\n26\n");
}

#[cfg(unix)]
#[test]
fn a_file_name_stays_text() {
    let (desk, name) = (Desk::new(), "=a\x1B[31m\n\"<b>&,\u{202E}.txt");
    desk.write(name, "..\n");
    assert!(desk.run(&format!("beam {name}")).ok().starts_with(r#"=a\u{1b}[31m\n"<b>&,\u{202e}.txt: beam"#));
    assert_eq!(desk.run(&format!("beam {name} --json")).json()[0]["file"], name);
    desk.run(&format!("bench beam {name} --runs 3 --csv a.csv --plot a.svg")).ok();
    let (csv, svg) = (String::from_utf8(desk.read("a.csv")).unwrap(), String::from_utf8(desk.read("a.svg")).unwrap());
    assert!(csv.contains(r#","./=a\u{1b}[31m\n""<b>&,\u{202e}.txt","#), "{csv}");
    assert!(svg.contains("&lt;b&gt;&amp;") && !svg.contains('\x1B'));
}

/// Colors are forced, as on a terminal. Without them, clap strips every escape.
#[cfg(unix)]
#[test]
fn a_wrong_argument_stays_text() {
    for before in ["", "beam --", "beam --part=", "beam --simd="] {
        let ran = Desk::new().shell(&format!("CLICOLOR_FORCE=1 $0 {before}'a\x1B]0;title\x07'"));
        ran.fails(2, r"a\u{1b}]0;title\u{7}");
        assert!(!ran.err.contains("\x1B]"), "{ran:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_memory_cap_gives_the_need_and_the_remedy() {
    let desk = Desk::new();
    desk.run("generate seats --size 3500 -o big.txt").ok();
    let ran = desk.shell("ulimit -v 300000; $0 seats big.txt -j 1 --engine csr");
    ran.fails(1, "the csr engine needs");
    ran.fails(1, "use the bits engine");
    desk.shell("ulimit -v 300000; $0 seats big.txt -j 1 --engine bits --generations 2").ok();
    desk.shell("ulimit -v 300000; $0 seats big.txt -j 32 --generations 2").ok();
    desk.shell("ulimit -v 300000; $0 seats seats.txt -j 2000").fails(1, "threads");
}

/// `RAYON_NUM_THREADS` asks for more threads than there is room for, so a run fails if it starts them.
#[cfg(target_os = "linux")]
#[test]
fn a_tiny_grid_starts_no_threads_unless_they_may_matter() {
    let desk = Desk::new();
    desk.run("generate beam --size 1000 --pattern dashes -o large.gz").ok();
    let run = |args| desk.shell(&format!("ulimit -v 300000; RAYON_NUM_THREADS=2000 $0 beam {args}"));
    assert_eq!(run("beam.txt -q").ok(), "46\n51\n");
    run("--size 110").ok();
    for args in ["large.gz", "--size 200", "beam.txt beam.txt", "beam.txt --engine trace", "beam.txt --json"] {
        run(args).fails(1, "cannot start 2000 threads");
    }
}
