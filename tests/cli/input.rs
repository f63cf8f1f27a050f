//! Files as people save them, and files that change while they are read.

use std::path::Path;

use crate::Desk;

/// What the message says, for each cause in `answers.tsv`.
const WORDS: [(&str, &str); 19] = [
    ("a row shares line 1 with code", "share this line"),
    ("a row shares line 1 with markup", "share this line"),
    ("a row shares line 1 with other text", "share this line"),
    ("Git LFS", "git lfs pull"),
    ("git-crypt", "git-crypt unlock"),
    ("line 1 has an ellipsis for three dots", "ellipsis"),
    ("line 5 is a damaged row", "'O' is no seats tile"),
    ("line 1 is a row in another spelling", "between them, but the next row"),
    ("the last rows are in another encoding", "another encoding"),
    ("line 4 is not text", "not UTF-8 text"),
    ("line 1 is no row", "spreadsheet"),
    ("the JSON is cut short", "the JSON is cut short"),
    ("the code fence is never closed", "``` in this line is never closed"),
    ("there is no grid", "there is no grid"),
    ("the last line is code", "code"),
    ("a Markdown table", "a Markdown table"),
    ("line 2 may be an underline or a row", "underline, or the first row"),
    ("line numbers", "line numbers"),
    ("a header", "header"),
];

#[test]
fn every_saved_form_gives_its_answers_or_names_its_fault() {
    let (desk, folder) = (Desk::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/forms"));
    let table = std::fs::read_to_string(folder.join("answers.tsv")).unwrap();
    assert_eq!(table.lines().count(), folder.read_dir().unwrap().count());
    for entry in table.lines().skip(1) {
        let [name, answers, cause] = entry.split('\t').collect::<Vec<_>>()[..] else { panic!("{entry}") };
        let (puzzle, bytes) = (name.split('-').next().unwrap(), std::fs::read(folder.join(name)).unwrap());
        desk.write(name, &bytes);
        for ran in [desk.run(&format!("{puzzle} -q {name}")), desk.pipe(bytes, &format!("{puzzle} -q"))] {
            if ran.code == 0 || cause == "-" {
                assert_eq!(ran.ok().trim().replace('\n', " "), answers, "{name}");
                continue;
            }
            ran.fails(1, WORDS.iter().find(|words| words.0 == cause).unwrap().1);
            let line = cause.split("line ").nth(1).and_then(|rest| rest.split(' ').next()?.parse::<u32>().ok());
            line.into_iter().for_each(|line| ran.fails(1, &format!("line {line}, column")));
        }
    }
}

#[cfg(unix)]
#[test]
fn a_redirected_file_is_read_from_where_it_stands_to_its_end() {
    let desk = Desk::new();
    let expected = desk.run("beam --size 700 -q").ok();
    desk.shell("echo '//x//' > grid.txt; $0 generate beam --size 700 >> grid.txt").ok();
    assert_eq!(desk.shell("{ read -r _; $0 beam -q; cat; } < grid.txt").ok(), expected);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_changes_while_it_is_mapped_is_an_error() {
    use std::fs::File;
    use std::os::unix::fs::FileExt;
    use std::process::{Command, Stdio};

    let desk = Desk::new();
    let (path, text) = (desk.path("grid.txt"), (".".repeat(3999) + "\n").repeat(4000));
    let changes: [fn(&File); 2] = [|file| file.set_len(4000).unwrap(), |file| file.write_all_at(b"/", 0).unwrap()];
    let commands = [
        "beam grid.txt --part 1",
        "beam --part 1",
        "beam --size 9 --repeat grid.txt",
        "beam --size 9 --repeat -",
        "bench beam grid.txt",
    ];
    for (args, change) in commands.into_iter().flat_map(|args| changes.map(|change| (args, change))) {
        // The change is in time if the file is still mapped after it.
        let try_in_time = || {
            std::fs::write(&path, &text).unwrap();
            let file = File::options().write(true).open(&path).unwrap();
            let mut command = Command::new(crate::BINARY);
            command.args(args.split(' ')).args(["--threads", "1"]).current_dir(desk.path("."));
            let mut child =
                command.stdin(File::open(&path).unwrap()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
            let maps = format!("/proc/{}/maps", child.id());
            let is_mapped = || std::fs::read_to_string(&maps).is_ok_and(|maps| maps.contains("grid.txt"));
            let signal = |signal| {
                // SAFETY: the call takes no pointer, and the child has not been waited for.
                unsafe { libc::kill(child.id() as i32, signal) };
            };
            let stat = format!("/proc/{}/stat", child.id());
            let has_state =
                |states: &[&str]| states.iter().any(|state| std::fs::read_to_string(&stat).unwrap().contains(state));
            while !is_mapped() && !has_state(&[") Z"]) {}
            signal(libc::SIGSTOP);
            while !has_state(&[") T", ") Z"]) {}
            if !is_mapped() {
                child.kill().unwrap();
                child.wait().unwrap();
                return None;
            }
            change(&file);
            signal(libc::SIGCONT);
            Some(child.wait_with_output().unwrap())
        };
        let output = (0..500).find_map(|_| try_in_time()).expect("no change came in time");
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains("changed"), "{args}: {output:?}");
    }
}
