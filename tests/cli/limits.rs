//! Caps on memory and on threads.

use crate::Desk;

/// A build with MPI maps its libraries, which alone take tens of megabytes.
#[cfg(not(feature = "mpi"))]
mod memory {
    use super::*;

    /// The first of `caps`, in KiB, under which the example is solved. The program's own size differs between builds.
    fn least_cap(desk: &Desk, threads: usize, mut caps: impl Iterator<Item = u32>) -> u32 {
        let solves = |cap: &u32| {
            let script = format!("ulimit -c 0 -v {cap}; $0 seats seats.txt -j {threads}; echo $?");
            desk.shell(&script).out.ends_with("\n0\n")
        };
        caps.find(solves).unwrap()
    }

    #[test]
    fn a_batch_goes_on_after_a_grid_that_does_not_fit() {
        let desk = Desk::new();
        let least = least_cap(&desk, 2, (16_000..60_000).step_by(1000));
        for (puzzle, recipe, engine) in
            [("seats", "1800", "csr"), ("seats", "3000 --density 0.3", "bits"), ("beam", "4000 --density 0.6", "trace")]
        {
            desk.run(&format!("generate {puzzle} --size {recipe} -o big.txt")).ok();
            // Each leaves a few megabytes once the program is loaded.
            for cap in [&format!("-v {}", least + 2000), &format!("-v {}", least + 4000), "-d 9000", "-d 11000"] {
                let ran = desk
                    .shell(&format!("ulimit {cap}; $0 {puzzle} big.txt {puzzle}.txt --engine {engine} --json -j 2"));
                ran.fails(1, "big.txt");
                let [big, small] = &ran.json()[..] else { panic!("{puzzle} under {cap}: {ran:?}") };
                assert_eq!(big["error"]["kind"], "out-of-memory", "{ran:?}");
                assert!(small["part2"].is_object(), "{ran:?}");
            }
        }
    }

    /// Each cap leaves under two megabytes once the program is loaded.
    #[test]
    fn a_small_grid_fits_after_a_refusal_as_it_does_alone() {
        let desk = Desk::new();
        desk.run("generate seats --size 3000 -o big.txt").ok();
        let least = least_cap(&desk, 1, (8000..60_000).step_by(200));
        for cap in (least + 800..least + 2000).step_by(200) {
            let ran = desk.shell(&format!("ulimit -v {cap}; $0 seats big.txt seats.txt --json -j 1"));
            let [big, small] = &ran.json()[..] else { panic!("under {cap} KiB: {ran:?}") };
            assert_eq!(big["error"]["kind"], "out-of-memory", "{ran:?}");
            assert_eq!(small["part2"]["occupied"], 26, "under {cap} KiB: {ran:?}");
        }
    }

    #[test]
    fn a_cap_on_data_is_checked_before_the_work() {
        let desk = Desk::new();
        desk.run("generate seats --size 3000 -o big.txt").ok();
        desk.shell("ulimit -d 40000; $0 seats big.txt --engine csr -j 2").fails(1, "of memory, but only");
    }

    #[test]
    fn sparse_seats_name_their_need_before_the_work() {
        let desk = Desk::new();
        for options in ["--density 0.3", "--density 0.1", "--density 0.6 --pattern mixed"] {
            desk.shell(&format!("ulimit -d 50000; $0 seats --size 8000 {options} -j 2"))
                .fails(1, "of memory, but only");
        }
    }

    #[test]
    fn auto_falls_back_on_bits_with_no_room_for_a_table() {
        let desk = Desk::new();
        let args = "seats --size 5000 --density 0.12 --part 2 --generations 9 --json -j 2";
        let mut free = desk.run(args).json()[0]["part2"].take();
        let mut capped = desk.shell(&format!("ulimit -d 90000; $0 {args}")).json()[0]["part2"].take();
        assert_eq!([free["engine"].take(), capped["engine"].take()], ["csr", "bits"]);
        assert_eq!(capped, free);
    }

    /// The hazard is a thread whose stack just fits, so the cap rises by one stack's size in small steps.
    #[test]
    fn threads_that_barely_fit_do_not_abort() {
        let desk = Desk::new();
        for cap in (30_000..32_100).step_by(8) {
            let ran = desk.shell(&format!("ulimit -v {cap}; exec $0 seats seats.txt -q -j 16"));
            let whole = ran.err.starts_with("gridsolve: ") && ran.err.ends_with('\n') && ran.err.lines().count() == 1;
            assert!(ran.code == 1 && whole, "under {cap} KiB: {ran:?}");
        }
    }

    #[test]
    fn running_out_of_memory_leaves_no_temporary_file() {
        let desk = Desk::new();
        desk.run("generate beam --size 100 --pattern path -o beam.txt").ok();
        // The frames of an animation are the command's own, so the library cannot check for them.
        desk.shell("ulimit -d 2500; $0 beam beam.txt -j 1 --animate a.gif").fails(1, "raise the memory limit");
        assert_eq!(desk.others(), [""; 0]);
    }
}

#[test]
fn one_thread_needs_no_other() {
    let desk = Desk::new();
    let run = |args: &str| desk.shell_as_user(&format!("prlimit --nproc=1 $0 {args}"));
    run("generate beam --size 1000 -j 1 -o big.txt").ok();
    assert_eq!(run("beam big.txt -q -j 1").ok(), desk.run("beam big.txt -q").ok());
    run("beam big.txt -j 2").fails(1, "cannot start 2 threads");
}

#[test]
fn bench_on_one_thread_needs_no_other() {
    let ran = Desk::new().shell_as_user("prlimit --nproc=1 $0 bench seats --size 400 --runs 1 --threads 1 --json");
    assert_eq!(ran.code, 0, "{ran:?}");
    assert_eq!(ran.json()[0]["series"][1]["points"][0]["threads"], 1);
}
