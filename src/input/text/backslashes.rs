//! Beam rows in quotes, where `\\` is two tiles in a raw string and one in any other.

use super::line::Line;
use super::spelling::Spelling;
use crate::input::alphabet::Alphabet;
use crate::{ErrorKind, Result};

/// Whether `\\` is one tile in the rows of `text`, whose first line has this `number`: the meaning that gives a rectangle.
pub(crate) fn are_escaped(text: &[u8], number: u64, alphabet: Alphabet) -> Result<bool> {
    let string = Spelling::STRING;
    let rows = || Line::all(text, number).take_while(|line| string.is_row(line.content, alphabet));
    if let Some((line, offset)) = Line::find(rows(), br"\/")
        && is_json_with_escaped_slash(rows())
    {
        let cause = r"this is ambiguous: \/ in quotes may be two tiles, or JSON for one; save the rows without quotes, or the JSON with nothing around it";
        return Err(line.fault(ErrorKind::BadWidth, offset, cause));
    }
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
        // Neither gives a rectangle. Take the likelier meaning, so that the error names the right row.
        (false, false) => Ok(text.split(|&byte| byte != b'\\').all(|run| run.len() % 2 == 0)),
        (_, escaped) => Ok(escaped),
    }
}

/// Whether the `rows` are a rectangle as the items of a JSON list, in which some `\/` stands for `/`.
fn is_json_with_escaped_slash<'a>(rows: impl Iterator<Item = Line<'a>>) -> bool {
    let (mut first_width, mut has_slash, mut goes_on) = (None, false, true);
    for row in rows {
        let item = row.content.strip_suffix(b",");
        match serde_json::from_slice::<String>(item.unwrap_or(row.content)) {
            Ok(tiles) if goes_on && *first_width.get_or_insert(tiles.len()) == tiles.len() => {
                has_slash |= tiles.len() < Spelling::STRING.offsets(row.content, true).count();
            }
            _ => return false,
        }
        goes_on = item.is_some();
    }
    has_slash
}
