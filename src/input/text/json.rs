//! A grid in JSON: a list of rows, a list of lists of tiles, or one string with line breaks. An object may hold it.

use serde_json::Value;

use super::builder::Builder;
use super::faults;
use super::line::{Line, excerpt};
use super::scanner::Scanner;
use super::spelling::Spelling;
use crate::input::alphabet::Alphabet;
use crate::input::bytes::foreign;
use crate::{Error, ErrorKind, Grid, Puzzle, Result, grid, memory};

/// The most memory that a value takes beside its text: two places in a list, which grows by doubling, and the overhead
/// of a string's allocation.
const BYTES_PER_VALUE: usize = 2 * size_of::<Value>() + 32;

/// Whether a text that begins with `head` may be JSON.
pub(crate) fn may_begin(head: &[u8]) -> bool {
    let opens = match *head.trim_ascii_start() {
        [b'"', first, ..] => is_tile(first),
        [first, ..] => b"[{".contains(&first),
        [] => false,
    };
    opens && serde_json::from_slice::<Value>(head).err().is_none_or(|error| error.is_eof())
}

/// Whether `byte` is a tile of either puzzle.
fn is_tile(byte: u8) -> bool {
    Puzzle::ALL.iter().any(|puzzle| puzzle.tiles().contains(&byte.to_ascii_uppercase()))
}

/// The grid in `text`, or `None` if that is not JSON.
pub(crate) fn load(text: &[u8], alphabet: Alphabet) -> Result<Option<Grid>> {
    let values = memchr::memchr3_iter(b',', b'[', b':', text).count();
    memory::ensure(
        (text.len() + values * BYTES_PER_VALUE) as u64,
        &"reading this JSON",
        "save the grid as plain rows",
    )?;
    let document: Value = match serde_json::from_slice(text) {
        Ok(document) => document,
        Err(error) if error.is_eof() => {
            let error = Error::new(ErrorKind::NotAGrid, "the JSON is cut short: it ends before all is closed");
            return Err(error.at(text.trim_ascii_end().split(|&byte| byte == b'\n').count() as u64, 1));
        }
        Err(_) => return Ok(None),
    };
    let (mut grids, mut warnings) = (Vec::new(), Vec::new());
    find_grids(&document, &mut grids, &mut warnings);
    let rows: Vec<Value> = match grids[..] {
        [Value::Array(rows)] => {
            let grid = pack(rows, text, alphabet).or_else(|error| as_raw_strings(text, alphabet, rows.len(), error))?;
            return Ok(Some(grid.with_warnings(warnings)));
        }
        [Value::String(lines)] => lines.trim().lines().map(Value::from).collect(),
        [] if ["error", "message", "detail"].iter().any(|key| document.get(key).is_some()) => {
            return Err(Error::new(ErrorKind::NotAGrid, foreign::ERROR_REPLY).with_excerpt(excerpt(text, 0)).at(1, 1));
        }
        [] => Vec::new(),
        _ => {
            let cause = "this is ambiguous: the JSON holds several lists that may be the grid; keep only one";
            return Err(Error::new(ErrorKind::NotAGrid, cause).at(1, 1));
        }
    };
    Ok(Some(pack(&rows, text, alphabet)?.with_warnings(warnings)))
}

/// Tries a list whose rows differ in width again, with each backslash as a tile: raw strings may be valid JSON by
/// chance.
fn as_raw_strings(text: &[u8], alphabet: Alphabet, height: usize, error: Error) -> Result<Grid> {
    let mut scanner = Scanner::new(alphabet);
    let raw = (error.kind() == ErrorKind::BadWidth).then(|| scanner.feed(text, true).and_then(|_| scanner.finish()));
    raw.and_then(Result::ok).filter(|grid| grid.height() == height).ok_or(error)
}

/// Adds the values that may be the grid, and a warning for each other member of an object.
fn find_grids<'v>(value: &'v Value, grids: &mut Vec<&'v Value>, warnings: &mut Vec<String>) {
    let Value::Object(members) = value else { return grids.push(value) };
    for (name, member) in members {
        match member {
            Value::Object(_) => find_grids(member, grids, warnings),
            Value::Array(_) if holds_row(member) => grids.push(member),
            Value::String(lines) if lines.contains('\n') && holds_row(member) => grids.push(member),
            _ => warnings.push(format!("skipped the JSON member {}, which is no grid", excerpt(name.as_bytes(), 0))),
        }
    }
}

/// Whether some line of a string in `value` is a row.
fn holds_row(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_row),
        Value::String(text) => text.lines().any(|row| !row.is_empty() && row.bytes().all(is_tile)),
        _ => false,
    }
}

fn pack(rows: &[Value], text: &[u8], alphabet: Alphabet) -> Result<Grid> {
    // Only a row that is a string can be found again in the text.
    let blame = |index: usize, error: Error| {
        let literal = rows[index].to_string();
        let found = rows[index].is_string().then(|| Line::find(Line::all(text, 1), literal.as_bytes())).flatten();
        let error = error.with_prefix(&format!("in row {} of the JSON: ", index + 1));
        match found {
            Some((line, offset)) => line.place(error, offset),
            None => error.at(1, 1),
        }
    };
    let tiles = |index: usize| tiles(&rows[index], alphabet).map_err(|error| blame(index, error));
    if rows.is_empty() {
        return Err(Error::new(ErrorKind::NotAGrid, "this JSON holds no list of rows").at(1, 1));
    }
    // If the second and the third row agree, a first that differs is the bad one.
    let widths = (0..rows.len().min(3)).map(|index| Ok(tiles(index)?.len())).collect::<Result<Vec<usize>>>()?;
    let model = usize::from(matches!(widths[..], [first, second, third] if first != second && second == third));
    let width = widths[model];
    grid::check_size(width, rows.len())?;
    let mut builder = Builder::new(alphabet.puzzle, width, alphabet.level)?;
    for index in 0..rows.len() {
        let row = tiles(index)?;
        if row.len() != width {
            let cause = format!("this row is {} wide, but row {} is {width} wide", row.len(), model + 1);
            return Err(blame(index, Error::new(ErrorKind::BadWidth, cause)));
        }
        builder.push(row.as_bytes())?;
    }
    Ok(Grid::new(builder.finish()?))
}

/// The tiles of one row, of which there is at least one.
fn tiles(row: &Value, alphabet: Alphabet) -> Result<String> {
    let tiles = match row {
        // A program that reads lines may have kept their ends.
        Value::String(tiles) => Some(tiles.trim_end_matches(['\r', '\n']).to_owned()),
        Value::Array(cells) => {
            cells.iter().map(|cell| cell.as_str().filter(|cell| cell.chars().count() == 1)).collect()
        }
        _ => None,
    };
    let Some(tiles) = tiles.filter(|tiles| !tiles.is_empty()) else {
        let error = Error::new(ErrorKind::BadTile, "this is neither a string of tiles nor a list of single tiles");
        return Err(error.with_excerpt(excerpt(row.to_string().as_bytes(), 0)));
    };
    let line = Line { number: 1, indent: b"", content: tiles.as_bytes() };
    match alphabet.leading(line.content) {
        len if len == tiles.len() => Ok(tiles),
        _ => Err(faults::wrong_puzzle(&line, Spelling::default(), alphabet)
            .unwrap_or_else(|| faults::bad_line(&line, Spelling::default(), alphabet, None))),
    }
}
