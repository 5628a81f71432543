//! What one feature makes of a snapshot.

use bstr::BString;

use crate::yaml;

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

    pub fn refusal(faults: Vec<Fault>) -> Self {
        Self { files: Vec::new(), faults }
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

impl Fault {
    /// `what` is the kind of file, such as a profile.
    pub(super) fn unparsed(what: &str, path: &[u8], error: yaml::Error) -> Self {
        let yaml::Error { line, cause, remedy, .. } = error;
        let message = format!("this {what} does not parse: {cause}");
        Self { path: path.into(), line, message, source: None, remedy }
    }
}
