//! Standard output and standard error, without the panics of `println!`.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Context, Result};

static MUTED: AtomicBool = AtomicBool::new(false);
/// Whether an output file has taken standard output.
static YIELDED: AtomicBool = AtomicBool::new(false);

/// Silences this process, as every rank but the first must be.
#[cfg(feature = "mpi")]
pub fn mute() {
    MUTED.store(true, Relaxed);
}

pub fn is_muted() -> bool {
    MUTED.load(Relaxed)
}

/// Leaves standard output to a picture or an export, and sends the results to standard error from now on.
pub fn yield_stdout() {
    YIELDED.store(true, Relaxed);
}

/// Where the results go, with a buffer.
pub type Out = BufWriter<Box<dyn Write>>;

pub fn print(write: impl FnOnce(&mut Out) -> io::Result<()>) -> Result<()> {
    if is_muted() {
        return Ok(());
    }
    let stream: Box<dyn Write> =
        if YIELDED.load(Relaxed) { Box::new(io::stderr().lock()) } else { Box::new(io::stdout().lock()) };
    let mut out = BufWriter::with_capacity(64 << 10, stream);
    write(&mut out).and_then(|()| out.flush()).context("cannot write to standard output")
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn note(line: impl Display) {
    if !is_muted() {
        let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
    }
}

/// Whether standard output is a terminal that wants color.
pub fn has_color() -> bool {
    anstream::AutoStream::auto(io::stdout()).current_choice() == anstream::ColorChoice::AlwaysAnsi
}

/// A file's name, [`printable`].
pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { printable(&path.to_string_lossy()) }
}

/// `text`, with escapes for whatever a terminal or a picture would act on.
pub fn printable(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            '\0'..' '
            | '\x7F'..='\u{9F}'
            | '\u{2028}'..='\u{202E}'
            | '\u{2066}'..='\u{2069}'
            | '\u{FFFE}'
            | '\u{FFFF}' => {
                escaped.extend(character.escape_default());
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// `text`, [`printable`]. If a spreadsheet would take it for a formula, it gets `./` in front, which keeps a path
/// valid.
pub fn csv_text(text: &str) -> String {
    let text = printable(text);
    if text != "-" && text.trim_start().starts_with(['=', '+', '-', '@']) { format!("./{text}") } else { text }
}

/// `text`, [`printable`], and quoted if a shell would not take it as one word.
pub fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|character| character.is_alphanumeric() || "+-./_".contains(character));
    if is_plain { text.into() } else { format!("'{}'", printable(text).replace('\'', r"'\''")) }
}

/// A count with its noun.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
