//! Facts about Python sources: one parse for every scan, cached by blob id.
//!
//! Facts never depend on a file's path. `build.rs` makes their version from the files in this
//! folder, so any change here starts a fresh cache.

mod cache;
mod parse;
pub mod references;
pub mod sites;
mod store;

use serde::{Deserialize, Serialize};

pub use cache::Cache;
use references::References;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Facts<'a> {
    /// A file that does not parse has no other facts.
    pub syntax_error: Option<SyntaxError>,
    pub sites: Vec<sites::Site>,
    #[serde(borrow)]
    pub references: References<'a>,
}

/// Why a file cannot be read as Python, which includes being past a limit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SyntaxError {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}

/// The facts of a source, in the form in which they are stored. Needs [`parse::STACK_BYTES`].
fn extract(source: &[u8]) -> Vec<u8> {
    let extracted = parse::with_module(source, |body, text| {
        let found = references::find(body, text)?;
        let sites = sites::find(body, text);
        Ok(encode(&Facts { syntax_error: None, sites, references: found.references() }))
    });
    extracted
        .unwrap_or_else(|error| encode(&Facts { syntax_error: Some(error), ..Facts::default() }))
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("lists of known length can always be encoded")
}
