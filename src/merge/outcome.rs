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
    /// What `reason` says, as data.
    pub cause: Cause,
}

/// Why a merge stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The sides disagree, or their changes do not fit together. Unlike the reason, the list is
    /// never cut short.
    Conflicts(Vec<Conflict>),
    /// A version of the file, or the configuration, cannot be read.
    BadInput,
    /// The driver panicked.
    Bug,
}

/// One thing that a person has to decide. Shown as `place: detail`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Conflict {
    /// A JSON pointer, or a changelog's headings. Empty for the file as a whole.
    pub place: String,
    /// Such as `ours "19.1", theirs "18.3", base "18.2"`.
    pub detail: String,
}

impl Conflict {
    pub(crate) fn new(place: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { place: place.into(), detail: detail.into() }
    }

    pub(crate) fn in_file(detail: impl Into<String>) -> Self {
        Self::new("", detail)
    }
}

impl fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.place.is_empty() { "" } else { ": " };
        write!(formatter, "{}{colon}{}", self.place, self.detail)
    }
}

impl fmt::Display for MergeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.reason)
    }
}

impl std::error::Error for MergeError {}
