//! Output files that appear whole or not at all.
//!
//! The bytes go to a draft beside the target, which takes its name at the end. Devices and pipes are written directly.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use anyhow::{Context, Result};
use same_file::Handle;
use tempfile::NamedTempFile;

use crate::{console, failure};

/// The drafts to delete if the process has to end at once.
static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub struct Output {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    Stdout(io::Stdout),
    Direct(File),
    Draft { draft: NamedTempFile, target: PathBuf },
}

impl Output {
    /// Opens the output now, so that an unwritable path fails before the long work. `-` is standard output.
    pub fn create(path: &Path) -> Result<Self> {
        let sink = if path == "-" { Ok(Sink::Stdout(io::stdout())) } else { open(path) };
        Ok(Self { sink: sink.with_context(|| failure_at(path))?, path: path.to_owned() })
    }

    /// Opens those of `paths` that are given, beside a command's results. None may be the `input`, or another of them.
    ///
    /// A path with another extension than the one beside it is refused, since it is likely a grid named by mistake.
    pub fn create_all<const N: usize>(
        paths: [(Option<&Path>, &str); N],
        input: Option<&Path>,
    ) -> Result<[Option<Self>; N]> {
        let input = input.and_then(|input| if input == "-" { Handle::stdin().ok() } else { regular_file(input) });
        let mut outputs = [const { None }; N];
        for (index, (path, extension)) in paths.into_iter().enumerate() {
            let Some(path) = path else { continue };
            let refuse = |cause: &str| Err(failure::usage(format!("{} {cause}", console::name(path))));
            if input.is_some() && regular_file(path) == input {
                return refuse("is also the input; choose another output");
            }
            if path.extension().is_some_and(|given| !given.eq_ignore_ascii_case(extension)) {
                return refuse(&format!("would be written as {extension}; choose a name that ends in .{extension}"));
            }
            let output = Self::create(path)?;
            if output.target().is_some()
                && outputs.iter().flatten().any(|other: &Self| other.target() == output.target())
            {
                return refuse("is named for two outputs");
            }
            if matches!(output.sink, Sink::Stdout(_)) {
                console::yield_stdout();
            }
            outputs[index] = Some(output);
        }
        Ok(outputs)
    }

    /// Makes `bytes` the whole of the output.
    pub fn save(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).with_context(|| self.failure())?;
        self.finish()
    }

    pub fn finish(mut self) -> Result<()> {
        let failure = self.failure();
        let flushed = self.flush();
        match self.sink {
            Sink::Draft { draft, target } => {
                flushed.and_then(|()| draft.persist(target).map(drop).map_err(io::Error::from))
            }
            _ => flushed,
        }
        .context(failure)
    }

    /// The words for a failure to write this.
    pub fn failure(&self) -> String {
        failure_at(&self.path)
    }

    fn target(&self) -> Option<&Path> {
        match &self.sink {
            Sink::Stdout(_) => Some("-".as_ref()),
            Sink::Direct(_) => None,
            Sink::Draft { target, .. } => Some(target),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Stdout(out) => out,
            Sink::Direct(file) => file,
            Sink::Draft { draft, .. } => draft.as_file_mut(),
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

fn failure_at(path: &Path) -> String {
    format!("cannot write to {}", if path == "-" { "standard output".into() } else { console::name(path) })
}

/// The file's identity. Opening anything but a regular file could block.
fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

fn open(path: &Path) -> io::Result<Sink> {
    // Replacing a file that the shell opened for us would undo its `>>`.
    if path == "/dev/stdout" || regular_file(path).is_some_and(|file| Handle::stdout().is_ok_and(|out| out == file)) {
        return Ok(Sink::Stdout(io::stdout()));
    }
    let is_descriptor = ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|prefix| path.starts_with(prefix));
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    // This also refuses a directory, and a file that is protected against writing.
    let permissions = match OpenOptions::new().append(true).open(path) {
        Ok(file) if is_descriptor || !file.metadata()?.is_file() => return Ok(Sink::Direct(file)),
        Ok(file) => Some(file.metadata()?.permissions()),
        Err(error) if error.kind() == io::ErrorKind::NotFound && !names_folder => None,
        Err(error) => return Err(error),
    };

    // A link stays a link: it is the file at its end that is replaced.
    let mut target = std::path::absolute(path)?;
    while let Ok(next) = fs::read_link(&target) {
        target.pop();
        target.push(next);
    }
    let (Some(folder), Some(name)) = (target.parent(), target.file_name()) else {
        return Err(io::ErrorKind::NotFound.into());
    };
    let folder = folder.canonicalize()?;
    crate::signals::on_interrupt(|| abandon_and_exit(130));
    let mut drafts = DRAFTS.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let draft = tempfile::Builder::new().prefix(".gridsolve-").make_in(&folder, |path| File::create_new(path))?;
    drafts.push(draft.path().to_owned());
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    Ok(Sink::Draft { draft, target: folder.join(name) })
}

/// Ends the process without unwinding, and deletes the drafts first.
pub fn abandon_and_exit(code: i32) -> ! {
    // The lock is held only while a draft is made. If this thread is the one that holds it, waiting would never end.
    let drafts = (0..100)
        .find_map(|_| DRAFTS.try_lock().inspect_err(|_| std::thread::sleep(std::time::Duration::from_millis(1))).ok());
    for draft in drafts.iter().flat_map(|drafts| drafts.iter()) {
        // A finished draft has another name by now.
        let _ = fs::remove_file(draft);
    }
    std::process::exit(code)
}
