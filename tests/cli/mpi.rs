//! Real ranks, started with Open MPI's `mpirun`, against one machine.

use assert_cmd::Command;
use serde_json::Value;

use crate::{BINARY, Desk, Ran};

fn ranks(desk: &Desk, count: usize, args: &str) -> Ran {
    // Shared memory only, so that the test needs no network.
    let settings = [("pml", "ob1"), ("btl", "self,vader"), ("oob_tcp_if_include", "lo"), ("plm", "isolated")];
    let mut command = Command::new("mpirun");
    command.envs(settings.map(|(name, value)| (format!("OMPI_MCA_{name}"), value)));
    command.env("OMPI_MCA_mpi_yield_when_idle", "1").env("OMPI_MCA_odls_base_sigkill_timeout", "0");
    command.args(["--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", &count.to_string(), BINARY]);
    desk.finish(command.args(args.split(' ')).arg("--mpi"))
}

/// The reports, without what may differ between runs.
fn answers(ran: &Ran) -> Vec<Value> {
    let mut reports = ran.json();
    for report in &mut reports {
        for field in ["seconds", "phases", "peak_bytes"] {
            report[field].take();
        }
        for part in ["part1", "part2", "result"] {
            report[part]["engine"].take();
        }
    }
    reports
}

/// Generates a grid for each recipe, and returns their names.
fn grids(desk: &Desk, puzzle: &str, recipes: &[&str]) -> String {
    let make = |(index, recipe)| {
        desk.run(&format!("generate {puzzle} --size {recipe} -o {index}.txt")).ok() + &format!("{index}.txt")
    };
    recipes.iter().enumerate().map(make).collect::<Vec<_>>().join(" ")
}

#[test]
fn seats_equal_one_machine() {
    let desk = Desk::new();
    let recipes = [
        "1",
        "40x3",
        "30x9",
        "3x33",
        "97x91",
        "60x70 --pattern mixed",
        "70x130 --density 0.03",
        "50x100 --pattern far",
        "60x120 --pattern aisles",
        "40x30 --pattern corridor --transpose",
        "2000x300 --density 0.7",
    ];
    let files = grids(&desk, "seats", &recipes);
    desk.write("crlf.txt", String::from_utf8(desk.read("4.txt")).unwrap().trim_end().replace('\n', "\r\n"));
    // Only one band has a `#`, and the bands in between have no seat.
    desk.write("apart.txt", format!("L.L\nLLL\n{}#LL\nLLL\n", "...\n".repeat(40)));
    for options in ["", " --rule sight --tolerance 3 --no-mmap", " --generations 5"] {
        let args = format!("seats {files} crlf.txt apart.txt --json -j 2{options}");
        let expected = answers(&desk.run(&args));
        assert_eq!(expected.len(), recipes.len() + 2);
        for count in 1..=4 {
            assert_eq!(answers(&ranks(&desk, count, &args)), expected, "{count} ranks{options}");
        }
    }
    let args = "seats 5.txt --part 2 --history";
    assert_eq!(ranks(&desk, 3, args).ok(), desk.run(args).ok());
}

#[test]
fn beam_equals_one_machine() {
    let desk = Desk::new();
    let files =
        grids(&desk, "beam", &["1", "9x2", "110", "50x40 --pattern fork", "30 --density 0", "300 --density 0.02"]);
    for (count, options) in
        [(1, ""), (2, " --engine trace"), (3, " --engine graph"), (4, ""), (2, " --start 0,0,south")]
    {
        let args = format!("beam {files} --json -j 2{options}");
        assert_eq!(answers(&ranks(&desk, count, &args)), answers(&desk.run(&args)), "{count} ranks{options}");
    }
    for (count, args) in [(3, "beam 2.txt --all-starts"), (5, "beam 0.txt --all-starts"), (5, "beam 0.txt")] {
        assert_eq!(ranks(&desk, count, args).ok(), desk.run(args).ok());
    }
}

#[test]
fn a_fault_ends_every_rank_with_one_error() {
    let desk = Desk::new();
    let rows = |last: &str| "LLLL\n".repeat(38) + last;
    desk.write("tile.txt", rows("LxLL\nLLLL\n"));
    desk.write("width.txt", rows("LLL\nLLLLL\n"));
    desk.write("padded.txt", rows("LLLL \nLLLL\n"));
    desk.write("empty.txt", "");
    desk.write("ended.txt", rows("\x1A"));
    desk.write("cr.txt", "LL\rLL\r");
    for (args, code, cause) in [
        ("seats tile.txt", 1, "tile.txt, line 39, column 2: 'x'"),
        ("seats width.txt", 1, "width.txt, line 39, column 4"),
        ("seats empty.txt", 1, "the input is empty"),
        ("seats missing.txt", 1, "missing.txt"),
        ("beam seats.txt", 1, "use `gridsolve seats`"),
        ("seats padded.txt", 2, "trailing spaces"),
        ("seats ended.txt", 2, "Ctrl-Z"),
        ("seats cr.txt", 2, "line ends"),
        ("seats /dev/null", 2, "pipe or a device"),
        ("seats -", 2, "standard input"),
        ("seats seats.txt --engine csr", 2, "--engine csr"),
        ("beam beam.txt --image a.png", 2, "cannot be used with '--mpi'"),
    ] {
        let ran = ranks(&desk, 3, args);
        ran.fails(code, cause);
        assert_eq!((ran.err.matches(cause).count(), ran.out.as_str()), (1, ""), "{ran:?}");
    }
}
