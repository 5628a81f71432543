//! Readers that turn each format into the engine's tree, with the source of every node.

pub mod json;
pub mod layout;
mod toml;
pub mod yaml;

use std::fmt;

use super::engine::Node;
use crate::text::line_at;

pub const MAX_BYTES: usize = 256 << 20;
pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    JsonLines,
    Yaml,
    Toml,
}

impl Format {
    /// Whether another version of the same file saves most of the work of reading one.
    pub fn shares_values(self) -> bool {
        matches!(self, Self::Json | Self::JsonLines)
    }

    pub fn read<'a>(
        self,
        text: &'a str,
        other: Option<&Document<'a>>,
    ) -> Result<Document<'a>, ReadError> {
        match self {
            Self::Json => json::read(text, other),
            Self::JsonLines => {
                Ok(Document::new(json::read_lines(text, other.map(|other| &other.root))?, vec![]))
            }
            Self::Yaml => yaml::read(text),
            Self::Toml => toml::read(text),
        }
    }
}

pub struct Document<'a> {
    /// Its source is the whole text.
    pub root: Node<'a>,
    /// What is content but not data, in file order: comments, and YAML's anchors and tags.
    pub remarks: Vec<&'a str>,
    /// What a stricter reader of the format would refuse.
    pub faults: Vec<String>,
    /// The data, where it is not simply the layout.
    data: Option<Node<'a>>,
}

impl<'a> Document<'a> {
    fn new(root: Node<'a>, remarks: Vec<&'a str>) -> Self {
        Self { root, remarks, faults: vec![], data: None }
    }

    /// What a program that loads the file sees.
    pub fn data(&self) -> &Node<'a> {
        self.data.as_ref().unwrap_or(&self.root)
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
    fn at(text: &str, offset: usize, cause: impl fmt::Display) -> Self {
        let line = line_at(text.as_bytes(), offset);
        Self { line, cause: crate::text::printable(cause.to_string()), past_limit: false }
    }

    fn too_deep(text: &str, offset: usize) -> Self {
        let cause = format!("nested deeper than the limit of {MAX_DEPTH} levels");
        Self { past_limit: true, ..Self::at(text, offset, cause) }
    }

    /// The parsers take a lone CR for a line ending, but git and the splicer do not.
    fn check_line_endings(text: &str) -> Result<(), Self> {
        let bytes = text.as_bytes();
        match memchr::memchr_iter(b'\r', bytes).find(|at| bytes.get(at + 1) != Some(&b'\n')) {
            Some(at) => Err(Self::at(text, at, "a line ends in CR alone; use LF or CRLF")),
            None => Ok(()),
        }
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
