//! The command `bench`: its shape and its arithmetic, never its times.

use serde_json::{Value, json};

use crate::Desk;

/// The engine, and the threads and width of each point.
fn shape(report: &Value) -> Value {
    let points = |series: &Value| -> Value {
        series["points"].as_array().unwrap().iter().map(|point| json!([point["threads"], point["width"]])).collect()
    };
    report["series"].as_array().unwrap().iter().map(|series| json!([series["engine"], points(series)])).collect()
}

#[test]
fn series_cover_sizes_and_engines_and_keep_their_samples() {
    let desk = Desk::new();
    let ran = desk.run("bench seats --size 30,40x20 --threads 3 --runs 3 --json --csv a.csv --plot a.svg");
    let report = &ran.json()[0];
    let (small, large) = (json!([[1, 30], [3, 30]]), json!([[1, 40], [3, 40]]));
    assert_eq!(shape(report), json!([["csr", small], ["bits", small], ["csr", large], ["bits", large]]));
    assert_eq!(report["version"], 1);

    let median = |point: &Value| {
        let mut samples: Vec<f64> = serde_json::from_value(point["samples"]["solve"].clone()).unwrap();
        samples.sort_by(f64::total_cmp);
        assert_eq!(samples.len(), 3);
        samples[1]
    };
    let points = &report["series"][0]["points"];
    assert!((points[1]["speedup"].as_f64().unwrap() - median(&points[0]) / median(&points[1])).abs() < 1e-9);

    let csv = String::from_utf8(desk.read("a.csv")).unwrap();
    assert!(csv.starts_with(
        "version,puzzle,file,part,scaling,cpu,simd,engine,width,height,threads,run,read_seconds,solve_seconds,"
    ));
    assert_eq!(csv.lines().count(), 1 + 4 * 2 * 3);
    let svg = String::from_utf8(desk.read("a.svg")).unwrap();
    assert!(svg.starts_with("<svg") && svg.contains("ideal") && svg.contains("bits at 40x20"));
}

#[test]
fn a_speedup_has_an_interval_from_three_runs_on() {
    let desk = Desk::new();
    let point = |runs| {
        let ran = desk.run(&format!("bench seats seats.txt --engine bits -j 2 --runs {runs} --json"));
        ran.json()[0]["series"][0]["points"][1].take()
    };
    assert_eq!(point(2).get("speedup_low"), Some(&Value::Null));
    let point = point(3);
    assert!(["speedup_low", "speedup", "speedup_high"].map(|field| point[field].as_f64().unwrap()).is_sorted());
    assert!(point["phases"][0]["name"] == "read" && point["phases"][0]["seconds"].is_f64());
}

#[test]
fn with_no_time_a_study_makes_five_runs_and_says_why_it_stopped() {
    let desk = Desk::new();
    let report = desk.run("bench beam beam.txt -j 2 --max-time 0 --json").json().remove(0);
    assert_eq!((&report["runs"], &report["gridsolve"]), (&json!(5), &json!(env!("CARGO_PKG_VERSION"))));
    assert!(report["date"].as_str().unwrap().ends_with('Z'));
    assert!(["time", "narrow"].contains(&report["series"][0]["stopped"].as_str().unwrap()));
    assert!(desk.run("bench beam beam.txt -j 2 --max-time 0").ok().contains("at 10x10: 5 runs, until the "));
}

#[cfg(unix)]
#[test]
fn a_small_point_after_a_large_one_shows_less_memory() {
    let args =
        "bench beam --size 8000,20 --repeat beam.txt --transpose --engine graph --part 1 -j 1 --runs 1 --warmup 0";
    let report = Desk::new().run(&format!("{args} --json")).json().remove(0);
    let [large, small] = [0, 1].map(|series| report["series"][series]["points"][0]["peak_bytes"].as_u64().unwrap());
    assert!(small + 10_000_000 < large, "{small} {large}");
}

#[test]
fn weak_scaling_holds_the_work_per_thread() {
    let ran = Desk::new().run("bench beam --size 20 --weak --threads 8 --runs 1 --json");
    assert_eq!(shape(&ran.json()[0]), json!([["trace", [[1, 20], [8, 40]]], ["graph", [[1, 20], [8, 57]]]]));
}

#[test]
fn a_file_gets_a_table_and_auto_keeps_one_engine() {
    let ran = Desk::new().run("bench beam beam.txt --engine auto --threads 2 --part 2 --runs 1");
    let rows: Vec<Vec<&str>> =
        ran.out.lines().skip(3).take(3).map(|row| row.split_whitespace().take(3).collect()).collect();
    assert_eq!(rows, [["engine", "grid", "threads"], ["graph", "10x10", "1"], ["graph", "10x10", "2"]]);
}

#[test]
fn more_threads_than_cores_draw_a_warning() {
    let threads = std::thread::available_parallelism().unwrap().get() + 1;
    Desk::new().run(&format!("bench seats seats.txt --runs 1 --threads {threads}")).fails(0, "keep --threads within");
}

#[test]
fn a_skipped_title_draws_a_warning() {
    let desk = Desk::new();
    desk.write("titled.txt", "my grid\nLLL\n");
    desk.run("bench seats titled.txt --runs 1").fails(0, "skipped line 1");
}

#[test]
fn wrong_usage_exits_with_2() {
    let desk = Desk::new();
    desk.run("bench beam --engine csr").fails(2, "no beam engine");
    desk.run("bench beam beam.txt --weak").fails(2, "--weak");
    desk.run("bench beam beam.txt --seed 3").fails(2, "--seed");
    desk.run("bench beam --runs 3 --max-time 1").fails(2, "--max-time");
    desk.run("bench beam --max-time nan").fails(2, "seconds");
    desk.run("bench beam --plot-kind size").fails(2, "--plot");
    desk.run("bench beam --repeat -").fails(2, "save standard input to a file");
    desk.run("bench beam -").fails(2, "save standard input to a file");
}
