//! Output files appear whole or not at all.

use std::io::Read;

use crate::Desk;

#[test]
fn a_file_is_replaced_only_by_a_whole_one() {
    let desk = Desk::new();
    desk.write("out", "old");
    desk.run("generate beam --size 4000000000 -o out").fails(1, "past the limit");
    assert_eq!(desk.read("out"), b"old");
    desk.write("out", b"\x89PNG old");
    desk.run("beam seats.txt --image out").fails(1, "gridsolve seats");
    assert_eq!(desk.read("out"), b"\x89PNG old");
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
    desk.run(&format!("generate beam --size 3 -o {}", "a".repeat(250))).fails(1, "cannot write to aaa");
    desk.run("beam beam.txt --image ./beam.txt").fails(2, "also the input");
    desk.run("generate beam --size 3 --repeat beam.txt -o beam.txt").fails(2, "also the input");
    desk.run("bench beam beam.txt --csv beam.txt").fails(2, "also the input");
    desk.run("beam beam.txt --image a --animate ./a").fails(2, "two outputs");
    desk.run("beam beam.txt --image - --animate -").fails(2, "two outputs");
    desk.run("beam --image seats.txt beam.txt").fails(2, "ends in .png");
    assert_eq!(desk.run("beam beam.txt -q").ok(), "46\n51\n");
    assert_eq!(desk.others(), [""; 0]);
}

#[test]
fn a_picture_or_an_export_replaces_only_its_own_kind() {
    let desk = Desk::new();
    let commands = [
        "beam beam.txt --image",
        "seats seats.txt --animate",
        "bench beam beam.txt --runs 1 --csv",
        "bench beam beam.txt --runs 1 --plot",
    ];
    desk.write("input", desk.read("beam.txt"));
    for (index, command) in commands.iter().enumerate() {
        desk.run(&format!("{command} input")).fails(2, "so it is not replaced");
        // First it is empty, and then it begins in the format.
        desk.write(&format!("own{index}"), "");
        for _ in 0..2 {
            desk.run(&format!("{command} own{index}")).ok();
        }
        if index > 0 {
            desk.run(&format!("{command} own{}", index - 1)).fails(2, "so it is not replaced");
        }
    }
    assert_eq!(desk.read("input"), desk.read("beam.txt"));
    desk.write("a.png", "old");
    desk.run("beam beam.txt --image a.png").ok();
    assert!(desk.read("a.png").starts_with(b"\x89PNG"));
}

#[cfg(unix)]
#[test]
fn no_input_of_several_is_replaced() {
    let desk = Desk::new();
    let report = desk.run("bench beam beam.txt --runs 1 --json").ok();
    for name in ["b", "c.csv"] {
        desk.write(name, &report);
    }
    desk.shell("$0 report b - --csv c.csv < c.csv").fails(2, "also the input");
    desk.shell("ln c.csv link.csv; $0 report b c.csv --csv link.csv").fails(2, "also the input");
    assert_eq!(desk.read("c.csv"), report.as_bytes());
}

