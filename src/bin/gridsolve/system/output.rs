//! Where a command's files go. A regular file appears whole or not at all; devices and pipes are written directly.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use atomic_write_file::AtomicWriteFile;
use gridsolve::{ErrorKind, Loader, Puzzle};
use same_file::Handle;

use super::{console, failure, replacement};

/// The format of a picture or an export.
#[derive(Clone, Copy)]
pub enum Format {
    Png,
    Gif,
    Svg,
    Csv,
    Timeline,
}

impl Format {
    /// Its extension, and how the files that the command writes in it begin.
    fn signature(self) -> (&'static str, &'static [&'static [u8]]) {
        match self {
            Self::Png => ("png", &[b"\x89PNG"]),
            Self::Gif => ("gif", &[b"GIF8"]),
            Self::Svg => ("svg", &[b"<svg", b"<?xml"]),
            Self::Csv => ("csv", &[b"version,", b"file,width,"]),
            Self::Timeline => ("json", &[b"{\"traceEvents\""]),
        }
    }

    /// Refuses a path that is likely a grid or another file named by mistake, as in `--image input example`.
    fn check(self, path: &Path) -> Result<()> {
        let (extension, beginnings) = self.signature();
        let name = name(path);
        let advice = format!("choose a name that ends in .{extension}");
        if path.extension().is_some_and(|given| !given.eq_ignore_ascii_case(extension)) {
            return Err(failure::usage(format!("{name} would be written as {extension}; {advice}")));
        }
        if is_stream(path) || !path.is_file() {
            return Ok(());
        }
        if path.extension().is_some() {
            return match holds_a_grid(path) {
                true => Err(failure::usage(format!("{name} holds a grid, so it is not replaced; choose another name"))),
                false => Ok(()),
            };
        }
        let head = head(path, 16).context(failure_at(path))?;
        if head.is_empty() || beginnings.iter().any(|beginning| head.starts_with(beginning)) {
            return Ok(());
        }
        Err(failure::usage(format!("{name} exists and is no {extension} file, so it is not replaced; {advice}")))
    }
}

/// A grid may be stored as CSV or JSON, and `--csv *.csv` would make the first such input the export.
fn holds_a_grid(path: &Path) -> bool {
    // A grid with a flaw cannot be read, but is still mostly tiles. The zeros are those of UTF-16.
    let mut marks = head(path, 1 << 16).unwrap_or_default();
    marks.retain(|byte| !byte.is_ascii_whitespace() && !b",;\"'[]\0".contains(byte));
    let is_tile = |byte: &&u8| Puzzle::ALL.iter().any(|puzzle| puzzle.tiles().contains(&byte.to_ascii_uppercase()));
    let tiles = marks.iter().filter(is_tile).count();
    let is_grid_of = |&puzzle| match Loader::new(puzzle).mmap(false).open(path) {
        Ok(_) => true,
        Err(error) => error.kind() == ErrorKind::OutOfMemory,
    };
    !marks.is_empty() && 2 * tiles >= marks.len() || Puzzle::ALL.iter().any(is_grid_of)
}

fn head(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut head)?;
    Ok(head)
}

pub struct Output {
    path: PathBuf,
    sink: Sink,
}

enum Sink {
    Stdout(io::Stdout),
    Direct(File),
    /// Dropping it leaves `target` as it was.
    Atomic {
        file: AtomicWriteFile,
        target: PathBuf,
    },
}

impl Output {
    /// Opens the output now, so that an unwritable path fails before the long work. It may not be one of the command's
    /// `inputs`. `-` means standard output as `path`, and standard input as an input.
    pub fn create<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        refuse_inputs(path, inputs)?;
        Ok(Self { sink: open(path).with_context(|| failure_at(path))?, path: path.to_owned() })
    }

    /// Opens the pictures and exports that were asked for, beside a command's results. None may be one of the `inputs`,
    /// another of the outputs, or a file of another format.
    pub fn create_all<'a, const N: usize>(
        paths: [(Option<&Path>, Format); N],
        inputs: impl IntoIterator<Item = &'a Path> + Clone,
    ) -> Result<[Option<Self>; N]> {
        let mut outputs = [const { None }; N];
        for (index, (path, format)) in paths.into_iter().enumerate() {
            let Some(path) = path else { continue };
            refuse_inputs(path, inputs.clone())?;
            format.check(path)?;
            let output = Self::create(path, None)?;
            let is_taken = |target| outputs.iter().flatten().any(|other: &Self| other.target() == Some(target));
            if output.target().is_some_and(is_taken) {
                return Err(failure::usage(format!("{} is named for two outputs", name(path))));
            }
            if output.is_stdout() {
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
            Sink::Atomic { file, .. } => flushed.and_then(|()| file.commit()),
            _ => flushed,
        }
        .context(failure)
    }

    /// The context for an error in writing this output.
    pub fn failure(&self) -> String {
        failure_at(&self.path)
    }

    pub fn is_stdout(&self) -> bool {
        matches!(self.sink, Sink::Stdout(_))
    }

    fn target(&self) -> Option<&Path> {
        match &self.sink {
            Sink::Stdout(_) => Some("-".as_ref()),
            Sink::Direct(_) => None,
            Sink::Atomic { target, .. } => Some(target),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Stdout(out) => out,
            Sink::Direct(file) => file,
            Sink::Atomic { file, .. } => file,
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

/// Makes a write past `ulimit -f` fail with a message, as on a full disk, instead of raising a signal.
pub fn survive_file_limit() {
    #[cfg(unix)]
    // SAFETY: ignoring a signal runs no code.
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

fn refuse_inputs<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let Some(output) = regular_file(path).filter(|_| path != "-") else { return Ok(()) };
    let identify = |input: &Path| if input == "-" { Handle::stdin().ok() } else { regular_file(input) };
    if inputs.into_iter().filter_map(identify).any(|input| input == output) {
        return Err(failure::usage(format!("{} is also the input; choose another output", console::name(path))));
    }
    Ok(())
}

fn failure_at(path: &Path) -> String {
    format!("cannot write to {}", name(path))
}

fn name(path: &Path) -> String {
    if path == "-" { "standard output".into() } else { console::name(path) }
}

/// The file's identity. Opening anything but a regular file could block.
fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok()).flatten()
}

/// Whether the path stands for a descriptor that the shell opened. Replacing its file would undo a `>>`.
fn is_stream(path: &Path) -> bool {
    is_stdout(path) || ["/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|prefix| path.starts_with(prefix))
}

fn is_stdout(path: &Path) -> bool {
    let is_redirected = || regular_file(path).is_some_and(|file| Handle::stdout().is_ok_and(|out| out == file));
    path == "-" || path == "/dev/stdout" || is_redirected()
}

fn open(path: &Path) -> io::Result<Sink> {
    if is_stdout(path) {
        return Ok(Sink::Stdout(io::stdout()));
    }
    let is_stream = is_stream(path);
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    // This also refuses a folder, a loop of links, and a file that is protected against writing.
    let old = match OpenOptions::new().write(true).append(is_stream).open(path) {
        Ok(file) if is_stream || !file.metadata()?.is_file() => return Ok(Sink::Direct(file)),
        Ok(old) => Some(old),
        Err(error) if error.kind() == io::ErrorKind::NotFound && !names_folder => None,
        Err(error) => return Err(error),
    };
    let target = replacement::target(path)?;
    let file = match old {
        Some(old) => replacement::replace(&target, &old)?,
        None => AtomicWriteFile::open(&target)?,
    };
    Ok(Sink::Atomic { file, target })
}
