//! The text that a node was read from, cut into the pieces that merge separately.
//!
//! ```text
//!   // why⏎  "key":   [1, 2]   , // note⏎
//!   lead     head     body     tail
//! ```
//!
//! The children of a collection cover its body without gaps, but for an opening and a closing.

use std::ops::Range;

/// How a value is written. Children can be mixed only between collections of one style.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// A scalar in the run of a line.
    #[default]
    Inline,
    /// A YAML value that is left out.
    Omitted,
    /// A YAML block scalar, which takes whole lines.
    Paragraph,
    /// Between brackets, with commas.
    Bracketed,
    /// A YAML block collection, which is held together by its indentation.
    Indented,
    /// Children that simply follow each other: JSON Lines, a TOML file.
    Lines,
    /// A TOML table or array of tables under headers, which must follow all plain keys.
    Section,
    /// A YAML stream of several documents.
    Documents,
}

/// The version of the file that a node lies in, and its offsets there. Empty for a node that a
/// program made. Versions share what is unchanged, so a child may lie in another than its parent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Source<'a> {
    pub file: &'a str,
    /// Where each piece starts, and where the last ends. The readers keep a file below 4 GiB.
    offsets: [u32; 5],
    pub style: Style,
}

impl<'a> Source<'a> {
    pub fn new(
        file: &'a str,
        whole: Range<usize>,
        head: usize,
        body: Range<usize>,
        style: Style,
    ) -> Self {
        let offsets = [whole.start, head, body.start, body.end, whole.end].map(|at| at as u32);
        Self { file, offsets, style }
    }

    /// The same text, at `start` in another version.
    pub fn moved_to(self, file: &'a str, start: usize) -> Self {
        let offsets = self.offsets.map(|at| at - self.offsets[0] + start as u32);
        Self { file, offsets, ..self }
    }

    fn between(&self, from: usize, to: usize) -> Range<usize> {
        self.offsets[from] as usize..self.offsets[to] as usize
    }

    pub fn range(&self) -> Range<usize> {
        self.between(0, 4)
    }

    /// All four pieces. Cutting this out of a block collection removes the entry and its comments.
    pub fn text(&self) -> &'a str {
        &self.file[self.range()]
    }

    /// The blank lines, comments and indentation before the entry.
    pub fn lead(&self) -> &'a str {
        &self.file[self.between(0, 1)]
    }

    /// The key, dash or header, and all else up to the value.
    pub fn head(&self) -> &'a str {
        &self.file[self.between(1, 2)]
    }

    /// The value.
    pub fn body(&self) -> &'a str {
        &self.file[self.between(2, 3)]
    }

    /// The comma, the comment and the line ending after the value.
    pub fn tail(&self) -> &'a str {
        &self.file[self.between(3, 4)]
    }

    /// All of the file before the head.
    pub fn before_head(&self) -> &'a str {
        &self.file[..self.offsets[1] as usize]
    }

    /// Whether the lead is at the start of a line.
    pub fn starts_line(&self) -> bool {
        matches!(self.file.as_bytes()[..self.range().start], [] | [.., b'\n'])
    }

    /// Where `piece`, which must be a slice of `file`, lies in it.
    pub fn range_in(file: &str, piece: &str) -> Range<usize> {
        file.substr_range(piece).expect("the piece was cut from this file").into()
    }
}
