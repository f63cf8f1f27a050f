//! The subcommand `report`, and the plots that it shares with `bench`.

use serde_json::{Value, json};

use crate::Desk;

/// Saved by release 1.0.
const SIZES: &str = include_str!("../stored/bench-sizes.json");
const WEAK: &str = include_str!("../stored/bench-weak.json");
const WEAK_CSV: &str = include_str!("../stored/bench-weak.csv");

/// Saved by release 1.1.
const PHASES_1_1: &str = include_str!("../stored/bench-1.1-phases.json");
const WEAK_1_1: &str = include_str!("../stored/bench-1.1-weak.json");
const WEAK_1_1_CSV: &str = include_str!("../stored/bench-1.1-weak.csv");

const PLOT_KINDS: [(&str, &str); 5] = [
    ("speedup", "speedup (times"),
    ("efficiency", "efficiency (%"),
    ("time", "time to solve"),
    ("size", "grid size (cells)"),
    ("phases", "wall time"),
];

/// A study on 1 to 128 threads, in which the phase `sort` is serial. A run takes `slowness` times its ideal, give or
/// take a seeded 4%.
fn simulated(engines: &[&str], sides: &[u32], slowness: f64, seed: u64) -> Value {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut series = |(rank, engine): (usize, &&str), side: u32| {
        let one = slowness * f64::from(side).powi(2) * 1e-8 * (1 + 3 * rank) as f64;
        let point = |threads: u32| {
            let serial = 0.004 * (1 + rank) as f64 * 8000.0 / f64::from(side);
            let [read, flood, sort] =
                [0.1 / f64::from(threads.min(8)), (1.0 - serial) / f64::from(threads), serial].map(|share| share * one);
            let solve: Vec<f64> = (0..11).map(|_| (flood + sort) * (0.96 + 0.08 * random.f64())).collect();
            let phase = |name, seconds| json!({ "name": name, "seconds": seconds, "cpu_seconds": null });
            let speedup = one / (flood + sort);
            json!({
                "threads": threads, "width": side, "height": side, "answer": "7", "median": flood + sort, "spread": 0.04,
                "cells_per_second": f64::from(side).powi(2) / (flood + sort), "speedup": speedup,
                "efficiency": speedup / f64::from(threads), "samples": { "read": vec![read; 11], "solve": solve },
                "phases": [phase("read", read), phase("flood", flood), phase("sort", sort)],
            })
        };
        json!({ "engine": engine, "points": (0..8).map(|power| 1 << power).map(point).collect::<Value>() })
    };
    let mut study: Value = serde_json::from_str(SIZES).unwrap();
    let grid = sides.iter().flat_map(|&side| engines.iter().enumerate().map(move |engine| (engine, side)));
    study["series"] = grid.map(|(engine, side)| series(engine, side)).collect();
    study["machine"] = json!({ "cpu": "Simulated CPU", "physical_cores": 128, "logical_cores": 128, "simd": "avx2" });
    study["warnings"] = json!([]);
    study
}

fn plot(desk: &Desk, files: &str, kind: &str) -> String {
    desk.run(&format!("report {files} --plot a.svg --plot-kind {kind}")).ok();
    String::from_utf8(desk.read("a.svg")).unwrap()
}

