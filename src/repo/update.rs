//! What staging is asked to do at one path.

use bstr::BString;
use serde::{Deserialize, Serialize};

use super::ObjectId;
use super::file_state::FileState;
use super::snapshot::Snapshot;

#[derive(Clone, Debug)]
pub struct Update {
    pub path: BString,
    /// None deletes the file.
    pub new: Option<FileState>,
    /// What the working file started from, if the index may have moved on without it.
    pub supersedes: Option<FileState>,
    pub working_file: WorkingFile,
}

/// How an update reaches the working tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum WorkingFile {
    /// Unless the file has unstaged edits.
    Replace,
    /// People write this file too. The update joins their unstaged edits, where that is clean.
    Merge,
    /// The file leaves the index, but is the only copy of somebody's work.
    Keep,
}

impl Update {
    pub fn new(path: impl Into<BString>, new: Option<FileState>) -> Self {
        Self { path: path.into(), new, supersedes: None, working_file: WorkingFile::Replace }
    }

    /// New contents for a file, which keeps its mode.
    pub fn contents(index: &Snapshot, path: impl Into<BString>, id: ObjectId) -> Self {
        let path = path.into();
        let new = FileState::succeeding(index.get(&path), id);
        Self::new(path, Some(new))
    }
}
