//! Output files that appear whole or not at all.
//!
//! The bytes go to a draft beside the target, which takes its name at the end. Devices and pipes are written directly.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use same_file::Handle;

use super::draft::Draft;
use super::{console, failure};

pub struct Output {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    Stdout(io::Stdout),
    Direct(File),
    Draft(Draft),
}

impl Output {
    /// Opens the output now, so that an unwritable path fails before the long work. `-` is standard output. It may not
    /// be the command's `input`.
    pub fn create(path: &Path, input: Option<&Path>) -> Result<Self> {
        refuse_input(path, input)?;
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
        let mut outputs = [const { None }; N];
        for (index, (path, extension)) in paths.into_iter().enumerate() {
            let Some(path) = path else { continue };
            let refuse = |cause: &str| Err(failure::usage(format!("{} {cause}", console::name(path))));
            refuse_input(path, input)?;
            if path.extension().is_some_and(|given| !given.eq_ignore_ascii_case(extension)) {
                return refuse(&format!("would be written as {extension}; choose a name that ends in .{extension}"));
            }
            let output = Self::create(path, None)?;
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

    /// Makes `bytes` the whole of the output. A reader that closes its pipe has what it wanted, so that is no failure,
    /// and the caller goes on to its other outputs.
    pub fn save(mut self, bytes: &[u8]) -> Result<()> {
        match self.write_all(bytes).and_then(|()| self.flush()) {
            Ok(()) => self.finish(),
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            Err(error) => Err(error).context(self.failure()),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        let failure = self.failure();
        let flushed = self.flush();
        match self.sink {
            Sink::Draft(draft) => flushed.and_then(|()| draft.commit()),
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
            Sink::Draft(draft) => Some(draft.target()),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Stdout(out) => out,
            Sink::Direct(file) => file,
            Sink::Draft(draft) => draft.file(),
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

fn refuse_input(path: &Path, input: Option<&Path>) -> Result<()> {
    let input = input.and_then(|input| if input == "-" { Handle::stdin().ok() } else { regular_file(input) });
    if input.is_some() && regular_file(path) == input {
        return Err(failure::usage(format!("{} is also the input; choose another output", console::name(path))));
    }
    Ok(())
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
    // This also refuses a directory, and a file that is protected against writing or may only be appended to.
    let draft = match OpenOptions::new().write(true).append(is_descriptor).open(path) {
        Ok(file) if is_descriptor || !file.metadata()?.is_file() => return Ok(Sink::Direct(file)),
        Ok(old) => Draft::create(path, Some(&old)),
        Err(error) if error.kind() == io::ErrorKind::NotFound && !names_folder => Draft::create(path, None),
        Err(error) => Err(error),
    };
    draft.map(Sink::Draft)
}
