//! Putting new files into the index and the working tree: all of them, or none.

use anyhow::{Result, bail};
use bstr::BString;
use itertools::Itertools;

use super::Repo;
use super::disk_file;
use super::fate::{self, Fate};
use super::file_state::FileState;
use super::git::argument;
use super::snapshot::{Mode, Snapshot};
use super::update::Update;
use crate::signals::Deferral;

/// What fits on a command line. A larger change that fails keeps its finished parts.
const UPDATES_AT_ONCE: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// For an index that git may yet discard.
    Index,
    IndexAndFiles,
}

impl Repo {
    /// Stages the updates over `index`, which must be current. A path in conflict is resolved.
    /// Returns the updates whose working files hold work of the user's, and so stay as they are.
    pub fn stage<'u>(
        &self,
        index: &Snapshot,
        updates: &'u [Update],
        destination: Destination,
    ) -> Result<Vec<&'u Update>> {
        if updates.is_empty() {
            return Ok(Vec::new());
        }
        self.ensure_index_is_free()?;
        for new in updates.iter().filter_map(|update| update.new) {
            self.store_blob(new.id)?;
        }
        // A deleted file makes room for a folder of its name, and the other way round.
        let updates = updates.iter().sorted_by_key(|update| update.new.is_some()).collect_vec();
        let mut edited = Vec::new();
        for updates in updates.chunks(UPDATES_AT_ONCE) {
            let fates = match destination {
                Destination::Index => updates.iter().map(|_| Fate::Ignored).collect(),
                Destination::IndexAndFiles => fate::decide(self, index, updates)?,
            };
            // Working files go first: if the process is killed in between, the index is still
            // stale, so the next run finishes the job.
            let _signals = Deferral::begin();
            let staged = self.replace_files(&fates);
            let staged = staged.and_then(|()| self.update_index(index, updates, &fates));
            staged.inspect_err(|_| self.restore_files(&fates))?;
            let is_edited = |(_, fate): &(_, &Fate)| matches!(fate, Fate::Edited);
            edited.extend(updates.iter().zip(&fates).filter(is_edited).map(|(update, _)| *update));
        }
        Ok(edited)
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

    fn update_index(&self, index: &Snapshot, updates: &[&Update], fates: &[Fate]) -> Result<()> {
        let named = |path: &BString| argument("./", path);
        let deleted = updates.iter().filter(|update| update.new.is_none());
        // With a sparse index, `--cacheinfo` would leave a folder's entry beside the file's.
        let mut git = self
            .git(["-c", "index.sparse=false", "-c", "core.safecrlf=false", "update-index"])
            .arg("--force-remove")
            .args(deleted.map(|update| named(&update.path)))
            .args(["--no-force-remove", "--add"]);
        let mut sparse = Vec::new();
        for (Update { path, new, .. }, fate) in updates.iter().zip(fates) {
            let Some(FileState { id, mode }) = *new else { continue };
            git = git.arg("--cacheinfo").arg(argument(&format!("{},{id},", mode.octal()), path));
            if index.get(path).is_some_and(|entry| entry.skip_worktree) {
                sparse.push(named(path));
            } else if let Fate::Replaced { new: Some(file), is_merged: false, .. } = fate
                // Naming the file records its size and time, so that plumbing sees it as clean.
                // That must not stage another mode, or a blob with normalised line endings.
                && file.mode == mode
                && (mode == Mode::Symlink || !self.blob(id)?.contains(&b'\r'))
            {
                git = git.arg(named(path));
            }
        }
        git.arg("--skip-worktree").args(sparse).run().map(drop)
    }

    fn replace_files(&self, fates: &[Fate]) -> Result<()> {
        let changes = fates.iter().filter_map(Fate::change);
        disk_file::put_all(&self.root, &changes.map(|(file, _, new)| (file, new)).collect_vec())
    }

    /// Best effort: the error that made this necessary is the one to report.
    fn restore_files(&self, fates: &[Fate]) {
        for (file, old, _) in fates.iter().rev().filter_map(Fate::change) {
            if !disk_file::DiskFile::read(file).is_ok_and(|now| now.as_ref() == old) {
                let _ = disk_file::put_all(&self.root, &[(file, old)]);
            }
        }
    }
}
