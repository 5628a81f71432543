//! Reads JSON, JSON with comments and trailing commas, and JSON Lines.
//!
//! The versions of a file are mostly the same. Given `other`, a version that has been read, a
//! reader shares its collections instead of parsing them again.

mod extras;
mod reader;
#[cfg(test)]
mod tests;
mod twins;

use std::sync::Arc;

use self::extras::Extras;
use self::reader::read_value;
use self::twins::Twins;
use super::layout::{self, Entry};
use super::{Document, ReadError};
use crate::merge::engine::{Node, Style, Value};

/// Standard JSON. Repeated keys are all kept; an unpaired surrogate is an error.
pub fn read_strict(text: &str) -> Result<Node<'_>, ReadError> {
    despite_odd_spaces(text, |standard| root(text, standard, None))
}

/// JSON that may have comments and trailing commas.
pub fn read<'a>(text: &'a str, other: Option<&Document<'a>>) -> Result<Document<'a>, ReadError> {
    ReadError::check_size(text)?;
    // What is shared is not looked into, so it must have no extras to hide.
    let other = other.filter(|other| other.remarks.is_empty() && other.faults.is_empty());
    let read = |standard: &[u8]| root(text, standard, other.map(|other| &other.root));
    if let Ok(root) = read(text.as_bytes()) {
        return Ok(Document::new(root, vec![]));
    }
    let Extras { standard, comments, has_trailing_comma } = Extras::take_from(text);
    // Some programs that allow comments still refuse these.
    let faults = Vec::from_iter(has_trailing_comma.then(|| "there is a trailing comma".into()));
    Ok(Document { faults, ..Document::new(read(&standard)?, comments) })
}

/// JSON Lines, as a list with one item for each line that is not blank.
pub fn read_lines<'a>(text: &'a str, other: Option<&Node<'a>>) -> Result<Node<'a>, ReadError> {
    let entries = despite_odd_spaces(text, |standard| {
        let mut twins = Twins::among(other);
        let ends = memchr::memchr_iter(b'\n', standard);
        let (mut entries, mut start) = (Vec::with_capacity(twins.len()), 0);
        for end in ends.chain([text.len()]) {
            if !standard[start..end].trim_ascii_start().is_empty() {
                let twin = twins.take(text[start..end].trim_ascii());
                entries.push(read_value(text, standard, start..end, twin)?);
            }
            start = end + 1;
        }
        Ok(entries)
    });
    let entries = entries.or_else(|error| ReadError::check_line_endings(text).and(Err(error)))?;
    let records = Value::List(Arc::new(layout::children(text, 0..text.len(), entries)));
    Ok(Entry::bare(records, 0..text.len(), Style::Lines).into_node(text, 0..text.len()))
}

/// Pasting brings no-break spaces, and joining files brings byte-order marks.
fn despite_odd_spaces<T>(
    text: &str,
    read: impl Fn(&[u8]) -> Result<T, ReadError>,
) -> Result<T, ReadError> {
    ReadError::check_size(text)?;
    read(text.as_bytes()).or_else(|error| match Extras::take_from(text) {
        extras if extras.are_only_spaces() => read(&extras.standard),
        _ => Err(error),
    })
}

fn root<'a>(
    text: &'a str,
    standard: &[u8],
    other: Option<&Node<'a>>,
) -> Result<Node<'a>, ReadError> {
    if standard.trim_ascii_start().is_empty() {
        return Err(ReadError::at(text, 0, "there is no JSON value"));
    }
    Ok(read_value(text, standard, 0..text.len(), other)?.into_node(text, 0..text.len()))
}
