//! One path of a merge that needed more than taking a side, and what has become of it.

use anyhow::Result;
use bstr::BString;

use crate::merge::drivers::generated;
use crate::merge::{Context, Driver, Hunks, Sides};
use crate::repo::{FileState, Mode, ObjectId, Repo, WorkingFile};

pub struct FileMerge {
    pub path: BString,
    /// None unless two regular files are to be merged.
    pub contents: Option<Contents>,
    pub driver: Option<Driver>,
    pub resolution: Resolution,
    /// How the result reaches a working tree, where there is one.
    pub working_file: WorkingFile,
}

#[derive(Clone, Copy)]
pub struct Contents {
    /// Base, ours and theirs. The base of a file that both added is empty.
    pub blobs: [ObjectId; 3],
    /// Of the result.
    pub mode: Mode,
}

pub enum Resolution {
    /// With no file, it is deleted.
    Merged { file: Option<FileState>, notice: Option<String> },
    Conflict {
        reason: String,
        /// What a generator makes of our side and of theirs: only their differences are contested.
        regenerated: Option<[FileState; 2]>,
    },
}

impl Resolution {
    pub fn merged(file: Option<FileState>) -> Self {
        Self::Merged { file, notice: None }
    }

    pub fn conflict(reason: impl Into<String>) -> Self {
        Self::Conflict { reason: reason.into(), regenerated: None }
    }
}

impl Contents {
    /// From base, ours and theirs; or why this is no conflict between two files' contents.
    pub fn of_stages(
        repo: &Repo,
        stages: [Option<FileState>; 3],
    ) -> Result<Result<Self, &'static str>> {
        let [base, Some(ours), Some(theirs)] = stages else {
            return Ok(Err("one side deleted or renamed it"));
        };
        let is_file = |file: &FileState| matches!(file.mode, Mode::File | Mode::Executable);
        if !is_file(&ours) || !is_file(&theirs) {
            return Ok(Err("it is a symbolic link or a submodule"));
        }
        let base = base.filter(is_file);
        let mode = match base.map(|base| base.mode) {
            mode if ours.mode == theirs.mode || mode == Some(ours.mode) => theirs.mode,
            Some(_) => ours.mode,
            None => return Ok(Err("the sides disagree on whether it is executable")),
        };
        let base = base.map_or_else(|| repo.plan_blob(Vec::new()), |base| Ok(base.id))?;
        Ok(Ok(Self { blobs: [base, ours.id, theirs.id], mode }))
    }
}

impl FileMerge {
    /// A path that no driver has a part in.
    pub fn new(path: BString, resolution: Resolution) -> Self {
        Self { path, contents: None, driver: None, resolution, working_file: WorkingFile::Replace }
    }

    /// Also returns the marked file, if the driver stops.
    pub fn by_driver(
        repo: &Repo,
        driver: Driver,
        contents: Contents,
        context: &Context,
    ) -> Result<(Self, Option<Vec<u8>>)> {
        let [base, ours, theirs] = repo.blobs(contents.blobs)?;
        let (resolution, marked) = match driver.merge(&base, &ours, &theirs, context) {
            Ok(outcome) => {
                let file = FileState { id: repo.plan_blob(outcome.merged)?, mode: contents.mode };
                (Resolution::Merged { file: Some(file), notice: outcome.notice }, None)
            }
            Err(stop) => {
                // That advice is for those who have not come this far.
                let reason = stop.reason.trim_suffix(generated::REMEDY).trim_end();
                (Resolution::conflict(reason), Some(stop.marked))
            }
        };
        let file = Self::new(context.path.clone(), resolution);
        Ok((Self { contents: Some(contents), driver: Some(driver), ..file }, marked))
    }

    pub fn is_conflict(&self) -> bool {
        matches!(self.resolution, Resolution::Conflict { .. })
    }

    /// The path and its new state, unless it is in conflict.
    pub fn edit(&self) -> Option<(&[u8], Option<FileState>)> {
        match self.resolution {
            Resolution::Merged { file, .. } => Some((&self.path, file)),
            Resolution::Conflict { .. } => None,
        }
    }

    pub fn merged_blob(&self) -> Option<ObjectId> {
        Some(self.edit()?.1?.id)
    }
}

/// The file to leave for a person: a conflict wherever the two `regenerated` files differ.
pub fn marked(
    repo: &Repo,
    base: &[u8],
    regenerated: [FileState; 2],
    context: &Context,
) -> Result<Vec<u8>> {
    let [ours, theirs] = repo.blobs(regenerated.map(|file| file.id))?;
    Ok(Hunks::differences(Sides::new(base, &ours, &theirs)).marked(context))
}
