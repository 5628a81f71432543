//! Reading what git is in the middle of, from its state folders and the hook's environment.

use std::path::{Path, PathBuf};
use std::{env, fs};

use bstr::ByteSlice;

use super::hooks::Hook;
use super::safe_point::{Moment, RebaseCommand, Sequence};
use crate::repo::{ObjectId, Repo};

pub const REBASE: &str = "rebase-merge";
pub const PATCHES: &str = "rebase-apply";
pub const PICKS: &str = "sequencer";
/// In [`PICKS`], while the latest commit is none of the range's. It names the item at which the
/// range stood, so that it means nothing once the range has gone on.
pub const OUTSIDE_COMMIT_MARK: &str = "trueup-outside-commit";

/// The state folders of the operations under way, outermost first.
pub fn folders(repo: &Repo) -> impl Iterator<Item = PathBuf> {
    let folders = [REBASE, PATCHES, PICKS].map(|name| repo.git_dir().join(name));
    folders.into_iter().filter(|folder| folder.is_dir())
}

pub fn is_in_sequence(repo: &Repo) -> bool {
    folders(repo).next().is_some()
}

pub fn observe(repo: &Repo, hook: Hook) -> Moment {
    let read = |folder: PathBuf| match &folder {
        _ if folder.ends_with(REBASE) => rebase(&folder),
        _ if folder.ends_with(PATCHES) => patches(&folder),
        _ => picks(repo, &folder, hook),
    };
    Moment {
        hook,
        sequences: folders(repo).map(|it| read(it).unwrap_or(Sequence::Unreadable)).collect(),
        has_reflog_action: env::var_os("GIT_REFLOG_ACTION").is_some(),
        has_temporary_index: repo.index_file().extension().is_some_and(|it| it == "lock"),
    }
}

fn rebase(folder: &Path) -> Option<Sequence> {
    let todo = fs::read(folder.join("git-rebase-todo")).ok()?;
    let done = fs::read(folder.join("done")).unwrap_or_default();
    Some(Sequence::Rebase {
        current: commands(&done).next_back().and_then(step),
        next: commands(&todo).find_map(step),
        is_stopped: folder.join("stopped-sha").exists(),
    })
}

fn patches(folder: &Path) -> Option<Sequence> {
    let number = |name| fs::read_to_string(folder.join(name)).ok()?.trim().parse::<usize>().ok();
    Some(Sequence::Patches {
        is_last: number("next")? >= number("last")?,
        is_rebase: folder.join("rebasing").exists(),
    })
}

fn picks(repo: &Repo, folder: &Path, hook: Hook) -> Option<Sequence> {
    // The current pick stays in the list until the next one starts.
    let is_last = commands(&fs::read(folder.join("todo")).ok()?).count() == 1;
    // Asking costs a process, since these refs may lie in a reftable.
    let matters = match hook {
        Hook::PrepareCommitMsg | Hook::PostIndexChange => is_last,
        _ => hook == Hook::PreCommit,
    };
    let awaits_commit = matters && pending_pick(repo).is_some();
    let has_outside_commit =
        fs::read(folder.join(OUTSIDE_COMMIT_MARK)).is_ok_and(|it| Some(it) == current_item(repo));
    Some(Sequence::Picks { is_last, awaits_commit, has_outside_commit })
}

/// The commit whose pick or revert is applied, and not committed yet.
pub fn pending_pick(repo: &Repo) -> Option<ObjectId> {
    ["CHERRY_PICK_HEAD", "REVERT_HEAD"].iter().find_map(|name| repo.resolve(name).ok())
}

/// The abbreviated id of the commit that a range has come to.
pub fn current_item(repo: &Repo) -> Option<Vec<u8>> {
    let todo = fs::read(repo.git_dir().join(PICKS).join("todo")).ok()?;
    let id = todo.lines().next()?.fields().nth(1)?;
    id.iter().all(u8::is_ascii_hexdigit).then(|| id.to_vec())
}

/// The first word of each line that is not a comment, whatever `core.commentChar` is.
fn commands(list: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    let words = list.lines().filter_map(|line| line.fields().next());
    words.filter(|word| word[0].is_ascii_alphabetic())
}

fn step(command: &[u8]) -> Option<RebaseCommand> {
    match command {
        b"label" | b"l" | b"update-ref" | b"u" | b"drop" | b"d" | b"noop" => None,
        b"exec" | b"x" | b"break" | b"b" => Some(RebaseCommand::Pause),
        b"edit" | b"e" => Some(RebaseCommand::Edit),
        _ => Some(RebaseCommand::Other),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_next_step_is_the_first_that_touches_the_index() {
        let next = |list: &str| commands(list.as_bytes()).find_map(step);
        assert_eq!(next("\r\n# pick 1\n; pick 2\nlabel a\n  u refs/heads/b\nd 3\nnoop\n"), None);
        assert_eq!(next("drop 1\n\tx make\npick 2\n"), Some(RebaseCommand::Pause));
        assert_eq!(next("break\r\n"), Some(RebaseCommand::Pause));
        assert_eq!(next("a-command-of-the-future\nexec make\n"), Some(RebaseCommand::Other));
    }
}
