//! Reading a snapshot from the index or from a tree.

use anyhow::{Context, Result, bail, ensure};
use gix::index::entry::{Flags, Mode as IndexMode, Stage};
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryKind;

use super::{Entry, Mode, ObjectId, Reader, Repo, Snapshot};

/// Git's own default for `core.maxTreeDepth`.
const MAX_TREE_DEPTH: usize = 2048;

impl Repo {
    /// The index, less intent-to-add entries and with sparse folders expanded.
    pub fn index(&self) -> Result<Snapshot> {
        if self.is_bare() {
            bail!("a bare repository has no index; run this in a clone with a working tree");
        }
        let file = self.index_state()?;
        let mut snapshot = Snapshot::with_capacity(file.entries().len(), file.path_backing().len());
        let mut reader = self.reader();
        let same_path = |a: &gix::index::Entry, b: &gix::index::Entry| {
            a.stage() != Stage::Unconflicted && a.path(&file) == b.path(&file)
        };
        for stages in file.entries().chunk_by(same_path) {
            let ours = stages.iter().find(|entry| entry.stage() == Stage::Ours);
            let entry = ours.unwrap_or(&stages[stages.len() - 1]);
            let path = entry.path(&file);
            let mode = match entry.mode {
                _ if entry.flags.contains(Flags::INTENT_TO_ADD) => continue,
                IndexMode::DIR => {
                    Walk::new(&mut reader, &mut snapshot, path, true).tree(entry.id, 0)?;
                    continue;
                }
                IndexMode::FILE_EXECUTABLE => Mode::Executable,
                IndexMode::SYMLINK => Mode::Symlink,
                IndexMode::COMMIT => Mode::Submodule,
                _ => Mode::File,
            };
            snapshot.push(Entry {
                unmerged: entry.stage() != Stage::Unconflicted,
                skip_worktree: entry.flags.contains(Flags::SKIP_WORKTREE),
                ..Entry::new(path, entry.id, mode)
            });
        }
        Ok(snapshot)
    }

    /// The index as it is stored, with every stage of a path in conflict.
    pub fn index_state(&self) -> Result<gix::index::File> {
        // Git skips the checksum, but a damaged name would make a wrong count without a word.
        let skip_checksum = false;
        let hash = self.gix().object_hash();
        gix::index::File::at_or_default(&self.index_file, hash, skip_checksum, Default::default()).with_context(|| {
            let file = self.index_file.display();
            format!("cannot read the index {file} (if it is damaged, move it away and run `git reset` to rebuild it)")
        })
    }

    pub fn tree(&self, tree: ObjectId) -> Result<Snapshot> {
        let mut snapshot = Snapshot::default();
        Walk::new(&mut self.reader(), &mut snapshot, b"", false).tree(tree, 0)?;
        Ok(snapshot)
    }
}

/// Appends a tree's files. Git orders a tree so that they come out in byte order.
struct Walk<'a, 'r> {
    reader: &'a mut Reader<'r>,
    snapshot: &'a mut Snapshot,
    path: Vec<u8>,
    skip_worktree: bool,
}

impl<'a, 'r> Walk<'a, 'r> {
    fn new(
        reader: &'a mut Reader<'r>,
        snapshot: &'a mut Snapshot,
        prefix: &[u8],
        skip_worktree: bool,
    ) -> Self {
        Self { reader, snapshot, path: prefix.to_vec(), skip_worktree }
    }

    fn tree(&mut self, id: ObjectId, depth: usize) -> Result<()> {
        ensure!(
            depth < MAX_TREE_DEPTH,
            "tree {id} is nested deeper than the limit of {MAX_TREE_DEPTH} folders"
        );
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
