//! The two ways in which a merge ends.

use std::fmt;

/// A merge that succeeded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// The merged file.
    pub merged: Vec<u8>,
    /// What the user should know, such as a value that a rule set aside. It has no final newline.
    pub notice: Option<String>,
}

impl Outcome {
    /// A result with nothing to tell.
    pub fn new(merged: impl Into<Vec<u8>>) -> Self {
        Self { merged: merged.into(), notice: None }
    }

    /// Adds each of `lines` to the notice.
    pub fn with_notices(mut self, lines: impl IntoIterator<Item = impl fmt::Display>) -> Self {
        let added = lines.into_iter().map(|line| line.to_string());
        let lines: Vec<String> = self.notice.into_iter().chain(added).collect();
        self.notice = (!lines.is_empty()).then(|| lines.join("\n"));
        self
    }
}

/// A conflict, or input that a driver refuses. Either way a person has to finish the merge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MergeError {
    /// Why, one line for each cause. It has no final newline and does not name the file.
    pub reason: String,
    /// The file to leave for the user, with both sides between conflict markers.
    pub marked: Vec<u8>,
}

impl fmt::Display for MergeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.reason)
    }
}

impl std::error::Error for MergeError {}
