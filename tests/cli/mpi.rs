//! Real ranks, started with Open MPI's `mpirun`, against one machine.
//!
//! Without the feature `mpi` they are ignored. They can then be run on another build, which `GRIDSOLVE_MPI` names.

use assert_cmd::Command;
use serde_json::Value;

use crate::{BINARY, Desk, Ran};

fn binary() -> String {
    std::env::var("GRIDSOLVE_MPI").unwrap_or_else(|_| BINARY.to_owned())
}

fn mpirun() -> Command {
    // Shared memory only, so that the test needs no network.
    let settings = [("pml", "ob1"), ("btl", "self,vader"), ("oob_tcp_if_include", "lo"), ("plm", "isolated")];
    let mut command = Command::new("mpirun");
    command.envs(settings.map(|(name, value)| (format!("OMPI_MCA_{name}"), value)));
    command.env("OMPI_MCA_mpi_yield_when_idle", "1").env("OMPI_MCA_odls_base_sigkill_timeout", "0");
    command.args(["--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]);
    command
}

fn ranks(desk: &Desk, count: usize, args: &str) -> Ran {
    desk.finish(mpirun().args(["-n", &count.to_string(), &binary()]).args(args.split(' ')).arg("--mpi"))
}

/// Three ranks, of which the last runs the shell command `setup` first.
fn with_odd_rank(desk: &Desk, setup: &str, args: &str) -> Ran {
    let mut command = mpirun();
    command.args(["-n", "2", &binary()]).args(args.split(' ')).args(["--mpi", ":"]);
    desk.finish(command.args(["-n", "1", "bash", "-c", &format!("{setup}; exec $0 {args} --mpi"), &binary()]))
}

/// Asserts that the run gave `count` reports. Returns them without the fields that may differ between runs.
#[track_caller]
fn answers(ran: &Ran, count: usize) -> Vec<Value> {
    let mut reports = ran.json();
    assert_eq!((ran.code, reports.len()), (0, count), "{ran:?}");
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

#[track_caller]
fn assert_same_text(desk: &Desk, count: usize, args: &str) {
    let expected = desk.run(args).ok();
    assert!(!expected.is_empty());
    assert_eq!(ranks(desk, count, args).ok(), expected, "{count} ranks: {args}");
}

/// The job must end with this code, no output, and one message.
#[track_caller]
fn assert_one_error(ran: &Ran, code: i32, cause: &str) {
    ran.fails(code, cause);
    assert_eq!((ran.err.matches(cause).count(), ran.out.as_str()), (1, ""), "{ran:?}");
    assert!(ran.err.matches("gridsolve: ").count() <= 1, "{ran:?}");
}

/// Generates a grid for each recipe, and returns their names.
fn grids(desk: &Desk, puzzle: &str, recipes: &[&str]) -> String {
    let make = |(index, recipe)| {
        desk.run(&format!("generate {puzzle} --size {recipe} -o {index}.txt")).ok() + &format!("{index}.txt")
    };
    recipes.iter().enumerate().map(make).collect::<Vec<_>>().join(" ")
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs a build with MPI")]
fn a_sweep_gives_the_rows_of_one_machine() {
    let desk = Desk::new();
    let without_times =
        |csv: &str| csv.lines().map(|row| row.rsplitn(4, ',').last().unwrap().to_owned()).collect::<Vec<_>>();
    for puzzle in ["beam", "seats"] {
        let sweep = format!("{puzzle} --size 9,120 --seed 1..2 --csv");
        ranks(&desk, 2, &format!("{sweep} rows.csv")).ok();
        let shared = String::from_utf8(desk.read("rows.csv")).unwrap();
        assert_eq!(without_times(&shared), without_times(&desk.run(&format!("{sweep} -")).ok()));
    }
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs a build with MPI")]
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
        // These are taller than a band and its halos.
        "60x700",
        "60x700 --density 0.3",
        "60x700 --density 0.03",
        "60x700 --pattern mixed",
        "60x700 --pattern far",
        "12x500 --pattern corridor --transpose",
    ];
    let files = grids(&desk, "seats", &recipes);
    desk.write("crlf.txt", String::from_utf8(desk.read("4.txt")).unwrap().trim_end().replace('\n', "\r\n"));
    // Only one band has a `#`, and the bands in between have no seat.
    desk.write("apart.txt", format!("L.L\nLLL\n{}#LL\nLLL\n", "...\n".repeat(400)));
    // These are read whole, the last after only one rank has found that its rows are not plain.
    let tall = String::from_utf8(desk.read("11.txt")).unwrap();
    desk.write("titled.txt", format!("My input\n{tall}"));
    desk.write("late.txt", tall + &"l".repeat(60));
    for options in ["", " --rule sight --tolerance 3 --no-mmap", " --generations 37"] {
        let args = format!("seats {files} crlf.txt apart.txt titled.txt late.txt --json -j 2{options}");
        let expected = answers(&desk.run(&args), recipes.len() + 4);
        for count in 1..=4 {
            assert_eq!(answers(&ranks(&desk, count, &args), expected.len()), expected, "{count} ranks{options}");
        }
    }
    assert_same_text(&desk, 3, "seats 14.txt --part 2 --history");
    assert_same_text(&desk, 4, "seats 11.txt --part 1 --history");
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs a build with MPI")]
fn beam_equals_one_machine() {
    let desk = Desk::new();
    let recipes = [
        "4",
        "9x4",
        "110",
        "50x40 --pattern fork",
        "30 --density 0",
        "300 --density 0.02",
        "700x2500",
        "600x1500 --density 0.005",
        "90x1300 --repeat beam.txt",
    ];
    let files = grids(&desk, "beam", &recipes);
    let text = String::from_utf8(desk.read("2.txt")).unwrap();
    desk.write("crlf.txt", text.replace('\n', "\r\n"));
    // These are read whole, the last after only one rank has found that its rows are not plain.
    desk.write("titled.txt", format!("My input\n{text}"));
    desk.run("generate beam --size 110 -o packed.gz").ok();
    desk.write("late.txt", "....\n".repeat(2000) + &"....\r\n".repeat(5) + "....\n");
    for (count, options) in [
        (1, ""),
        (2, " --engine trace"),
        (3, " --engine graph --no-mmap"),
        (4, ""),
        (5, " --part 1"),
        (2, " --start 3,2,south"),
    ] {
        let args = format!("beam {files} crlf.txt titled.txt packed.gz late.txt --json -j 2{options}");
        let expected = answers(&desk.run(&args), recipes.len() + 4);
        assert_eq!(answers(&ranks(&desk, count, &args), expected.len()), expected, "{count} ranks{options}");
    }
    assert_same_text(&desk, 3, "beam 6.txt --all-starts");
    assert_same_text(&desk, 5, "beam 0.txt --all-starts");
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs a build with MPI")]
fn each_rank_makes_its_own_rows_of_a_recipe() {
    let desk = Desk::new();
    assert_same_text(&desk, 3, "beam --size 500x2000 --seed 4");
    assert_same_text(&desk, 4, "beam --size 70x300 --repeat beam.txt --transpose --all-starts");
    assert_same_text(&desk, 2, "beam --size 5x1");
    assert_same_text(&desk, 3, "seats --size 200x500 --seed 4 --settling");
    assert_same_text(&desk, 2, "seats --size 200x500 --tiles L#L --density 0.5");
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs a build with MPI")]
fn a_fault_ends_every_rank_with_one_error() {
    let desk = Desk::new();
    let rows = |last: &str| "LLLL\n".repeat(38) + last;
    desk.write("tile.txt", rows("LxLL\nLLLL\n"));
    desk.write("width.txt", rows("LLL\nLLLLL\n"));
    desk.write("empty.txt", "");
    desk.write("low.txt", "....\n".repeat(2000) + "..x.\n....\n");
    for (args, code, cause) in [
        ("seats tile.txt", 1, "tile.txt, line 39, column 2: 'x'"),
        ("seats width.txt", 1, "width.txt, line 39, column 4"),
        ("seats empty.txt", 1, "the input is empty"),
        ("seats missing.txt", 1, "missing.txt"),
        ("beam low.txt", 1, "low.txt, line 2001, column 3: 'x'"),
        ("beam seats.txt", 1, "use `gridsolve seats`"),
        ("beam --size 9 --repeat missing.txt", 1, "missing.txt"),
        ("beam --size 100 --start 100,0,east", 2, "outside the grid"),
        ("seats --size 100 --density 2", 2, "the density must be"),
        ("seats /dev/null", 2, "pipe or a device"),
        ("seats -", 2, "standard input"),
        ("seats seats.txt --engine csr", 2, "--engine csr"),
        ("beam beam.txt --image a.png", 2, "cannot be used with '--mpi'"),
    ] {
        assert_one_error(&ranks(&desk, 3, args), code, cause);
    }
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs a build with MPI")]
fn the_limit_on_cells_holds_for_each_rank() {
    for puzzle in ["beam", "seats"] {
        // A third of it is within the limit, and then only memory is lacking.
        let mut command = mpirun();
        let script = format!("ulimit -d 500000; exec $0 {puzzle} --size 400000 -j 1 --mpi");
        assert_one_error(
            &Desk::new().finish(command.args(["-n", "3", "bash", "-c", &script, &binary()])),
            1,
            "of memory",
        );
    }
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs a build with MPI")]
fn one_rank_short_of_memory_ends_them_all() {
    let ran = with_odd_rank(&Desk::new(), "ulimit -d 70000", "beam --size 24000 --pattern dashes -j 1");
    assert_one_error(&ran, 1, "on rank 2: the grid needs");
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs a build with MPI")]
fn ranks_must_see_the_same_grid() {
    for (puzzle, tile) in [("beam", "-"), ("seats", "L")] {
        let desk = Desk::new();
        let mut rows = vec!["....\n".to_owned(); 3072];
        desk.write("grid.txt", rows.concat());
        std::fs::create_dir(desk.path("other")).unwrap();
        desk.write("other/grid.txt", rows.concat());
        let args = format!("{puzzle} grid.txt");
        assert_eq!(with_odd_rank(&desk, "cd other", &args).ok(), desk.run(&args).ok());

        // A row that only the last rank reads.
        rows[3071] = format!("..{tile}.\n");
        desk.write("other/grid.txt", rows.concat());
        let ran = with_odd_rank(&desk, "cd other", &format!("{puzzle} --size 4x3072 --repeat grid.txt"));
        assert_one_error(&ran, 1, "rank 2 sees another recipe than rank 1 does");
        for text in [rows.concat(), rows[1..].concat()] {
            desk.write("other/grid.txt", text);
            let ran = with_odd_rank(&desk, "cd other", &format!("{puzzle} grid.txt"));
            assert_one_error(&ran, 1, "rank 2 sees another file than rank 1 does");
        }
    }
}

#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs a build with MPI")]
fn a_file_that_changes_while_the_ranks_read_it_is_an_error() {
    let desk = Desk::new();
    desk.write("grid.txt", (".".repeat(3999) + "\n").repeat(4000));
    let file = std::fs::File::options().write(true).open(desk.path("grid.txt")).unwrap();
    let try_in_time = |args: &str| {
        std::thread::scope(|scope| {
            let job = scope.spawn(|| ranks(&desk, 2, args));
            while !job.is_finished() {
                file.set_modified(std::time::SystemTime::now()).unwrap();
                std::thread::sleep(std::time::Duration::from_micros(100));
            }
            Some(job.join().unwrap()).filter(|ran| ran.code != 0)
        })
    };
    for args in ["beam grid.txt --part 1", "seats grid.txt"] {
        let ran = (0..20).find_map(|_| try_in_time(args)).expect("no change came in time");
        assert_one_error(&ran, 1, "changed while it was read");
    }
}

#[cfg(target_os = "linux")]
#[test]
#[cfg_attr(not(feature = "mpi"), ignore = "needs a build with MPI")]
fn ranks_that_are_bound_to_fewer_cores_than_threads_are_warned_once() {
    let desk = Desk::new();
    // SAFETY: the call has no preconditions.
    let machine_cores = unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) };
    // SAFETY: as above.
    let core = unsafe { libc::sched_getcpu() }.to_string();
    for (threads, warnings) in [("1", 0), ("2", usize::from(machine_cores > 1))] {
        let args =
            ["-n", "3", "taskset", "-c", &core, &binary(), "beam", "beam.txt", "beam.txt", "--mpi", "-j", threads];
        let ran = desk.finish(mpirun().args(args));
        assert_eq!((ran.code, ran.err.matches("2 threads are bound to 1 core").count()), (0, warnings), "{ran:?}");
    }
}
