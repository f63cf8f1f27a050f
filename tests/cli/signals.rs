//! Signals that come while an output file is open.

use libc::{SIGALRM, SIGINT, SIGQUIT, SIGUSR1, SIGXCPU};

use crate::Desk;

/// A script that becomes the command, which makes its draft and then waits for a grid that never comes.
fn interrupt(prefix: &str, signal: &str) -> String {
    format!(
        "ulimit -c 0; mkfifo fifo
         (exec 3> fifo; rm fifo; ls .gridsolve-* && kill -{signal} $$; timeout 20 tail -s 0.02 --pid $$ -f /dev/null) > /dev/null 2>&1 &
         exec env --default-signal {prefix} $0 beam fifo -j 1 --image out"
    )
}

#[test]
fn a_signal_ends_the_process_and_leaves_no_draft() {
    for (prefix, signal, code) in [
        ("", "INT", -SIGINT),
        ("", "QUIT", -SIGQUIT),
        ("", "XCPU", -SIGXCPU),
        ("", "ALRM", -SIGALRM),
        ("", "USR1", -SIGUSR1),
        ("", "TERM", 130),
        ("", "HUP", 130),
        ("nohup", "TERM", 130),
    ] {
        let desk = Desk::new();
        desk.write("out", "old");
        assert_eq!(desk.shell(&interrupt(prefix, signal)).code, code, "{signal}");
        assert_eq!((desk.read("out"), desk.others()), (b"old".into(), vec!["out".to_owned()]), "{signal}");
    }
}

#[test]
fn signals_are_heard_where_no_thread_can_start() {
    for (signal, code) in [("INT", -SIGINT), ("TERM", 130), ("HUP", 130)] {
        let desk = Desk::new();
        assert_eq!(desk.shell_as_user(&interrupt("prlimit --nproc=1", signal)).code, code, "{signal}");
        assert_eq!(desk.others(), [""; 0]);
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let script = "mkfifo fifo; nohup $0 beam fifo -q --image out & exec 3> fifo; kill -HUP $!; sleep 0.1
                  cat beam.txt >&3; exec 3>&-; wait $!";
    assert_eq!(Desk::new().shell(script).ok(), "46\n51\n");
}
