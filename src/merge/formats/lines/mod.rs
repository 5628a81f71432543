//! Files whose entries are lines, or blocks of lines.

mod git;
pub mod go;
mod pip;
mod statements;
pub mod yarn;

use super::document::{Document, ReadError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    GoMod,
    GoSum,
    Yarn,
    /// pip's `requirements.txt`.
    Requirements,
    Submodules,
    /// A list with an item on each line, and comment lines that start with `#`.
    List,
}

impl Dialect {
    pub fn read(self, text: &str) -> Result<Document<'_>, ReadError> {
        ReadError::check_size(text)?;
        ReadError::check_line_endings(text)?;
        match self {
            Self::GoMod => go::read_mod(text),
            Self::GoSum => go::read_sum(text),
            Self::Yarn => yarn::read(text),
            Self::Requirements => pip::read(text),
            Self::Submodules => git::read_submodules(text),
            Self::List => Ok(git::read_list(text)),
        }
    }
}
