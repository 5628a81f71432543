//! What an update does to a working file, so that no work of the user's is lost.

use std::path::{Path, PathBuf};

use anyhow::Result;
use itertools::Itertools;

use super::disk_file::DiskFile;
use super::file_state::FileState;
use super::snapshot::{Entry, Mode, Snapshot};
use super::update::{Update, WorkingFile};
use super::{ObjectId, Repo};
use crate::merge::{Sides, by_line};

pub(super) enum Fate {
    /// Only the index is updated, or the file lies outside a sparse checkout.
    Ignored,
    Edited,
    Replaced {
        file: PathBuf,
        old: Option<DiskFile>,
        new: Option<DiskFile>,
        /// Whether `new` holds unstaged edits too.
        is_merged: bool,
    },
}

impl Fate {
    /// The file that changes, before and after.
    pub fn change(&self) -> Option<(&Path, Option<&DiskFile>, Option<&DiskFile>)> {
        match self {
            Self::Replaced { file, old, new, .. } if old != new => {
                Some((file, old.as_ref(), new.as_ref()))
            }
            _ => None,
        }
    }
}

pub(super) fn decide(repo: &Repo, index: &Snapshot, updates: &[&Update]) -> Result<Vec<Fate>> {
    let found = updates.iter().map(|update| Comparison::at(repo, index, update));
    let mut found: Vec<_> = found.try_collect()?;
    let doubtful = found.iter_mut().flatten().filter(|it| it.may_be_converted()).collect_vec();
    convert(repo, doubtful)?;
    found.into_iter().map(|it| it.map_or(Ok(Fate::Ignored), |it| it.fate(repo))).collect()
}

/// A working file beside its update.
struct Comparison<'a> {
    update: &'a Update,
    entry: Option<Entry<'a>>,
    file: PathBuf,
    old: Option<DiskFile>,
    /// The blob that git would make of `old`.
    id: Option<ObjectId>,
    /// The update's blob, if git was asked how it checks that out.
    checked_out: Option<Vec<u8>>,
}

impl<'a> Comparison<'a> {
    fn at(repo: &Repo, index: &'a Snapshot, update: &'a Update) -> Result<Option<Self>> {
        let entry = index.get(&update.path);
        if entry.is_some_and(|entry| entry.skip_worktree) {
            return Ok(None);
        }
        let states = [entry.map(|it| it.state()), update.supersedes, update.new];
        let file = match states.iter().flatten().any(|state| state.mode == Mode::Symlink) {
            true => repo.working_path_of_link(&update.path)?,
            false => repo.working_path(&update.path)?,
        };
        let old = DiskFile::read(&file)?;
        let id = old.as_ref().map(|old| repo.blob_id(&old.bytes)).transpose()?;
        Ok(Some(Self { update, entry, file, old, id, checked_out: None }))
    }

    /// What the working file was checked out from.
    fn base(&self) -> Option<FileState> {
        self.update.supersedes.or(self.entry.map(|entry| entry.state()))
    }

    fn is_stored(&self) -> bool {
        let stored = [self.update.supersedes.map(|it| it.id), self.entry.map(|it| it.id)];
        self.id.is_some() && stored.contains(&self.id)
    }

    /// Where git stored the very bytes of the working file, it converts nothing.
    fn may_be_converted(&self) -> bool {
        !self.is_stored() || self.old.as_ref().is_some_and(|old| old.mode == Mode::Symlink)
    }

    fn fate(self, repo: &Repo) -> Result<Fate> {
        let Update { path, new, working_file, .. } = self.update;
        let is_unedited = self.is_stored()
            || self.id == new.map(|new| new.id)
            || self.entry.is_some_and(|entry| entry.unmerged);
        let mut next = new.map(|new| self.file_for(repo, new)).transpose()?;
        let is_merged = self.old.is_some() && !is_unedited;
        match (working_file, &self.old) {
            (WorkingFile::Keep, Some(_)) => return Ok(Fate::Edited),
            (WorkingFile::Merge, None) if self.base().is_some() => return Ok(Fate::Edited),
            (WorkingFile::Merge, Some(old)) if is_merged => {
                let (Some(base), Some(next)) = (self.base(), &mut next) else {
                    return Ok(Fate::Edited);
                };
                let base = repo.checked_out(path, base.id)?;
                let Some(merged) = by_line::clean(Sides::new(&base, &old.bytes, &next.bytes))
                else {
                    return Ok(Fate::Edited);
                };
                next.bytes = merged;
            }
            _ if is_merged => return Ok(Fate::Edited),
            _ => {}
        }
        Ok(Fate::Replaced { file: self.file, old: self.old, new: next, is_merged })
    }

    /// An unstaged change of mode stays, unless the update changes the mode too.
    fn file_for(&self, repo: &Repo, new: FileState) -> Result<DiskFile> {
        let bytes = self.checked_out.clone().map_or_else(|| repo.blob(new.id), Ok)?;
        let keeps_mode = self.base().is_some_and(|base| base.mode == new.mode)
            && !self.entry.is_some_and(|entry| entry.unmerged);
        let old = self.old.as_ref().map(|old| old.mode);
        let kept = old.filter(|&old| keeps_mode && ![old, new.mode].contains(&Mode::Symlink));
        Ok(DiskFile { bytes, mode: kept.unwrap_or(new.mode) })
    }
}

/// Asks git about line endings and filters, once for all the files.
fn convert(repo: &Repo, mut files: Vec<&mut Comparison>) -> Result<()> {
    let is_regular = |mode| mode != Mode::Symlink;
    let existing =
        files.iter_mut().filter(|it| it.old.as_ref().is_some_and(|it| is_regular(it.mode)));
    let existing = existing.collect_vec();
    let ids = repo.all_checked_in(existing.iter().map(|it| it.update.path.as_slice()))?;
    for (found, id) in existing.into_iter().zip(ids) {
        found.id = Some(id);
    }

    files.retain(|it| it.update.new.is_some_and(|new| is_regular(new.mode)));
    let blobs = files.iter().filter_map(|it| Some(it.update.new?.at(&it.update.path)));
    let texts = repo.all_checked_out(&blobs.collect_vec())?;
    for (found, text) in files.into_iter().zip(texts) {
        found.checked_out = Some(text);
    }
    Ok(())
}
