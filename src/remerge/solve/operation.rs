//! The git command that has stopped, and letting it go on.

use std::fs;

use anyhow::Result;
use bstr::ByteSlice;

use crate::repo::Repo;

pub struct Operation {
    /// Such as `rebase`.
    pub command: &'static str,
}

impl Operation {
    pub fn stopped(repo: &Repo) -> Result<Option<Self>> {
        let has = |name| repo.git_dir().join(name).exists();
        let next_step = || fs::read(repo.git_dir().join("sequencer/todo")).ok();
        let command = if has("rebase-apply/applying") {
            "am"
        } else if has("rebase-merge") || has("rebase-apply") {
            "rebase"
        } else if has("MERGE_HEAD") {
            "merge"
        } else if let Some(todo) = next_step() {
            if todo.starts_with(b"revert") { "revert" } else { "cherry-pick" }
        } else if repo.try_resolve("CHERRY_PICK_HEAD")?.is_some() {
            "cherry-pick"
        } else if repo.try_resolve("REVERT_HEAD")?.is_some() {
            "revert"
        } else {
            return Ok(None);
        };
        Ok(Some(Self { command }))
    }

    /// Returns whether git succeeded. Commits keep the messages that git proposes, unless the
    /// user's own list of steps asks for an editor.
    pub fn go_on(&self, repo: &Repo) -> Result<bool> {
        let git = repo.git([self.command, "--continue"]);
        if asks_for_editor(repo) { git } else { git.env("GIT_EDITOR", "true") }.run_for_user()
    }
}

fn asks_for_editor(repo: &Repo) -> bool {
    let read = |name| fs::read(repo.git_dir().join("rebase-merge").join(name)).unwrap_or_default();
    let (done, todo) = (read("done"), read("git-rebase-todo"));
    done.lines().next_back().into_iter().chain(todo.lines()).any(|step| {
        let words: Vec<_> = step.fields().take(2).collect();
        matches!(words[..], [b"reword" | b"r" | b"squash" | b"s", _] | [_, b"-c"])
    })
}
