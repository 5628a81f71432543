//! Character classes: `?`, `[a-z]`, `[^a]`, `[[:digit:]]` and `{1..5}`.

use std::ops::RangeInclusive;

use super::refusal::Refusal;

#[derive(Clone, Debug)]
pub struct Class {
    pub ranges: Vec<RangeInclusive<char>>,
    pub negated: bool,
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
