//! What a reader returns, and the limits that hold for all of them.

use std::fmt;

use crate::merge::engine::{Node, Source};
use crate::text::{line_at, printable};

pub const MAX_BYTES: usize = 256 << 20;
pub const MAX_DEPTH: usize = 128;

pub struct Document<'a> {
    /// Its source is the whole text.
    pub root: Node<'a>,
    /// In file order. YAML's anchors and tags count too: they are content, but not data.
    pub comments: Vec<&'a str>,
    /// What a stricter reader of the format would refuse.
    pub faults: Vec<String>,
    /// The data, where it is not simply the layout.
    pub(super) data: Option<Node<'a>>,
}

impl<'a> Document<'a> {
    pub(super) fn new(root: Node<'a>, comments: Vec<&'a str>) -> Self {
        Self { root, comments, faults: vec![], data: None }
    }

    /// What a program that loads the file sees.
    pub fn data(&self) -> &Node<'a> {
        self.data.as_ref().unwrap_or(&self.root)
    }

    /// The comments in a slice of the text. A slice of another version has none.
    pub fn comments_in(&self, part: &str) -> &[&'a str] {
        let text = self.root.source.text();
        let Some(part) = text.substr_range(part) else { return &[] };
        let before =
            |bound| self.comments.partition_point(|it| Source::range_in(text, it).start < bound);
        &self.comments[before(part.start)..before(part.end)]
    }

    pub fn is_laid_out_as_its_data(&self) -> bool {
        self.data.is_none()
    }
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
    pub(super) fn at(text: &str, offset: usize, cause: impl fmt::Display) -> Self {
        let line = line_at(text.as_bytes(), offset);
        Self { line, cause: printable(cause.to_string()), past_limit: false }
    }

    pub(super) fn too_deep(text: &str, offset: usize) -> Self {
        let cause = format!("nested deeper than the limit of {MAX_DEPTH} levels");
        Self { past_limit: true, ..Self::at(text, offset, cause) }
    }

    /// The parsers take a lone CR for a line ending, but git and the splicer do not.
    pub(super) fn check_line_endings(text: &str) -> Result<(), Self> {
        let bytes = text.as_bytes();
        match memchr::memchr_iter(b'\r', bytes).find(|at| bytes.get(at + 1) != Some(&b'\n')) {
            Some(at) => Err(Self::at(text, at, "a line ends in CR alone; use LF or CRLF")),
            None => Ok(()),
        }
    }

    pub(super) fn check_size(text: &str) -> Result<(), Self> {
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
