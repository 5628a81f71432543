//! Finds the files that both sides of a past merge changed, reading only the trees that differ.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use bstr::{BString, ByteSlice};
use gix::objs::tree::{EntryMode, EntryRef};
use gix::objs::{FindExt, TreeRefIter};
use gix::{ObjectId, Repository};
use gix_revision::merge_base;
use rustc_hash::FxHashMap;

use super::renames;
use crate::repo::Repo;
use crate::text::printable;

/// Far beyond any real project, and safe for a worker thread's stack.
const MAX_TREE_DEPTH: usize = 512;

pub struct PastMerge {
    pub commit: ObjectId,
    parents: Vec<ObjectId>,
}

/// The blobs of one file in one merge.
pub struct Contested {
    pub commit: ObjectId,
    pub path: BString,
    pub base: Option<ObjectId>,
    pub ours: ObjectId,
    pub theirs: ObjectId,
    pub committed: Option<ObjectId>,
    /// A criss-cross merge whose bases differ in this file, so that git made up another.
    pub has_several_bases: bool,
}

/// Newest first.
pub fn merges_in(repo: &Repo, range: &str) -> Result<Vec<PastMerge>> {
    let git = repo.git(["rev-list", "--merges", "--parents", "--end-of-options", range, "--"]);
    let listed =
        git.text().with_context(|| format!("cannot list the merges in `{}`", printable(range)))?;
    let read = |line: &str| {
        let mut parents = line.split(' ').map(str::parse).collect::<Result<Vec<_>, _>>()?;
        Ok(PastMerge { commit: parents.remove(0), parents })
    };
    listed.lines().map(read).collect()
}

impl PastMerge {
    /// In the order of their paths. `None` unless it has two parents with a common ancestor.
    pub fn contested(&self, repo: &Repo, local: &Repository) -> Result<Option<Vec<Contested>>> {
        let [ours, theirs] = self.parents[..] else { return Ok(None) };
        let Some(bases) = merge_base(ours, &[theirs], &mut local.revision_graph()?)? else {
            return Ok(None);
        };
        let tree = |commit| anyhow::Ok(Some(local.find_commit(commit)?.tree_id()?.detach()));
        let trees = [ours, theirs, self.commit]
            .into_iter()
            .chain(bases)
            .map(tree)
            .collect::<Result<Vec<_>>>()?;
        let mut walk =
            Walk { local, commit: self.commit, found: BTreeMap::new(), has_lost_track: false };
        walk.folder(b"", &trees, 0)?;
        if walk.has_lost_track {
            walk.follow_renames(repo, &trees)?;
        }
        Ok(Some(walk.found.into_values().collect()))
    }
}

struct Walk<'w> {
    local: &'w Repository,
    commit: ObjectId,
    found: BTreeMap<BString, Contested>,
    /// Whether a side lacks something that the other changed or lacks too, as after a rename.
    has_lost_track: bool,
}

impl Walk<'_> {
    /// `trees` are ours, theirs, the committed one, and then each base's.
    fn folder(&mut self, prefix: &[u8], trees: &[Option<ObjectId>], depth: usize) -> Result<()> {
        ensure!(
            depth < MAX_TREE_DEPTH,
            "folders are nested deeper than the limit of {MAX_TREE_DEPTH}"
        );
        if !is_contested(trees) {
            return Ok(());
        }
        let mut buffers = vec![Vec::new(); trees.len()];
        let mut listings: Vec<FxHashMap<_, EntryRef>> = Vec::new();
        for (tree, buffer) in trees.iter().zip(&mut buffers) {
            let entries: Option<TreeRefIter> =
                tree.map(|id| self.local.objects.find_tree_iter(&id, buffer)).transpose()?;
            listings.push(
                entries
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| (entry.filename, entry))
                    .collect(),
            );
        }
        self.has_lost_track |= listings[3].iter().any(|(name, base)| {
            let sides = [0, 1].map(|side| listings[side].get(name).map(|entry| entry.oid));
            sides.contains(&None) && !sides.contains(&Some(base.oid))
        });
        for (&name, ours) in &listings[0] {
            if listings[1].get(name).is_none_or(|theirs| theirs.oid == ours.oid) {
                continue;
            }
            let is_alike =
                if ours.mode.is_tree() { EntryMode::is_tree } else { EntryMode::is_blob };
            let entries = listings
                .iter()
                .map(|listing| listing.get(name).filter(|entry| is_alike(&entry.mode)));
            let ids: Vec<_> = entries.map(|entry| Some(entry?.oid.to_owned())).collect();
            let path = [prefix, name].concat();
            if ours.mode.is_tree() {
                self.folder(&[&path[..], b"/"].concat(), &ids, depth + 1)?;
            } else {
                self.file(path.into(), &ids);
            }
        }
        Ok(())
    }

    fn file(&mut self, path: BString, ids: &[Option<ObjectId>]) {
        if let [Some(ours), Some(theirs), committed, base, ref other_bases @ ..] = *ids
            && is_contested(ids)
        {
            let has_several_bases = other_bases.iter().any(|&other| other != base);
            let (commit, key) = (self.commit, path.clone());
            let file = Contested { commit, path, base, ours, theirs, committed, has_several_bases };
            self.found.insert(key, file);
        }
    }

    /// Looks again at the files that a side renamed. `trees` are as for [`Self::folder`].
    fn follow_renames(&mut self, repo: &Repo, trees: &[Option<ObjectId>]) -> Result<()> {
        let [Some(ours), Some(theirs), Some(committed), Some(base)] = *trees else { return Ok(()) };
        for paths in renames::in_merge(repo, base, ours, theirs) {
            let Some(merged) = paths.merged() else { continue };
            let ids = [
                self.blob_at(ours, &paths.ours)?,
                self.blob_at(theirs, &paths.theirs)?,
                self.blob_at(committed, merged)?,
                self.blob_at(base, &paths.base)?,
            ];
            // If both renamed it, it was taken for a file that both added.
            if paths.ours == paths.theirs {
                self.found.remove(merged);
            }
            self.file(merged.clone(), &ids);
        }
        Ok(())
    }

    fn blob_at(&self, tree: ObjectId, path: &BString) -> Result<Option<ObjectId>> {
        let entry = self.local.find_tree(tree)?.lookup_entry(path.split_str("/"))?;
        Ok(entry.filter(|entry| entry.mode().is_blob()).map(|entry| entry.object_id()))
    }
}

fn is_contested(ids: &[Option<ObjectId>]) -> bool {
    let [ours @ Some(_), theirs @ Some(_), _committed, bases @ ..] = ids else { return false };
    let is_unchanged = |side| bases.iter().all(|base| base == side);
    ours != theirs && !is_unchanged(ours) && !is_unchanged(theirs)
}
