//! What the manual of release 1.1 shows of the command: its flags, JSON fields, CSV columns, error kinds and exit
//! codes.
//!
//! Later releases may add fields, and columns at the end, so those are let through.

use serde_json::{Value, json};

use crate::Desk;

/// Fails unless `actual` has all that `expected` has. The strings `<number>` and `<text>` stand for any such value.
#[track_caller]
fn assert_has(actual: &Value, expected: &Value) {
    match (actual, expected) {
        (Value::Object(actual), Value::Object(expected)) => {
            for (key, expected) in expected {
                assert_has(actual.get(key).unwrap_or_else(|| panic!("no field {key} in {actual:?}")), expected);
            }
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            actual.iter().zip(expected).for_each(|(actual, expected)| assert_has(actual, expected));
        }
        (Value::Number(_), _) if expected == "<number>" => {}
        (Value::String(_), _) if expected == "<text>" => {}
        _ => assert_eq!(actual, expected),
    }
}

#[track_caller]
fn one_object(desk: &Desk, args: &str) -> Value {
    serde_json::from_str(&desk.run(args).ok()).unwrap()
}

#[test]
fn beam_json() {
    let desk = Desk::new();
    let start = |col: u64, heading: &str| json!({ "row": 0, "col": col, "heading": heading });
    let expected = json!({
        "version": 1, "file": "beam.txt", "puzzle": "beam", "width": 10, "height": 10,
        "threads": 3, "simd": "scalar", "warnings": [],
        "part1": { "engine": "<text>", "energized": 46, "start": start(0, "east") },
        "part2": { "engine": "graph", "energized": 51, "start": start(3, "south") },
        "seconds": { "read": "<number>", "solve": "<number>" },
    });
    let actual = one_object(&desk, "beam beam.txt --json -j 3 --simd scalar --engine graph");
    assert_has(&actual, &expected);
    assert_has(&actual["phases"][0], &json!({ "name": "read", "seconds": "<number>", "cpu_seconds": "<number>" }));
    assert!(actual.get("peak_bytes").is_some(), "{actual}");

    let recipe = json!({
        "pattern": "mirrors", "seed": 4, "density": 0.5, "transpose": true, "settling": false, "tiles": null, "repeat": null,
    });
    let generated = one_object(&desk, "beam --size 9x7 --pattern mirrors --seed 4 --density 0.5 --transpose --json");
    assert_has(&generated, &json!({ "file": null, "width": 9, "height": 7, "generated": recipe }));

    let single = one_object(&desk, "day16 beam.txt --json --start 0,3,south --no-mmap --threads 1");
    assert_has(&single, &json!({ "result": { "engine": "<text>", "energized": 51, "start": start(3, "south") } }));
    assert_eq!([single.get("part1"), single.get("part2"), single.get("error")], [None; 3]);

    let titled = desk.pipe("My input\n..........\n..........\n", "beam --json --part 2 --engine trace").json();
    assert_has(&titled[0], &json!({ "file": "-", "warnings": ["<text>"], "part2": { "engine": "trace" } }));
    assert_eq!(titled[0].get("part1"), None);
}

#[test]
fn seats_json() {
    let desk = Desk::new();
    let expected = json!({
        "version": 1, "file": "seats.txt", "puzzle": "seats", "width": 10, "height": 10,
        "threads": 1, "simd": "<text>", "warnings": [],
        "part1": {
            "engine": "csr", "rule": "adjacent", "tolerance": 4,
            "outcome": "settled", "generation": 5, "occupied": 37, "occupied_next": 37,
        },
        "part2": {
            "engine": "csr", "rule": "sight", "tolerance": 5,
            "outcome": "settled", "generation": 6, "occupied": 26, "occupied_next": 26,
        },
        "seconds": { "read": "<number>", "solve": "<number>" },
    });
    assert_has(&one_object(&desk, "seats seats.txt --json -j 1 --engine csr"), &expected);

    let expected = json!({ "result": {
        "engine": "bits", "rule": "sight", "tolerance": 5,
        "outcome": "running", "generation": 2, "occupied": 7, "occupied_next": 53,
    }});
    assert_has(&one_object(&desk, "day11 seats.txt --json --engine bits --rule sight --generations 2"), &expected);

    let expected = json!({ "result": {
        "tolerance": 1, "outcome": "oscillating", "generation": 0, "occupied": 0, "occupied_next": 71,
    }});
    assert_has(&one_object(&desk, "seats seats.txt --json --rule adjacent --tolerance 1"), &expected);
}

