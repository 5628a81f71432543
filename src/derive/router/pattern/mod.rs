//! One path pattern, as picomatch reads it with `dot: true`.
//!
//! picomatch turns a pattern into a regular expression, and lets much of that syntax through. The
//! glob part is evaluated here, oddities included. The rest, and whatever its releases disagree on,
//! is refused. No glob crate has these semantics, and compiling hundreds of regular expressions
//! would cost more than the whole hook.

mod brackets;
mod class;
mod pieces;
mod reader;
mod refusal;
mod syntax;

use pieces::Piece;
use refusal::Refusal;

const MAX_LENGTH: usize = 4096;

#[derive(Debug)]
pub struct Pattern {
    text: String,
    negated: bool,
    pieces: Vec<Piece>,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, Refusal> {
        if text.len() > MAX_LENGTH {
            return Err("it is longer than the limit of 4096 bytes; split it");
        }
        let (negated, pieces) = syntax::parse(text)?;
        Ok(Self { text: text.into(), negated, pieces })
    }

    /// As it was written, less a leading `./`.
    pub fn as_str(&self) -> &str {
        self.text.trim_start_matches("./")
    }

    pub fn is_negated(&self) -> bool {
        self.negated
    }

    /// A negated pattern matches the paths that the rest of it does not.
    pub fn is_match(&self, path: &[u8]) -> bool {
        if path == self.text.as_bytes() {
            true
        } else if self.negated {
            !pieces::matches(&self.pieces, path) && pieces::line_end(path, 0) == path.len()
        } else {
            pieces::matches(&self.pieces, path)
        }
    }
}

/// A pattern for this path.
pub fn literal(path: &str) -> String {
    let escape = |c| match c {
        '\\' => "?".into(),
        _ if "*?+!@|\"()[]{}$^".contains(c) => format!("\\{c}"),
        _ => c.to_string(),
    };
    path.chars().map(escape).collect()
}

#[cfg(test)]
mod tests;
