//! Finding commits, and single files in them.

use std::fs;

use anyhow::{Context, Result};
use gix::objs::tree::EntryKind;
use gix::objs::{Kind, TreeRefIter};

use super::{FileState, Mode, ObjectId, Repo};
use crate::text::printable;

impl Repo {
    /// The commit that a user's revision names.
    pub fn resolve(&self, revision: &str) -> Result<ObjectId> {
        self.try_resolve(revision)?.with_context(|| {
            format!(
                "`{}` names no commit here; check the spelling, or fetch it",
                printable(revision)
            )
        })
    }

    pub fn resolve_commit_or_tree(&self, revision: &str) -> Result<ObjectId> {
        self.find_commit_or_tree(revision)?.map_or_else(|| self.resolve(revision), Ok)
    }

    pub fn find_commit_or_tree(&self, revision: &str) -> Result<Option<ObjectId>> {
        self.try_resolve(revision)?.map_or_else(|| self.peel(revision, "tree"), |id| Ok(Some(id)))
    }

    pub fn try_resolve(&self, revision: &str) -> Result<Option<ObjectId>> {
        self.peel(revision, "commit")
    }

    fn peel(&self, revision: &str, kind: &str) -> Result<Option<ObjectId>> {
        let git = self.git(["rev-parse", "--verify", "--quiet", "--end-of-options"]);
        let output = git.arg(format!("{revision}^{{{kind}}}")).output()?;
        Ok(ObjectId::from_hex(output.stdout.trim_ascii()).ok())
    }

    /// The current commit; none on an unborn branch.
    pub fn head(&self) -> Result<Option<ObjectId>> {
        match self.gix().head_id() {
            Ok(id) => Ok(Some(id.detach())),
            // gix cannot tell an unborn branch from refs in a reftable.
            Err(_) => self.try_resolve("HEAD"),
        }
    }

    /// The parents that a commit made now would have.
    pub fn pending_parents(&self) -> Result<Vec<ObjectId>> {
        let merged = fs::read_to_string(self.git_dir.join("MERGE_HEAD")).unwrap_or_default();
        let merged = merged.lines().filter_map(|line| line.parse().ok());
        Ok(self.head()?.into_iter().chain(merged).collect())
    }

    /// The commits of a range such as `A..B`, parents first.
    pub fn commits_in(&self, range: &str) -> Result<Vec<ObjectId>> {
        let listed = self
            .git(["rev-list", "--reverse", "--topo-order", "--end-of-options", range, "--"])
            .text();
        let listed = listed.with_context(|| {
            format!(
                "cannot list `{}` (a shallow clone needs `git fetch --unshallow`)",
                printable(range)
            )
        })?;
        listed.lines().map(|line| Ok(line.parse()?)).collect()
    }

    /// A commit's tree. A tree stands for itself.
    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId> {
        let local = self.gix();
        match local.find_header(commit)?.kind() {
            Kind::Tree => Ok(commit),
            _ => Ok(local.find_commit(commit)?.tree_id()?.detach()),
        }
    }

    /// A commit's parents, less those that a shallow clone lacks.
    pub fn parents_of(&self, commit: ObjectId) -> Result<Vec<ObjectId>> {
        let local = self.gix();
        let commit = local.find_commit(commit)?;
        self.present(commit.parent_ids().map(|id| id.detach()))
    }

    /// The blob or tree at one path of a commit, without reading the rest of it.
    pub fn id_at(&self, commit: ObjectId, path: impl AsRef<[u8]>) -> Result<Option<ObjectId>> {
        Ok(self.entry_at(commit, path.as_ref())?.map(|(id, _)| id))
    }

    /// Like [`Self::id_at`], for anything but a folder.
    pub fn file_at(&self, commit: ObjectId, path: &[u8]) -> Result<Option<FileState>> {
        Ok(self
            .entry_at(commit, path)?
            .and_then(|(id, kind)| Some(FileState { id, mode: Mode::of(kind)? })))
    }

    fn entry_at(&self, commit: ObjectId, path: &[u8]) -> Result<Option<(ObjectId, EntryKind)>> {
        let mut reader = self.reader();
        let (mut id, mut kind) = (self.tree_of(commit)?, EntryKind::Tree);
        for name in path.split(|&byte| byte == b'/') {
            if kind != EntryKind::Tree {
                return Ok(None);
            }
            let tree = reader.tree(id)?;
            let mut entries = TreeRefIter::from_bytes(&tree, id.kind()).flatten();
            let Some(entry) = entries.find(|entry| entry.filename == name) else { return Ok(None) };
            (id, kind) = (entry.oid.to_owned(), entry.mode.kind());
        }
        Ok(Some((id, kind)))
    }
}
