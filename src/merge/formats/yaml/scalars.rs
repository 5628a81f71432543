//! What a YAML scalar means, and where it ends.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{BlockScalarSyntax, Chomping};

use crate::merge::engine::{Source, Value};

/// The end of a block scalar's last line. Blank lines after it are its own only if it keeps them.
pub fn paragraph_end(text: &str, span: Range<usize>, syntax: &BlockScalarSyntax) -> usize {
    let is_own = |line: &&str| {
        let width = line.trim_end_matches(['\r', '\n']).len();
        let is_kept = width > syntax.content_indent as usize || syntax.chomping == Chomping::Keep;
        !line.trim_ascii().is_empty() || (is_kept && line.ends_with('\n'))
    };
    let last = text[span.clone()].split_inclusive('\n').rfind(is_own);
    last.map_or(span.end, |line| Source::range_in(text, line).end)
}

/// A plain scalar that YAML 1.1 or 1.2 might take for something else keeps its spelling: to the
/// people who write `python: 3.10`, that is not `3.1`.
pub fn plain(text: Cow<str>) -> Value {
    let digits = text.trim_prefix('-').as_bytes();
    match (&*text, digits) {
        ("~" | "null" | "Null" | "NULL", _) => Value::Null,
        ("true" | "True" | "TRUE", _) => Value::Bool(true),
        ("false" | "False" | "FALSE", _) => Value::Bool(false),
        (_, [b'0'] | [b'1'..=b'9', ..]) if digits.iter().all(u8::is_ascii_digit) => {
            Value::Number(text)
        }
        ("=" | "<<", _) => Value::Literal(text),
        _ if truth(&text).is_some() || number(&text).is_some() || is_date(&text) => {
            Value::Literal(text)
        }
        _ => Value::String(text),
    }
}

/// What a plain key is to the reader that takes most keys as equal.
pub fn meaning(key: &str) -> Option<String> {
    let null = matches!(key, "" | "~" | "null" | "Null" | "NULL").then(|| "null".into());
    // Integers keep all their digits.
    let integer =
        || key.parse::<i128>().ok().filter(|_| !key.starts_with('0')).map(|it| it.to_string());
    let float = || number(key).map(|it| it.to_string());
    null.or_else(|| truth(key).map(|it| it.to_string())).or_else(integer).or_else(float)
}

fn truth(text: &str) -> Option<bool> {
    match text {
        "true" | "True" | "TRUE" | "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => {
            Some(true)
        }
        "false" | "False" | "FALSE" | "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => {
            Some(false)
        }
        _ => None,
    }
}

/// As YAML 1.1 or else 1.2 reads it: `0x1F`, `017`, `1_000`, `22:22`, `1e3`, `.inf`.
fn number(text: &str) -> Option<f64> {
    let unsigned = text.trim_prefix(['-', '+']);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let digits = unsigned.replace('_', "");
    let radix = |digits: &str, radix| u128::from_str_radix(digits, radix).ok().map(|it| it as f64);
    let size = match digits.split_at_checked(2).unwrap_or_default() {
        ("0x", rest) => radix(rest, 16)?,
        ("0o", rest) => radix(rest, 8)?,
        ("0b", rest) => radix(rest, 2)?,
        (".i" | ".I", "nf" | "NF") => f64::INFINITY,
        (".n" | ".N", "an" | "aN" | "AN") => f64::NAN,
        _ if digits.starts_with('0')
            && let Some(octal) = radix(&digits, 8) =>
        {
            octal
        }
        _ => {
            let mut places = digits.split(':').map(|place| place.parse::<f64>().ok());
            let first = places.next()??;
            places
                .try_fold(first, |sum, place| Some(60.0 * sum + place.filter(|&it| it < 60.0)?))?
        }
    };
    Some(if text.starts_with('-') { -size } else { size })
}

fn is_date(text: &str) -> bool {
    let date = text.split(['T', 't', ' ']).next().unwrap_or(text);
    text.as_bytes().get(4) == Some(&b'-')
        && date.split('-').count() == 3
        && date.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_some_reader_takes_for_another_type_is_no_string() {
        for text in "22:22 1_000 0b1 017 -0x1F 1e3 3.10 +1 -.INF .NaN N OFF 2026-01-05 =".split(' ')
        {
            assert!(matches!(plain(text.into()), Value::Literal(_)), "{text}");
        }
        for text in "8080:80 1.2.3 inf .env 512Mi 0xZ yEs 1234-abcd".split(' ') {
            assert!(matches!(plain(text.into()), Value::String(_)), "{text}");
        }
    }

    #[test]
    fn keys_are_equal_in_any_spelling() {
        for (a, b) in [("True", "on"), ("0x10", "16"), ("1.0", "1"), ("~", "null"), ("010", "8")] {
            assert!(meaning(a).is_some() && meaning(a) == meaning(b), "{a} {b}");
        }
    }
}