#[test]
fn a_grid_is_compressed_as_its_name_says() {
    let desk = Desk::new();
    let generate = |name: &str| desk.run(&format!("generate seats --size 700x300 -o {name}"));
    generate("plain.txt").ok();
    generate("a.gz").ok();
    generate("a.txt.ZST").ok();
    let (gzip, zstd) = (desk.read("a.gz"), desk.read("a.txt.ZST"));
    let gzip: Box<dyn Read> = Box::new(flate2::read::GzDecoder::new(&gzip[..]));
    for mut decoder in [gzip, Box::new(zstd::Decoder::new(&zstd[..]).unwrap())] {
        let mut text = Vec::new();
        decoder.read_to_end(&mut text).unwrap();
        assert!(text == desk.read("plain.txt"));
    }
    for name in ["a.xz", "a.bz2", "a.ZIP", "a.lz4", "a.tgz"] {
        generate(name).fails(2, "ends in .gz or .zst");
    }
    assert_eq!(desk.others().len(), 3);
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

#[cfg(unix)]
#[test]
fn a_closed_pipe_costs_no_other_output() {
    for (command, file) in [
        ("beam beam.txt --image - --animate a.gif", "a.gif"),
        ("seats seats.txt --image a.png --animate -", "a.png"),
        ("seats seats.txt --image a.png --show", "a.png"),
        ("bench beam beam.txt --runs 1 --csv - --plot a.svg", "a.svg"),
        ("bench beam beam.txt --runs 1 --json --csv a.csv", "a.csv"),
    ] {
        let desk = Desk::new();
        // The reader has ended before the command begins.
        desk.shell(&format!("exec 3> >(true); wait $!; $0 {command} >&3")).ok();
        assert_eq!(desk.others(), [file], "{command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_late_write_error_keeps_the_old_file() {
    let desk = Desk::new();
    if desk.shell("strace -o /dev/null true").code != 0 {
        return eprintln!("skipped: strace cannot run here");
    }
    desk.write("out", "old");
    let script = "strace -f -o /dev/null -e inject=fsync,fdatasync:error=EIO $0 generate beam --size 9 -o out";
    desk.shell(script).fails(1, "cannot write to out: Input/output error");
    assert_eq!((desk.read("out"), desk.others()), (b"old".into(), vec!["out".to_owned()]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_replaced_file_keeps_its_owner_or_warns() {
    if !crate::is_root() {
        return eprintln!("skipped: only root can make another user's file");
    }
    let desk = Desk::new();
    let replace = "$0 generate beam --size 9 -o out && stat -c '%u %g %a %s' out";
    let ran = desk.shell(&format!("touch out; chown 12:34 out; chmod 646 out; {replace}"));
    assert_eq!((ran.out.as_str(), ran.err.as_str()), ("12 34 646 90\n", ""));
    let ran = desk.shell_as_user(replace);
    assert!(ran.err.contains("warning") && ran.err.contains("owner and group"), "{ran:?}");
    assert_eq!(ran.ok(), format!("{0} {0} 644 90\n", crate::NOBODY));
}

#[cfg(target_os = "linux")]
#[test]
fn a_replaced_file_is_open_to_nobody_new() {
    let desk = Desk::new();
    if desk.shell("touch out; setfacl -m u:12:r out").code != 0 {
        return eprintln!("skipped: setfacl cannot run here");
    }
    for setup in ["touch out; chmod 600 out; setfacl -m u:12:rw out", "touch out; chmod 640 out; setfacl -dm u:12:rw ."]
    {
        let before = desk.shell(&format!("rm out; {setup}; getfacl out")).ok();
        assert_eq!(desk.shell("$0 generate beam --size 9 -o out && getfacl out").ok(), before);
    }
    if crate::is_root() {
        // The writer is let in by the ACL alone, and cannot give the new file the old one's group.
        desk.shell(&format!("chown 12:34 out; chmod 660 out; setfacl -m u:{}:rw out", crate::NOBODY)).ok();
        assert_eq!(desk.shell_as_user("$0 generate beam --size 9 -o out && stat -c %a out").ok(), "600\n");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_folder_is_synced_after_the_rename() {
    let desk = Desk::new();
    if desk.shell("strace -o /dev/null true").code != 0 {
        return eprintln!("skipped: strace cannot run here");
    }
    let calls = desk.shell("strace -y -e trace=fsync,/rename $0 generate beam --size 9 -j 1 -o out 2>&1").ok();
    let after_rename = calls.split_once("rename").unwrap().1.lines().nth(1).unwrap();
    let folder = desk.path("").canonicalize().unwrap();
    assert!(after_rename.starts_with("fsync(") && after_rename.contains(&format!("<{}>", folder.display())), "{calls}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_cannot_be_replaced_is_refused_before_the_work() {
    let desk = Desk::new();
    let mut cases = vec![("555", "folder is read-only")];
    if crate::is_root() {
        cases.push(("1777", "another user's file in a sticky folder"));
    }
    for (mode, cause) in cases {
        desk.shell(&format!("mkdir {mode}; echo old > {mode}/a.png; chmod 666 {mode}/a.png; chmod {mode} {mode}")).ok();
        let ran = desk.shell_as_user(&format!("$0 beam beam.txt --image {mode}/a.png"));
        ran.fails(1, cause);
        assert_eq!(ran.out, "");
        assert_eq!(desk.shell(&format!("chmod 755 {mode}; ls -A {mode}; cat {mode}/a.png")).ok(), "a.png\nold\n");
    }
}

#[test]
fn a_grid_with_the_extension_of_an_export_is_not_replaced() {
    let desk = Desk::new();
    let whole = [("a.csv", "--csv", "L,.\nL,L\n"), ("a.json", "--timeline", r#"["./", "|-"]"#)];
    let flawed = ["L,.\nL,X\n", "L,.\nL\n", "L,.,\nL,L,\n", ",0,1,2\n0,L,.,L\n1,L,L,.\n"];
    for (name, option, grid) in whole.into_iter().chain(flawed.map(|grid| ("b.csv", "--csv", grid))) {
        let args = format!("seats {option} {name} seats.txt");
        desk.write(name, grid);
        desk.run(&args).fails(2, "holds a grid");
        assert_eq!(desk.read(name), grid.as_bytes());
        // Any other file of that kind is replaced, and so is the export itself.
        desk.write(name, "1,2\n");
        desk.run(&args).ok();
        desk.run(&args).ok();
    }
    desk.run("beam beam.txt --csv - --image -").fails(2, "standard output is named for two");
}