#[test]
fn error_kinds() {
    let desk = Desk::new();
    let cases = [
        ("", "empty", Some((1, 1))),
        ("<!DOCTYPE html>\n<html><body></body></html>\n", "not-a-grid", Some((1, 1))),
        ("......\n..x...\n......\n", "bad-tile", Some((2, 3))),
        ("L.LL.L\nLLLLLL\n", "wrong-puzzle", Some((1, 1))),
        ("......\n.....\n......\n", "bad-width", Some((2, 6))),
        ("......\n  ......\n......\n", "bad-indent", Some((2, 3))),
        ("......\n\n......\n", "blank-line", Some((2, 1))),
    ];
    let check = |args: &str, code: i32, kind: &str, place: Option<(u64, u64)>| {
        let ran = desk.run(args);
        assert_eq!(ran.code, code, "{ran:?}");
        let (line, column) = place.unzip();
        let error = json!({ "kind": kind, "line": line, "column": column, "message": "<text>" });
        assert_has(&ran.json()[0], &json!({ "version": 1, "file": "grid", "error": error }));
    };
    check("beam grid --json", 1, "io", None);
    for (text, kind, place) in cases {
        desk.write("grid", text);
        check("beam grid --json", 1, kind, place);
    }
    desk.write("grid", "...\n");
    check("beam grid --json --start 1,0,east", 2, "bad-option", None);
}

#[test]
fn bench_json() {
    let desk = Desk::new();
    let point = |threads: u64| {
        json!({
            "threads": threads, "width": 20, "height": 20, "answer": "170 from 0,0,east; 170 from 0,0,east",
            "median": "<number>", "spread": "<number>", "cells_per_second": "<number>",
            "speedup": "<number>", "efficiency": "<number>", "speedup_low": null, "speedup_high": null,
            "samples": { "read": ["<number>", "<number>"], "solve": ["<number>", "<number>"] },
        })
    };
    let expected = json!({
        "version": 1, "puzzle": "beam", "file": null,
        "generated": { "pattern": "random", "seed": 0, "transpose": false },
        "part": null, "scaling": "strong", "runs": 2, "warmup": 1, "gridsolve": "<text>", "date": "<text>",
        "machine": { "cpu": "<text>", "logical_cores": "<number>", "simd": "<text>" },
        "series": [{ "engine": "trace", "stopped": "runs", "points": [point(1), point(2)] }],
    });
    let actual = one_object(&desk, "bench beam --size 20 --runs 2 -j 2 --engine trace --json");
    assert_has(&actual, &expected);
    let points = &actual["series"][0]["points"];
    assert!(points[0]["serial_fraction"].is_null(), "{actual}");
    assert!(["serial_fraction", "peak_bytes", "phases"].iter().all(|field| points[1].get(field).is_some()), "{actual}");
    assert!(actual["warnings"][0].is_string() && actual["machine"].get("physical_cores").is_some(), "{actual}");

    let args = "bench seats --size 9 --weak --part 2 --runs 1 --warmup 0 --seed 3 --density 0.5 --transpose --json";
    let expected = json!({
        "part": 2, "scaling": "weak", "warmup": 0, "generated": { "seed": 3, "density": 0.5, "transpose": true },
        "series": [{ "engine": "csr" }, { "engine": "bits" }],
    });
    assert_has(&one_object(&desk, args), &expected);
    let expected = json!({ "file": "seats.txt", "generated": null });
    assert_has(&one_object(&desk, "bench seats seats.txt --runs 1 --json"), &expected);
}

#[test]
fn csv_columns() {
    let desk = Desk::new();
    let starts = desk.pipe("-|\n", "beam --all-starts").ok();
    assert_eq!(
        starts,
        "row,col,heading,energized\n0,0,south,2\n0,1,south,1\n0,0,north,2\n0,1,north,1\n0,0,east,2\n0,1,west,1\n"
    );
    assert_eq!(desk.pipe("LL\n", "seats --history").ok(), "generation,occupied\n0,0\n1,2\n2,2\n");

    let samples = desk.run("bench seats seats.txt --runs 2 -j 1 --part 1 --engine bits --simd scalar --csv -").ok();
    let mut reader = csv::Reader::from_reader(samples.as_bytes());
    let titles = "version,puzzle,file,part,scaling,cpu,simd,engine,width,height,threads,run,read_seconds,solve_seconds,\
                  peak_bytes,gridsolve,date,report";
    assert!(reader.headers().unwrap().iter().take(18).eq(titles.split(',')), "{samples}");
    let records: Vec<_> = reader.records().map(Result::unwrap).collect();
    assert_eq!(records.len(), 2);
    for (record, run) in records.iter().zip(["1", "2"]) {
        let expected = ["1", "seats", "seats.txt", "1", "strong", &record[5], "scalar", "bits", "10", "10", "1", run];
        assert!(record.iter().take(12).eq(expected), "{samples}");
        assert!(record.iter().skip(12).take(2).all(|seconds| seconds.parse::<f64>().is_ok()), "{samples}");
    }
}

