//! The one plan behind `write`, `check` and the hooks, so that they cannot disagree.

use anyhow::{Result, bail};
use bstr::BString;
use itertools::Itertools;

use super::findings::{Failure, Fault};
use super::steps::Feature;
use crate::repo::{FileState, Update, WorkingFile};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gates {
    Run,
    /// The plan has only the faults that keep a stale file from being written.
    Skip,
}

/// A stale file.
#[derive(Clone, Debug)]
pub struct Change {
    pub feature: Feature,
    pub path: BString,
    pub old: Option<FileState>,
    /// None for a file that must go. Its blob is a planned one: see `Repo::store_blob`.
    pub new: Option<FileState>,
    pub working_file: WorkingFile,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub changes: Vec<Change>,
    pub faults: Vec<(Feature, Fault)>,
    /// The changes to other files than theirs still hold.
    pub failures: Vec<Failure>,
}

impl Plan {
    /// This plan, unless a part of it failed.
    pub fn complete(self) -> Result<Self> {
        match self.failures.as_slice() {
            [] => Ok(self),
            failures => bail!(failures.iter().map(|it| format!("{:#}", it.error)).join("\n")),
        }
    }

    pub fn updates(&self) -> Vec<Update> {
        let update = |change: &Change| Update {
            working_file: change.working_file,
            ..Update::new(change.path.clone(), change.new)
        };
        self.changes.iter().map(update).collect()
    }
}
