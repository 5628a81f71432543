//! Reading a snapshot from the index or from a tree.

use std::mem;

use anyhow::{Context, Result, bail, ensure};
use gix::index::State;
use gix::index::entry::{Flags, Mode as IndexMode, Stage};
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryKind;

use super::cached_trees::CachedTrees;
use super::{Entry, Mode, ObjectId, Reader, Repo, Snapshot};

/// Git's own default for `core.maxTreeDepth`.
const MAX_TREE_DEPTH: usize = 2048;

impl Repo {
    /// The index, less intent-to-add entries and with sparse folders expanded.
    pub fn index(&self) -> Result<Snapshot> {
        if self.is_bare() {
            bail!("a bare repository has no index; run this in a clone with a working tree");
        }
        self.snapshot_of(self.index_state()?)
    }

    fn snapshot_of(&self, index: State) -> Result<Snapshot> {
        let (mut entries, paths) = index.into_entries();
        entries.dedup_by(|next, kept| {
            let is_same_path =
                kept.stage() != Stage::Unconflicted && kept.path_in(&paths) == next.path_in(&paths);
            if is_same_path && kept.stage() != Stage::Ours {
                mem::swap(kept, next);
            }
            is_same_path
        });
        let mut sparse_folders = Vec::new();
        let mut snapshot = Snapshot::in_place_of(entries, paths, |entry, paths| {
            let path = entry.path_in(paths);
            let mode = match entry.mode {
                _ if entry.flags.contains(Flags::INTENT_TO_ADD) => return None,
                IndexMode::DIR => {
                    sparse_folders.push((path.to_owned(), entry.id));
                    return None;
                }
                IndexMode::FILE_EXECUTABLE => Mode::Executable,
                IndexMode::SYMLINK => Mode::Symlink,
                IndexMode::COMMIT => Mode::Submodule,
                _ => Mode::File,
            };
            Some(Entry {
                unmerged: entry.stage() != Stage::Unconflicted,
                skip_worktree: entry.flags.contains(Flags::SKIP_WORKTREE),
                ..Entry::new(path, entry.id, mode)
            })
        });
        if !sparse_folders.is_empty() {
            let mut reader = self.reader();
            for (path, id) in sparse_folders {
                TreeWalk::new(&mut reader, &mut snapshot, &path, true).tree(id, 0)?;
            }
            snapshot.sort();
        }
        Ok(snapshot)
    }

    pub fn tree(&self, tree: ObjectId) -> Result<Snapshot> {
        let mut snapshot = Snapshot::default();
        let (mut reader, cached_trees) = (self.reader(), self.cached_trees());
        TreeWalk { cached_trees, ..TreeWalk::new(&mut reader, &mut snapshot, b"", false) }
            .tree(tree, 0)?;
        Ok(snapshot)
    }

    /// They stay right whatever becomes of the index, since a tree's id fixes its files.
    fn cached_trees(&self) -> Option<&CachedTrees> {
        let read = || {
            let mut state = self.index_state_with_trees().ok()?;
            Some(CachedTrees { top: state.remove_tree()?, index: self.snapshot_of(state).ok()? })
        };
        self.cached_trees.get_or_init(read).as_ref()
    }
}

/// Appends a tree's files. Git orders a tree so that they come out in byte order.
struct TreeWalk<'a, 'r> {
    reader: &'a mut Reader<'r>,
    snapshot: &'a mut Snapshot,
    path: Vec<u8>,
    skip_worktree: bool,
    cached_trees: Option<&'a CachedTrees>,
}

impl<'a, 'r> TreeWalk<'a, 'r> {
    fn new(
        reader: &'a mut Reader<'r>,
        snapshot: &'a mut Snapshot,
        prefix: &[u8],
        skip_worktree: bool,
    ) -> Self {
        Self { reader, snapshot, path: prefix.to_vec(), skip_worktree, cached_trees: None }
    }

    fn tree(&mut self, id: ObjectId, depth: usize) -> Result<()> {
        ensure!(
            depth < MAX_TREE_DEPTH,
            "tree {id} is nested deeper than the limit of {MAX_TREE_DEPTH} folders"
        );
        if let Some(files) =
            self.cached_trees.and_then(|it| it.files(self.path.trim_suffix(b"/"), id))
        {
            files.for_each(|file| self.snapshot.push(Entry { skip_worktree: false, ..file }));
            return Ok(());
        }
        let (tree, prefix) = (self.reader.tree(id)?, self.path.len());
        for entry in TreeRefIter::from_bytes(&tree, id.kind()) {
            let entry = entry.with_context(|| format!("tree {id} is damaged; run `git fsck`"))?;
            self.path.truncate(prefix);
            self.path.extend_from_slice(entry.filename);
            let mode = match entry.mode.kind() {
                EntryKind::Tree => {
                    self.path.push(b'/');
                    self.tree(entry.oid.to_owned(), depth + 1)?;
                    continue;
                }
                EntryKind::Blob => Mode::File,
                EntryKind::BlobExecutable => Mode::Executable,
                EntryKind::Link => Mode::Symlink,
                EntryKind::Commit => Mode::Submodule,
            };
            let file = Entry::new(&self.path, entry.oid.to_owned(), mode);
            self.snapshot.push(Entry { skip_worktree: self.skip_worktree, ..file });
        }
        Ok(())
    }
}
