//! The subcommand `bench`: its shape and its arithmetic, never its times.

use gridsolve::Simd;
use serde_json::{Value, json};

use crate::Desk;

fn median(samples: &Value) -> f64 {
    let mut samples: Vec<f64> = serde_json::from_value(samples.clone()).unwrap();
    samples.sort_by(f64::total_cmp);
    assert_eq!(samples.len(), 3);
    samples[1]
}

fn median_ratio(above: &Value, below: &Value) -> f64 {
    median(&(0..3).map(|run| above[run].as_f64().unwrap() / below[run].as_f64().unwrap()).collect())
}

#[track_caller]
fn assert_near(figure: &Value, expected: f64) {
    assert!((figure.as_f64().unwrap() / expected - 1.0).abs() < 1e-9, "{figure} is not {expected}");
}

fn of_each_series(report: &Value, place: &str) -> Value {
    report["series"].as_array().unwrap().iter().map(|series| series.pointer(place).unwrap().clone()).collect()
}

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

    let points = &report["series"][0]["points"];
    assert_near(&points[1]["speedup"], median(&points[0]["samples"]["solve"]) / median(&points[1]["samples"]["solve"]));
    assert_eq!(points[1]["ceiling"], Value::Null);

    let csv = String::from_utf8(desk.read("a.csv")).unwrap();
    assert!(csv.starts_with(
        "version,puzzle,file,part,scaling,cpu,simd,engine,width,height,threads,run,read_seconds,solve_seconds,"
    ));
    assert_eq!(csv.lines().count(), 1 + 4 * 2 * 3);
    let svg = String::from_utf8(desk.read("a.svg")).unwrap();
    assert!(svg.starts_with("<svg") && svg.contains("ideal") && svg.contains("bits, 40x20"));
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
    let read = &point["phases"][0];
    assert!(read["name"] == "read" && read["seconds"].is_f64(), "{read}");
    assert!(read["workers"] == 1 && read["busy"].as_f64() <= Some(0.5) && read["busy"].as_f64() > Some(0.0), "{read}");
}