#[test]
fn exit_codes() {
    let desk = Desk::new();
    for (args, code) in [
        ("--version", 0),
        ("beam --help", 0),
        ("seats seats.txt --rule adjacent --tolerance 1", 0),
        ("beam missing.txt", 1),
        ("beam missing.txt beam.txt", 1),
        ("beam seats.txt", 1),
        ("generate beam --size 4000000000", 1),
        ("bench beam missing.txt", 1),
        ("nonsense", 2),
        ("beam beam.txt --nonsense", 2),
        ("beam beam.txt --json --quiet", 2),
        ("beam beam.txt --start 10,0,east", 2),
        ("beam beam.txt missing.txt --start 10,0,east", 2),
        ("beam beam.txt beam.txt --show", 2),
        ("beam beam.txt -j 5000", 2),
        ("seats seats.txt --tolerance 3", 2),
        ("generate beam", 2),
        ("generate beam --size 3 --density 2", 2),
        ("generate beam --size 3 --pattern corridor", 2),
        ("bench beam --engine csr", 2),
    ] {
        let ran = desk.run(args);
        assert_eq!((ran.code, ran.err.is_empty()), (code, code == 0), "{args}: {ran:?}");
    }
}

#[test]
fn flags() {
    let both = "--part --threads -j --simd --json --quiet -q --time --no-mmap --show --image --animate --engine \
                --region --view --size --seed --density --pattern --tiles --repeat --transpose";
    let recipe = "--size --seed --density --pattern --tiles --repeat --transpose --threads -j";
    for (command, shared, own) in [
        ("beam", both, "--start --all-starts"),
        ("seats", both, "--rule --tolerance --generations --history"),
        ("generate", recipe, "--settling --output -o"),
        ("bench", recipe, "--engine --part --weak --runs --warmup --simd --json --csv --plot --plot-kind --max-time"),
        ("report", "--csv", "--plot --plot-kind"),
    ] {
        let help = Desk::new().run(&format!("{command} --help")).ok();
        let options = help.lines().map(str::trim_start).filter(|line| line.starts_with('-'));
        let listed: Vec<_> = options.flat_map(|line| line.split([' ', ',']).take(3)).collect();
        for flag in shared.split(' ').chain(own.split(' ')) {
            assert!(listed.contains(&flag), "{command} has no {flag}");
        }
    }
}

/// The command lines that the pages show, on smaller grids.
#[test]
fn command_lines() {
    let desk = Desk::new();
    desk.write("study.json", desk.run("bench beam --size 20,80 --engine graph --max-time 0.1 --json").ok());
    let lines = [
        "beam --size 100 --seed 1 --time",
        "beam --size 100 --part 2 --view time --image whole.png",
        "beam --size 100 --part 2 --view path --image window.png --region 50,50,60x40",
        "beam --size 40 --tiles //| --density 1 --all-starts",
        "seats --size 100 --part 2 --animate settling.gif",
        "seats --size 50 --repeat seats.txt --generations 0 --show",
        "generate seats --size 96 --settling -j 1 -o a.txt.gz",
        "bench beam --size 30 --engine trace,graph --runs 1 --plot scaling.svg",
        "bench seats seats.txt --threads 1,2,4 --runs 1 --csv samples.csv",
        "report study.json study.json --plot both.svg",
    ];
    let each = |prefix: &'static str, names: &'static str| names.split(' ').map(move |name| format!("{prefix} {name}"));
    let lines = (lines.map(String::from).into_iter())
        .chain(each("report study.json --plot a.svg --plot-kind", "speedup efficiency size phases"))
        .chain(each("completions", "bash zsh fish elvish powershell"))
        .chain(each("beam beam.txt --simd", "auto scalar sse2 sse4.2 avx2 avx512 neon"))
        .chain(each("beam --size 30 --pattern", "random mirrors splitters dashes path stairs loops fan fork"))
        .chain(each("seats --size 30 --pattern", "random mixed corridor rooms aisles far"));
    for line in lines {
        let ran = desk.run(&line);
        assert_eq!(ran.code, 0, "{line}: {ran:?}");
    }
}
