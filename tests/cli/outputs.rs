//! Output files appear whole or not at all.

use crate::Desk;

#[test]
fn a_file_is_replaced_only_by_a_whole_one() {
    let desk = Desk::new();
    desk.write("out", "old");
    desk.run("generate beam --size 4000000000 -o out").fails(1, "past the limit");
    desk.run("beam seats.txt --image out").fails(1, "gridsolve seats");
    assert_eq!(desk.read("out"), b"old");
    desk.run("generate beam --size 3x2 --pattern dashes -o out").ok();
    assert_eq!(desk.read("out"), b"---\n---\n");
    assert_eq!(desk.others(), ["out"]);
}

#[test]
fn bad_paths_are_refused_before_the_work() {
    let desk = Desk::new();
    let ran = desk.run("beam beam.txt --image missing/a.png");
    ran.fails(1, "cannot write to missing/a.png");
    assert_eq!(ran.out, "");
    desk.run("generate beam --size 3 -o .").fails(1, "cannot write to .");
    desk.run("generate beam --size 3 -o missing/").fails(1, "cannot write to missing/");
    desk.run("beam beam.txt --image ./beam.txt").fails(2, "also the input");
    desk.run("bench beam beam.txt --csv beam.txt").fails(2, "also the input");
    desk.run("beam beam.txt --image a --animate ./a").fails(2, "two outputs");
    desk.run("beam beam.txt --image - --animate -").fails(2, "two outputs");
    desk.run("beam --image seats.txt beam.txt").fails(2, "ends in .png");
    assert_eq!(desk.run("beam beam.txt -q").ok(), "46\n51\n");
    assert_eq!(desk.others(), [""; 0]);
}

#[test]
fn an_output_has_standard_output_to_itself() {
    let desk = Desk::new();
    let ran = desk.run("beam beam.txt -q --image -");
    desk.run("beam beam.txt --image a.png").ok();
    assert_eq!((ran.out.as_str(), ran.err.as_str()), (&*String::from_utf8_lossy(&desk.read("a.png")), "46\n51\n"));
    assert!(desk.run("bench beam beam.txt --csv -").ok().starts_with("version,"));
}

#[cfg(unix)]
#[test]
fn devices_and_links_are_written_through() {
    let desk = Desk::new();
    let make = "$0 generate beam --size 2x1 --pattern dashes -o";
    let script = format!(
        "{make} /dev/null; {make} /dev/stdout; echo old > log; {make} /dev/stdout >> log; cat log
         ln -s log link; {make} link; test -L link && cat log"
    );
    assert_eq!(desk.shell(&script).ok(), "--\nold\n--\n--\n");
    desk.shell("$0 beam --image beam.txt < beam.txt").fails(2, "also the input");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_keeps_the_old_file() {
    let desk = Desk::new();
    for command in
        ["generate beam --size 9", "beam beam.txt", "seats seats.txt --history", "completions bash", "--help"]
    {
        desk.shell(&format!("$0 {command} > /dev/full")).fails(1, "No space left");
    }
    desk.shell("ulimit -f 10; $0 generate beam --size 1000 > out").fails(1, "cannot write to standard output");
    desk.write("out", "old");
    desk.shell("ulimit -f 10; $0 generate beam --size 1000 -o out").fails(1, "cannot write to out");
    assert_eq!((desk.read("out"), desk.others()), (b"old".into(), vec!["out".to_owned()]));
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    desk.run("generate beam --size 20000x20 -o wide.txt").ok();
    for command in ["generate seats --size 100000", "beam wide.txt --all-starts", "beam wide.txt --show"] {
        let ran = desk.shell(&format!("$0 {command} | head -c 1"));
        assert_eq!((ran.code, ran.err.as_str()), (0, ""), "{command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_leaves_no_draft() {
    // Under `nohup`, the hang-up must go unheard and the other signals still tidy up.
    for (prefix, signal) in [("", "INT"), ("", "TERM"), ("", "HUP"), ("nohup", "TERM")] {
        let desk = Desk::new();
        desk.write("out", "old");
        // The command has made its draft, and waits for a grid that never comes.
        let script = format!(
            "mkfifo fifo; env --default-signal {prefix} $0 beam fifo --image out & exec 3> fifo
             ls .gridsolve-* && kill -{signal} $!; wait $!; code=$?; rm fifo; exit $code"
        );
        assert_eq!(desk.shell(&script).code, 130);
        assert_eq!((desk.read("out"), desk.others()), (b"old".into(), vec!["out".to_owned()]));
    }
}

#[cfg(unix)]
#[test]
fn an_ignored_signal_stays_ignored() {
    let script = "mkfifo fifo; nohup $0 beam fifo -q --image out & exec 3> fifo; kill -HUP $!; sleep 0.1
                  cat beam.txt >&3; exec 3>&-; wait $!";
    assert_eq!(Desk::new().shell(script).ok(), "46\n51\n");
}

#[cfg(all(target_os = "linux", not(feature = "mpi")))]
#[test]
fn running_out_of_memory_leaves_no_draft() {
    let desk = Desk::new();
    desk.run("generate beam --size 100 --pattern path -o beam.txt").ok();
    // The frames alone take 50 MB.
    desk.shell("ulimit -v 45000; $0 beam beam.txt -j 1 --animate a.gif").fails(1, "raise the memory limit");
    assert_eq!(desk.others(), [""; 0]);
}
