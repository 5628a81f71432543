//! Readers that turn each format into the engine's tree, with the source of every node.

pub mod json;
mod layout;

use std::fmt;

use super::engine::Node;

pub const MAX_BYTES: usize = 256 << 20;
pub const MAX_DEPTH: usize = 128;

pub struct Document<'a> {
    /// Its source is the whole text.
    pub root: Node<'a>,
    /// What is content but not data, in file order: comments, and YAML's anchors and tags.
    pub remarks: Vec<&'a str>,
    /// What a stricter reader of the format would refuse.
    pub faults: Vec<String>,
}

/// Why a text could not be read, shown as `line 3: expected comma`.
#[derive(Debug)]
pub struct ReadError {
    pub line: usize,
    pub cause: String,
    /// The text is too large or too deeply nested, but may well be valid.
    pub past_limit: bool,
}

impl ReadError {
    fn at(text: &str, offset: usize, cause: impl fmt::Display) -> Self {
        let before = &text.as_bytes()[..offset.min(text.len())];
        let line = 1 + memchr::memchr_iter(b'\n', before).count();
        Self { line, cause: crate::text::printable(cause.to_string()), past_limit: false }
    }

    fn too_deep(text: &str, offset: usize) -> Self {
        let cause = format!("nested deeper than the limit of {MAX_DEPTH} levels");
        Self { past_limit: true, ..Self::at(text, offset, cause) }
    }

    fn check_size(text: &str) -> Result<(), Self> {
        if text.len() <= MAX_BYTES {
            return Ok(());
        }
        let cause = format!("larger than the limit of {} MiB", MAX_BYTES >> 20);
        Err(Self { past_limit: true, ..Self::at(text, MAX_BYTES, cause) })
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.cause)
    }
}

impl std::error::Error for ReadError {}
