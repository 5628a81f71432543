//! Readers that turn each format into the engine's tree, with the source of every node.
//!
//! The versions of a file are mostly the same. Given `other`, a version that has been read, the JSON
//! and YAML readers share what is unchanged instead of parsing it again.

mod counterparts;
mod document;
pub mod json;
pub mod layout;
pub mod lines;
mod toml;
pub mod yaml;

pub use self::document::{Document, MAX_BYTES, ReadError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    JsonLines,
    Yaml,
    Toml,
    Lines(lines::Dialect),
}

impl Format {
    /// Whether another version of the same file saves most of the work of reading one.
    pub fn shares_values(self, text: &str) -> bool {
        matches!(self, Self::Json | Self::JsonLines)
            || (self == Self::Yaml && yaml::has_many_documents(text))
    }

    pub fn read<'a>(
        self,
        text: &'a str,
        other: Option<&Document<'a>>,
    ) -> Result<Document<'a>, ReadError> {
        match self {
            Self::Json => json::read(text, other),
            Self::JsonLines => json::read_lines(text, other),
            Self::Yaml => yaml::read(text, other),
            Self::Toml => toml::read(text),
            Self::Lines(dialect) => dialect.read(text),
        }
    }
}
