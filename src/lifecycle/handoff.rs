//! What one hook leaves for the next hook of the same git command.
//!
//! Git may abort between two hooks, so each note carries what shows whether it still applies.

use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::PathBuf;
use std::{env, fs};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::moves::Move;
use crate::atomic;
use crate::repo::{ObjectId, Repo};

#[derive(Default, Serialize, Deserialize)]
pub struct Handoff {
    /// From pre-commit: an index whose derived files are true.
    pub true_index: Option<IndexStamp>,
    pub staged: Option<Staged>,
    pub last_pick: Option<LastPick>,
    pub settled: Option<Settled>,
}

/// From pre-commit: what it changed in an index that git might have discarded.
#[derive(Serialize, Deserialize)]
pub struct Staged {
    pub head: Option<StoredId>,
    pub moves: Vec<Move>,
}

/// From prepare-commit-msg: the end of a range, whose state folder `git commit` is about to remove.
#[derive(Serialize, Deserialize)]
pub struct LastPick {
    pub parent: Option<StoredId>,
    pub author_date: Option<String>,
    pub earlier_commits: Vec<StoredId>,
    pub tree_is_fixed: bool,
}

/// From settling: the tip before and after.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Settled {
    pub old: StoredId,
    pub new: StoredId,
    pub index: Option<IndexStamp>,
}

impl Handoff {
    /// A missing or damaged handoff says nothing.
    pub fn read(repo: &Repo) -> Self {
        serde_json::from_slice(&fs::read(file(repo)).unwrap_or_default()).unwrap_or_default()
    }

    pub fn write(&self, repo: &Repo) -> Result<()> {
        atomic::write_unflushed(&file(repo), &serde_json::to_vec(self)?).map(drop)
    }

    pub fn clear(repo: &Repo) {
        let _ = fs::remove_file(file(repo));
    }

    pub fn vouches_for_index(&self, repo: &Repo) -> bool {
        self.true_index.is_some() && self.true_index == IndexStamp::of_index(repo)
    }
}

/// Each worktree has its own.
fn file(repo: &Repo) -> PathBuf {
    repo.git_dir().join("trueup/handoff")
}

/// Tells one `git commit` from another: it gives each of its hooks the same one.
pub fn author_date() -> Option<String> {
    env::var("GIT_AUTHOR_DATE").ok()
}

/// Tells one version of the index from another. Git writes a new file for each, and renames it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexStamp {
    inode: u64,
    size: u64,
    modified: (i64, i64),
    /// The end of the checksum, for file systems that reuse inodes within a tick of their clock.
    checksum: [u8; 20],
}

impl IndexStamp {
    pub fn of_index(repo: &Repo) -> Option<Self> {
        let index = fs::File::open(repo.index_file()).ok()?;
        let (file, mut checksum) = (index.metadata().ok()?, [0; 20]);
        index.read_exact_at(&mut checksum, file.size().checked_sub(20)?).ok()?;
        let modified = (file.mtime(), file.mtime_nsec());
        Some(Self { inode: file.ino(), size: file.size(), modified, checksum })
    }
}

/// An object id that can be stored.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct StoredId(pub ObjectId);

impl TryFrom<String> for StoredId {
    type Error = anyhow::Error;

    fn try_from(hex: String) -> Result<Self> {
        Ok(Self(hex.parse()?))
    }
}

impl From<StoredId> for String {
    fn from(id: StoredId) -> Self {
        id.0.to_string()
    }
}
