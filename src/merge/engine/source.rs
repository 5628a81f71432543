//! The text that a node was read from, cut into the pieces that merge separately.
//!
//! ```text
//!   // why⏎  "key":   [1, 2]   , // note⏎
//!   lead     head     body     tail
//! ```
//!
//! The children of a collection cover its body without gaps, but for an opening and a closing.

use std::ops::Range;

use super::{Node, Side, Versions};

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

/// The side in whose style the children of both can be written, if there is one.
pub fn layout_model(versions: Versions) -> Option<Side> {
    let (ours, theirs) = (versions.ours?, versions.theirs?);
    // YAML has no way to write an empty block, so `[]` is no choice of style.
    let stands_for_block = |empty: &Node, block: &Node| {
        empty.children().is_empty() && block.source.style == Style::Indented
    };
    if ours.source.style == theirs.source.style || stands_for_block(theirs, ours) {
        Some(Side::Ours)
    } else {
        stands_for_block(ours, theirs).then_some(Side::Theirs)
    }
}

/// Empty for a node that a program made.
#[derive(Clone, Copy, Debug, Default)]
pub struct Source<'a> {
    text: &'a str,
    head: u32,
    body: u32,
    tail: u32,
    pub style: Style,
    /// Whether the lead is at the start of a line.
    pub starts_line: bool,
}

impl<'a> Source<'a> {
    /// Offsets are into `file`, which the readers keep below 4 GiB.
    pub fn new(
        file: &'a str,
        whole: Range<usize>,
        head: usize,
        body: Range<usize>,
        style: Style,
    ) -> Self {
        let [head, body, tail] = [head, body.start, body.end].map(|at| (at - whole.start) as u32);
        let starts_line = whole.start == 0 || file.as_bytes()[whole.start - 1] == b'\n';
        Self { text: &file[whole], head, body, tail, style, starts_line }
    }

    /// All four pieces. Cutting this out of a block collection removes the entry and its comments.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// The blank lines, comments and indentation before the entry.
    pub fn lead(&self) -> &'a str {
        &self.text[..self.head as usize]
    }

    /// The key, dash or header, and all else up to the value.
    pub fn head(&self) -> &'a str {
        &self.text[self.head as usize..self.body as usize]
    }

    /// The value.
    pub fn body(&self) -> &'a str {
        &self.text[self.body as usize..self.tail as usize]
    }

    /// The comma, the comment and the line ending after the value.
    pub fn tail(&self) -> &'a str {
        &self.text[self.tail as usize..]
    }

    /// Where `piece`, which must be a slice of `file`, lies in it.
    pub fn range_in(file: &str, piece: &str) -> Range<usize> {
        let start = piece.as_ptr().addr() - file.as_ptr().addr();
        start..start + piece.len()
    }
}
