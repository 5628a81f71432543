//! Sparing most commits a second program: pre-commit tells post-commit's shell line that it has
//! nothing to do.
//!
//! The mark is a hard link to the index. Git writes a new file for every change, so the mark stops
//! applying by itself, and the shell can compare the two files without starting a process.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::repo::Repo;

/// In each worktree's own git folder.
pub const IDLE_MARK: &str = "trueup-true-index";

/// False while the mark applies and no sequence is under way.
pub const GUARD: &str = concat!(
    r#"folder=${GIT_DIR:-.git}; ! test "$GIT_INDEX_FILE" -ef "$folder/trueup-true-index" || "#,
    r#"test -d "$folder/sequencer" || test -d "$folder/rebase-merge" || test -d "$folder/rebase-apply""#
);

/// For prepare-commit-msg: true in a range of picks, and for a plain commit without the mark.
pub const MESSAGE_GUARD: &str = concat!(
    r#"folder=${GIT_DIR:-.git}; test -d "$folder/sequencer" || "#,
    r#"! { test "$GIT_INDEX_FILE" -ef "$folder/trueup-true-index" || test -e "$folder/MERGE_MSG"; }"#
);

/// Returns false on a file system that has no hard links.
pub fn set(repo: &Repo) -> bool {
    fs::hard_link(repo.index_file(), file(repo)).is_ok()
}

pub fn clear(repo: &Repo) {
    let _ = fs::remove_file(file(repo));
}

/// For a hook that was installed without the [`GUARD`].
pub fn applies(repo: &Repo) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|it| (it.dev(), it.ino()));
    identity(&file(repo)).is_some_and(|mark| Some(mark) == identity(repo.index_file()))
}

fn file(repo: &Repo) -> PathBuf {
    repo.git_dir().join(IDLE_MARK)
}