#[test]
fn stored_reports_open_without_what_they_lack() {
    let desk = Desk::new();
    for (stored, points) in [(SIZES, 12), (WEAK, 4)] {
        let ran = desk.pipe(stored, "report -");
        ran.fails(0, "too small to scale");
        assert_eq!(ran.out.split("\n\n").nth(1).unwrap().lines().count(), 1 + points);
        assert!(!ran.out.contains("memory") && !ran.out.contains("phase"), "{ran:?}");
        desk.write("stored.json", stored);
        for (kind, _) in PLOT_KINDS {
            assert!(plot(&desk, "stored.json", kind).contains("AMD EPYC"));
        }
    }
    let table = desk.pipe(WEAK, "report - --csv a.csv").ok();
    let row = table.lines().nth(5).unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(row, "trace 504x504 2 16.5 µs 106.3 ms 6.7% 2.39 M 1.80 1.71-2.02 90.1% 19.9%");

    let csv = String::from_utf8(desk.read("a.csv")).unwrap();
    let old_columns = csv.lines().map(|row| row.split(',').take(14).collect::<Vec<_>>().join(","));
    assert_eq!(old_columns.collect::<Vec<_>>(), WEAK_CSV.lines().collect::<Vec<_>>());

    let utf16: Vec<u8> = format!("\u{FEFF}{WEAK}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(desk.pipe(utf16, "report -").ok(), table);
    assert_eq!(desk.pipe(format!("\u{FEFF}{WEAK}"), "report -").ok(), table);
}

#[test]
fn reports_of_1_1_open_whole() {
    let desk = Desk::new();
    desk.pipe(WEAK_1_1, "report - --csv a.csv").ok();
    let csv = String::from_utf8(desk.read("a.csv")).unwrap();
    let old_columns = |csv: &str| csv.lines().map(|row| row.split(',').take(17).collect()).collect::<Vec<String>>();
    assert_eq!(old_columns(&csv), old_columns(WEAK_1_1_CSV));
    assert!(csv.ends_with(",,0.1,0,//|,,false,false,,\n"), "{csv}");

    // That release recorded `part 1` and `part 2` on one thread, and `both parts` on two.
    desk.write("a.json", PHASES_1_1);
    let ran = desk.run("report a.json --phases");
    let row = ran.out.lines().find(|row| row.starts_with("both parts")).unwrap();
    assert_eq!(row.split_whitespace().take(7).collect::<Vec<_>>().join(" "), "both parts 12.7 ms 7.56 ms 1.68");
    assert!(ran.out.contains("csr, 600x600: at 2 threads, the phase `both parts` loses most (1.20 ms of"), "{ran:?}");
    assert!(!ran.out.contains("part 1") && !plot(&desk, "a.json", "phases").contains("part 1"));
    assert!(ran.out.contains("900x900: at 2 threads, `bits` is 6.81 times"), "{ran:?}");
    assert_eq!(ran.err.lines().count(), 2, "{ran:?}");
}

#[test]
fn every_stored_report_compares_with_a_new_one() {
    let desk = Desk::new();
    for (stored, args) in [
        (SIZES, "seats --size 500 --engine bits --density 0.84"),
        (WEAK, "beam --size 400 --engine graph --weak"),
        (PHASES_1_1, "seats --size 600 --engine bits"),
        (WEAK_1_1, "beam --size 700 --engine graph --weak --tiles //| --density 0.1"),
    ] {
        desk.write("old.json", stored);
        desk.write("new.json", desk.run(&format!("bench {args} -j 2 --runs 3 --json")).ok());
        let compared = desk.run("report old.json new.json --json").json().remove(0);
        let threads: Value =
            compared["comparisons"].as_array().unwrap().iter().map(|each| each["threads"].clone()).collect();
        assert_eq!((threads, &compared["first"]), (json!([1, 2]), &json!("old.json")), "{args}");
    }
    desk.run("report old.json --json").fails(2, "two or more");
}

#[test]
fn a_comparison_keeps_simd_levels_apart() {
    let desk = Desk::new();
    let mut study = simulated(&["bits", "bits"], &[2000], 1.0, 1);
    for (series, level) in [(0, "avx2"), (1, "scalar")] {
        study["series"][series]["simd"] = level.into();
    }
    desk.write("a.json", study.to_string());
    let compared = desk.run("report a.json a.json --json").json().remove(0);
    let comparisons = compared["comparisons"].as_array().unwrap();
    assert_eq!(comparisons.len(), 16);
    for each in comparisons {
        assert_eq!((&each["ratio"], &each["verdict"]), (&json!(1.0), &json!("within noise")));
        assert!(each["ratio_low"].as_f64() < Some(1.0) && each["ratio_high"].as_f64() > Some(1.0), "{each}");
    }
    assert!(desk.run("report a.json").ok().contains("At 128 threads, `avx2` is "));
}

#[test]
fn a_plot_says_each_thing_once_and_marks_where_the_cores_end() {
    let desk = Desk::new();
    let mut study = simulated(&["bits", "csr"], &[8000], 1.0, 1);
    (study["machine"]["physical_cores"], study["machine"]["logical_cores"]) = (16.into(), 32.into());
    desk.write("a.json", study.to_string());
    desk.write("b.json", study.to_string());
    let svg = plot(&desk, "a.json b.json", "speedup");
    for text in ["\nb.json, csr\n", "\n16 cores\n", "\n32 CPUs\n", "Simulated CPU", "8000x8000", "Speedup: seats"] {
        assert_eq!(svg.matches(text).count(), 1, "{text:?}");
    }
    let titled = plot(&desk, &format!("a.json --title {}", "A&B".repeat(30)), "time");
    assert!(titled.contains(&"A&amp;B".repeat(30)) && !titled.contains("strong scaling"));
    assert_eq!(desk.run("report a.json b.json").ok().matches("Simulated CPU").count(), 1);
}

#[test]
fn a_slowdown_has_no_serial_share() {
    let mut study: Value = serde_json::from_str(WEAK).unwrap();
    let point = &mut study["series"][0]["points"][1];
    (point["speedup"], point["serial_fraction"]) = (0.8.into(), 1.2.into());
    let table = Desk::new().pipe(study.to_string(), "report -").ok();
    assert!(table.lines().nth(5).unwrap().ends_with(" -"), "{table}");
}

#[test]
fn a_saved_study_gives_the_plot_that_bench_drew() {
    let desk = Desk::new();
    desk.write(
        "a.json",
        desk.run("bench seats --size 30,60 -j 2 --runs 4 --json --plot b.svg --plot-kind phases").ok(),
    );
    assert_eq!(plot(&desk, "a.json", "phases").into_bytes(), desk.read("b.svg"));
}

#[test]
fn plots_reach_128_threads_with_one_series_or_many() {
    let desk = Desk::new();
    desk.write("one.json", simulated(&["bits"], &[8000], 1.0, 1).to_string());
    desk.write("many.json", simulated(&["bits", "csr"], &[1000, 2000, 4000, 8000], 1.0, 2).to_string());
    for files in ["one.json", "many.json", "one.json many.json"] {
        for (kind, axis) in PLOT_KINDS {
            let svg = plot(&desk, files, kind);
            let most_threads = if kind == "size" { "128 threads" } else { "\n128\n" };
            let legend = if kind == "phases" { "\nsort\n" } else { "95% interval" };
            for text in ["seats, both parts", "Simulated CPU", "\nideal", axis, most_threads, legend] {
                assert!(svg.contains(text), "{kind} of {files} lacks {text:?}");
            }
        }
    }
    assert!(desk.run("report many.json").ok().contains("at 128 threads, the phase `sort` loses most"));
}

#[test]
fn a_real_difference_is_told_from_noise() {
    let desk = Desk::new();
    desk.write("first.json", simulated(&["bits"], &[1000, 2000], 1.0, 1).to_string());
    for (slowness, verdict) in [(1.0, "within noise"), (1.15, "slower"), (0.5, "faster")] {
        desk.write("other.json", simulated(&["bits", "csr"], &[2000], slowness, 2).to_string());
        let out = desk.run("report first.json other.json").ok();
        let rows: Vec<&str> = out.split("other.json against first.json").nth(1).unwrap().lines().skip(2).collect();
        assert_eq!(rows.len(), 8);
        for row in rows {
            let ratio: f64 = row.split_whitespace().nth(7).unwrap().parse().unwrap();
            assert!(row.ends_with(verdict) && (ratio / slowness - 1.0).abs() < 0.05, "{row}");
        }
    }
    let unsteady = simulated(&["bits"], &[2000], 1.15, 2).to_string().replace(r#""spread":0.04"#, r#""spread":0.3"#);
    desk.write("other.json", unsteady);
    assert_eq!(desk.run("report first.json other.json").ok().matches("within noise").count(), 8);
    desk.write("weak.json", WEAK);
    desk.run("report first.json weak.json").fails(0, "weak.json measured nothing that first.json did");
}

#[test]
fn what_is_no_report_is_refused() {
    let desk = Desk::new();
    let changed = |place: &str, value: Value| {
        let mut study: Value = serde_json::from_str(WEAK).unwrap();
        *study.pointer_mut(place).unwrap() = value;
        study.to_string()
    };
    for (text, cause) in [
        (String::new(), "no report"),
        (WEAK_CSV.into(), "no report"),
        (WEAK[..900].into(), "no report"),
        (desk.run("beam beam.txt --json").ok(), "no series"),
        (r#"{"version": 2}"#.into(), "version 2"),
        (changed("/series", json!([])), "no series"),
        (changed("/series/0/points", json!([])), "one thread"),
        (changed("/series/0/points/1/samples/solve", json!([1.0])), "lacks samples"),
        (changed("/series/0/points/1/samples/solve/0", json!(-1.0)), "no time"),
        (changed("/series/0/points/0/median", json!(1e300)), "no time"),
        (WEAK.replacen(r#""speedup":"#, r#""speedup_high":0,"speedup":"#, 1), "no time"),
    ] {
        desk.write("bad.json", text);
        let ran = desk.run("report bad.json --plot a.svg");
        ran.fails(1, cause);
        ran.fails(1, "bad.json");
    }
    desk.run("report missing.json").fails(1, "missing.json");
    assert_eq!(desk.others(), ["bad.json"]);

    desk.write("a.json", WEAK);
    desk.write("second", WEAK);
    desk.run("report a.json second --csv second").fails(2, "also the input");
}

#[test]
fn saved_text_stays_text() {
    let (desk, text) = (Desk::new(), "=1\x1B[31m<b>&\n");
    let mut study: Value = serde_json::from_str(WEAK).unwrap();
    for place in ["/file", "/puzzle", "/machine/cpu", "/machine/simd", "/series/0/engine", "/warnings/0"] {
        *study.pointer_mut(place).unwrap() = text.into();
    }
    desk.write("a.json", study.to_string());
    let ran = desk.run("report a.json a.json --csv a.csv --plot a.svg");
    let [csv, svg] = ["a.csv", "a.svg"].map(|name| String::from_utf8(desk.read(name)).unwrap());
    assert!([&ran.out, &ran.err, &csv, &svg].iter().all(|text| !text.contains('\x1B') && text.contains("31m")));
    assert!(!csv.contains(",=") && svg.contains("&lt;b&gt;&amp;") && !svg.contains("<b>"));
}
