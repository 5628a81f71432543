//! What one feature makes of a snapshot.

use bstr::BString;

#[derive(Debug, Default)]
pub struct Findings {
    /// Paths with their true contents, whether or not those differ from the snapshot's.
    pub files: Vec<(BString, Vec<u8>)>,
    pub faults: Vec<Fault>,
}

impl Findings {
    pub fn file(path: impl AsRef<[u8]>, contents: Vec<u8>) -> Self {
        Self { files: vec![(path.as_ref().into(), contents)], faults: Vec::new() }
    }
}

/// Something that a gate refuses and that only a person can mend.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fault {
    pub path: BString,
    /// Counted from 1.
    pub line: Option<usize>,
    pub message: String,
    /// The text of that line.
    pub source: Option<String>,
    pub remedy: String,
}
