//! The command line, end to end.

mod batch;
mod bench;
mod documented;
mod input;
#[cfg(target_os = "linux")]
mod limits;
mod manual;
mod mpi;
mod outputs;
mod pictures;
mod report;
#[cfg(target_os = "linux")]
mod signals;
mod solve;

use std::path::{Path, PathBuf};

use assert_cmd::Command;
use serde_json::Value;

const BEAM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/beam-example.txt");
const SEATS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/data/seats-example.txt");
const BINARY: &str = env!("CARGO_BIN_EXE_gridsolve");

fn case(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases").join(name)
}

/// The user and the group that root runs a command as, where it must not be root.
#[cfg(target_os = "linux")]
const NOBODY: &str = "65534";

#[cfg(target_os = "linux")]
fn is_root() -> bool {
    // SAFETY: the call has no preconditions.
    unsafe { libc::geteuid() == 0 }
}

/// How a command ended.
#[derive(Debug)]
struct Ran {
    /// The exit code, or minus the number of the signal that it died of.
    code: i32,
    out: String,
    err: String,
}

impl Ran {
    /// Standard output, of a run that must have succeeded.
    #[track_caller]
    fn ok(self) -> String {
        assert_eq!(self.code, 0, "{self:?}");
        self.out
    }

    #[track_caller]
    fn json(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn fails(&self, code: i32, cause: &str) {
        assert!(self.code == code && self.err.contains(cause) && !self.err.contains("panicked"), "{self:?}");
    }
}

/// A scratch folder to run in, with the examples as `beam.txt` and `seats.txt`.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        std::fs::copy(BEAM, desk.path("beam.txt")).unwrap();
        std::fs::copy(SEATS, desk.path("seats.txt")).unwrap();
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// The files beside the two examples.
    fn others(&self) -> Vec<String> {
        let names = std::fs::read_dir(&self.0).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names.filter(|name| name != "beam.txt" && name != "seats.txt").collect()
    }

    /// Runs `gridsolve` with arguments that are split at spaces.
    fn run(&self, args: &str) -> Ran {
        self.finish(Command::new(BINARY).args(args.split(' ')))
    }

    fn pipe(&self, input: impl Into<Vec<u8>>, args: &str) -> Ran {
        self.finish(Command::new(BINARY).args(args.split(' ')).write_stdin(input))
    }

    /// Runs a script in which `$0` is `gridsolve`.
    #[cfg(unix)]
    fn shell(&self, script: &str) -> Ran {
        self.finish(Command::new("bash").args(["-o", "pipefail", "-c", script, BINARY]))
    }

    /// Like [`Self::shell`], but not as root, to whom limits and permissions do not apply.
    #[cfg(target_os = "linux")]
    fn shell_as_user(&self, script: &str) -> Ran {
        use std::os::unix::fs::PermissionsExt;

        if !is_root() {
            return self.shell(script);
        }
        // The other user may not be let into the folder that the command was built in.
        let copy = Self::new();
        copy.shell("chmod 755 . && install $0 gridsolve").ok();
        std::fs::set_permissions(&self.0, PermissionsExt::from_mode(0o777)).unwrap();
        let user = ["--reuid", NOBODY, "--regid", NOBODY, "--clear-groups"];
        let shell = ["bash", "-o", "pipefail", "-c", script];
        self.finish(Command::new("setpriv").args(user).args(shell).arg(copy.path("gridsolve")))
    }

    fn finish(&self, command: &mut Command) -> Ran {
        command.current_dir(&self.0).env_remove("CLICOLOR_FORCE").env_remove("RAYON_NUM_THREADS");
        let output = command.timeout(std::time::Duration::from_secs(300)).output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        #[cfg(unix)]
        let signal = std::os::unix::process::ExitStatusExt::signal(&output.status);
        #[cfg(not(unix))]
        let signal: Option<i32> = None;
        let code = signal.map_or(output.status.code().unwrap_or(-1), |signal| -signal);
        Ran { code, out: text(&output.stdout), err: text(&output.stderr) }
    }
}
