//! What a piece of text without blanks may be: a date, a spreadsheet's error, or a row in some code.

use std::collections::BTreeSet;

use crate::input::alphabet::Alphabet;

/// What programs write for a value that is missing.
const NULL_WORDS: [&str; 9] = ["nan", "null", "none", "nil", "na", "n/a", "<na>", "undefined", "error"];

/// Whether `token` is a date such as `2023-12-16` or `16/12/23`, perhaps with a time after a `T`.
pub(super) fn is_date(token: &str) -> bool {
    let date = token.split('T').next().unwrap_or(token).trim_matches(['(', ')', '[', ']', ':']);
    ['-', '/', '.'].into_iter().any(|mark| {
        let lens: Vec<usize> = date.split(mark).map(|part| if is_number(part) { part.len() } else { 0 }).collect();
        matches!(lens[..], [4, 1 | 2, 1 | 2] | [1 | 2, 1 | 2, 2 | 4])
    })
}

/// Whether `cell` is what a spreadsheet leaves of a row that it took for a formula, such as `#NAME?` or `Err:510`.
pub(super) fn is_spreadsheet_error(cell: &str) -> bool {
    let Some(code) = cell.strip_prefix('#') else { return cell.starts_with("Err:") };
    let is_capitals =
        code.contains(|letter: char| letter.is_uppercase() && letter != 'L') && !code.contains(char::is_lowercase);
    is_capitals && (code.ends_with(['?', '!']) || code.starts_with("N/"))
}

/// Whether `cell` may be an error in some language, such as `#NV`, `Fehler:510` or `null`. A `#comment` is none.
pub(super) fn may_be_error(cell: &str) -> bool {
    let is_null = |word: &str| NULL_WORDS.iter().any(|null| word.eq_ignore_ascii_case(null));
    if let Some(code) = cell.strip_prefix('#') {
        let letters = code.chars().filter(|&letter| letter.is_alphabetic() && letter != 'L').count();
        return letters > 1 && (!code.starts_with(char::is_lowercase) || code.ends_with(['?', '!']) || is_null(code));
    }
    let is_numbered = |(_, number): (&str, &str)| number.len() == 3 && number.starts_with('5') && is_number(number);
    is_null(cell) || cell.split_once(':').is_some_and(is_numbered)
}

/// Whether `token` may be a row of this `width` in digits, other letters, escapes, hex or base64.
pub(super) fn may_be_encoded(token: &str, width: usize, alphabet: Alphabet) -> bool {
    let characters: Vec<char> = token.chars().collect();
    let is_year = is_number(token) && token.len() == 4 && token.starts_with("20");
    let is_size = token.split('x').all(is_number) && token.contains('x');
    if characters.len() < width.max(3) || is_year || is_size || is_date(token) {
        return false;
    }
    // A row has few kinds of tile, so a code of fixed length repeats itself.
    let kinds = characters.iter().collect::<BTreeSet<_>>().len();
    let is_rule = kinds == 1 && !characters[0].is_alphanumeric();
    let repeats = characters.len().is_multiple_of(width) && 2 * kinds <= characters.len() + 1;
    let is_escaped_tile = |rest: &str| {
        rest.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()).is_some_and(|byte| alphabet.holds(byte))
    };
    repeats && !is_rule && !token.contains(char::is_lowercase)
        || token.split('%').skip(1).any(is_escaped_tile)
        || is_jumble(token, &characters)
}

/// Whether `token` looks like hex or base64: it switches between digits, capitals and small letters, and either has few
/// words or switches very often.
fn is_jumble(token: &str, characters: &[char]) -> bool {
    let turn = |pair: &[char]| match (pair[0], pair[1]) {
        ('a'..='z', 'A'..='Z') => 2,
        ('0'..='9', 'a'..='z' | 'A'..='Z') | ('a'..='z' | 'A'..='Z', '0'..='9') => 1,
        _ => 0,
    };
    let runs = token.split(|letter: char| !letter.is_ascii_lowercase());
    let in_words: usize = runs.map(str::len).filter(|&len| len > 1).sum();
    let len = characters.iter().filter(|character| character.is_alphanumeric()).count();
    let turns: usize = characters.windows(2).map(turn).sum();
    len > 3 && turns > 1 && 3 * in_words < len || len > 10 && 5 * turns >= 2 * len
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
