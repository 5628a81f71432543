//! Reading a class in square brackets.

use std::ops::RangeInclusive;

use super::class::Class;
use super::pieces::Piece;
use super::refusal::Refusal;

const NAMED: [(&str, &str); 7] = [
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:upper:]", "A-Z"),
    ("[:word:]", "A-Za-z0-9_"),
    ("[:xdigit:]", "A-Fa-f0-9"),
];

/// Reads what follows a `[`, and returns the rest. Only `^` negates: `!` is an ordinary member.
pub fn read(text: &str) -> Result<(Piece, &str), Refusal> {
    let mut rest = text.strip_prefix('^').unwrap_or(text);
    let negated = rest.len() < text.len();
    let (mut members, mut has_name) = (Vec::new(), false);
    while members.is_empty() || !rest.starts_with(']') {
        if let Some((name, ranges)) = NAMED.iter().find(|(name, _)| rest.starts_with(name)) {
            members.extend(ranges.chars());
            (rest, has_name) = (&rest[name.len()..], true);
            continue;
        }
        let member =
            rest.chars().next().ok_or("a `[` is not closed; write `\\[` for the character")?;
        if matches!(member, '\\' | '[') || member.len_utf16() > 1 {
            return Err("a class holds a backslash, a `[` or an emoji; use braces for the choices");
        }
        members.push(member);
        rest = &rest[member.len_utf8()..];
    }
    let mut class = Class { ranges: ranges(&members)?, negated };
    class.ranges.extend((negated && !has_name).then_some('/'..='/'));
    let inside = &text[..text.len() - rest.len()];
    let piece = if inside.contains(|c| "-*+?.^${}(|)[]".contains(c)) {
        Piece::One(class)
    } else {
        // A plain list of members also matches itself, as in `pages/[id].js`.
        Piece::Either(vec![vec![Piece::Text(format!("[{inside}]"))], vec![Piece::One(class)]])
    };
    Ok((piece, &rest[1..]))
}

fn ranges(mut members: &[char]) -> Result<Vec<RangeInclusive<char>>, Refusal> {
    let mut ranges = Vec::new();
    loop {
        let (range, rest) = match *members {
            [] => return Ok(ranges),
            [first, '-', last, ref rest @ ..] => (first..=last, rest),
            [only, ref rest @ ..] => (only..=only, rest),
        };
        if range.is_empty() {
            return Err("a range in a class runs backwards; swap its ends");
        }
        ranges.push(range);
        members = rest;
    }
}
