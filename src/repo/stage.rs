//! Putting new blobs into the index and the working tree: all of them, or none.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use bstr::{BStr, BString, ByteSlice};

use super::git::argument;
use super::{Mode, ObjectId, Repo, Snapshot};
use crate::atomic::{self, Replacement};
use crate::signals::Deferral;

/// A path's new blob, planned or stored.
#[derive(Clone, Debug)]
pub struct Update {
    pub path: BString,
    pub id: ObjectId,
    /// Blobs, besides the index's own, that the working file may hold without counting as edited.
    pub supersedes: Vec<ObjectId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// For an index that git may yet discard.
    IndexOnly,
    WorkingTree,
}

/// What becomes of one working file.
enum Working {
    /// Outside the reach, or outside a sparse checkout.
    Ignored,
    Edited,
    Replaced {
        file: PathBuf,
        old: Option<Vec<u8>>,
        new: Vec<u8>,
    },
}

impl Repo {
    /// Stages the updates over `index`, which must be current. A working file with unstaged edits
    /// stays as it is, and its path is returned. A path in conflict is resolved.
    pub fn stage<'u>(
        &self,
        index: &Snapshot,
        updates: &'u [Update],
        reach: Reach,
    ) -> Result<Vec<&'u BStr>> {
        if updates.is_empty() {
            return Ok(Vec::new());
        }
        self.ensure_index_is_free()?;
        let mut fates = Vec::new();
        for update in updates {
            self.store_blob(update.id)?;
            fates.push(match reach {
                Reach::IndexOnly => Working::Ignored,
                Reach::WorkingTree => self.fate(index, update)?,
            });
        }

        // Working files go first: if the process is killed in between, the index is still stale,
        // so the next run finishes the job.
        let _signals = Deferral::begin();
        let staged = replace_files(&fates).and_then(|()| self.update_index(index, updates, &fates));
        staged.inspect_err(|_| restore_files(&fates))?;
        let edited = updates.iter().zip(&fates).filter(|(_, fate)| matches!(fate, Working::Edited));
        Ok(edited.map(|(update, _)| update.path.as_bstr()).collect())
    }

    fn ensure_index_is_free(&self) -> Result<()> {
        let lock = self.index_file.with_added_extension("lock");
        if lock.exists() {
            bail!(
                "{} exists: wait for the git command that holds it or, if none is running, delete it",
                lock.display()
            );
        }
        Ok(())
    }

    fn fate(&self, index: &Snapshot, update: &Update) -> Result<Working> {
        let entry = index.get(&update.path);
        if entry.is_some_and(|entry| entry.skip_worktree) {
            return Ok(Working::Ignored);
        }
        let file = self.working_path(&update.path)?;
        let old = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot read {}", file.display()))?),
        };
        let is_stored = |id| update.supersedes.contains(&id) || entry.is_some_and(|it| it.id == id);
        let is_unedited =
            |id| id == update.id || is_stored(id) || entry.is_some_and(|entry| entry.unmerged);
        let new = match &old {
            // Git stored these very bytes, so it converts nothing here and need not be asked.
            Some(old) if is_stored(self.blob_id(old)?) => self.blob(update.id)?,
            Some(old) if !is_unedited(self.checked_in(&update.path, old)?) => {
                return Ok(Working::Edited);
            }
            _ => self.checked_out(&update.path, update.id)?,
        };
        Ok(Working::Replaced { file, old, new })
    }

    fn update_index(&self, index: &Snapshot, updates: &[Update], fates: &[Working]) -> Result<()> {
        // With a sparse index, `--cacheinfo` would leave a folder's entry beside the file's.
        let mut git = self.git([
            "-c",
            "index.sparse=false",
            "-c",
            "core.safecrlf=false",
            "update-index",
            "--add",
        ]);
        let mut sparse = Vec::new();
        for (Update { path, id, .. }, fate) in updates.iter().zip(fates) {
            let entry = index.get(path);
            let is_executable = entry.is_some_and(|entry| entry.mode == Mode::Executable);
            let mode = if is_executable { "100755" } else { "100644" };
            git = git.arg("--cacheinfo").arg(argument(&format!("{mode},{id},"), path));
            if entry.is_some_and(|entry| entry.skip_worktree) {
                sparse.push(argument("./", path));
            } else if let Working::Replaced { file, .. } = fate
                // Naming the file records its size and time, so that plumbing sees it as clean.
                // That must not stage another mode, or a blob with normalised line endings.
                && file.metadata().is_ok_and(|it| (it.mode() & 0o100 != 0) == is_executable)
                && !self.blob(*id)?.contains(&b'\r')
            {
                git = git.arg(argument("./", path));
            }
        }
        git.arg("--skip-worktree").args(sparse).run().map(drop)
    }
}

fn replace_files(fates: &[Working]) -> Result<()> {
    let mut prepared = Vec::new();
    for fate in fates {
        if let Working::Replaced { file, old, new } = fate
            && old.as_ref() != Some(new)
        {
            prepared.push(Replacement::prepare(file, new)?.flushed()?);
        }
    }
    prepared.into_iter().try_for_each(Replacement::commit)
}

/// Best effort: the error that made this necessary is the one to report.
fn restore_files(fates: &[Working]) {
    for fate in fates {
        match fate {
            Working::Replaced { file, old: Some(old), .. } => drop(atomic::write(file, old)),
            Working::Replaced { file, old: None, .. } => drop(fs::remove_file(file)),
            Working::Ignored | Working::Edited => {}
        }
    }
}
