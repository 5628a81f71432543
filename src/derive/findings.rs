//! What one feature makes of a snapshot.

use anyhow::Error;
use bstr::BString;

use crate::repo::{FileState, WorkingFile};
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

/// What one step knows of its files, whether or not that differs from the snapshot.
pub(super) struct TrueFiles {
    /// None for a file that must go. These come first.
    pub files: Vec<(BString, Option<FileState>, WorkingFile)>,
    pub failures: Vec<Failure>,
}

/// Why some files could not be worked out.
#[derive(Debug)]
pub struct Failure {
    pub error: Error,
    /// Those of skipped steps too. A generator that has no tracked file gives its pattern.
    pub paths: Vec<BString>,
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
