//! Settings as lines of YAML, in which users' text stays text.

use itertools::Itertools;

pub fn one(key: &str, value: &str) -> String {
    format!("{key}: {}", quoted(value))
}

pub fn many(key: &str, values: impl IntoIterator<Item: AsRef<str>>) -> String {
    format!("{key}: [{}]", values.into_iter().map(|value| quoted(value.as_ref())).join(", "))
}

/// A JSON string is a YAML string, but YAML takes more characters for the end of a line.
pub fn quoted(value: &str) -> String {
    let escaped = |c: char| match c.is_control() || matches!(c, '\u{2028}' | '\u{2029}') {
        true => format!("\\u{:04x}", c as u32),
        false => c.into(),
    };
    serde_json::Value::from(value).to_string().chars().map(escaped).collect()
}