#[test]
fn with_no_time_a_study_makes_five_runs_and_says_why_it_stopped() {
    let desk = Desk::new();
    let report = desk.run("bench beam beam.txt -j 2 --max-time 0 --json").json().remove(0);
    assert_eq!((&report["runs"], &report["gridsolve"]), (&json!(5), &json!(env!("CARGO_PKG_VERSION"))));
    assert!(report["date"].as_str().unwrap().ends_with('Z'));
    assert!(["time", "narrow"].contains(&report["series"][0]["stopped"].as_str().unwrap()));
    assert!(desk.run("bench beam beam.txt -j 2 --max-time 0").ok().contains("5 runs, until the "));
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
fn weak_scaling_grows_the_grid_and_measures_its_work_on_one_thread() {
    let report = Desk::new().run("bench beam --size 20 --weak --threads 8 --runs 3 --json").json().remove(0);
    assert_eq!(shape(&report), json!([["trace", [[1, 20], [8, 40]]], ["graph", [[1, 20], [8, 57]]]]));
    let point = &report["series"][0]["points"][1];
    assert_near(&point["speedup"], median_ratio(&point["samples"]["one_thread"], &point["samples"]["solve"]));
    assert_eq!(point["one_thread_phases"][0]["busy"], 1.0);
}

#[test]
fn the_ceiling_is_in_the_json_the_table_and_the_plots() {
    let desk = Desk::new();
    let ran = desk.run("bench seats --size 40 --engine bits -j 3 --runs 3 --ceiling --json");
    let points = &ran.json()[0]["series"][0]["points"];
    assert_eq!(points[0]["ceiling"], 1.0);
    assert_near(
        &points[1]["ceiling"],
        3.0 * median_ratio(&points[0]["samples"]["solve"], &points[1]["samples"]["copies"]),
    );
    assert!(["ceiling_low", "ceiling", "ceiling_high"].map(|field| points[1][field].as_f64().unwrap()).is_sorted());

    desk.write("a.json", ran.ok());
    for kind in ["speedup", "efficiency", "time"] {
        assert!(desk.run(&format!("report a.json --plot a.svg --plot-kind {kind}")).ok().contains("ceiling"));
        let svg = String::from_utf8(desk.read("a.svg")).unwrap();
        // The ideal and the ceiling, each in the panel and in the legend.
        assert!(svg.contains("\nceiling\n") && svg.matches("stroke-dasharray").count() == 4, "{svg}");
    }
    desk.write("bad.txt", "L.\nL?\n");
    desk.run("bench seats bad.txt -j 2 --ceiling").fails(1, "line 2");
}

#[test]
fn every_combination_of_recipes_is_a_series_that_keeps_its_recipe() {
    let desk = Desk::new();
    let args =
        "bench beam --size 20 --engine graph --pattern mirrors,random --density 0.1..0.2:0.1 --seed 7 -j 1 --runs 3";
    let report = desk.run(&format!("{args} --json --csv a.csv --plot a.svg")).json().remove(0);
    assert_eq!(of_each_series(&report, "/generated/pattern"), json!(["mirrors", "mirrors", "random", "random"]));
    assert_eq!(of_each_series(&report, "/generated/density"), json!([0.1, 0.2, 0.1, 0.2]));
    let solved = desk.run("beam --size 20 --density 0.2 --seed 7 --json").json().remove(0);
    let answer = report["series"][3]["points"][0]["answer"].as_str().unwrap();
    assert!(answer.contains(&format!("; {} from", solved["part2"]["energized"])), "{answer}");

    let [csv, svg] = ["a.csv", "a.svg"].map(|name| String::from_utf8(desk.read(name)).unwrap());
    assert!(csv.contains(",report,pattern,density,seed,") && csv.matches(",mirrors,0.2,7,").count() == 3, "{csv}");
    assert!(svg.contains("\nmirrors, density 0.2\n") && svg.matches("20x20").count() == 1);
    assert!(desk.run(args).ok().lines().last().unwrap().contains(") as fast as `"));
}

#[test]
fn each_simd_level_that_the_cpu_has_is_a_series_and_the_others_draw_a_warning() {
    let ran = Desk::new().run("bench seats seats.txt --engine bits --simd scalar,auto,neon,avx2 -j 1 --runs 1 --json");
    let mut expected = Vec::new();
    for level in [Simd::Scalar, Simd::Auto, Simd::Neon, Simd::Avx2].map(|level| level.resolve().name()) {
        if !expected.contains(&level) {
            expected.push(level);
        }
    }
    assert_eq!(of_each_series(&ran.json()[0], "/simd"), json!(expected));
    ran.fails(0, if cfg!(target_arch = "aarch64") { "avx2 runs as" } else { "neon runs as" });
}

#[test]
fn the_same_code_is_timed_once() {
    let desk = Desk::new();
    let run = |args| desk.run(&format!("bench beam beam.txt -j 1 --runs 1 --json {args}"));
    for args in ["--part 1", "--part 1 --engine trace,graph", "--engine auto,graph"] {
        assert_eq!(of_each_series(&run(args).json()[0], "/engine"), json!(["graph"]));
    }
    run("--part 1 --engine trace,graph").fails(0, "the same flood with every engine");
}

#[test]
fn phases_get_a_line_or_on_request_a_table() {
    let desk = Desk::new();
    let args = "bench seats --size 600 --engine bits -j 2 --runs 1";
    let brief = desk.run(args).ok();
    assert!(brief.matches("bits: at 2 threads, ").count() == 1 && !brief.contains("busy"), "{brief}");
    assert!(desk.run(&format!("{args} --phases")).ok().contains("workers"));
}

#[test]
fn every_engine_has_the_same_phases_on_any_threads() {
    for grid in ["seats --size 600", "beam --size 400 --density 0.02", "beam --size 900 --engine graph"] {
        let report = Desk::new().run(&format!("bench {grid} -j 2 --runs 1 --warmup 0 --json")).json().remove(0);
        for series in report["series"].as_array().unwrap() {
            let phases = |point: usize| series["points"][point]["phases"].as_array().unwrap().iter();
            assert!(phases(0).map(|phase| &phase["name"]).eq(phases(1).map(|phase| &phase["name"])), "{series}");
        }
    }
}

#[test]
fn each_kind_of_warning_takes_one_line() {
    let desk = Desk::new();
    let ran = desk.run("bench seats --size 10..40:10 -j 2 --runs 3 --json");
    desk.write("a.json", &ran.out);
    for err in [ran.err, desk.run("report a.json a.json").err] {
        assert!(err.matches("too small to scale").count() == 1 && err.lines().count() <= 3, "{err}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_list_of_cpus_sets_the_threads_and_is_saved() {
    let desk = Desk::new();
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    let cpu: usize = allowed.trim().split([',', '-']).next().unwrap().parse().unwrap();
    let ran =
        desk.run(&format!("bench beam beam.txt --engine graph --cpus {cpu},{cpu},{cpu} --ceiling --runs 1 --json"));
    let report = &ran.json()[0];
    assert_eq!(
        (shape(report), &report["cpus"]),
        (json!([["graph", [[1, 10], [2, 10], [3, 10]]]]), &json!([cpu, cpu, cpu]))
    );
    ran.fails(0, "3 threads on 1 CPU only take turns");
    desk.run(&format!("bench beam beam.txt --cpus {cpu} -j 2")).fails(2, "more than the 1 in --cpus");
    desk.run("bench beam beam.txt --cpus 99999").fails(2, "may not use CPU 99999");
}

/// Runs `bench` with `args`, which must not end by themselves, and calls `meanwhile` until it returns true or `bench`
/// ends.
fn interrupt(desk: &Desk, args: &str, meanwhile: impl Fn(&str) -> bool) -> (Option<i32>, String) {
    let log = std::fs::File::create(desk.path("log")).unwrap();
    let mut command = std::process::Command::new(crate::BINARY);
    let mut bench = command.args(args.split(' ')).current_dir(desk.path("")).stderr(log).spawn().unwrap();
    let err = || String::from_utf8(desk.read("log")).unwrap();
    for _ in 0..6000 {
        if bench.try_wait().unwrap().is_some() || meanwhile(&err()) {
            break;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    bench.kill().unwrap();
    (bench.wait().unwrap().code(), err())
}

#[test]
fn a_file_that_changes_between_runs_is_refused() {
    let desk = Desk::new();
    let replace = |_: &str| {
        desk.write("next.txt", "LL\n");
        std::fs::rename(desk.path("next.txt"), desk.path("seats.txt")).is_err()
    };
    let (code, err) = interrupt(&desk, "bench seats seats.txt -j 1 --runs 1 --warmup 4000000000", replace);
    assert!(code == Some(1) && err.contains("seats.txt changed during the study"), "{err}");
}

#[test]
fn a_study_that_will_overrun_its_time_says_so_during_the_warm_up() {
    let args = "bench seats seats.txt -j 1 --max-time 3 --warmup 4000000000";
    let (_, err) = interrupt(&Desk::new(), args, |err| err.ends_with('\n'));
    assert!(err.contains("past --max-time") && err.lines().count() == 1, "{err}");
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
    desk.run("bench beam --title x").fails(2, "--plot");
    desk.run("bench beam --seed 1..9999").fails(2, "series are more than the limit");
    desk.run("bench beam --pattern random,dashes --density 0.1").fails(2, "density");
    desk.run("bench beam --repeat -").fails(2, "save standard input to a file");
    desk.run("bench beam -").fails(2, "save standard input to a file");
}
