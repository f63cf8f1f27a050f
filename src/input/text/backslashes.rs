//! Beam rows in quotes, where `\\` is two tiles in a raw string and one in any other.

use super::line::Line;
use super::spelling::Spelling;
use crate::input::alphabet::Alphabet;
use crate::{ErrorKind, Result};

/// Whether `\\` is one tile in the rows of `text`, whose first line has this `number`: the meaning that gives a rectangle.
pub(crate) fn are_escaped(text: &[u8], number: u64, alphabet: Alphabet) -> Result<bool> {
    let string = Spelling::STRING;
    let rows = || Line::all(text, number).take_while(|line| string.is_row(line.content, alphabet));
    let Some((line, offset)) = Line::find(rows(), br"\\") else { return Ok(false) };
    let is_rectangle = |escaped| {
        let mut widths = rows().map(|row| string.offsets(row.content, escaped).count());
        widths.next().is_some_and(|first| widths.all(|width| width == first))
    };
    match (is_rectangle(false), is_rectangle(true)) {
        (true, true) => {
            let cause = r"this is ambiguous: \\ in quotes may be one backslash or two, and either gives a rectangle; save the rows without quotes, or as JSON";
            Err(line.fault(ErrorKind::BadWidth, offset, cause))
        }
        // The likelier meaning then shows which row is bad.
        (false, false) => Ok(text.split(|&byte| byte != b'\\').all(|run| run.len() % 2 == 0)),
        (_, escaped) => Ok(escaped),
    }
}
