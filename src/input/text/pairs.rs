//! Fences, strings, lists and tags around a grid. If one is left open, rows may be missing.

use std::borrow::Cow;

use super::line::Line;
use super::skipped::is_title;

/// What opens and what closes a fence, a string, a list or a comment.
const PAIRS: [(&str, &str); 14] = [
    ("```", "```"),
    ("~~~", "~~~"),
    ("'''", "'''"),
    ("\"\"\"", "\"\"\""),
    ("`", "`"),
    ("\"", "\""),
    ("'", "'"),
    ("[", "]"),
    ("(", ")"),
    ("{", "}"),
    ("<pre", "</pre"),
    ("<code", "</code"),
    ("[code", "[/code"),
    ("\\begin{", "\\end{"),
];

/// A line that opens or closes something whose other end is missing, and its mark. The grid begins at line `first_row`.
pub(super) fn unmatched<'a>(lines: &[Line<'a>], first_row: u64) -> Option<(Line<'a>, String)> {
    let texts: Vec<Cow<str>> = lines.iter().map(|line| String::from_utf8_lossy(line.content)).collect();
    let count = |mark: &str| texts.iter().map(|text| occurrences(text, mark)).sum::<usize>();
    let unpaired = PAIRS.into_iter().find_map(|(open, close)| {
        let is_balanced = if open == close { count(open) % 2 == 0 } else { count(open) == count(close) };
        // Within prose, a single character need not pair up: `1) first` or `a 5" disk`.
        let opens = |text: &str| code_ends_with(text, open) || open.len() > 1 && text.contains(open);
        let is_end = |&index: &usize| opens(&texts[index]) || texts[index].starts_with(close);
        let index = (0..lines.len()).filter(is_end).find(|&index| !is_underline(&lines[..=index]))?;
        (!is_balanced).then(|| (lines[index], if opens(&texts[index]) { open } else { close }.to_owned()))
    });
    let (above, below) = texts.split_at(lines.partition_point(|line| line.number < first_row));
    let is_closed = |end: &str| texts.iter().rev().any(|text| text.contains(end));
    unpaired.or_else(|| {
        above.iter().zip(lines).find_map(|(text, &line)| {
            let document = here_document(text).filter(|&word| !below.iter().any(|text| text.starts_with(word)));
            let tag = opening_tag(text).filter(|name| !is_closed(&format!("</{name}")));
            Some((line, document.map(|word| format!("<<{word}")).or(tag.map(|name| format!("<{name}>")))?))
        })
    })
}

/// Whether `text` ends with `mark`, but for a comment or a backslash that continues the line.
pub(super) fn code_ends_with(text: &str, mark: &str) -> bool {
    let comments = ["#", "//", "/*", "--"].into_iter().flat_map(|comment| text.match_indices(comment));
    let ends = comments.map(|(at, _)| at).chain([text.len()]);
    ends.map(|end| text[..end].trim_end_matches([' ', '\t', '\\'])).any(|code| code.ends_with(mark))
}

fn occurrences(text: &str, mark: &str) -> usize {
    let is_in_word =
        |at: usize| text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphabetic);
    match mark {
        "'" => text.match_indices(mark).filter(|&(at, _)| !is_in_word(at)).count(),
        // A fence may be longer than its mark.
        "~~~" | "```" => text.split(|character| !mark.contains(character)).filter(|run| run.contains(mark)).count(),
        _ => text.matches(mark).count(),
    }
}

/// Whether the last of the `lines` is tildes that span a title right above them, and are longer than a usual fence.
fn is_underline(lines: &[Line]) -> bool {
    let [.., title, line] = lines else { return false };
    let spans = line.content.len() >= String::from_utf8_lossy(title.content).chars().count().max(4);
    title.number + 1 == line.number && is_title(title.content) && spans && line.content.iter().all(|&byte| byte == b'~')
}

/// The word that is to end the here-document which `text` opens, as in `cat <<EOF`.
fn here_document(text: &str) -> Option<&str> {
    let (_, rest) = text.split_once("<<").filter(|(command, _)| !command.is_empty())?;
    name(rest.trim_start_matches(['<', '-', '~', ' ', '\\', '\'', '"']))
}

/// The name of the last tag in a line of markup, if that tag needs closing.
fn opening_tag(text: &str) -> Option<&str> {
    let (_, tag) = text.strip_suffix('>').filter(|_| text.starts_with('<'))?.rsplit_once('<')?;
    name(tag).filter(|name| !tag.ends_with(['/', '>']) && !["br", "hr"].contains(&&*name.to_ascii_lowercase()))
}

/// The identifier that `text` begins with.
fn name(text: &str) -> Option<&str> {
    let name = text.split(|character: char| !character.is_alphanumeric() && character != '_').next()?;
    name.starts_with(|first: char| !first.is_numeric()).then_some(name)
}
