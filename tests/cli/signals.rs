//! Signals that come while an output file is open.

use libc::{SIGALRM, SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, SIGUSR1, SIGXCPU};

use crate::Desk;

/// A script that `exec`s the command, and sends it `signal` once it has opened its output and is waiting for a grid.
fn interrupt(prefix: &str, signal: &str) -> String {
    format!(
        "ulimit -c 0; mkfifo fifo
         (exec 3> fifo; rm fifo; ls -l /proc/$$/fd | grep -q '/#[0-9]* (deleted)' && kill -{signal} $$; timeout 20 tail -s 0.02 --pid $$ -f /dev/null) > /dev/null 2>&1 &
         exec env --default-signal {prefix} $0 beam fifo -j 1 --image out.png"
    )
}

#[test]
fn a_signal_ends_the_process_and_leaves_no_temporary_file() {
    for (prefix, signal, code) in [
        ("", "INT", -SIGINT),
        ("", "QUIT", -SIGQUIT),
        ("", "XCPU", -SIGXCPU),
        ("", "ALRM", -SIGALRM),
        ("", "USR1", -SIGUSR1),
        ("", "TERM", -SIGTERM),
        ("", "HUP", -SIGHUP),
        ("", "KILL", -SIGKILL),
        ("nohup", "TERM", -SIGTERM),
    ] {
        let desk = Desk::new();
        desk.write("out.png", "old");
        assert_eq!(desk.shell(&interrupt(prefix, signal)).code, code, "{signal}");
        assert_eq!((desk.read("out.png"), desk.others()), (b"old".into(), vec!["out.png".to_owned()]), "{signal}");
    }
}

#[test]
fn signals_are_heard_where_no_thread_can_start() {
    for (signal, code) in [("INT", -SIGINT), ("TERM", -SIGTERM), ("HUP", -SIGHUP)] {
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
