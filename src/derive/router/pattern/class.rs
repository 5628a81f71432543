//! Character classes: `?`, `[a-z]`, `[^a]`, `[[:digit:]]` and `{1..5}`.

use std::ops::RangeInclusive;

use super::Refusal;
use super::pieces::Piece;

const NAMED: [(&str, &str); 7] = [
    ("[:alnum:]", "a-zA-Z0-9"),
    ("[:alpha:]", "a-zA-Z"),
    ("[:digit:]", "0-9"),
    ("[:lower:]", "a-z"),
    ("[:upper:]", "A-Z"),
    ("[:word:]", "A-Za-z0-9_"),
    ("[:xdigit:]", "A-Fa-f0-9"),
];

#[derive(Clone, Debug)]
pub struct Class {
    ranges: Vec<RangeInclusive<char>>,
    negated: bool,
}

impl Class {
    pub fn any_but_slash() -> Self {
        Self { negated: true, ..Self::of_range('/'..='/') }
    }

    fn of_range(range: RangeInclusive<char>) -> Self {
        Self { ranges: vec![range], negated: false }
    }

    /// The inside of `{a..e}`, whose ends may come in either order.
    pub fn brace_range(inside: &str) -> Result<Self, Refusal> {
        match *inside.as_bytes() {
            [a, b'.', b'.', b] if a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric() => {
                Ok(Self::of_range(a.min(b).into()..=a.max(b).into()))
            }
            _ => Err(
                "a range in braces works only between single letters or digits; list the choices",
            ),
        }
    }

    pub fn holds(&self, c: char) -> bool {
        self.ranges.iter().any(|range| range.contains(&c)) != self.negated
    }
}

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
