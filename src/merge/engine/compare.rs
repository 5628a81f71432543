//! Which of two values is greater, for the `max` and `min` rules.

use std::cmp::Ordering;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::decimal::Decimal;
use super::tree::{Node, Value};
use crate::merge::version::Version;

/// `None` unless both are numbers, both instants or both versions.
pub fn compare(a: &Node, b: &Node) -> Option<Ordering> {
    let (x, y) = (a.scalar_text()?, b.scalar_text()?);
    let as_numbers = || Some(Decimal::parse(x)?.compare(&Decimal::parse(y)?));
    let as_instants = || Some(instant(x)?.cmp(&instant(y)?));
    let as_versions = || {
        let ((prefix_x, x), (prefix_y, y)) = (version(x)?, version(y)?);
        (prefix_x == prefix_y).then(|| x.cmp(&y))
    };
    // In quotes, "1.10" is a version and comes after "1.9".
    if [a, b].iter().any(|node| matches!(node.value, Value::String(_))) {
        as_instants().or_else(as_versions).or_else(as_numbers)
    } else {
        as_numbers().or_else(as_instants)
    }
}

/// A missing time is midnight, and a missing offset is UTC.
fn instant(text: &str) -> Option<Timestamp> {
    text.get(4..5).filter(|&after_year| after_year == "-")?;
    let civil = || TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok();
    text.parse().ok().or_else(civil)
}

/// What stands before the first digit (`v`, `^`), and the version from there on.
fn version(text: &str) -> Option<(&str, Version)> {
    let (prefix, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    (!prefix.ends_with('-')).then_some((prefix, Version::parse(rest)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_and_instants_are_not_compared_as_text() {
        for (less, more) in [
            ("1.9", "1.10"),
            ("1.2.0-rc.1", "1.2"),
            ("v2.0.0-rc.1", "v2.0.0"),
            ("2025-01-01T10:00:00+02:00", "2025-01-01T09:00:00Z"),
            ("2025-01-01", "2025-01-01 00:00:01"),
            ("-5", "-2"),
        ] {
            assert_eq!(compare(&Node::string(less), &Node::string(more)), Some(Ordering::Less));
        }
        assert_eq!(compare(&Node::string("^1.0"), &Node::string("~2.0")), None);
    }
}
