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
    let digits = text.strip_prefix('-').unwrap_or(&text).as_bytes();
    match (&*text, digits) {
        ("~" | "null" | "Null" | "NULL", _) => Value::Null,
        ("true" | "True" | "TRUE", _) => Value::Bool(true),
        ("false" | "False" | "FALSE", _) => Value::Bool(false),
        (_, [b'0'] | [b'1'..=b'9', ..]) if digits.iter().all(u8::is_ascii_digit) => {
            Value::Number(text)
        }
        (_, [b'0'..=b'9' | b'.' | b'+', ..]) if text.parse::<f64>().is_ok() => Value::Literal(text),
        (_, [b'0', b'x' | b'o', ..] | [b'.', b'i', b'n', b'f'] | [b'.', b'n', b'a', b'n']) => {
            Value::Literal(text)
        }
        ("yes" | "no" | "on" | "off" | "Yes" | "No" | "On" | "Off", _) => Value::Literal(text),
        _ => Value::String(text),
    }
}
