//! A temporary working tree that holds nothing but `.gitattributes` files.
//!
//! It is the one way to hand attributes to every version of git, in a bare repository too.

use std::fs;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::repo::{Git, Repo, path_below};

pub const ATTRIBUTES_FILE: &str = ".gitattributes";

pub struct WorkFolder(TempDir);

impl WorkFolder {
    pub fn new() -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("trueup-merge-").tempdir();
        Ok(Self(folder.context("cannot make a temporary folder (check TMPDIR)")?))
    }

    pub fn write(&self, path: &[u8], contents: &[u8]) -> Result<()> {
        let file = path_below(self.0.path(), path)?;
        let folders = file.parent().map_or(Ok(()), fs::create_dir_all);
        let written = folders.and_then(|()| fs::write(&file, contents));
        written.with_context(|| format!("cannot write {}", file.display()))
    }

    /// Git with this folder as its working tree and an empty index. The command is yet to be named.
    pub fn git(&self, repo: &Repo) -> Git {
        repo.git(["-c", "attr.tree=", "-c", "core.fsmonitor=false"])
            .in_folder(self.0.path())
            .env("GIT_DIR", repo.git_dir())
            .env("GIT_WORK_TREE", self.0.path())
            .env("GIT_INDEX_FILE", self.0.path().join(".git"))
            .without_env("GIT_ATTR_SOURCE")
    }
}
