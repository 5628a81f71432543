//! Reads JSON, JSON with comments and trailing commas, and JSON Lines.

mod reader;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use self::reader::{Reader, Strictness};
use super::counterparts::Counterparts;
use super::document::{Document, ReadError};
use super::layout::{self, Entry};
use crate::merge::engine::{Node, Style, Value};

/// Standard JSON. Repeated keys are all kept; an unpaired surrogate is an error.
pub fn read_strict(text: &str) -> Result<Node<'_>, ReadError> {
    ReadError::check_size(text)?;
    let value = Reader::new(text, Strictness::Standard).read(0..text.len(), None)?;
    let value = value.ok_or_else(|| ReadError::at(text, 0, "there is no JSON value"))?;
    Ok(value.into_node(text, 0..text.len()))
}

/// JSON that may have comments and trailing commas.
pub fn read<'a>(text: &'a str, other: Option<&Document<'a>>) -> Result<Document<'a>, ReadError> {
    ReadError::check_size(text)?;
    // What is shared is not looked into, so it must have no comment or comma to hide.
    let other = other.filter(|other| other.comments.is_empty() && other.faults.is_empty());
    let mut reader = Reader::new(text, Strictness::Relaxed);
    let value = reader.read(0..text.len(), other.map(|other| &other.root))?;
    let value = value.ok_or_else(|| ReadError::at(text, 0, "there is no JSON value"))?;
    // Some programs that allow comments still refuse these.
    let faults =
        Vec::from_iter(reader.has_trailing_comma.then(|| "there is a trailing comma".into()));
    Ok(Document { faults, ..Document::new(value.into_node(text, 0..text.len()), reader.comments) })
}

/// JSON Lines, as a list with one item for each line that is not blank.
pub fn read_lines<'a>(
    text: &'a str,
    other: Option<&Document<'a>>,
) -> Result<Document<'a>, ReadError> {
    ReadError::check_size(text)?;
    let mut reader = Reader::new(text, Strictness::Standard);
    let mut counterparts = Counterparts::among(other.map(|other| &other.root));
    let (mut entries, mut start) = (Vec::with_capacity(counterparts.len()), 0);
    for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
        let line = text[start..end].trim_ascii();
        if !line.is_empty() {
            let record = reader.read(start..end, counterparts.take(line));
            entries.extend(
                record.or_else(|error| ReadError::check_line_endings(text).and(Err(error)))?,
            );
        }
        start = end + 1;
    }
    let records = Value::List(Arc::new(layout::children(text, 0..text.len(), entries)));
    let root = Entry::bare(records, 0..text.len(), Style::Lines).into_node(text, 0..text.len());
    Ok(Document::new(root, vec![]))
}
