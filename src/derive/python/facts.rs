//! What one source says, and the form in which that is stored.

use serde::{Deserialize, Serialize};

use super::parse::{self, SyntaxError};
use super::references::{self, References};
use super::sites::{self, Site};

#[derive(Serialize, Deserialize)]
struct Head {
    syntax_error: Option<SyntaxError>,
    sites: Vec<Site>,
}

/// A file that does not parse has no other facts.
#[derive(Debug)]
pub struct Facts {
    pub syntax_error: Option<SyntaxError>,
    pub sites: Vec<Site>,
    /// Nearly all of the bytes, which the isolation gate never needs.
    references: &'static [u8],
}

impl Facts {
    pub(super) fn decode(encoded: &'static [u8]) -> anyhow::Result<Self> {
        let (Head { syntax_error, sites }, references) = postcard::take_from_bytes(encoded)?;
        Ok(Self { syntax_error, sites, references })
    }

    pub fn references(&self) -> References<'static> {
        postcard::from_bytes(self.references).expect("stored facts have a checksum")
    }
}

/// The encoded facts of a source.
pub(super) fn extract(source: &[u8]) -> Vec<u8> {
    let extracted = parse::with_module(source, |body, text| {
        let found = references::find(body, text)?;
        let head = Head { syntax_error: None, sites: sites::find(body, text) };
        Ok(encode(head, found.references()))
    });
    extracted.unwrap_or_else(|error| {
        encode(Head { syntax_error: Some(error), sites: Vec::new() }, References::default())
    })
}

fn encode(head: Head, references: References) -> Vec<u8> {
    postcard::to_vec(&(head, references)).expect("lists of known length can always be encoded")
}
