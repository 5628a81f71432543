//! The paths that the index has in conflict.

use anyhow::{Result, bail};
use bstr::{BString, ByteSlice};
use gix::index::entry::{Mode as IndexMode, Stage};

use crate::repo::{Mode, ObjectId, Repo, Snapshot};
use crate::text::printable;

pub struct Unmerged {
    pub path: BString,
    /// Base, ours and theirs.
    stages: [Option<(ObjectId, IndexMode)>; 3],
}

/// Those at or below the `chosen` paths; all, if none are chosen.
pub fn list(repo: &Repo, index: &Snapshot, chosen: &[BString]) -> Result<Vec<Unmerged>> {
    if let Some(path) =
        chosen.iter().find(|path| index.get(path).is_none() && index.under(path).len() == 0)
    {
        bail!("{} is not tracked; `git status` lists the files in conflict", printable(path));
    }
    let is_chosen = |path: &[u8]| {
        let within = |folder: &BString| {
            folder.is_empty()
                || matches!(path.strip_prefix(folder.as_bytes()), Some([] | [b'/', ..]))
        };
        chosen.is_empty() || chosen.iter().any(within)
    };
    let file = repo.index_state()?;
    let paths = file.entries().chunk_by(|a, b| a.path(&file) == b.path(&file));
    let unmerged =
        paths.filter(|all| all[0].stage() != Stage::Unconflicted && is_chosen(all[0].path(&file)));
    let read = |entries: &[gix::index::Entry]| Unmerged {
        path: entries[0].path(&file).to_owned(),
        stages: [Stage::Base, Stage::Ours, Stage::Theirs].map(|stage| {
            entries.iter().find(|entry| entry.stage() == stage).map(|entry| (entry.id, entry.mode))
        }),
    };
    Ok(unmerged.map(read).collect())
}

impl Unmerged {
    /// The mode of the merged file, or why this is no conflict between two files' contents.
    pub fn merged_mode(&self) -> Result<Mode, &'static str> {
        let [base, Some(ours), Some(theirs)] = self.stages.map(|stage| stage.map(|(_, mode)| mode))
        else {
            return Err("one side deleted or renamed it");
        };
        let as_file = |mode| match mode {
            IndexMode::FILE => Ok(Mode::File),
            IndexMode::FILE_EXECUTABLE => Ok(Mode::Executable),
            _ => Err("it is a symbolic link or a submodule"),
        };
        match (as_file(ours)?, as_file(theirs)?) {
            (_, mode) if ours == theirs || base == Some(ours) => Ok(mode),
            (mode, _) if base == Some(theirs) => Ok(mode),
            _ => Err("the sides disagree on whether it is executable"),
        }
    }

    /// Base, ours and theirs. A missing base is empty.
    pub fn contents(&self, repo: &Repo) -> Result<[Vec<u8>; 3]> {
        let [base, ours, theirs] =
            self.stages.map(|stage| stage.map_or(Ok(Vec::new()), |(id, _)| repo.blob(id)));
        Ok([base?, ours?, theirs?])
    }
}
