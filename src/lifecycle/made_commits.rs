//! The commits that a running sequence has made, and that are not settled yet.
//!
//! The list lies in git's own state folder, so that `--abort` and `--quit` discard it.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use itertools::Itertools;

use super::state;
use crate::atomic;
use crate::repo::{ObjectId, Repo};

const SETTLED_TIP: &str = "trueup-settled";

pub struct MadeCommits {
    /// None outside a sequence.
    file: Option<PathBuf>,
    commits: Vec<ObjectId>,
}

impl MadeCommits {
    /// That of the outermost sequence, which also answers for what runs inside it.
    pub fn open(repo: &Repo) -> Self {
        let file = state::folders(repo).next().map(|folder| folder.join("trueup-commits"));
        let text = file.as_ref().and_then(|it| fs::read_to_string(it).ok()).unwrap_or_default();
        Self { file, commits: text.lines().filter_map(|line| line.parse().ok()).collect() }
    }

    /// Oldest first, so each comes after its parents.
    pub fn commits(&self) -> &[ObjectId] {
        &self.commits
    }

    /// `HEAD` as it was when the sequence was last settled, at an `exec` or a stop.
    pub fn settled_tip(&self) -> Option<ObjectId> {
        fs::read_to_string(self.file.as_ref()?.with_file_name(SETTLED_TIP)).ok()?.parse().ok()
    }

    pub fn note_settled_tip(&self, tip: ObjectId) -> Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        let record = file.with_file_name(SETTLED_TIP);
        atomic::write_unflushed(&record, tip.to_string().as_bytes()).map(drop)
    }

    pub fn add(&mut self, commits: impl IntoIterator<Item = ObjectId>) -> Result<()> {
        self.keep_only(self.commits.iter().copied().chain(commits).unique().collect())
    }

    pub fn keep_only(&mut self, commits: Vec<ObjectId>) -> Result<()> {
        self.commits = commits;
        let Some(file) = &self.file else { return Ok(()) };
        let text: String = self.commits.iter().map(|id| format!("{id}\n")).collect();
        atomic::write_unflushed(file, text.as_bytes()).map(drop)
    }
}
